"""What is known on a date: the earlier dates' players, whose horizons have ended."""

import numpy as np

from playtime_core.log import EventLog
from playtime_core.risk.cohorts import Cohort, window_cohort
from playtime_core.risk.dates import Dates, days_not_whole

TESTED_DATES = 8  # At most.
TRAINING_DATES = 4
MOST_IN_HOLES = 0.25  # Of a window. A horizon is allowed only the tolerance.
FEWEST_ABSENT = 10  # And as many present: fewer cannot fill the folds that size the tree.


def known_cohorts(
    log: EventLog, dates: Dates, *, max_players: int = 50_000, tolerance: float = 0.1, seed: int = 0
) -> dict[Dates, Cohort]:
    """The players of the earlier dates, a horizon apart, with their features and outcomes.

    A date is left out if holes take much of its window or horizon, or if nobody at all came back.
    """
    found, log = {}, log.until(dates.as_of)
    lost = days_not_whole(log)
    for earlier in _earlier(dates, tolerance):
        in_window, in_horizon = earlier.shares_in(lost)
        if in_window <= MOST_IN_HOLES and in_horizon <= tolerance:
            cohort = window_cohort(log, earlier, outcomes=True)
            if not cohort.absent.all():
                found[earlier] = cohort.sample(max_players, seed=seed)
    return found


def left_out(known: dict[Dates, Cohort], dates: Dates, *, tolerance: float = 0.1) -> list[Dates]:
    """The earlier dates that `known_cohorts` passed over."""
    return [earlier for earlier in _earlier(dates, tolerance) if earlier not in known]


def _earlier(dates: Dates, tolerance: float) -> list[Dates]:
    """Where no window is whole, one that begins a little before the log is better than none."""
    whole = dates.earlier(most=TESTED_DATES + TRAINING_DATES, tolerance=tolerance)
    return whole or dates.earlier(most=1, tolerance=MOST_IN_HOLES)


def latest(known: dict[Dates, Cohort]) -> dict[Dates, Cohort]:
    """The dates that a model learns from."""
    return dict(list(known.items())[-TRAINING_DATES:])


def obstacle(known: dict[Dates, Cohort], dates: Dates) -> str:
    """Say why no model can learn from these cohorts; nothing if one can."""
    if not known:
        return (
            f"The {max(dates.log_days, 0):,} days up to {dates.as_of:%Y-%m-%d} hold no whole "
            f"window ({dates.window}) with a horizon ({dates.horizon}) after it that can be "
            "learnt from. Choose a shorter period or horizon, such as week or 3d."
        )
    absent = np.concatenate([cohort.absent for cohort in latest(known).values()])
    if min(absent.sum(), (~absent).sum()) >= FEWEST_ABSENT:
        return ""
    return (
        f"On the dates to learn from, {absent.sum():,} of {len(absent):,} players are absent. The "
        f"models need at least {FEWEST_ABSENT} absent and {FEWEST_ABSENT} present. Try another "
        "horizon, or a log with more players."
    )
