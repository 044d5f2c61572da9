"""A summary over games, as (value, low, high) with a 95 % interval."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import binomtest


class Interval(NamedTuple):
    """An estimate and its limits. In an f-string it reads "0.15 (0.14 to 0.16)"."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        value = format(self.value, spec)
        return value if np.isnan(self.low) else f"{value} ({self.low:{spec}} to {self.high:{spec}})"


def share_interval(happened: ArrayLike) -> Interval:
    """The share of true values, with Wilson's interval."""
    happened = np.asarray(happened, dtype=bool)
    if not happened.size:
        return Interval(np.nan, np.nan, np.nan)
    test = binomtest(int(happened.sum()), happened.size)
    return Interval(test.statistic, *test.proportion_ci(method="wilson"))


def resampled_interval(
    statistic: Callable[..., float], *columns: ArrayLike, rounds: int, seed: int
) -> Interval:
    """`statistic(*columns)`, with its percentile interval over rows drawn with replacement."""
    arrays = [np.asarray(column) for column in columns]
    if len(arrays[0]) < 2:
        return Interval(statistic(*arrays), np.nan, np.nan)
    draws = np.random.default_rng(seed).integers(len(arrays[0]), size=(rounds, len(arrays[0])))
    again = [statistic(*(array[rows] for array in arrays)) for rows in draws]
    return Interval(statistic(*arrays), *np.nanquantile(again, [0.025, 0.975]))
