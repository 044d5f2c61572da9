"""Whole sessions, and hours played, from a log's kept rows. Both need a sort."""

from collections.abc import Iterator
from typing import NamedTuple

import duckdb
import numpy as np
import pandas as pd

from playtime_core.log.census import KeptRows
from playtime_core.log.event_tables import TIME, as_players
from playtime_core.log.ordered_rows import in_order, whole_players
from playtime_core.log.periods import DAY_MICROS, Calendar
from playtime_core.reading.events.session_columns import HOUR_MICROS, Kind
from playtime_core.reading.layouts import fields_of

PARTS, DAY_SECONDS = 40, 86_400


class Totals(NamedTuple):
    """by_day: player (a position), day (a number), sessions, those `measured`, hours.
    by_length: part, seconds, sessions. A player's sessions are all in one of PARTS, so that
        resampling the parts resamples players.
    of_kind: the sessions of each `Kind`. `joined` counts the rows that overlapped another.
    """

    by_day: pd.DataFrame
    by_length: pd.DataFrame
    of_kind: np.ndarray
    joined: int


def kinds(rows: KeptRows) -> dict[Kind, int]:
    """The number of rows of each kind, in a log with a column of ends or durations."""
    if not rows.clean.has("length"):
        return {}
    with rows.connect() as db:
        found = db.execute("SELECT kind, count(*) FROM rows WHERE kind NOT NULL GROUP BY kind")
        return {Kind(kind): count for kind, count in found.fetchall()}


def sessions(rows: KeptRows, gap: int, is_measured: bool) -> pd.DataFrame:
    batches = [one[["player", "start", "minutes"]] for one in _in_batches(rows, gap, is_measured)]
    table = pd.concat(batches, ignore_index=True)
    return table.assign(player=as_players(rows, table["player"]))


def totals(rows: KeptRows, gap: int, is_measured: bool) -> Totals:
    """Sessions cut at a gap can be nearly as many as events, so few are in memory at once."""
    days, lengths = [], np.zeros(PARTS * (DAY_SECONDS + 1), np.int64)
    of_kind, joined = np.zeros(len(Kind), np.int64), 0
    for found in _in_batches(rows, gap, is_measured):
        of_kind += np.bincount(found["kind"], minlength=len(Kind))
        joined += int(found["joined"].sum())
        timed = found.dropna()
        seconds = np.minimum(60 * timed["minutes"] + 0.5, DAY_SECONDS).astype(np.int64)
        np.add.at(lengths, timed["player"] % PARTS * (DAY_SECONDS + 1) + seconds, 1)
        own = found.groupby(["player", "day"])["minutes"]
        counts = own.agg(sessions="size", measured="count").astype(np.int32)
        days.append(counts.assign(hours=own.sum() / 60).reset_index())
    part, second = np.divmod(taken := np.flatnonzero(lengths), DAY_SECONDS + 1)
    by_length = pd.DataFrame({"part": part, "seconds": second, "sessions": lengths[taken]})
    return Totals(pd.concat(days, ignore_index=True), by_length, of_kind, joined)


