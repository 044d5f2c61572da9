"""Whether a log has times of day, or dates alone."""

import numpy as np
import pandas as pd

ZONE_STEP = np.timedelta64(15, "m")  # Every zone's midnight is a multiple of this in every other.
MOST_DATED_SHARE = 0.9  # A few rows with times, such as a store's, give the rest no order.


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
