"""Estimates with their 95 % intervals."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri

from playtime_core.stats.multiplicity import ALPHA

DRAWS_PER_RESAMPLE = 25
FEWEST_PLAYERS = 25  # A figure that rests on fewer is not drawn, and is no headline.
LIMITS = [ALPHA / 2, 1 - ALPHA / 2]  # The quantiles that bound an interval.
Z = ndtri(LIMITS[1])


class Interval(NamedTuple):
    """An estimate and its limits. In an f-string it reads "0.15 (0.14 to 0.16)"."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        value = "–" if np.isnan(self.value) else format(self.value, spec)
        return value if np.isnan(self.low) else f"{value} ({self.low:{spec}} to {self.high:{spec}})"


def estimates(table: pd.DataFrame, column: str, spec: str) -> list[str]:
    """Spell a column with the interval in its `_low` and `_high` columns."""
    rows = table[[column, f"{column}_low", f"{column}_high"]].to_numpy()
    return [format(Interval(*row), spec) for row in rows]


def wilson(hits: ArrayLike, trials: ArrayLike) -> dict[str, np.ndarray]:
    """The `share` of hits, from `low` to `high` by Wilson's interval. With no trials, NaN."""
    hits, trials = np.asarray(hits), np.where(np.greater(trials, 0), trials, np.nan)
    centre, half = hits + Z**2 / 2, Z * np.sqrt(hits * (trials - hits) / trials + Z**2 / 4)
    share = hits / trials
    low, high = ((centre + side * half) / (trials + Z**2) for side in (-1, 1))
    return {"share": share, "low": low.clip(0, share), "high": high.clip(share, 1)}


def newcombe(
    share: ArrayLike, trials: ArrayLike, other_share: ArrayLike, other_trials: ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    """The limits of `share` less `other_share`, by method 10 of Newcombe (1998)."""
    own = wilson(np.multiply(share, trials), trials)
    other = wilson(np.multiply(other_share, other_trials), other_trials)
    difference = own["share"] - other["share"]
    down = np.hypot(own["share"] - own["low"], other["high"] - other["share"])
    up = np.hypot(own["high"] - own["share"], other["share"] - other["low"])
    return difference - down, difference + up


def share_interval(happened: ArrayLike) -> Interval:
    """The share of true values, with Wilson's interval."""
    happened = np.asarray(happened, dtype=bool)
    return share_of(happened.sum() / max(happened.size, 1), happened.size)


def share_of(share: float, trials: float) -> Interval:
    """A share of so many trials, with Wilson's interval."""
    return Interval(*map(float, wilson(share * trials, trials).values()))


def resampled_interval(
    statistic: Callable[..., float], *columns: ArrayLike, resamples: int, seed: int
) -> Interval:
    """`statistic(*columns)`, with its percentile interval over rows drawn with replacement.

    Nothing is refitted, so it affords many times the `resamples`: with a few hundred, the seed
    can move a limit across the edge of a claim's range.
    """
    arrays = [np.asarray(column) for column in columns]
    if len(arrays[0]) < 2:
        return Interval(statistic(*arrays), np.nan, np.nan)
    rng, size = np.random.default_rng(seed), len(arrays[0])
    draws = (rng.integers(size, size=size) for _ in range(DRAWS_PER_RESAMPLE * resamples))
    again = [statistic(*(array[rows] for array in arrays)) for rows in draws]
    return Interval(statistic(*arrays), *np.nanquantile(again, LIMITS))
