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
Arrays = dict[str, np.ndarray]


def compare_shares(cells: pd.DataFrame) -> pd.DataFrame:
    """Mantel and Haenszel's difference, from `players`, `hits`, `all_players` and `all_hits`.

    The test is theirs, given each stratum's totals, but with tails that hold for rare events.
    The interval is Newcombe's, on the numbers of players that the weighted shares are worth.
    """
    index, cell = _with_both_sides(cells)
    size, players, hits = cell["all_players"], cell["players"], cell["hits"]
    rate, part = cell["all_hits"] / size, players / size
    weight = players * (1 - part)
    variance = weight * rate * (1 - rate) * size / (size - 1)
    comparisons, sums = _summed(
        index,
        players=players,
        weight=weight,
        own=(1 - part) * hits,
        others=part * (cell["all_hits"] - hits),
        pooled=weight * rate,
        own_noise=weight * (1 - part),
        others_noise=weight * part,
        variance=variance,
        third=variance * (1 - 2 * rate) * (1 - 2 * part) * size / (size - 2).clip(1),
    )
    weight, excess = sums["weight"], sums["own"] - sums["others"]
    own, others, pooled = ((sums[name] / weight).clip(0, 1) for name in ("own", "others", "pooled"))
    # Strata that differ explain some of the variance, so each player is worth more.
    worth = ((weight * pooled * (1 - pooled) + 1) / (sums["variance"] + 1)).clip(1)
    low, high = newcombe(
        own, worth * weight**2 / sums["own_noise"], others, worth * weight**2 / sums["others_noise"]
    )
    p_more = _count_tail(excess, sums["variance"], sums["third"])
    p_less = _count_tail(-excess, sums["variance"], -sums["third"])
    return _table(comparisons, sums, low, high, p_more, p_less)


def compare_means(cells: pd.DataFrame) -> pd.DataFrame:
    """The weighted difference of means, from the sums of the values' first three powers.

    They are `players`, `total`, `squares`, `all_players`, `all_total`, `all_squares`, `all_cubes`.
    Welch's test allows for unlike spreads, and a shuffling within strata, known by its moments,
    for a few large values. Each fails where the other holds, so the more cautious one counts.
    """
    from scipy.stats import pearson3  # Only now: it is slow to load.

    index, cell = _with_both_sides(cells)
    players, total, squares = cell["players"], cell["total"], cell["squares"]
    size, all_total, all_squares = cell["all_players"], cell["all_total"], cell["all_squares"]
    mean, part = all_total / size, players / size
    weight = players * (1 - part)
    spread = _spread(size, all_total, all_squares)
    cubes = cell["all_cubes"] - 3 * mean * all_squares + 2 * size * mean**3
    welch, welch_noise = np.zeros((2, len(index)))
    rest = size - players, all_total - total, all_squares - squares
    for count, *powers in ((players, total, squares), rest):
        term = weight**2 / count * np.where(count > 1, _spread(count, *powers), spread)
        welch += term
        welch_noise += term**2 / np.where(count > 1, count - 1, size - 1)
    comparisons, sums = _summed(
        index,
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
    error = np.sqrt(np.where(varies, sums["variance"], 1))
    skew = sums["third"] / error**3
    welch_error = np.maximum(np.sqrt(sums["welch"]), _TINY * error)
    freedom = np.divide(
        sums["welch"] ** 2, sums["welch_noise"], np.ones(len(error)), where=sums["welch_noise"] > 0
    )

    def tail(side: int) -> np.ndarray:
        shuffled = pearson3.sf(side * excess / error, (side * skew).clip(0))
        by_welch = stdtr(freedom, -side * excess / welch_error)
        return np.where(varies, np.maximum(shuffled, by_welch), 1)

    quantile = pearson3.ppf(LIMITS[1], np.abs(skew).clip(max=4))  # It peaks near a skew of 4.
    reach = np.maximum(quantile * error, stdtrit(freedom, LIMITS[1]) * welch_error)
    reach[~varies] = np.nan
    p_more, p_less = tail(1), tail(-1)
    low, high = (excess - reach) / sums["weight"], (excess + reach) / sums["weight"]
    return _table(comparisons, sums, low, high, p_more, p_less)


def _with_both_sides(cells: pd.DataFrame) -> tuple[pd.Index, Arrays]:
    columns = {str(name): column.to_numpy(float) for name, column in cells.items()}
    kept = (columns["players"] > 0) & (columns["players"] < columns["all_players"])
    return cells.index[kept], {name: values[kept] for name, values in columns.items()}


def _summed(index: pd.Index, **terms: np.ndarray) -> tuple[pd.Index, Arrays]:
    sums = pd.DataFrame(terms, index).groupby(level=list(range(index.nlevels)), observed=True).sum()
    return sums.index, dict(zip(terms, sums.to_numpy().T, strict=True))


def _spread(count: np.ndarray, total: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """The sample variance. What is only rounding counts as none."""
    around_mean = squares - total**2 / count
    return np.where(around_mean > _TINY * squares, around_mean, 0) / (count - 1).clip(1)


def _count_tail(excess: np.ndarray, variance: np.ndarray, third: np.ndarray) -> np.ndarray:
    """The chance that a count with these central moments exceeds its mean by so much.

    The count is taken for a difference of two Poisson counts (Skellam 1946). That is exact for rare
    events, normal for common ones, and in between has somewhat heavier tails than the truth.
    """
    up, down = (variance + third).clip(_TINY) / 2, (variance - third).clip(_TINY) / 2
    count = excess + up - down
    above = chndtr(2 * up, 2 * count.clip(min=0.5), 2 * down)
    below = chndtr(2 * down, 2 * (1 - count).clip(min=0.5), 2 * up)
    return np.where(count > 0.5, above, 1 - below).clip(0, 1)


def _table(
    comparisons: pd.Index,
    sums: Arrays,
    low: np.ndarray,
    high: np.ndarray,
    p_more: np.ndarray,
    p_less: np.ndarray,
) -> pd.DataFrame:
    own, others = sums["own"] / sums["weight"], sums["others"] / sums["weight"]
    columns = {
        "players": sums["players"].round().astype(int),
        "weight": sums["weight"],
        "own": own,
        "others": others,
        "difference": own - others,
        "low": low,
        "high": high,
        "error": np.sqrt(sums["variance"]) / sums["weight"],
        "p_more": p_more,
        "p_less": p_less,
        "p_value": (2 * np.minimum(p_more, p_less)).clip(0, 1),
    }
    return pd.DataFrame(columns, comparisons)
