"""What a log shows of who is new, in the words that the pages and `playtime check` share."""

from typing import NamedTuple

import pandas as pd

from playtime_core.log import BY_DATE, BY_GAPS, BY_INSTALL, EventLog, as_day, unexplained_fall

SETTLE = (
    "To settle who is new, set installed to a column of install times or, if the log begins at the "
    "launch, set new_from to its first day."
)


class Arrivals(NamedTuple):
    """`are_known` says whether anything shows who is new, and the `sentence` what does.

    They arrived and were followed for so many `days`, up to the log's `last_day` that is whole.
    Any `caveat` bears on all figures of new players. `fall` tells of any days that lack many of
    their players, for a reason that the log does not show.
    """

    are_known: bool
    last_day: pd.Timestamp
    days: int
    sentence: str
    caveat: str
    fall: str


def who_is_new(log: EventLog) -> Arrivals:
    found = log.timeline
    since, last = as_day(found.since), as_day(found.last_day)
    in_time = found.has_arrived
    new, others = (found.new & in_time).sum(), (~found.new & in_time).sum()
    dates = f"from {since:%Y-%m-%d} to {last:%Y-%m-%d}, the log's last whole day."
    left = f" The {others:,} others are not new." if others else ""
    sentence = {
        BY_INSTALL: f"{new:,} players are new, by installs {dates}{left}",
        BY_DATE: f"{new:,} players count as new, first seen {dates}{left}",
        BY_GAPS: f"{new:,} players count as new, first seen {dates} The gaps between players' "
        f"visits show that at least nine in ten of those are.{left} {SETTLE}",
    }.get(found.evidence, SETTLE)
    caveat = ""
    if not found.evidence:
        caveat = "The log does not show who is new, so old players count from their first day seen."
    elif not new:
        caveat = f"Nobody is new from {since:%Y-%m-%d} to the last whole day."
    days = max((last - since).days + 1, 0)
    return Arrivals(bool(found.evidence), last, days, sentence, caveat, unexplained_fall(log))
