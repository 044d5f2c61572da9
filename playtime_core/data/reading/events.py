"""Event logs: counts by player, period and event, and each player's activity in each period."""

import os
import re
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial

import duckdb
import numpy as np
import pandas as pd

from playtime_core.data.reading import periods, sessions
from playtime_core.data.reading.account import (
    FEW_ROWS,
    MAX_EXAMPLES,
    Entry,
    Note,
    Reason,
    alike,
    announced,
    build_account,
    check_share,
)
from playtime_core.data.reading.cache import cached
from playtime_core.data.reading.event_log import EventLog
from playtime_core.data.reading.event_rows import (
    ACCOUNTS,
    EVENTS,
    EventRows,
    day_masks,
    matching,
    summary_tables,
)
from playtime_core.data.reading.files import Paths, input_files, passed_over
from playtime_core.data.reading.layouts import (
    NAMED,
    Layout,
    compare_layouts,
    header_given,
    header_names,
    list_of_texts,
    named_columns,
)
from playtime_core.data.reading.opening import Opening
from playtime_core.data.reading.periods import DAY_MICROS, Calendar
from playtime_core.data.reading.player_groups import player_groups
from playtime_core.data.reading.rows import is_null_marker, null_ids
from playtime_core.data.reading.scanning import Scanner, Table
from playtime_core.data.reading.session_totals import on_unmeasured, session_totals
from playtime_core.data.reading.source import Spelling, plain_name
from playtime_core.data.reading.spelling import scan_until_settled
from playtime_core.data.reading.sql import DEFAULT_MEMORY_LIMIT, number_values, workspace
from playtime_core.errors import InputError

MAX_EVENT_TYPES = 200_000
_NO_EVENT = re.compile(r"start|end$|time|date|duration|length|id$|^Unnamed", re.IGNORECASE)


def read_events(
    path: Paths | pd.DataFrame,
    *,
    player: str | None = None,
    time: str | None = None,
    event: str | Sequence[str] | None = None,
    count: str | None = None,
    counters: Sequence[str] | None = None,
    progress: str | None = None,
    session_end: str | None = None,
    duration: str | None = None,
    duration_unit: str | None = None,
    session_gap_minutes: float | None = None,
    group: str | None = None,
    period: str = "month",
    start: str | date | None = None,
    end: str | date | None = None,
    timezone: str = "UTC",
    exclude_events: Sequence[str] = (),
    date_order: str | None = None,
    decimal: str | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    column_names: Sequence[str] = (),
    max_unreadable: float = 0.2,
    memory_limit: str = DEFAULT_MEMORY_LIMIT,
    cache: str | os.PathLike[str] | None = None,
    _edges: Callable[[pd.DataFrame], Sequence[pd.Timestamp]] | None = None,
) -> EventLog:
    """Read an event log from a file, a folder, a glob or a DataFrame.

    player, time, event, count, progress: column names, found when obvious; "" means none. A dot
        leads into a nested field. `event` may be several columns; with none, a row is a session.
    counters: columns that each count one kind of event, besides the row's own.
    session_end, duration: a column that tells how long a row's session lasted, found likewise.
    duration_unit: hours, minutes, seconds or milliseconds, where the column's name does not say.
    session_gap_minutes: where no column tells that, a longer pause than this ends a session.
    group: a column that puts players in groups, such as a build or the arm of a test.
    period: "month", "week", or a number of days such as "14d".
    start, end: the first period's start, and the time from which rows are set aside. Without
        `start`, months begin on the 1st, weeks on Monday, and other periods on the log's first day.
    timezone: the zone in which periods and days are cut.
    exclude_events: names or patterns, such as "debug*", of events to set aside.
    date_order ("dmy", "mdy", "ymd"), decimal (".", ","), delimiter, encoding, sheet: found from
        each file where it tells.
    column_names: the columns of text files or sheets that have no header.
    max_unreadable: the share of unreadable rows above which reading stops.
    memory_limit: what the aggregation may use before it spills to the temporary folder.
    cache: a folder in which to keep the result, under the files' checksums and the options.
    """
    periods.check_zone(timezone)
    check_share(max_unreadable)
    named = named_columns(
        player=player, time=time, event=event, count=count, counters=counters, progress=progress,
        session_end=session_end, duration=duration, group=group,
    )  # fmt: skip
    rows = EventRows(
        named,
        timezone,
        periods.wall_time("start", start, timezone),
        periods.wall_time("end", end, timezone),
        list_of_texts(exclude_events),
        sessions.check_unit(duration_unit),
        sessions.gap_micros(session_gap_minutes),
    )
    days = periods.period_days(period)
    origin = rows.start or (periods.A_MONDAY if str(period).strip().lower() == "week" else None)
    opening = Opening(
        header_names("events", named),
        encoding,
        delimiter,
        sheet,
        header_given(column_names),
        Spelling(decimal, date_order),
    )
    data = path if isinstance(path, pd.DataFrame) else input_files(path)

    def aggregate() -> dict[str, pd.DataFrame]:
        with workspace(memory_limit) as space:
            scanner = Scanner(data, opening, space, memory_limit)
            calendar, entries = _scan(scanner, rows, days, origin, with_events=not _edges)

            def count_events(activity: pd.DataFrame) -> None:
                if _edges:
                    _scan_between(scanner, rows, calendar, _edges(activity))

            return _tables(scanner, calendar, entries, max_unreadable, rows.gap, count_events)

    options = (rows, days, origin, opening, max_unreadable, _edges)
    tables = cached(aggregate, cache, data, options)
    others = [] if isinstance(path, pd.DataFrame) else passed_over(path)
    log = EventLog(**tables | {"account": announced(tables["account"], others)})
    if progress and log.activity["progress"].isna().all():
        raise InputError(f"{progress!r} holds no number in any row. Set progress to one that does.")
    if (session_end or duration) and "hours" not in log.activity:
        raise InputError(
            f"{session_end or duration!r} gives no session a length from 0 to 24 hours. Set "
            "session_end to a column of times, or duration and duration_unit to one of lengths."
        )
    return log


