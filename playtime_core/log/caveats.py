"""What is wrong with a log, in words for someone who has not seen it."""

import numpy as np
import pandas as pd

from playtime_core.log.event_log import EventLog
from playtime_core.log.periods import as_day, as_days
from playtime_core.reading.account import UNREADABLE
from playtime_core.words import listing

MOST_DAYS = 5


def missing_days(log: EventLog) -> str:
    """A partial last day is usual, and needs no word."""
    seen = as_days(np.unique(log.timeline.visit_day))
    later = sorted(seen[seen > as_day(log.covered.last + 1)])
    days = pd.DatetimeIndex([*as_days(log.covered.holes), *later]).strftime("%Y-%m-%d")
    more = [f"{len(days) - MOST_DAYS:,} more days"] * (len(days) > MOST_DAYS)
    if days.empty:
        return ""
    return (
        f"The log is missing all or part of {listing([*days[:MOST_DAYS], *more])}. Retention skips "
        "such days, and other figures lack what happened on them."
    )


def caveats(log: EventLog) -> list[str]:
    """Those that bear on every figure: missing days, unreadable rows, and the account's notes."""
    rows, found = log.account.set_index("outcome")["rows"], [missing_days(log)]
    if unreadable := rows.filter([one.value for one in UNREADABLE]).sum():
        found.append(f"Of the log's {rows['read']:,} rows, {unreadable:,} could not be read.")
    if len(notes := rows.index[rows == 0].str.replace(r" \(.*", "", regex=True)):
        found.append(f"The log has {'; and '.join(notes)}. The command playtime check tells more.")
    return list(filter(None, found))
