"""Differences in means between groups of players, with an allowance for many comparisons."""

import warnings
from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd
from scipy.special import ndtr

from playtime_core.errors import InputError, InputWarning
from playtime_core.retention.cohorts import Z

MOST_COMPARISONS = 200
LEAST_DRAWS, DRAWS_A_COMPARISON = 4000, 100
LEVEL = 0.05
# Values are shuffled in classes cut at these quantiles: even steps, and halvings in both tails.
_HALVINGS = 2.0 ** -np.arange(6, 24)
_CLASS_SHARES = np.concatenate([_HALVINGS, np.arange(1, 40) / 40, 1 - _HALVINGS])
_UNKNOWN = (np.nan, np.nan, np.nan)


def compare_groups(
    players: pd.DataFrame,
    *,
    group: str = "group",
    outcomes: str | Iterable[str] | None = None,
    control: Hashable | None = None,
    random_state: int = 0,
) -> pd.DataFrame:
    """Compare each group's mean of each outcome with the control's.

    Shares get Agresti and Caffo's interval. Other outcomes get Welch's statistic, with its limits
    found by shuffling the players between the two groups, so that skew does not mislead it.

    Args:
        players: A row for each player. One with no group is left out, with a warning.
        group: The column of groups.
        outcomes: Columns of numbers, or of true and false; by default all such. A player whose
            outcome is blank is left out of that outcome.
        control: The group that the others are compared with. By default, the largest.
        random_state: Seeds the shuffles.

    Returns:
        A row for each `outcome` and `group`, the control first: `players`, `mean`, and the
        `difference` from the control, with its own 95 % interval (`low`, `high`) and `p_value`.
        `p_adjusted` allows for all the table's comparisons by Holm's method, and the group
        `differs` if that is under 0.05. A group of fewer than two players gets no interval.
    """
    labels, values = _checked(players, group, outcomes)
    names = group_order(labels, control)
    comparisons = (len(names) - 1) * values.shape[1]
    if comparisons > MOST_COMPARISONS:
        raise InputError(
            f"{len(names):,} groups and {values.shape[1]} outcomes make {comparisons:,} "
            f"comparisons, and the limit is {MOST_COMPARISONS}. Join groups, or drop outcomes."
        )
    rng, rows = np.random.default_rng(random_state), []
    draws, members = (
        max(LEAST_DRAWS, DRAWS_A_COMPARISON * comparisons),
        [labels == n for n in names],
    )
    for outcome, column in values.items():
        base, *others = samples = [column[member].dropna().to_numpy() for member in members]
        is_share = column.dropna().isin([0, 1]).all()
        found = [_UNKNOWN] + [
            _UNKNOWN
            if min(len(own), len(base)) < 2
            else _of_shares(own, base)
            if is_share
            else _of_means(own, base, draws, rng)
            for own in others
        ]
        means = [one.mean() if len(one) else np.nan for one in samples]
        rows += [
            (outcome, name, len(sample), mean, mean - means[0], *limits)
            for name, sample, mean, limits in zip(names, samples, means, found, strict=True)
        ]
    columns = ["outcome", "group", "players", "mean", "difference", "low", "high", "p_value"]
    table = pd.DataFrame(rows, columns=columns)
    ranked = table["p_value"].dropna().sort_values()
    table["p_adjusted"] = (ranked * np.arange(len(ranked), 0, -1)).cummax().clip(upper=1)
    return table.assign(differs=table["p_adjusted"] < LEVEL)


def group_order(labels: pd.Series, control: Hashable | None) -> list:
    """The control, then the others by name. A control may be given as the text of its label."""
    sizes = labels.astype(object).value_counts()
    names = sorted(sizes.index, key=str)
    listed = ", ".join(repr(str(name)) for name in names[:12]) + ", ..." * (len(names) > 12)
    if len(names) < 2:
        found = f"only {listed}" if names else "no group"
        raise InputError(f"{labels.name!r} holds {found}. A comparison needs two groups or more.")
    if control is None:
        control = max(names, key=lambda name: sizes.at[name])
    chosen = [name for name in names if name == control or str(name) == str(control)]
    if not chosen:
        raise InputError(f"control is {control!r}, but the groups are {listed}. Give one of them.")
    return [chosen[0], *(name for name in names if name != chosen[0])]