class NoEvents:
    """For `_edges`, where only players' days and sessions matter. It saves most of the work."""

    def __call__(self, activity: pd.DataFrame) -> list[pd.Timestamp]:
        return []

    def __repr__(self) -> str:
        return "NoEvents()"


def _scan(
    scanner: Scanner,
    rows: EventRows,
    days: int | None,
    origin: pd.Timestamp | None,
    *,
    with_events: bool,
) -> tuple[Calendar, list[Entry]]:
    """Fill `events` and `activity`, after finding the first day if periods are counted from it."""

    def scan_days() -> list[Entry]:
        scanner.scan(rows.days, [Table("days")])
        return scanner.set_aside("days")

    def scan_periods() -> list[Entry]:
        scanner.scan(partial(rows.summaries, calendar, tables, []), tables)
        return scanner.set_aside("activity")

    db = scanner.space.db
    if days and days > 1 and origin is None:
        scan_until_settled(scan_days, scanner, "events", rows.named)
        first_day, _ = _main_span(db, "days", "day")
        # Whole periods before the first day, so that stray rows too fall in periods of their own.
        origin = pd.Timestamp(first_day % days, unit="D")
    calendar = Calendar(days, origin or pd.Timestamp(0))
    tables = [table for table in summary_tables(calendar) if with_events or table != EVENTS]
    entries = scan_until_settled(scan_periods, scanner, "events", rows.named)
    _join_accounts(db, [table for table in tables if table != ACCOUNTS])
    entries += compare_layouts(scanner.layouts, essential="event")
    entries += _on_vendors(scanner.layouts, rows.zone)
    return calendar, [*entries, _unmatched(db, rows.excluded)]


def _scan_between(
    scanner: Scanner, rows: EventRows, calendar: Calendar, edges: Sequence[pd.Timestamp]
) -> None:
    """Fill `events` with counts from each edge to the next, in a log whose periods are days.

    Counts for every day would be nearly as large as the log. The list of players at risk needs
    them only by window, and gives `read_events` the function that finds those from `activity`.
    """
    if not len(edges):
        columns = "player, 0 AS period, '' AS event, 0::BIGINT AS count"
        scanner.space.db.execute(
            f"CREATE TABLE events AS FROM player_codes SELECT {columns} LIMIT 0"
        )
        return
    numbers = [(edge - calendar.origin).days for edge in edges]
    scanner.scan(partial(rows.summaries, calendar, [EVENTS], numbers), [EVENTS])
    _join_accounts(scanner.space.db, [EVENTS])


def _join_accounts(db: duckdb.DuckDBPyConnection, tables: Sequence[Table]) -> None:
    """Count the player ids that one account has used as the first of them."""
    db.execute(f"""
        DELETE FROM accounts WHERE {is_null_marker("account")};
        CREATE OR REPLACE TABLE renamed AS
        SELECT player, min(player::VARCHAR) OVER (PARTITION BY account) AS first
        FROM (SELECT player, min(account) AS account FROM accounts GROUP BY player)
        QUALIFY player::VARCHAR <> first""")
    if db.execute("FROM renamed LIMIT 1").fetchall():
        for table in tables:
            db.execute(f"""
                CREATE OR REPLACE TABLE {table.name} AS WITH parts AS (
                    SELECT old.* REPLACE (coalesce(first, player::VARCHAR) AS player)
                    FROM {table.name} AS old LEFT JOIN renamed USING (player)
                ) {table.merge}""")


