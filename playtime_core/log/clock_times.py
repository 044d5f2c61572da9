"""Whether a log has times of day, or dates alone, and days that are counted from those times."""

import numpy as np
import pandas as pd

from playtime_core.log.census import KeptRows

ZONE_STEP = np.timedelta64(15, "m")  # Every zone's midnight is a multiple of this in every other.
HALF_DAY = pd.Timedelta(hours=12)
MOST_DATED_SHARE = 0.9  # A few rows with times, such as a store's, give the rest no order.


def plainly_has_times(rows: KeptRows) -> bool:
    """Whether too few rows could be dates for `has_times` to say no. It spares finding the days."""
    step = ZONE_STEP // np.timedelta64(1, "us")
    with rows.clean.connect() as db:
        (count,) = db.sql(
            f"SELECT count(*) FROM parsed WHERE epoch_us(time) % {step} = 0"
        ).fetchall()[0]
    return bool(count <= MOST_DATED_SHARE * len(rows.census.visits))


def has_times(days: pd.DataFrame) -> bool:
    """Whether these days of play, each with its `first_seen` and `last_seen`, are more than dates.

    A date is midnight in some zone, which need not be the one that the log was read in. So it
    falls at one time on the clock in summer, and at one in winter.
    """
    first, last = days["first_seen"].to_numpy(), days["last_seen"].to_numpy()
    step, rest = np.divmod(first - first.astype("datetime64[D]"), ZONE_STEP)
    may_be_date = (first == last) & (rest == np.timedelta64(0))
    dated = np.sort(np.bincount(step[may_be_date]))[-2:].sum()
    return bool(dated <= MOST_DATED_SHARE * len(days))


def played_around(days: pd.DataFrame, from_days: np.ndarray, later: int) -> np.ndarray:
    """Whether each player played within 12 hours of so many days after their own start.

    That is their first event from their day in `from_days` on. No window of 24 hours lies inside a
    calendar day, so each day's first and last times settle it.
    """
    days = days[days["day"].to_numpy() >= from_days[days["player"]]]
    middle = days.groupby("player")["first_seen"].transform("min") + pd.Timedelta(days=later)
    opens, closes = middle - HALF_DAY, middle + HALF_DAY
    is_within = days["first_seen"].between(opens, closes, inclusive="left")
    is_within |= days["last_seen"].between(opens, closes, inclusive="left")
    return np.bincount(days["player"], is_within, len(from_days)) > 0