def _in_batches(rows: KeptRows, gap: int, is_measured: bool) -> Iterator[pd.DataFrame]:
    """player, start, minutes; its first row's `day`, its `kind`, and the rows `joined` to it."""
    if not is_measured and not rows.clean.has("ahead"):  # Then each starts at its row's time.
        for batch in in_order(rows, "player_code", "time"):
            day = (batch["time"].to_numpy() // DAY_MICROS).astype(np.int32)
            yield _joined(batch.assign(kind=np.uint8(Kind.CUT), length=0, ahead=0, day=day), gap)
        return
    ahead = "ahead" if rows.clean.has("ahead") else "0"
    events = f"""
        SELECT player_code, epoch_us(time) - 1000000::BIGINT * {ahead} AS starts,
            {Kind.CUT}::UTINYINT AS kind, 0::BIGINT AS length, {ahead} AS ahead, day FROM rows"""
    with rows.connect() as db:
        if is_measured:
            _list_recorded(db, rows)
            events += f" WHERE kind = {Kind.CUT} UNION ALL SELECT * EXCLUDE time FROM recorded"
        for batch in whole_players(db, f"FROM ({events}) ORDER BY 1, 2, 3, 4"):
            yield _joined(batch, gap)


def hours_within(rows: KeptRows, calendar: Calendar) -> pd.DataFrame:
    """Recorded hours by player and period. Overlaps count once, and a session stops at its
    period's end, so a period's hours owe nothing to what came after it."""
    earlier = "PARTITION BY player_code, period ORDER BY starts, ends ROWS UNBOUNDED PRECEDING"
    length = f"if(kind = {Kind.DATED}, least(sum(length), {DAY_MICROS}), max(length))::BIGINT"
    with rows.connect() as db:
        _list_recorded(db, rows)
        db.execute(f"""
            CREATE VIEW measured AS SELECT *, {calendar.number_sql("time")} AS period
            FROM recorded WHERE kind < {Kind.CUT}""")
        periods = db.execute("SELECT DISTINCT period FROM measured").df()
        closes = calendar.starts(periods["period"].to_numpy() + 1).view(np.int64) // 1000
        db.register("periods", periods.assign(closes=closes))
        table = db.execute(f"""
            SELECT player_code AS player, period,
                sum(greatest(ends - greatest(starts, reached), 0)) / {HOUR_MICROS} AS hours
            FROM (
                SELECT *, max(ends) OVER ({earlier} EXCLUDE CURRENT ROW) AS reached
                FROM (
                    SELECT player_code, period, starts,
                        least(starts + {length}, closes - 1000000::BIGINT * ahead) AS ends
                    FROM measured JOIN periods USING (period)
                    GROUP BY player_code, period, starts, kind, closes, ahead
                )
            ) GROUP BY ALL""").df()
    starts = calendar.starts(table["period"].to_numpy())
    return table.assign(player=as_players(rows, table["player"]), period=starts)


def _list_recorded(db: duckdb.DuckDBPyConnection, rows: KeptRows) -> None:
    """Fill `recorded` with the rows that tell of a session's length."""
    ahead = "ahead" if rows.clean.has("ahead") else "0"
    db.execute(f"""
        CREATE TABLE recorded AS
        SELECT player_code, epoch_us(time) - 1000000::BIGINT * {ahead}
                - if(before AND kind = {Kind.TIMED}, length, 0)::BIGINT AS starts,
            kind, if(kind < {Kind.CUT}, length, 0)::BIGINT AS length, {ahead} AS ahead, day, time
        FROM rows WHERE kind <> {Kind.CUT}""")
    layouts = rows.clean.parsed.layouts
    if fields_of(layouts, "duration"):
        # Where each row is a session, one pair of equal lengths is a coincidence.
        _drop_repeated_durations(db, least=1 if fields_of(layouts, "event") else 2)


def _drop_repeated_durations(db: duckdb.DuckDBPyConnection, *, least: int) -> None:
    """Keep the first of the rows that each give one session's duration.

    A log is taken to do so if most rows that begin within the one before have its length.
    """
    db.execute(f"""
        CREATE TABLE paired AS
        SELECT rowid AS id, player_code, starts, length, row_number() OVER own AS place,
            CASE WHEN starts < lag(starts + length) OVER own THEN length = lag(length) OVER own END
                AS repeats
        FROM recorded WHERE kind = {Kind.TIMED}
        WINDOW own AS (PARTITION BY player_code ORDER BY starts, length, time)""")
    shown = f"SELECT avg(repeats::INT) > 0.5 AND count_if(repeats) >= {least} FROM paired"
    if db.execute(shown).fetchall()[0][0]:
        db.execute("""
            DELETE FROM recorded WHERE rowid IN (
                SELECT id FROM (
                    SELECT *, count_if(repeats IS NOT true)
                        OVER (PARTITION BY player_code ORDER BY place) AS run
                    FROM paired
                ) WINDOW one AS (PARTITION BY player_code, run)
                QUALIFY repeats AND max(starts) OVER one - min(starts) OVER one <= length
            )""")


def _joined(rows: pd.DataFrame, gap: int) -> pd.DataFrame:
    """A row for each session. A row joins the session before if it starts within its reach."""
    player, starts, kind, length, ahead, day = (rows[name].to_numpy() for name in rows.columns)
    ends = starts + length
    reach = np.where(kind == Kind.CUT, ends + gap + 1, np.maximum(ends, starts + 1))
    reached = pd.Series(reach).groupby(player).cummax().to_numpy()
    same_date = (kind[:-1] == Kind.DATED) & (starts[1:] == starts[:-1])
    opens = (player[1:] != player[:-1]) | (starts[1:] >= reached[:-1]) | same_date
    at = np.flatnonzero(np.append(True, opens))
    recorded = np.add.reduceat(kind != Kind.CUT, at, dtype=np.int32)
    length, kind = np.maximum.reduceat(ends, at) - starts[at], np.minimum.reduceat(kind, at)
    joined = recorded - (kind != Kind.CUT)
    kind[(kind == Kind.CUT) & (length > DAY_MICROS)] = Kind.ENDLESS
    table = {
        "player": player[at],
        "start": (1000 * (starts[at] + 1_000_000 * ahead[at].astype(np.int64))).view(TIME),
        "minutes": np.where(kind <= Kind.CUT, length / 60e6, np.nan),
        "day": day[at],
        "kind": kind,
        "joined": joined,
    }
    return pd.DataFrame(table, copy=False)