def _on_event_columns(scanner: Scanner) -> list[Entry]:
    """Make sure that the event column is one, or say which it might have been."""
    layout = scanner.layouts[0]
    event = layout.one("event")
    if layout.why["event"] == NAMED:
        return []
    if event is None:
        return [(Note.SESSIONS, 0, [n for n in layout.unused if not _NO_EVENT.search(n)])]
    if plain_name(event.name) == "name":
        players, names, pairs, rows = scanner.space.db.execute("""
            SELECT count(DISTINCT player), count(DISTINCT event), count(DISTINCT (player, event)),
                coalesce(sum(count), 0) FROM events""").fetchall()[0]
        if players > FEW_ROWS and 0.9 * pairs <= min(players, names) < rows:
            raise InputError(
                f"{scanner.name}: the column {event.name!r} seems to name players, not events. "
                f"Set event to '' to count each row as a session, or to {event.name!r} to use it."
            )
    return []


def _on_vendors(layouts: Sequence[Layout], zone: str) -> list[Entry]:
    """Note where a vendor's own reading of the files could differ."""
    repeating = [one.source for one in layouts if one.one("insert_id")]
    assumed = [
        time.name
        for one in layouts
        if one.preset.proof and not one.title and one.why["time"] != NAMED and zone != "UTC"
        for time in one.all("time")
        if re.fullmatch(r"VARCHAR|TIMESTAMP\w*", time.type)
    ]
    return [(Note.APART, 0, repeating if repeating[1:] else []), (Note.ASSUMED_UTC, 0, assumed)]


def _unmatched(db: duckdb.DuckDBPyConnection, patterns: Sequence[str]) -> Entry:
    excluded = f"FROM activity WHERE reason = {Reason.EXCLUDED.code} AND"
    hits = {
        p: db.execute(f"{excluded} {matching('example', p)} LIMIT 1").fetchall() for p in patterns
    }
    return Note.UNMATCHED, 0, [pattern for pattern in patterns if not hits[pattern]]


def _main_span(db: duckdb.DuckDBPyConnection, table: str, day: str) -> tuple[int, int]:
    counts = db.execute(f"""
        SELECT {day} AS day, sum(n_rows)::BIGINT AS n_rows
        FROM {table} WHERE reason IS NULL GROUP BY ALL ORDER BY 1""").df()
    if counts.empty:
        return 0, 0
    return periods.main_span(counts["day"].to_numpy(), counts["n_rows"].to_numpy())


def _tables(
    scanner: Scanner,
    calendar: Calendar,
    entries: list[Entry],
    max_unreadable: float,
    gap: int | None,
    count_events: Callable[[pd.DataFrame], None],
) -> dict[str, pd.DataFrame]:
    db = scanner.space.db
    entries = [*entries, _set_strays_aside(db)]
    entries += [null_ids(db, "kept_activity", "player"), _unlikely_years(db)]
    kept, first, last, odd_progress = db.execute("""
        SELECT coalesce(sum(n_rows), 0), min(period), max(period), bool_or(odd_progress)
        FROM kept_activity""").fetchall()[0]
    account = partial(build_account, scanner.name, kept, max_unreadable=max_unreadable)
    account(entries)  # It stops if nothing was kept, or too much was unreadable.
    edges = calendar.starts(np.arange(first, last + 2))
    if last - first >= periods.MAX_PERIODS:
        raise InputError(
            f"{scanner.name} spans {last - first + 1:,} periods from {str(edges[0])[:10]}, and the "
            f"limit is {periods.MAX_PERIODS:,}. Set a longer period, or start and end."
        )
    players = number_values(db, "kept_activity", "player")
    activity, day_bits = _activity(db, players, edges, first, list(day_masks(calendar)))
    totals = session_totals(db, players, first, last, gap)
    remarks = ["some with a progress that is not a number, which was left out"] * odd_progress
    db.execute("DROP TABLE activity; DROP TABLE sessions")  # Or the next step may lack memory.
    count_events(activity)
    notes = _on_event_columns(scanner)
    db.execute(f"CREATE VIEW kept_events AS FROM events WHERE period BETWEEN {first} AND {last}")
    events = number_values(db, "kept_events", "event")
    if len(events) > MAX_EVENT_TYPES:
        raise InputError(
            f"{scanner.name} has {len(events):,} distinct events, and the limit is "
            f"{MAX_EVENT_TYPES:,}. Set event to columns that hold no ids or free text, or set "
            "exclude_events."
        )
    notes += [null_ids(db, "event_codes", "event"), alike(Note.ALIKE, events)]
    groups = {}
    if scanner.layouts[0].one("group"):
        groups["_groups"], note = player_groups(db, players, edges[0])
        notes.append(note)
    return {
        "table": _counts(db, players, events, edges, first),
        "activity": activity,
        "periods": pd.DataFrame({"period": edges[:-1], "end": edges[1:]}),
        "account": account([*entries, *notes], note="; ".join(remarks + on_unmeasured(totals))),
        "_day_bits": day_bits,
        **totals,
        **groups,
    }


