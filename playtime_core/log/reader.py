"""Reading an event log: parse it once, count its rows, and ask about what is in doubt."""

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import partial

import pandas as pd

from playtime_core.errors import InputError
from playtime_core.log import periods
from playtime_core.log.census import keep_rows
from playtime_core.log.event_log import EventLog
from playtime_core.log.questions import examine
from playtime_core.reading.account import announced, build_account, check_share
from playtime_core.reading.events import session_columns
from playtime_core.reading.events.clean_rows import CleanRows, parse
from playtime_core.reading.events.event_rows import EventRows
from playtime_core.reading.formats.files import Paths, input_files, passed_over
from playtime_core.reading.formats.opening import Opening
from playtime_core.reading.layouts import (
    header_given,
    header_names,
    list_of_texts,
    named_columns,
)
from playtime_core.reading.source import Spelling
from playtime_core.reading.store import Store
from playtime_core.sizes import AUTO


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
    installed: str | None = None,
    new_from: str | date | None = None,
    attributes: Sequence[str] | None = None,
    revenue: str | None = None,
    period: str = "month",
    start: str | date | None = None,
    end: str | date | None = None,
    timezone: str = "UTC",
    exclude_events: Sequence[str] = (),
    only: Sequence[str] = (),
    date_order: str | None = None,
    decimal: str | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    column_names: Sequence[str] = (),
    max_unreadable: float = 0.2,
    memory_limit: str = AUTO,
    cache: str | os.PathLike[str] | None = None,
) -> EventLog:
    """Read an event log from a file, a folder, a glob or a DataFrame.

    player, time, event, count, progress: column names, found when obvious; "" means none. A dot
        leads into a nested field. `event` may be several columns; with none, a row is a session.
    counters: columns that each count one kind of event, besides the row's own.
    session_end, duration: a column that tells how long a row's session lasted, found likewise.
    duration_unit: hours, minutes, seconds or milliseconds, where the column's name does not say.
    session_gap_minutes: where no column tells that, a longer pause than this ends a session.
    group: a column that puts players in groups, such as a build or the arm of a test.
    installed: a column of install times. It, and a vendor's install event, are found by name.
    new_from: the date from which a player's first row means that they are new.
    attributes: columns that describe the player, such as a platform. A vendor's own are found.
    revenue: a column of what was paid, found when obvious.
    period: "month", "week", or a number of days such as "14d".
    start, end: the first period's start, and the time from which rows are set aside. Without
        `start`, months begin on the 1st, weeks on Monday, and other periods on the log's first day.
    timezone: the zone in which periods and days are cut.
    exclude_events: names or patterns, such as "debug*", of events to set aside.
    only: conditions such as "platform=IOS", all of which a row must meet to be kept.
    date_order ("dmy", "mdy", "ymd"), decimal (".", ","), delimiter, sheet: found from each file
        where it tells.
    encoding: that of text files which are neither UTF-8 nor UTF-16 with its mark.
    column_names: the columns of text files or sheets that have no header.
    max_unreadable: the share of unreadable rows above which reading stops.
    memory_limit: what the aggregation may use before it spills to the temporary folder.
    cache: a folder in which to keep the clean rows and the tables, under the files' checksums.
    """
    periods.check_zone(timezone)
    check_share(max_unreadable)
    periods.period_days(period)
    first, last, new = (
        periods.wall_time(*pair, timezone)
        for pair in [("start", start), ("end", end), ("new_from", new_from)]
    )
    gap, wanted = session_columns.gap_micros(session_gap_minutes), _conditions(only)
    named = named_columns(
        player=player, time=time, event=event, count=count, counters=counters, progress=progress,
        session_end=session_end, duration=duration, group=group, installed=installed,
        attributes=attributes, revenue=revenue, only=list(wanted) or None,
    )  # fmt: skip
    excluded, unit = list_of_texts(exclude_events), session_columns.check_unit(duration_unit)
    plan = EventRows(named, timezone, excluded, wanted, unit)
    opening = Opening(
        header_names("events", named),
        encoding,
        delimiter,
        sheet,
        header_given(column_names),
        Spelling(decimal, date_order),
    )
    data = path if isinstance(path, pd.DataFrame) else input_files(path)
    store = Store.of(cache, data, (plan, opening))
    parsed = store.keep("rows", partial(parse, data, opening, plan, memory_limit))
    rows = keep_rows(CleanRows(parsed, store, memory_limit), first, last)

    entries = [*parsed.entries, *rows.census.entries]
    account = partial(build_account, parsed.name, rows.census.kept, max_unreadable=max_unreadable)
    plain = account(entries)  # It stops if nothing was kept, or too much was unreadable.
    notes, remarks, currency = store.keep(
        ("doubts", first, last), partial(examine, rows, timezone, excluded)
    )
    log = EventLog(rows, plain, currency, period, gap, new)
    if len(log.periods) > periods.MAX_PERIODS:
        raise InputError(
            f"{parsed.name} spans {len(log.periods):,} periods from "
            f"{log.periods['period'][0]:%Y-%m-%d}, and the limit is {periods.MAX_PERIODS:,}. Set a "
            "longer period, or start and end."
        )
    if (session_end or duration) and not log.is_measured:
        raise InputError(
            f"{session_end or duration!r} gives no session a length from 0 to 24 hours. Set "
            "session_end to a column of times, or duration and duration_unit to one of lengths."
        )
    kinds = log.session_kinds if log.is_measured else {}
    if found := [
        f"{why} ({kinds[one]:,})" for one, why in session_columns.UNMEASURED.items() if one in kinds
    ]:
        remarks = [*remarks, f"some with a session that adds no hours, as its {' or '.join(found)}"]
    others = [] if isinstance(path, pd.DataFrame) else passed_over(path)
    whole = account([*entries, *notes], note="; ".join(remarks))
    return replace(log, account=announced(whole, others))


def _conditions(only: Sequence[str]) -> dict[str, str]:
    parts = [text.partition("=") for text in list_of_texts(only)]
    found = {column.strip(): value.strip() for column, sign, value in parts if column and sign}
    if len(found) < len(parts):
        raise InputError(f"only is {only!r}. Give each column once, as in platform=IOS.")
    return found
