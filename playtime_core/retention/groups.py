"""Differences in means between groups of players, with an allowance for many comparisons."""

import warnings
from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtr, stdtrit
from scipy.stats import fisher_exact

from playtime_core.errors import InputError, InputWarning
from playtime_core.intervals import Z
from playtime_core.reading.players.player_table import outcomes_in
from playtime_core.retention.baseline import group_order

MOST_COMPARISONS = 200
LEAST_DRAWS, DRAWS_A_COMPARISON = 4000, 100
LEVEL = 0.05
LEAST_EVENTS = 10
# Values are shuffled in classes cut at these quantiles: even steps, and halvings in both tails.
_HALVINGS = 2.0 ** -np.arange(6, 24)
_CLASS_SHARES = np.concatenate([_HALVINGS, np.arange(1, 40) / 40, 1 - _HALVINGS])
_UNKNOWN = (np.nan, np.nan, np.nan, True)


def compare_groups(
    players: pd.DataFrame,
    *,
    group: str = "group",
    outcomes: str | Iterable[str] | None = None,
    control: Hashable | None = None,
    random_state: int = 0,
) -> pd.DataFrame:
    """Compare each group's mean of each outcome with the control's.

    Shares get Agresti and Caffo's interval, and other outcomes the like of it for Welch's. To
    differ, a group must also pass an exact test: Fisher's, or a shuffling of the players.

    Args:
        players: A row for each player. One with no group is left out, with a warning.
        group: The column of groups.
        outcomes: Columns of numbers, money, percentages, or true and false; by default all such
            but ids and dates. A player whose outcome is blank is left out of that outcome.
        control: The group that the others are compared with. By default, one with a name
            such as control, baseline or old, or else the first by name.
        random_state: Seeds the shuffles.

    Returns:
        A row for each `outcome` and `group`, the control first: `players`, `mean`, and the
        `difference` from the control, with its own 95 % interval (`low`, `high`) and `p_value`.
        `p_adjusted` allows for all the table's comparisons by Holm's method, and the group
        `differs` if that is under 0.05. With `too_few` events to tell there is no p-value, and a
        group of fewer than two players gets no interval either.
    """
    labels, values = _checked(players, group, outcomes)
    names = group_order(labels, control)
    comparisons = count_comparisons(len(names), values.shape[1])
    rng, rows = np.random.default_rng(random_state), []
    draws, members = (
        max(LEAST_DRAWS, DRAWS_A_COMPARISON * comparisons),
        [labels == n for n in names],
    )
    for outcome, column in values.items():
        base, *others = samples = [column[member].dropna().to_numpy() for member in members]
        is_share = column.dropna().isin([0, 1]).all()
        found = [(np.nan, np.nan, np.nan, False)] + [
            _compared(own, base, is_share, draws, rng) for own in others
        ]
        means = [one.mean() if len(one) else np.nan for one in samples]
        rows += [
            (outcome, name, len(sample), mean, mean - means[0], *limits)
            for name, sample, mean, limits in zip(names, samples, means, found, strict=True)
        ]
    columns = ["outcome", "group", "players", "mean", "difference", "low", "high", "p_value"]
    table = pd.DataFrame(rows, columns=[*columns, "too_few"])
    ranked = table["p_value"].dropna().sort_values()
    rivals = table["low"].count() - np.arange(len(ranked))
    table["p_adjusted"] = (ranked * rivals).cummax().clip(upper=1)
    table["differs"] = table["p_adjusted"] < LEVEL
    table["too_few"] = table.pop("too_few") & ~table["differs"]  # Fisher's test needs no number.
    table.loc[table["too_few"], ["p_value", "p_adjusted"]] = np.nan
    return table


def count_comparisons(groups: int, outcomes: int) -> int:
    if (comparisons := (groups - 1) * outcomes) > MOST_COMPARISONS:
        raise InputError(
            f"{groups:,} groups and {outcomes} outcomes make {comparisons:,} comparisons, and the "
            f"limit is {MOST_COMPARISONS}. Join groups, or set outcomes to fewer."
        )
    return comparisons


def _compared(
    own: np.ndarray, base: np.ndarray, is_share: bool, draws: int, rng: np.random.Generator
) -> tuple[float, float, float, bool]:
    """The limits, the p-value, and whether events are few.

    The interval allows for groups of unlike spread, and the exact test for tails that are far from
    normal. Each fails where the other holds, so the p-value is the larger of theirs.
    """
    if min(len(own), len(base)) < 2 or (not is_share and np.ptp(np.append(own, base)) == 0):
        return _UNKNOWN
    few = _has_few_events(own, base)
    if is_share:
        low, high, p_value = _of_shares(own, base)
        counts = [[int(one.sum()), int(len(one) - one.sum())] for one in (own, base)]
        return low, high, max(p_value, fisher_exact(counts).pvalue), few
    low, high, p_value = _of_means(own, base)
    if few:  # Nothing shows what the payers who were not met would pay.
        p_value = np.nan
    elif p_value < LEVEL:
        p_value = max(p_value, _shuffled(own, base, draws, rng))
    return low, high, p_value, few