def _of_shares(own: np.ndarray, base: np.ndarray) -> tuple[float, float, float]:
    """Wald's interval, after adding a success and a failure to each group."""
    sizes = np.array([len(own), len(base)]) + 2
    shares = (np.array([own.sum(), base.sum()]) + 1) / sizes
    centre, error = shares[0] - shares[1], np.sqrt((shares * (1 - shares) / sizes).sum())
    return max(centre - Z * error, -1), min(centre + Z * error, 1), 2 * ndtr(-abs(centre) / error)


def _of_means(
    own: np.ndarray, base: np.ndarray, draws: int, rng: np.random.Generator
) -> tuple[float, float, float]:
    """A studentised permutation test, which also holds in large samples of unequal spread.

    A shuffle is one draw of how many of each class of like values fall to the group, so its cost
    does not grow with the players.
    """
    pooled = np.append(own, base)
    if np.ptp(pooled) == 0:
        return 0.0, 0.0, 1.0
    edges = np.unique(np.quantile(pooled, _CLASS_SHARES, method="nearest"))
    # A value on an edge is a class of its own, so that a common one, such as 0, stays exact.
    classes = np.searchsorted(edges, pooled) + np.searchsorted(edges, pooled, side="right")
    classes, spread = np.unique(classes, return_inverse=True)[1], pooled.std()
    z = (pooled - pooled.mean()) / spread
    moments = np.column_stack([np.bincount(classes, z), np.bincount(classes, z**2)])
    counts = np.bincount(classes)

    def welch(total: np.ndarray, squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        sides = (total, squares, len(own)), (-total, len(pooled) - squares, len(base))
        variance = sum((s2 - s**2 / n) / (n - 1) / n for s, s2, n in sides)
        error = np.sqrt(np.maximum(variance, 1e-12))
        return total * (1 / len(own) + 1 / len(base)) / error, error

    seen, error = welch(z[: len(own)].sum(), (z[: len(own)] ** 2).sum())
    drawn = rng.multivariate_hypergeometric(counts, len(own), draws)
    shuffled = welch(*(drawn @ (moments / counts[:, None])).T)[0]
    tail = min((shuffled >= seen - 1e-9).sum(), (shuffled <= seen + 1e-9).sum())
    limits = (seen - np.quantile(shuffled, [1 - LEVEL / 2, LEVEL / 2])).round(9) * error * spread
    return limits[0], limits[1], min(2 * (tail + 1) / (draws + 1), 1)


def _checked(
    players: pd.DataFrame, group: str, outcomes: str | Iterable[str] | None
) -> tuple[pd.Series, pd.DataFrame]:
    if not isinstance(players, pd.DataFrame) or players.columns.duplicated().any():
        raise InputError("players must be a DataFrame with a row a player, and no column twice.")
    if outcomes is None:
        numbers = players.select_dtypes(["number", "bool", "boolean"], exclude="timedelta")
        outcomes = numbers.columns.difference([group, "in_several_groups"], sort=False)
    names = [outcomes] if isinstance(outcomes, str) else list(dict.fromkeys(outcomes))
    if lacking := [name for name in [group, *names] if name not in players]:
        columns = ", ".join(map(repr, players.columns[:40]))
        raise InputError(f"players has no column {lacking[0]!r}. Its columns are {columns}.")
    if not names:
        raise InputError("There is no outcome. Give a column of numbers, or of true and false.")
    if (no_group := players[group].isna()).any():
        message = f"{no_group.sum():,} players have no {group}, and are left out."
        warnings.warn(message, InputWarning, stacklevel=3)
    players = players[~no_group.to_numpy()].reset_index(drop=True)
    values = players[names].apply(pd.to_numeric, errors="coerce").astype(float)
    for name in names:
        odd = players[name].notna() & (
            ~np.isfinite(values[name]) | (players[name].dtype.kind in "mM")
        )
        if odd.any():
            raise InputError(
                f"The outcome {name!r} holds {players[name][odd].iloc[0]!r}. Give finite numbers, "
                "or true and false, with a blank where it is not known."
            )
    return players[group], values
