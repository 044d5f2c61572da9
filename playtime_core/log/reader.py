"""Reading an event log: parse it once, count its rows, and ask about what is in doubt."""

import os
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import pandas as pd

from playtime_core.errors import InputError
from playtime_core.log import periods
from playtime_core.log.census import keep_rows
from playtime_core.log.event_log import EventLog
from playtime_core.log.questions import examine
from playtime_core.reading.account import announced, build_account
from playtime_core.reading.events import session_columns
from playtime_core.reading.events.clean_rows import CleanRows, parse
from playtime_core.reading.events.event_rows import EventRows
from playtime_core.reading.formats.files import Paths, input_files, passed_over
from playtime_core.reading.formats.opening import Opening
from playtime_core.reading.layouts import (
    header_names,
)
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
    timezone, max_unreadable = options.timezone, options.max_unreadable
    periods.check_zone(timezone)
    periods.period_days(options.period)
    first = periods.wall_time("start", options.start, timezone)
    last = periods.wall_time("end", options.end, timezone)
    periods.wall_time("new_from", options.new_from, timezone)
    plan = EventRows.of(options)
    opening, excluded = Opening.of(options, header_names("events", plan.named)), plan.excluded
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
    log = EventLog(rows, plain, currency, options)
    if len(log.periods) > periods.MAX_PERIODS:
        raise InputError(
            f"{parsed.name} spans {len(log.periods):,} periods from "
            f"{log.periods['period'][0]:%Y-%m-%d}, and the limit is {periods.MAX_PERIODS:,}. Set a "
            "longer period, or start and end."
        )
    if (length := options.session_end or options.duration) and not log.is_measured:
        raise InputError(
            f"{length!r} gives no session a length from 0 to 24 hours. Set "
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


def as_log(log: Log) -> EventLog:
    """Read it, unless it has been read."""
    return log if isinstance(log, EventLog) else read_events(log)
