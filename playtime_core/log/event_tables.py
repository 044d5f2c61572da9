"""The tables that are each one query over a log's kept rows."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from playtime_core.log.census import KeptRows
from playtime_core.log.ordered_rows import in_order
from playtime_core.log.periods import DAY_MICROS, Calendar, as_day
from playtime_core.reading.account import Reason
from playtime_core.reading.events.event_rows import column_of
from playtime_core.reading.layouts import fields_of
from playtime_core.reading.sql import literal, select_list, text_list
from playtime_core.reading.vendors import UNINSTALLS

TIME = "datetime64[ns]"
BATCH_ROWS = 4_000_000


def as_players(rows: KeptRows, codes: np.ndarray | pd.Series) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, rows.census.players, validate=False)


def counts_by_period(rows: KeptRows, calendar: Calendar) -> pd.DataFrame:
    with rows.connect() as db:
        db.execute(f"""
            CREATE TABLE counts AS
            SELECT player_code, {calendar.number_sql("time")} AS period, event_code,
                sum(n)::BIGINT AS count
            FROM counted GROUP BY ALL ORDER BY 1, 2, 3""")

        def column(name: str) -> np.ndarray:
            """One at a time, since a result is in memory twice while it is fetched."""
            return np.asarray(db.execute(f"SELECT {name} FROM counts").fetchnumpy()[name])

        table = {
            "player": as_players(rows, column("player_code")),
            "period": calendar.starts(column("period")),
            "event": pd.Categorical.from_codes(column("event_code"), rows.census.events),
            "count": column("count"),
        }
    return pd.DataFrame(table, copy=False)


def counts_between(rows: KeptRows, start: pd.Timestamp, end: pd.Timestamp) -> sparse.csr_matrix:
    """Most cells have a row or two, and SciPy adds those up faster than DuckDB groups them."""
    counts = sparse.csr_matrix((len(rows.census.players), len(rows.census.events)))
    with rows.connect() as db:
        found = db.sql(f"""
            SELECT player_code, event_code, n::DOUBLE FROM counted
            WHERE time >= '{start}' AND time < '{end}'""")
        for batch in found.to_arrow_reader(BATCH_ROWS):
            player, event, n = (column.to_numpy() for column in batch.columns)
            counts += sparse.csr_matrix((n, (player, event)), counts.shape)
    return counts


def counts_until(rows: KeptRows, ends: np.ndarray) -> sparse.csr_array:
    """The counts of each player before their own day in `ends`."""
    parts, width, done = [], len(rows.census.events), 0
    for batch in in_order(rows, "player_code", "time", "event_code", "n"):
        player, time, event, n = (batch[name].to_numpy() for name in batch)
        kept = time // DAY_MICROS < ends[player]
        cells, height = (player[kept] - done, event[kept]), int(player[-1]) + 1 - done
        parts.append(sparse.csr_array((n[kept].astype(np.int64), cells), (height, width)))
        done += height
    return sparse.vstack(parts, format="csr")


def event_days(
    rows: KeptRows, first: int, events: Sequence[str] | None
) -> Iterator[tuple[np.ndarray, ...]]:
    """Each player, day and event once, in that order."""
    names = rows.census.events
    is_chosen = np.ones(len(names), bool) if events is None else names.isin(events)
    for batch in in_order(rows, "player_code", "time", "event_code"):
        player, time, event = (batch[name].to_numpy() for name in batch)
        kept = (time >= int(first) * DAY_MICROS) & is_chosen[event]
        player, day, event = player[kept], (time[kept] // DAY_MICROS).astype(np.int32), event[kept]
        visit = np.cumsum((np.diff(player, prepend=-1) != 0) | (np.diff(day, prepend=-1) != 0))
        did = np.sort(visit * len(names) + event)  # This moves rows only within their visit.
        new = np.flatnonzero(np.diff(did, prepend=-1))
        yield player[new], day[new], (did[new] - visit[new] * len(names)).astype(np.int32)


def first_times(rows: KeptRows, events: Sequence[str]) -> pd.DataFrame:
    is_wanted = rows.census.events.isin(events)
    firsts = [
        batch[is_wanted[batch["event_code"]]].drop_duplicates(["player_code", "event_code"])
        for batch in in_order(rows, "player_code", "time", "event_code")
    ]
    found = pd.concat(firsts).sort_values(["player_code", "time", "event_code"], ignore_index=True)
    table = {
        "player": as_players(rows, found["player_code"]),
        "event": found["event_code"],
        "first_seen": (1000 * found["time"].to_numpy()).view(TIME),
    }
    return pd.DataFrame(table)


def step_times(rows: KeptRows, steps: Sequence[str]) -> pd.DataFrame:
    """By player's position: when they first did each step, at or after the one before."""
    times = {}
    with rows.connect() as db:
        db.execute(f"""
            CREATE TABLE steps AS SELECT player_code, event, time FROM counted
            WHERE event IN ({text_list(steps)})""")
        for number, step in enumerate(steps):
            later = ">" if step in steps[:number] else ">="  # One row is never two steps.
            after = f"JOIN done USING (player_code) WHERE time {later} since"
            db.execute(f"""
                CREATE OR REPLACE TABLE done AS SELECT player_code, min(time) AS since
                FROM (FROM steps WHERE event = {literal(step)}) {after if number else ""}
                GROUP BY 1""")
            times[number] = db.table("done").df().set_index("player_code")["since"].astype(TIME)
    return pd.DataFrame(times)


