"""Event logs: counts by player, period and event, and each player's activity in each period."""

import fnmatch
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

import duckdb
import numpy as np
import pandas as pd

from playtime_core.data.reading import periods
from playtime_core.data.reading.account import Entry, Reason, build_account, check_share
from playtime_core.data.reading.cache import cached
from playtime_core.data.reading.event_rows import EventRows, day_masks, merge_cells
from playtime_core.data.reading.files import Paths, input_files
from playtime_core.data.reading.layouts import header_names, named_columns
from playtime_core.data.reading.opening import Opening
from playtime_core.data.reading.periods import DAY_MICROS, Calendar
from playtime_core.data.reading.scanning import Scanner
from playtime_core.data.reading.spelling import scan_until_settled
from playtime_core.data.reading.sql import DEFAULT_MEMORY_LIMIT, number_values, workspace
from playtime_core.data.reading.values import Spelling
from playtime_core.errors import InputError

MAX_EVENT_TYPES = 200_000


@dataclass(frozen=True)
class EventLog:
    """An aggregated event log. Times are on the wall clock of the zone it was read in.

    table: player, period (its start), event, count.
    activity: player, period, first_seen, last_seen, active_days, trend (the mean position of the
        player's events, from -1 at the period's start to +1 at its end), progress (the greatest).
    periods: period, end, for every period from the first to the last.
    account: outcome, rows, examples. The rows read are the sum of all other outcomes.
    """

    table: pd.DataFrame
    activity: pd.DataFrame
    periods: pd.DataFrame
    account: pd.DataFrame


def read_events(
    path: Paths | pd.DataFrame,
    *,
    player: str | None = None,
    time: str | None = None,
    event: str | Sequence[str] | None = None,
    count: str | None = None,
    counters: Sequence[str] | None = None,
    progress: str | None = None,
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
    max_unreadable: float = 0.2,
    memory_limit: str = DEFAULT_MEMORY_LIMIT,
    cache: str | os.PathLike[str] | None = None,
) -> EventLog:
    """Read an event log from a file, a folder, a glob or a DataFrame.

    player, time, event, count, progress: column names, found when obvious; "" means none. A dot
        leads into a nested field. `event` may be several columns; with none, a row is a session.
    counters: columns that each count one kind of event, besides the row's own.
    period: "month", "week", or a number of days such as "14d".
    start, end: the first period's start, and the time from which rows are set aside. Without
        `start`, months begin on the 1st, weeks on Monday, and other periods on the log's first day.
    timezone: the zone in which periods and days are cut.
    exclude_events: names or patterns, such as "debug*", of events to set aside.
    date_order ("dmy", "mdy"), decimal (".", ","), delimiter, encoding, sheet: found from the
        file where it tells.
    max_unreadable: the share of unreadable rows above which reading stops.
    memory_limit: what the aggregation may use before it spills to the temporary folder.
    cache: a folder in which to keep the result, under the files' checksums and the options.
    """
    periods.check_zone(timezone)
    check_share(max_unreadable)
    named = named_columns(
        player=player, time=time, event=event, count=count, counters=counters, progress=progress
    )
    rows = EventRows(
        named,
        timezone,
        periods.wall_time("start", start, timezone),
        periods.wall_time("end", end, timezone),
        Spelling(decimal, date_order),
    )
    days = periods.period_days(period)
    origin = rows.start or (periods.A_MONDAY if str(period).strip().lower() == "week" else None)
    excluded = [exclude_events] if isinstance(exclude_events, str) else list(exclude_events or ())
    opening = Opening(header_names("events", named), encoding, delimiter, sheet)
    data = path if isinstance(path, pd.DataFrame) else input_files(path)

    def aggregate() -> dict[str, pd.DataFrame]:
        with workspace(memory_limit) as space:
            scanner = Scanner(data, opening, space, memory_limit)
            calendar, entries = _scan(scanner, rows, days, origin)
            return _tables(scanner, calendar, entries, excluded, max_unreadable)

    options = (rows, days, origin, excluded, encoding, delimiter, sheet, max_unreadable)
    return EventLog(**cached(aggregate, cache, data, options))


def _scan(
    scanner: Scanner, rows: EventRows, days: int | None, origin: pd.Timestamp | None
) -> tuple[Calendar, list[Entry]]:
    """Fill the table `cells`, after a pass to find the first day if periods are counted from it."""
    db = scanner.space.db

    def scan_days(spelling: Spelling) -> list[Entry]:
        scanner.scan("days", replace(rows, spelling=spelling).days, "FROM parts")
        return scanner.set_aside("days")

    def scan_cells(spelling: Spelling) -> list[Entry]:
        cells = partial(replace(rows, spelling=spelling).cells, calendar)
        scanner.scan("cells", cells, merge_cells(calendar))
        return scanner.set_aside("cells")

    settle = partial(scan_until_settled, scanner=scanner, kind="events", named=rows.named)
    spelling = rows.spelling
    if days and origin is None:
        spelling, _ = settle(scan_days, spelling=spelling)
        first_day, _ = _main_span(db, "days", "day")
        # Whole periods before the first day, so that stray rows too have a period of their own.
        origin = pd.Timestamp(first_day % days, unit="D")
    calendar = Calendar(days, origin or pd.Timestamp(0))
    return calendar, settle(scan_cells, spelling=spelling)[1]


def _main_span(db: duckdb.DuckDBPyConnection, table: str, *days: str) -> tuple[int, int]:
    counts = db.execute(f"""
        SELECT day, sum(n_rows)::BIGINT AS n_rows
        FROM (SELECT unnest([{", ".join(days)}]) AS day, n_rows FROM {table} WHERE reason IS NULL)
        GROUP BY day ORDER BY day""").fetchnumpy()
    if not len(counts["day"]):
        return 0, 0
    return periods.main_span(np.asarray(counts["day"]), np.asarray(counts["n_rows"]))


