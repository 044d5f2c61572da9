"""Reading an event log: parse it once, count its rows, and ask about what is in doubt."""

import os
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import pandas as pd

from playtime_core.errors import InputError
from playtime_core.log import periods
from playtime_core.log.amounts import parse_amounts
from playtime_core.log.census import Selection, keep_rows
from playtime_core.log.event_log import EventLog
from playtime_core.log.questions import examine
from playtime_core.reading.account import announced, build_account
from playtime_core.reading.events.clean_rows import CleanRows, parse
from playtime_core.reading.events.event_rows import EventRows
from playtime_core.reading.events.session_columns import UNMEASURED
from playtime_core.reading.excluded_players import excluded_ids
from playtime_core.reading.formats.files import Paths, input_files, passed_over
from playtime_core.reading.formats.opening import Opening
from playtime_core.reading.headers import advising
from playtime_core.reading.layouts import header_names
from playtime_core.reading.options import EventOptions, taking
from playtime_core.reading.store import Store
from playtime_core.sizes import AUTO

Log: TypeAlias = EventLog | Paths | pd.DataFrame


@taking(EventOptions)
def read_events(
    path: Paths | pd.DataFrame,
    *,
    memory_limit: str = AUTO,
    cache: str | os.PathLike[str] | None = None,
    **keywords: Any,
) -> EventLog:
    """Read an event log from a file, a folder, a glob or a DataFrame.

    A column that you do not name is found by its usual names, and "" means none. A dot leads into
    a nested field. With no column of events, each row is a session.

    memory_limit: What the aggregation may use before it spills to the temporary folder.
    cache: A folder in which to keep the clean rows and the tables, under the files' checksums.
    """
    options = EventOptions.from_keywords(keywords)
    selection, plan = _selection(options), EventRows.of(options)
    opening = Opening.of(options, header_names("events", plan.named))
    data = path if isinstance(path, pd.DataFrame) else input_files(path)
    store = Store.of(cache, data, (plan, opening))
    with advising(data, "events", options, memory_limit):
        parsed = store.keep("rows", partial(parse, data, opening, plan, memory_limit))
        rows = keep_rows(CleanRows(parsed, store, memory_limit), selection)
        entries = [*parsed.entries, *rows.census.entries]
        account_of = partial(
            build_account, parsed.name, rows.census.kept, max_unreadable=options.max_unreadable
        )
        plain = account_of(entries)  # It stops if nothing was kept, or too much was unreadable.

    notes, remarks, currency = rows.query(examine, plan)
    log = EventLog(rows, plain, currency, options)
    _check_periods(log, parsed.name)
    remarks = [*remarks, *_on_lengths(log, options.session_end or options.duration)]
    account = account_of([*entries, *notes], note="; ".join(remarks))
    others = [] if isinstance(path, pd.DataFrame) else passed_over(path)
    return replace(log, account=announced(account, others))


def as_log(log: Log) -> EventLog:
    """Read it, unless it has been read."""
    return log if isinstance(log, EventLog) else read_events(log)


def _selection(options: EventOptions) -> Selection:
    """This also checks the other options of time, so that a mistake costs no parse."""
    zone = options.timezone
    periods.check_zone(zone)
    periods.period_days(options.period)
    periods.wall_time("new_from", options.new_from, zone)
    return Selection(
        periods.wall_time("start", options.start, zone),
        periods.wall_time("end", options.end, zone),
        excluded_ids(options.exclude_players),
        parse_amounts(options.amounts),
        options.play_events,
    )


def _check_periods(log: EventLog, name: str) -> None:
    if len(log.periods) > periods.MAX_PERIODS:
        raise InputError(
            f"{name} spans {len(log.periods):,} periods from {log.periods['period'][0]:%Y-%m-%d}, "
            f"and the limit is {periods.MAX_PERIODS:,}. Set a longer period, or start and end."
        )


def _on_lengths(log: EventLog, named_column: str | None) -> list[str]:
    """A remark on any sessions whose length cannot be used."""
    if named_column and not log.is_measured:
        raise InputError(
            f"{named_column!r} gives no session a length from 0 to 24 hours. Set session_end to a "
            "column of times, or duration and duration_unit to one of lengths."
        )
    counts = log.session_kinds if log.is_measured else {}
    found = [f"{why} ({counts[kind]:,})" for kind, why in UNMEASURED.items() if kind in counts]
    return [f"some with a session that adds no hours, as its {' or '.join(found)}"] if found else []