def _set_strays_aside(db: duckdb.DuckDBPyConnection) -> Entry:
    day = f"epoch_us(first_seen) // {DAY_MICROS}"
    first, last = _main_span(db, "activity", day)
    usable = f"FROM activity WHERE reason IS NULL AND {day}"
    db.execute(f"CREATE VIEW kept_activity AS {usable} BETWEEN {first} AND {last}")
    rows, examples = db.execute(f"""
        SELECT sum(n_rows), min(DISTINCT first_seen::DATE::VARCHAR, {MAX_EXAMPLES})
        {usable} NOT BETWEEN {first} AND {last}""").fetchall()[0]
    return Reason.STRAY_TIME, rows or 0, examples or []


def _unlikely_years(db: duckdb.DuckDBPyConnection) -> Entry:
    """Numbers of an unknown kind, such as seconds since 2001, come out as such times."""
    span = db.execute("""
        SELECT min(first_seen)::DATE || ' to ' || max(last_seen)::DATE FROM kept_activity
        HAVING year(min(first_seen)) < 2000 OR year(max(last_seen)) > 2035""").fetchall()
    return Note.UNLIKELY_YEARS, 0, [text for (text,) in span]


def _counts(
    db: duckdb.DuckDBPyConnection,
    players: pd.Index,
    events: pd.Index,
    edges: np.ndarray,
    first: int,
) -> pd.DataFrame:
    db.execute(f"""
        CREATE TABLE counts AS
        SELECT player_code, (period - {first})::SMALLINT AS period, event_code, count
        FROM kept_events JOIN player_codes USING (player) JOIN event_codes USING (event)
        ORDER BY 1, 2, 3;
        DROP TABLE events""")

    def column(name: str) -> np.ndarray:
        """One at a time, since a result is in memory twice while it is fetched."""
        return np.asarray(db.execute(f"SELECT {name} FROM counts").fetchnumpy()[name])

    table = {
        "player": pd.Categorical.from_codes(column("player_code"), players),
        "period": edges[column("period")],
        "event": pd.Categorical.from_codes(column("event_code"), events),
        "count": column("count"),
    }
    return pd.DataFrame(table, copy=False)


def _activity(
    db: duckdb.DuckDBPyConnection,
    players: pd.Index,
    edges: np.ndarray,
    first: int,
    masks: list[str],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table `activity`, and the masks of its rows' days."""
    timed = db.execute(f"{sessions.MEASURED} LIMIT 1").fetchall()
    hours = f"LEFT JOIN ({sessions.hours_played(edges, first)}) USING (player, period)"
    columns = db.execute(f"""
        SELECT player_code, period - {first} AS period, first_seen, last_seen,
            {", ".join(masks)}, count, sum_seconds::DOUBLE / count AS mean_seconds,
            coalesce(progress, 'NaN') AS progress {", coalesce(hours, 0) AS hours" if timed else ""}
        FROM kept_activity JOIN player_codes USING (player) {hours if timed else ""}
        ORDER BY 1, 2""").fetchnumpy()
    number = columns["period"]
    seconds = edges.astype("datetime64[s]").astype(np.int64)
    position = (columns["mean_seconds"] - seconds[number]) / np.diff(seconds)[number]
    activity = {
        "player": pd.Categorical.from_codes(columns["player_code"], players),
        "period": edges[number],
        "first_seen": columns["first_seen"].astype("datetime64[ns]"),
        "last_seen": columns["last_seen"].astype("datetime64[ns]"),
        "active_days": sum(np.bitwise_count(columns[mask]).astype(np.int64) for mask in masks),
        "events": columns["count"],
        "trend": 2 * position - 1,
        "progress": columns["progress"],
    }
    activity |= {"hours": columns["hours"]} if timed else {}
    bits = {mask: columns[mask] for mask in masks}
    return pd.DataFrame(activity, copy=False), pd.DataFrame(bits, copy=False)