def _tables(
    scanner: Scanner,
    calendar: Calendar,
    entries: list[Entry],
    excluded: list[str],
    max_unreadable: float,
) -> dict[str, pd.DataFrame]:
    db = scanner.space.db
    entries = [*entries, _drop_strays(db), _drop_excluded(db, scanner.name, excluded)]
    kept, first, last, odd_progress = db.execute("""
        SELECT coalesce(sum(n_rows), 0), min(period), max(period), bool_or(odd_progress)
        FROM cells WHERE reason IS NULL""").fetchall()[0]
    note = "some with a progress that is not a number, which was left out" if odd_progress else ""
    account = build_account(scanner.name, kept, entries, max_unreadable=max_unreadable, note=note)
    edges = calendar.starts(np.arange(first, last + 2))
    if last - first >= periods.MAX_PERIODS:
        raise InputError(
            f"{scanner.name} spans {last - first + 1:,} periods from {str(edges[0])[:10]}, and the "
            f"limit is {periods.MAX_PERIODS:,}. Set a longer period, or start and end."
        )
    db.execute("CREATE VIEW kept AS FROM cells WHERE reason IS NULL")
    players = number_values(db, "kept", "player")
    return {
        "table": _counts(db, players, edges, first),
        "activity": _activity(db, players, edges, first, day_masks(calendar)),
        "periods": pd.DataFrame({"period": edges[:-1], "end": edges[1:]}),
        "account": account,
    }


def _drop_strays(db: duckdb.DuckDBPyConnection) -> Entry:
    day = f"epoch_us(first_seen) // {DAY_MICROS}"
    first, last = _main_span(db, "cells", day)
    stray = f"{day} NOT BETWEEN {first} AND {last}"
    return _drop(db, Reason.STRAY_TIME, stray, "first_seen::DATE::VARCHAR")


def _drop_excluded(db: duckdb.DuckDBPyConnection, name: str, patterns: list[str]) -> Entry:
    distinct = db.execute("SELECT DISTINCT event FROM cells WHERE reason IS NULL")
    events = distinct.df()["event"].tolist()
    matched = {event for pattern in patterns for event in fnmatch.filter(events, pattern)}
    matched |= set(patterns) & set(events)
    if len(events) - len(matched) > MAX_EVENT_TYPES:
        raise InputError(
            f"{name} has {len(events):,} distinct events, and the limit is {MAX_EVENT_TYPES:,}. "
            "Set event to columns that hold no ids or free text, or set exclude_events."
        )
    if not matched:
        return Reason.EXCLUDED, 0, []
    db.register("excluded_events", pd.DataFrame({"event": sorted(matched)}))
    return _drop(db, Reason.EXCLUDED, "event IN (FROM excluded_events)", "event")


def _drop(db: duckdb.DuckDBPyConnection, reason: Reason, condition: str, example: str) -> Entry:
    cells = f"FROM cells WHERE reason IS NULL AND {condition}"
    rows, examples = db.execute(
        f"SELECT sum(n_rows), min(DISTINCT {example}, 3) {cells}"
    ).fetchall()[0]
    if examples:
        db.execute(f"DELETE {cells}")
    return reason, rows or 0, examples or []


def _counts(
    db: duckdb.DuckDBPyConnection, players: pd.Index, edges: np.ndarray, first: int
) -> pd.DataFrame:
    events = number_values(db, "kept", "event")
    columns = db.execute(f"""
        SELECT player_code, (period - {first})::SMALLINT AS period, event_code, count
        FROM kept JOIN player_codes USING (player) JOIN event_codes USING (event)
        ORDER BY player_code, period, event_code""").fetchnumpy()
    table = {
        "player": pd.Categorical.from_codes(columns.pop("player_code"), players),
        "period": edges[columns.pop("period")],
        "event": pd.Categorical.from_codes(columns.pop("event_code"), events),
        "count": columns.pop("count"),
    }
    return pd.DataFrame(table, copy=False)


def _activity(
    db: duckdb.DuckDBPyConnection,
    players: pd.Index,
    edges: np.ndarray,
    first: int,
    masks: list[str],
) -> pd.DataFrame:
    active_days = " + ".join(f"bit_count(bit_or({mask}))::BIGINT" for mask in masks)
    columns = db.execute(f"""
        SELECT * EXCLUDE (player) FROM (
            SELECT player, period - {first} AS period, min(first_seen) AS first_seen,
                max(last_seen) AS last_seen, {active_days} AS active_days,
                sum(sum_seconds)::DOUBLE / sum(count) AS mean_seconds,
                coalesce(max(progress), 'NaN') AS progress
            FROM kept GROUP BY ALL
        ) JOIN player_codes USING (player) ORDER BY player_code, period""").fetchnumpy()
    number = columns["period"]
    seconds = edges.astype("datetime64[s]").astype(np.int64)
    position = (columns["mean_seconds"] - seconds[number]) / np.diff(seconds)[number]
    activity = {
        "player": pd.Categorical.from_codes(columns["player_code"], players),
        "period": edges[number],
        "first_seen": columns["first_seen"].astype("datetime64[ns]"),
        "last_seen": columns["last_seen"].astype("datetime64[ns]"),
        "active_days": columns["active_days"],
        "trend": 2 * position - 1,
        "progress": columns["progress"],
    }
    return pd.DataFrame(activity, copy=False)
