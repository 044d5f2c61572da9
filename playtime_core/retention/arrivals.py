"""What a log shows of who is new, in the words that the pages and `playtime check` share."""

from typing import NamedTuple

import pandas as pd

from playtime_core.data.reading import EventLog
from playtime_core.data.reading.newcomers import BY_DATE, BY_GAPS, BY_INSTALL
from playtime_core.data.reading.periods import as_day, as_days
from playtime_core.words import listing

SETTLE = (
    "To settle who is new, set installed to a column of install times or, if the log begins at the "
    "launch, set new_from to its first day."
)


class Arrivals(NamedTuple):
    """`are_known` says whether anything shows who is new, and the `sentence` what does.

    They arrived and were followed for so many `days`, up to the log's `last_day` that is whole.
    """

    are_known: bool
    last_day: pd.Timestamp
    days: int
    sentence: str
    doubts: list[str]


def who_is_new(log: EventLog) -> Arrivals:
    found, covered = log.newcomers, log.covered
    since, last = as_day(found.since), as_day(covered.last)
    in_time = log.settled.day_0 <= covered.last
    new, others = (found.new & in_time).sum(), (~found.new & in_time).sum()
    dates = f"from {since:%Y-%m-%d} to {last:%Y-%m-%d}, the log's last whole day."
    left, doubts = f" The {others:,} others are not new." * bool(others), []
    sentence = {
        BY_INSTALL: f"{new:,} players are new, by installs {dates}{left}",
        BY_DATE: f"{new:,} players count as new, first seen {dates}{left}",
        BY_GAPS: f"{new:,} players count as new, first seen {dates} The gaps between players' "
        f"visits show that at least nine in ten of those are.{left} {SETTLE}",
    }.get(found.evidence, "")
    if not found.evidence:
        doubts.append(
            "The log does not show who is new, so retention is by first day seen, and may be that "
            f"of old players. {SETTLE}"
        )
    elif not new:
        doubts.append(f"Nobody is new from {since:%Y-%m-%d} to the last whole day.")
    seen = log.coverage["day"][log.coverage["players"] > 0]
    later = seen[seen > as_day(covered.last + 1)]  # A partial last day is usual, and needs no word.
    if len(days := pd.DatetimeIndex([*as_days(covered.holes), *later])):
        doubts.append(
            f"The log is not whole on {listing(days[:5].strftime('%Y-%m-%d'))}"
            f"{f' ({len(days):,} days in all)' * (len(days) > 5)}. Such days count neither way."
        )
    return Arrivals(bool(found.evidence), last, max((last - since).days + 1, 0), sentence, doubts)
