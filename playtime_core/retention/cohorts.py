"""Who plays on day N after their first day."""

from collections.abc import Iterable
from datetime import date

import numpy as np
import pandas as pd

from playtime_core.errors import InputError
from playtime_core.intervals import wilson
from playtime_core.log import (
    EventLog,
    Log,
    Players,
    as_day,
    checked_days,
    cohorts_of,
    day_number,
    read_events,
)
from playtime_core.stats.newest import compare_newest

MOST_ROWS = 5_000_000


def retention_table(
    log: Log,
    *,
    days: Iterable[int] = (1, 7, 30),
    cohort: str | None = "week",
    on_or_after: bool = False,
    last_day: str | date | None = None,
    players: Players = None,
) -> pd.DataFrame:
    """Day-N retention, by calendar days in the log's zone.

    It is that of the players whom `log.players` marks as new. If the log does not show who is new,
    it is everyone's, from their first day seen.

    Args:
        log: The result of `read_events`, with any period; or what it takes.
        days: The values of N.
        cohort: "day", "week" (from Monday) or "month" of day 0, or None for everyone together.
        on_or_after: Count a player who is active on day N or any later one. This is too low near
            the log's end, where some have yet to come back.
        last_day: The last day that the log covers. By default, its last whole day.
        players: Those to count instead: some rows of `log.players`, or their ids.

    Returns:
        A row for each `cohort` (its first date, or "everyone") and `day`. `players` counts those
        whose day N is a whole day of the log, and `retained` those of them who were active on it.
        `share` has Wilson's 95 % interval from `low` to `high`; with no players, they are blank.
    """
    if not isinstance(log, EventLog):
        log = read_events(log, progress="", session_end="", duration="", revenue="", attributes=[])
    timeline = log.timeline
    if last_day is not None:
        timeline = timeline.ending_on(_last_day(last_day, log))
    who, wanted = timeline.chosen(players) & timeline.has_arrived, checked_days(days)
    part, names = cohorts_of(timeline.day_0[who], cohort)
    if len(names) * len(wanted) > MOST_ROWS:
        raise InputError(f"The table would pass {MOST_ROWS:,} rows. Give fewer days or cohorts.")
    counts = timeline.tally(who, part, wanted, on_or_after=on_or_after)
    followed, retained = (count.ravel() for count in counts)
    table = pd.DataFrame({"cohort": names.repeat(len(wanted)), "day": np.tile(wanted, len(names))})
    return table.assign(players=followed, retained=retained, **wilson(retained, followed))


def newest_retention(
    log: EventLog, *, days: Iterable[int] = (1, 7, 30), players: Players = None
) -> pd.DataFrame:
    """By day N: the install dates that its retention rests on, and that of their last week.

    The columns are those of `compare_newest`, and the arguments those of `retention_table`.
    """
    timeline = log.timeline
    who = timeline.chosen(players)
    shares = ((day, timeline.retained(day)[who]) for day in checked_days(days))
    return compare_newest(timeline.day_0[who], shares)


def _last_day(given: str | date, log: EventLog) -> int:
    day, first = (
        pd.to_datetime(str(given), format="ISO8601", errors="coerce"),
        as_day(log.covered.first),
    )
    if pd.isna(day) or day.tz_localize(None) < first:
        raise InputError(f"last_day is {given!r}. Give a day from {first:%Y-%m-%d} on.")
    return day_number(day.tz_localize(None))
