"""A comparison of players who came on different days, allowing for each day's own luck."""

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from playtime_core.stats.crowds import Crowd, crossed
from playtime_core.stats.intervals import LIMITS, Z

WEEK_DAYS = 7
MOST_PERSISTENCE = 0.9  # Of one day's luck into the next.


def across_dates(crowd: Crowd, is_own: np.ndarray, strata: np.ndarray) -> pd.DataFrame:
    """Some players against the rest, by outcome, within strata that do not hold the date fixed.

    A day's players share its luck, so the evidence grows with the days, and not only with the
    players. With too few days to show how much days differ, there is no interval and no test.
    """
    weekday, fitted_means = crowd.days % WEEK_DAYS, 2
    if any(np.bincount(weekday[side], minlength=WEEK_DAYS).all() for side in (is_own, ~is_own)):
        strata, fitted_means = crossed(strata, weekday), 1 + WEEK_DAYS
    table = crowd.against_rest(is_own.astype(int), strata, only=np.array([1])).droplevel("value")
    spreads = np.empty((len(table), 2))
    for row, (outcome, difference) in enumerate(table["difference"].items()):
        values = crowd.outcomes[outcome].to_numpy(float)
        known = ~np.isnan(values)
        spreads[row] = _luck(
            values[known] - difference * is_own[known],
            is_own[known],
            strata[known],
            crowd.days[known] - crowd.days.min(),
            fitted_means,
        )
    inflation, freedom = spreads.T
    difference, error = table["difference"], table["error"] * np.sqrt(inflation)
    wider = np.sqrt(inflation) * stdtrit(freedom, LIMITS[1]) / Z
    p_value = 2 * stdtr(freedom, -(difference.abs() / error).fillna(0))
    return table.drop(columns=["p_more", "p_less"]).assign(
        low=difference - wider * (difference - table["low"]),
        high=difference + wider * (table["high"] - difference),
        error=error,
        p_value=np.maximum(table["p_value"], p_value),
    )


def _luck(
    values: np.ndarray, is_own: np.ndarray, strata: np.ndarray, days: np.ndarray, fitted_means: int
) -> tuple[float, float]:
    """By what factor the days' luck raises the difference's variance, and its degrees of freedom.

    `values` have had the difference taken out. The variance between days is the moment estimate of
    a one-way analysis of variance. Luck that lasts is taken for an autoregression of order one.
    """
    size = np.bincount(strata)[strata]
    residuals = values - np.bincount(strata, values)[strata] / size
    leverage = is_own - np.bincount(strata, is_own)[strata] / size
    counts = np.bincount(days)
    seen = counts > 0
    counts, totals = counts[seen], np.bincount(days, residuals)[seen]
    freedom = len(counts) - fitted_means
    if freedom < 2:
        return np.nan, np.nan

    surprises = totals / np.sqrt(counts)
    between = (surprises**2).sum()
    freedom_within = len(values) - len(counts) - len(np.unique(strata)) + fitted_means - 1
    within = ((residuals**2).sum() - between) / max(freedom_within, 1)
    if within <= 0 or between == 0:
        return 1.0, freedom
    luck = max(between / freedom - within, 0) / counts.mean()
    exposure = (np.bincount(days, leverage) ** 2).sum() / (leverage**2).sum()
    persistence = np.clip(surprises[1:] @ surprises[:-1] / between, 0, MOST_PERSISTENCE)
    lasting = (1 + persistence) / (1 - persistence)
    return (1 + exposure * luck / within) * lasting, max(freedom / lasting, 2)