def _has_few_events(own: np.ndarray, base: np.ndarray) -> bool:
    """Whether a group neither has enough events, nor would at the rate of both together.

    An event is any value but the commonest, as a payment is among zeros.
    """
    values, counts = np.unique(np.append(own, base), return_counts=True)
    usual, rate = values[counts.argmax()], 1 - counts.max() / counts.sum()
    return any(max((one != usual).sum(), rate * len(one)) < LEAST_EVENTS for one in (own, base))


def _of_shares(own: np.ndarray, base: np.ndarray) -> tuple[float, float, float]:
    """Wald's interval, after adding a success and a failure to each group."""
    sizes = np.array([len(own), len(base)]) + 2
    shares = (np.array([own.sum(), base.sum()]) + 1) / sizes
    centre, error = shares[0] - shares[1], np.sqrt((shares * (1 - shares) / sizes).sum())
    p_value = 2 * ndtr(-abs(centre) / error)
    return max(centre - Z * error, -1), min(centre + Z * error, 1), p_value


def _of_means(own: np.ndarray, base: np.ndarray) -> tuple[float, float, float]:
    """Welch's interval, after adding a light and a heavy player to each group.

    A group that met no heavy player by chance looks both low and certain. The added one stands for
    those that it missed.
    """
    ends = np.append(_two_points(own), _two_points(base))
    first, second = (np.append(one, [ends.min(), ends.max()]) for one in (own, base))
    sizes = np.array([len(first), len(second)])
    variances = np.array([first.var(ddof=1), second.var(ddof=1)]) / sizes
    centre, error = first.mean() - second.mean(), np.sqrt(variances.sum())
    freedom = 1 / ((variances / variances.sum()) ** 2 / (sizes - 1)).sum()
    reach, seen = stdtrit(freedom, 1 - LEVEL / 2) * error, own.mean() - base.mean()
    p_value = 2 * stdtr(freedom, -abs(centre) / error)
    return min(centre - reach, seen), max(centre + reach, seen), p_value


def _two_points(sample: np.ndarray) -> np.ndarray:
    """The only two values that can have the sample's mean, spread and skew: 0 and 1 for a share."""
    off = sample - sample.mean()
    variance = (off**2).mean()
    lean = (off**2 * off).mean() / variance / 2 if variance else 0
    return sample.mean() + lean + np.array([-1, 1]) * np.sqrt(variance + lean**2)


def _shuffled(own: np.ndarray, base: np.ndarray, draws: int, rng: np.random.Generator) -> float:
    """The p-value of Welch's statistic among shuffles of the players.

    A shuffle is one draw of how many of each class of like values fall to the group, so its cost
    does not grow with the players.
    """
    pooled = np.append(own, base)
    edges = np.unique(np.quantile(pooled, _CLASS_SHARES, method="nearest"))
    # A value on an edge is a class of its own, so that a common one, such as 0, stays exact.
    classes = np.searchsorted(edges, pooled) + np.searchsorted(edges, pooled, side="right")
    classes, spread = np.unique(classes, return_inverse=True)[1], pooled.std()
    z = (pooled - pooled.mean()) / spread
    moments = np.column_stack([np.bincount(classes, z), np.bincount(classes, z**2)])
    counts = np.bincount(classes)

    def welch(total: np.ndarray, squares: np.ndarray) -> np.ndarray:
        sides = (total, squares, len(own)), (-total, len(pooled) - squares, len(base))
        variance = sum((s2 - s**2 / n) / (n - 1) / n for s, s2, n in sides)
        error = np.sqrt(np.maximum(variance, 1e-12))
        return total * (1 / len(own) + 1 / len(base)) / error

    seen = welch(z[: len(own)].sum(), (z[: len(own)] ** 2).sum())
    drawn = rng.multivariate_hypergeometric(counts, len(own), draws)
    shuffled = welch(*(drawn @ (moments / counts[:, None])).T)
    tail = min((shuffled >= seen - 1e-9).sum(), (shuffled <= seen + 1e-9).sum())
    return min(2 * (tail + 1) / (draws + 1), 1)


def _checked(
    players: pd.DataFrame, group: str, outcomes: str | Iterable[str] | None
) -> tuple[pd.Series, pd.DataFrame]:
    if not isinstance(players, pd.DataFrame) or players.columns.duplicated().any():
        raise InputError("players must be a DataFrame with a row a player, and no column twice.")
    asked = outcomes is not None
    if outcomes is None:
        plain = players.select_dtypes(exclude=["category", "datetime", "datetimetz", "timedelta"])
        outcomes = plain.columns.difference([group, "in_several_groups"], sort=False)
    names = [outcomes] if isinstance(outcomes, str) else list(dict.fromkeys(outcomes))
    if lacking := [name for name in [group, *names] if name not in players]:
        columns = ", ".join(map(repr, players.columns[:40]))
        raise InputError(f"players has no column {lacking[0]!r}. Its columns are {columns}.")
    if (no_group := players[group].isna()).any():
        message = f"{no_group.sum():,} players have no {group}, and are left out."
        warnings.warn(message, InputWarning, stacklevel=3)
    players = players[~no_group.to_numpy()].reset_index(drop=True)
    values = outcomes_in(players[names], asked=asked)
    if values.columns.empty:
        raise InputError("There is no outcome. Give a column of numbers, or of true and false.")
    if others := ", ".join(repr(name) for name in names if name not in values):
        message = f"Ids, dates and text are not compared (set outcomes to choose): {others}."
        warnings.warn(message, InputWarning, stacklevel=3)
    return players[group], values
