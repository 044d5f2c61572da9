"""A game that has all but stopped gaining players. That is a slide, so no step shows it."""

import numpy as np
import pandas as pd
from scipy.stats import chi2

from playtime_core.log import EventLog
from playtime_core.retention.changes.measures import whole_days_of
from playtime_core.retention.changes.shifts import Size
from playtime_core.stats import LIMITS
from playtime_core.stats.luck import WEEK_DAYS

BUSY_WEEK_PLAYERS = 50
FADED_SHARE = 0.05  # Of the best week's new players.


def find_fading(log: EventLog) -> tuple[int, Size] | None:
    """The day since which no week has had over FADED_SHARE of the best one's new players.

    It counts only if the last week had under one a day. The size is against the best week.
    """
    timeline, days = log.timeline, whole_days_of(log)
    days = days[days >= timeline.since]
    if not timeline.evidence or len(days) < 2 * WEEK_DAYS:
        return None
    daily = pd.Series(timeline.day_0[timeline.new]).value_counts().reindex(days, fill_value=0)
    weeks = np.convolve(daily, np.ones(WEEK_DAYS), "valid")
    best = weeks.max()
    if best < BUSY_WEEK_PLAYERS or weeks[-1] >= min(WEEK_DAYS, FADED_SHARE * best):
        return None
    first = np.flatnonzero(weeks > FADED_SHARE * best)[-1] + 1
    before, after = best / WEEK_DAYS, daily.iloc[first:].mean()
    most, least = after - chi2.ppf(LIMITS, 2 * best) / (2 * WEEK_DAYS)
    missing = round((before - after) * len(days[first:]))
    return int(days[first]), Size(before, after, least, most, missing, before)