def days(rows: KeptRows) -> pd.DataFrame:
    """By player's position and day's number, in that order."""
    sums = {"events": "sum(weight)::BIGINT", "first_seen": "min(time)", "last_seen": "max(time)"}
    if rows.clean.has("progress"):
        sums["progress"] = "coalesce(max(progress), 'NaN')"
    with rows.connect() as db:
        found = db.execute(f"""
            SELECT player_code AS player, day, {select_list(sums)} FROM rows
            GROUP BY 1, 2 ORDER BY 1, 2""").fetchnumpy()
    return pd.DataFrame(found, copy=False).astype({"first_seen": TIME, "last_seen": TIME})


def clocks(rows: KeptRows, first: int, last: int, every: int) -> pd.DataFrame:
    """The times of day at which visits `begin` and `end`, within a week of either `day`."""
    with rows.connect() as db:
        return db.execute(f"""
            SELECT day, epoch_us(min(time)) % {DAY_MICROS} AS begin,
                epoch_us(max(time)) % {DAY_MICROS} AS "end"
            FROM rows WHERE player_code % {every} = 0
                AND (time < '{as_day(first + 8)}' OR time >= '{as_day(last - 7)}')
            GROUP BY player_code, day""").df()


def activity(rows: KeptRows, calendar: Calendar) -> pd.DataFrame:
    """A block of 64 days is kept as bits, which takes half the time of a group for each day."""
    progress = "max(progress)" if rows.clean.has("progress") else "NULL::DOUBLE"
    with rows.connect() as db:
        found = db.execute(f"""
            SELECT player_code AS player, period, min(first) AS first_seen, max(last) AS last_seen,
                sum(bit_count(days))::BIGINT AS active_days, sum(n)::BIGINT AS events,
                sum(seconds)::DOUBLE / events AS trend, coalesce(max(progress), 'NaN') AS progress
            FROM (
                SELECT player_code, day >> 6, {calendar.number_sql("time")} AS period,
                    bit_or(1::UBIGINT << (day & 63)::UBIGINT) AS days,
                    min(time) AS first, max(time) AS last, sum(weight) AS n,
                    sum(weight * (epoch_us(time) // 1000000)) AS seconds, {progress} AS progress
                FROM rows GROUP BY 1, 2, 3
            ) GROUP BY 1, 2 ORDER BY 1, 2""").fetchnumpy()
    start, end = (calendar.starts(found["period"] + i) for i in (0, 1))
    opens, closes = (one.astype("datetime64[s]").astype(np.int64) for one in (start, end))
    table = pd.DataFrame(found).astype({"first_seen": TIME, "last_seen": TIME})
    trend = 2 * ((found["trend"] - opens) / (closes - opens)) - 1
    return table.assign(player=as_players(rows, found["player"]), period=start, trend=trend)


def columns_of(rows: KeptRows, role: str) -> dict[str, str]:
    """The user's name of each column in this role, and its clean column."""
    fields = fields_of(rows.clean.parsed.layouts, role)
    return {one.name: column_of(role, one) for one in fields}


def uninstalls(rows: KeptRows) -> pd.Series:
    """The time of the last uninstall of each player who has one, by their position."""
    if not any(why is Reason.NOT_PLAY for why, _, _ in rows.census.entries):
        return pd.Series(dtype=TIME)
    before = f"AND time < '{rows.end}'" if rows.end else ""
    with rows.connect() as db:
        table = db.execute(f"""
            SELECT player_code, max(time)::TIMESTAMP_NS AS time
            FROM parsed JOIN player_codes USING (player)
            WHERE reason IS NULL AND event IN ({text_list(UNINSTALLS)}) {before}
            GROUP BY ALL""").df()
    return table.set_index("player_code")["time"]


def has_uninstalled(rows: KeptRows) -> np.ndarray:
    """For each player, whether an uninstall follows all their play."""
    found = np.zeros(len(rows.census.players), bool)
    if len(times := rows.query(uninstalls)):
        last_seen = rows.query(days).groupby("player")["last_seen"].max()
        found[times.index] = times >= last_seen[times.index]
    return found


def has_value(rows: KeptRows, column: str) -> bool:
    with rows.connect() as db:
        return bool(db.execute(f"SELECT 1 FROM rows WHERE {column} NOT NULL LIMIT 1").fetchall())
