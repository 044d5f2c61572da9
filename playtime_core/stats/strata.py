"""Some players against the others of their strata, for many comparisons at once.

Both functions take `cells`, with a row for each comparison and stratum. Its index names the
comparison, by any levels, and does not hold the stratum. Columns that begin with `all_` are of the
whole stratum, the compared players included. A stratum that holds only one side says nothing, and
may be left out.

Both give a row for each comparison that has a stratum with both sides:

    players     the compared players in such strata
    weight      the sum of Mantel and Haenszel's weights, n1 n2 / (n1 + n2)
    own         their share or mean, with those weights
    others      that of the others, with the same weights
    difference  own less others, from `low` to `high`
    error       its standard error, were there no difference
    p_more, p_less, p_value    the two one-sided tests, and the two-sided one
"""

import numpy as np
import pandas as pd
from scipy.special import chndtr, stdtr, stdtrit

from playtime_core.stats.intervals import LIMITS, newcombe

_TINY = 1e-12


def compare_shares(cells: pd.DataFrame) -> pd.DataFrame:
    """Mantel and Haenszel's difference, from `players`, `hits`, `all_players` and `all_hits`.

    The test is theirs, given each stratum's totals, but with tails that hold for rare events.
    The interval is Newcombe's, on the numbers of players that the weighted shares are worth.
    """
    cells = _with_both_sides(cells)
    size, players, hits = (cells[name].to_numpy() for name in ("all_players", "players", "hits"))
    rate, part = cells["all_hits"].to_numpy() / size, players / size
    weight = players * (1 - part)
    variance = weight * rate * (1 - rate) * size / (size - 1)
    sums = _summed(
        cells,
        players=players,
        weight=weight,
        own=(1 - part) * hits,
        others=part * (cells["all_hits"].to_numpy() - hits),
        pooled=weight * rate,
        own_noise=weight * (1 - part),
        others_noise=weight * part,
        variance=variance,
        third=variance * (1 - 2 * rate) * (1 - 2 * part) * size / (size - 2).clip(1),
    )
    weight, excess = sums["weight"], sums["own"] - sums["others"]
    own, others, pooled = ((sums[name] / weight).clip(0, 1) for name in ("own", "others", "pooled"))
    # Strata that differ explain some of the variance, so each player is worth more.
    worth = ((weight * pooled * (1 - pooled) + 1) / (sums["variance"] + 1)).clip(lower=1)
    low, high = newcombe(
        own, worth * weight**2 / sums["own_noise"], others, worth * weight**2 / sums["others_noise"]
    )
    p_more = _count_tail(excess, sums["variance"], sums["third"])
    p_less = _count_tail(-excess, sums["variance"], -sums["third"])
    return _table(sums, low, high, p_more, p_less)


def compare_means(cells: pd.DataFrame) -> pd.DataFrame:
    """The weighted difference of means, from the sums of the values' first three powers.

    They are `players`, `total`, `squares`, `all_players`, `all_total`, `all_squares`, `all_cubes`.
    Welch's test allows for unlike spreads, and a shuffling within strata, known by its moments,
    for a few large values. Each fails where the other holds, so the more cautious one counts.
    """
    from scipy.stats import pearson3  # Only now: it is slow to load.

    cells = _with_both_sides(cells)
    size, players, total, squares = (
        cells[name].to_numpy() for name in ("all_players", "players", "total", "squares")
    )
    all_total, all_squares = cells["all_total"].to_numpy(), cells["all_squares"].to_numpy()
    mean, part = all_total / size, players / size
    weight = players * (1 - part)
    spread = _spread(size, all_total, all_squares)
    cubes = cells["all_cubes"].to_numpy() - 3 * mean * all_squares + 2 * size * mean**3
    welch, welch_noise = np.zeros((2, len(cells)))
    rest = size - players, all_total - total, all_squares - squares
    for count, *powers in ((players, total, squares), rest):
        term = weight**2 / count * np.where(count > 1, _spread(count, *powers), spread)
        welch += term
        welch_noise += term**2 / np.where(count > 1, count - 1, size - 1)
    sums = _summed(
        cells,
        players=players,
        weight=weight,
        own=(1 - part) * total,
        others=part * (all_total - total),
        variance=weight * spread,
        third=weight * (1 - 2 * part) * cubes * size / ((size - 1) * (size - 2).clip(1)),
        welch=welch,
        welch_noise=welch_noise,
    )
    excess, varies = sums["own"] - sums["others"], sums["variance"] > 0
    error = np.sqrt(sums["variance"].where(varies, 1))
    skew = sums["third"] / error**3
    welch_error = np.sqrt(sums["welch"]).clip(lower=_TINY * error)
    freedom = (sums["welch"] ** 2 / sums["welch_noise"]).fillna(1)
    p_more, p_less = (
        np.maximum(
            pearson3.sf(side * excess / error, (side * skew).clip(lower=0)),
            stdtr(freedom, -side * excess / welch_error),
        ).where(varies, 1)
        for side in (1, -1)
    )
    reach = np.maximum(
        pearson3.ppf(LIMITS[1], skew.abs().clip(upper=4)) * error,  # The quantile peaks near 4.
        stdtrit(freedom, LIMITS[1]) * welch_error,
    ).where(varies)
    low, high = (excess - reach) / sums["weight"], (excess + reach) / sums["weight"]
    return _table(sums, low, high, p_more, p_less)


def _with_both_sides(cells: pd.DataFrame) -> pd.DataFrame:
    return cells[(cells["players"] > 0) & (cells["players"] < cells["all_players"])].astype(float)


def _summed(cells: pd.DataFrame, **terms: np.ndarray) -> pd.DataFrame:
    levels = list(range(cells.index.nlevels))
    return pd.DataFrame(terms, cells.index).groupby(level=levels, observed=True).sum()


def _spread(count: np.ndarray, total: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """The sample variance. What is only rounding counts as none."""
    around_mean = squares - total**2 / count
    return np.where(around_mean > _TINY * squares, around_mean, 0) / (count - 1).clip(1)


def _count_tail(excess: pd.Series, variance: pd.Series, third: pd.Series) -> np.ndarray:
    """The chance that a count with these central moments exceeds its mean by so much.

    The count is taken for a difference of two Poisson counts (Skellam 1946). That is exact for rare
    events, normal for common ones, and in between has somewhat heavier tails than the truth.
    """
    up, down = (variance + third).clip(lower=_TINY) / 2, (variance - third).clip(lower=_TINY) / 2
    count = (excess + up - down).to_numpy()
    above = chndtr(2 * up, 2 * count.clip(min=0.5), 2 * down)
    below = chndtr(2 * down, 2 * (1 - count).clip(min=0.5), 2 * up)
    return np.where(count > 0.5, above, 1 - below).clip(0, 1)


def _table(
    sums: pd.DataFrame, low: np.ndarray, high: np.ndarray, p_more: np.ndarray, p_less: np.ndarray
) -> pd.DataFrame:
    own, others = sums["own"] / sums["weight"], sums["others"] / sums["weight"]
    return sums[["players", "weight"]].assign(
        players=sums["players"].round().astype(int),
        own=own,
        others=others,
        difference=own - others,
        low=low,
        high=high,
        error=np.sqrt(sums["variance"]) / sums["weight"],
        p_more=p_more,
        p_less=p_less,
        p_value=(2 * np.minimum(p_more, p_less)).clip(0, 1),
    )
