"""Shares in the end, though some players are still under way.

A log shows quick outcomes sooner than slow ones, and that biases Kaplan-Meier over stages. So each
known outcome is weighted by one over the share of players who were followed long enough for it to
be seen (Robins and Rotnitzky 1992). Where the weights are equal, this is Kaplan-Meier.
"""

import numpy as np

from playtime_core.stats import wilson

MOST_WEIGHT = 20  # Or the very first players would speak for all.


def weights_of(waits: np.ndarray, followed_for: np.ndarray) -> np.ndarray:
    """One over the share who were followed for at least each of these waits."""
    enough = len(followed_for) - np.sort(followed_for).searchsorted(waits)
    return np.minimum(len(followed_for) / enough.clip(1), MOST_WEIGHT)


def in_the_end(
    passing: np.ndarray, variance: np.ndarray, players: np.ndarray
) -> dict[str, np.ndarray]:
    """Multiply the chances of passing, whose logarithms have this `variance`.

    The interval is Wilson's, for as many players as would give Greenwood's variance. A stage at
    which nobody stopped adds no variance, so it cannot rest on more `players` than that stage's.
    """
    share = passing.cumprod()
    with np.errstate(invalid="ignore", divide="ignore"):
        behind = np.fmin.accumulate(players / np.append(1, share[:-1]))
        count = np.where(
            share > 0, np.fmin((1 - share) / share / variance.cumsum(), behind), behind
        )
        count = np.where(share < 1, count, behind)
        found = wilson(share * count, count)
    return found | {"share": np.where(count > 0, share, np.nan)}
