"""Players by the day on which they came, and by the days since."""

from collections.abc import Iterable
from numbers import Integral

import numpy as np
import pandas as pd

from playtime_core.errors import InputError

EVERYONE = "everyone"
MOST_DAYS = 36_500
_COHORTS = {"day": "D", "week": "W-SUN", "month": "M"}


def cohorts_of(first_days: np.ndarray, cohort: str | None) -> tuple[np.ndarray, pd.Index]:
    """Each player's place among the cohorts, and the cohorts' first dates."""
    if cohort is None:
        return np.zeros(len(first_days), int), pd.Index([EVERYONE])
    if not (isinstance(cohort, str) and cohort in _COHORTS):
        raise InputError(f"cohort is {cohort!r}. Give day, week, month, or None for everyone.")
    first = pd.DatetimeIndex(first_days.astype("datetime64[D]"))
    part, periods = first.to_period(_COHORTS[cohort]).factorize(sort=True)
    return part, periods.start_time


def checked_days(days: Iterable[int]) -> np.ndarray:
    """Each of them once, in ascending order."""
    given = list(days) if isinstance(days, Iterable) else [days]
    if not given or not all(isinstance(n, Integral) and 0 <= n <= MOST_DAYS for n in given):
        raise InputError(
            f"days is {days!r}. Give whole numbers to {MOST_DAYS:,}, as in (1, 7, 30)."
        )
    return np.unique(np.array(given, int))
