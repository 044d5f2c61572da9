"""Differences in means between groups of players, with an allowance for many comparisons."""

import warnings
from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtr, stdtrit
from scipy.stats import fisher_exact

from playtime_core.errors import InputError, InputWarning
from playtime_core.reading.players.player_table import outcomes_in
from playtime_core.retention.baseline import group_order
from playtime_core.stats import ALPHA, LIMITS, Z, compare_means, compare_shares, holm
from playtime_core.stats.crowds import Crowd
from playtime_core.stats.pairs import THERE, Pair, explained

MOST_COMPARISONS = 200
LEAST_DRAWS, DRAWS_A_COMPARISON = 4000, 100
LEAST_EVENTS = 10
# Values are shuffled in classes cut at these quantiles: even steps, and halvings in both tails.
_HALVINGS = 2.0 ** -np.arange(6, 24)
_CLASS_SHARES = np.concatenate([_HALVINGS, np.arange(1, 40) / 40, 1 - _HALVINGS])
COLUMNS = ["outcome", "group", "players", "mean", "difference", "low", "high", "p_value"]
VERDICT = ["p_adjusted", "differs", "too_few"]
LIKE_WITH_LIKE = ["own", "others", "side_by_side", "held_fixed", "mirror", *THERE]


def compare_groups(
    players: pd.DataFrame,
    *,
    group: str = "group",
    outcomes: str | Iterable[str] | None = None,
    control: Hashable | None = None,
    arrived: pd.Series | None = None,
    attributes: pd.DataFrame | None = None,
    strata: pd.Series | None = None,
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
        arrived: When each player came, with the index of `players`. If it is given, players are
            compared with those who came at the same time, by Mantel and Haenszel's method.
        attributes: With `arrived`, what else may be held fixed: a column for each attribute.
        strata: In place of `arrived`, the parts within which the groups were drawn, such as bands
            of risk. Players are then compared within their part, which narrows the intervals.
        random_state: Seeds the shuffles.

    Returns:
        A row for each `outcome` and `group`, the control first: `players`, `mean`, and the
        `difference` from the control, with its own 95 % interval (`low`, `high`) and `p_value`.
        `p_adjusted` allows for all the table's comparisons by Holm's method, and the group
        `differs` if that is at most 0.05. With `too_few` events to tell there is no p-value, and a
        group of fewer than two players gets no interval either.

        With `arrived`, the difference is that of `own` and `others`, the two groups' means among
        like players. Groups that did not run `side_by_side` cannot be told from their dates.
        `held_fixed`, `mirror`, `where` and the columns after it are as in `compare_segments`.
    """
    labels, values = _checked(players, group, outcomes)
    names = group_order(labels, control)
    comparisons = count_comparisons(len(names), values.shape[1])
    members = {name: (labels == name).to_numpy() for name in names}
    table = _described(values, members)
    if strata is not None:
        if arrived is not None or not (
            strata.index.is_unique and players.index.isin(strata.index).all()
        ):
            raise InputError("strata needs a value for each of players, and goes without arrived.")
        parts = pd.factorize(strata.reindex(players.index[players[group].notna()]))[0]
        return _within_strata(table, values, members, parts)
    if arrived is not None:
        crowd = _crowd(values, players.index[players[group].notna()], arrived, attributes)
        return _like_with_like(table, crowd, members)

    rng, draws = np.random.default_rng(random_state), DRAWS_A_COMPARISON * comparisons
    table[["low", "high", "p_value"]] = np.nan
    for row in table[table["group"] != names[0]].itertuples():
        column = values[row.outcome]
        own, base = (column[members[name]].dropna().to_numpy() for name in (row.group, names[0]))
        found = _compared(own, base, _is_share(column), max(draws, LEAST_DRAWS), rng)
        table.loc[row.Index, ["low", "high", "p_value"]] = found
    return _judged(table, names[0], searches=1)[COLUMNS + VERDICT]


def count_comparisons(groups: int, outcomes: int) -> int:
    if (comparisons := (groups - 1) * outcomes) > MOST_COMPARISONS:
        raise InputError(
            f"{groups:,} groups and {outcomes} outcomes make {comparisons:,} comparisons, and the "
            f"limit is {MOST_COMPARISONS}. Join groups, or set outcomes to fewer."
        )
    return comparisons


def _described(values: pd.DataFrame, members: dict[Hashable, np.ndarray]) -> pd.DataFrame:
    """Each outcome's and group's plain figures, and whether its events are `too_few`.

    They are `too_rare` for any test if they are also amounts, and most players of both groups have
    none. Nothing then shows what the payers who were not met would pay.
    """
    rows = []
    for outcome, column in values.items():
        samples = {name: column[member].dropna() for name, member in members.items()}
        base, is_share = next(iter(samples.values())), _is_share(column)
        for name, own in samples.items():
            too_few, are_rare = (False, False) if own is base else _events(own, base)
            rows.append(
                {
                    "outcome": outcome,
                    "group": name,
                    "players": len(own),
                    "mean": own.mean(),
                    "difference": own.mean() - base.mean(),
                    "too_few": too_few,
                    "too_rare": too_few and are_rare and not is_share,
                }
            )
    return pd.DataFrame(rows)


def _is_share(column: pd.Series) -> bool:
    return bool(column.dropna().isin([0, 1]).all())


def _events(own: pd.Series, base: pd.Series) -> tuple[bool, bool]:
    """Whether events are few, and whether they are the exception in both groups.

    An event is any value but the commonest, as a payment is among zeros. They are few if a group
    neither has enough, nor would at the rate of both together.
    """
    sizes = np.array([len(own), len(base)])
    if sizes.min() == 0:
        return True, True
    values, counts = np.unique(np.append(own, base), return_counts=True)
    events = np.array([(sample != values[counts.argmax()]).sum() for sample in (own, base)])
    expected = sizes * events.sum() / sizes.sum()
    return np.maximum(events, expected).min() < LEAST_EVENTS, (events < sizes / 2).all()


def _judged(table: pd.DataFrame, control: Hashable, *, searches: int) -> pd.DataFrame:
    """Add the verdicts. The table has one part of the allowance, of so many `searches`."""
    p_value = table["p_value"].mask(table["too_rare"])
    p_adjusted = (searches * holm(p_value, comparisons=table["low"].count())).clip(max=1)
    differs = p_adjusted <= ALPHA
    too_few = (table["too_few"] | p_value.isna()) & ~differs & (table["group"] != control)
    table = table.assign(p_value=p_value, p_adjusted=p_adjusted, differs=differs, too_few=too_few)
    table.loc[too_few, ["p_value", "p_adjusted"]] = np.nan
    return table


def _within_strata(
    table: pd.DataFrame,
    values: pd.DataFrame,
    members: dict[Hashable, np.ndarray],
    strata: np.ndarray,
) -> pd.DataFrame:
    control, figures = next(iter(members)), ["difference", "low", "high", "p_value"]
    table[figures[1:]] = np.nan
    for row in table[table["group"] != control].itertuples():
        column, is_own = values[row.outcome], members[row.group]
        sums = pd.DataFrame(
            {"players": column.notna(), "total": column, "squares": column**2, "cubes": column**3}
        )
        own, both = (
            sums[rows].groupby(strata[rows]).sum() for rows in (is_own, is_own | members[control])
        )
        cells = own.join(both.add_prefix("all_")).set_axis(pd.Index([0] * len(own)))
        if _is_share(column):
            found = compare_shares(cells.assign(hits=cells["total"], all_hits=cells["all_total"]))
        else:
            found = compare_means(cells)
        if len(found) and found["error"].iloc[0] > 0:
            table.loc[row.Index, figures] = found[figures].iloc[0]
    return _judged(table, control, searches=1)[COLUMNS + VERDICT]


def _crowd(
    values: pd.DataFrame, index: pd.Index, arrived: pd.Series, attributes: pd.DataFrame | None
) -> Crowd:
    if attributes is None:
        attributes = pd.DataFrame(index=index)
    if not (arrived.index.is_unique and attributes.index.is_unique):
        raise InputError("arrived and attributes need one row a player, with the index of players.")
    if not index.isin(attributes.index).any():
        raise InputError("attributes has none of the players. Give it the index of players.")
    times = arrived.reindex(index)
    if not pd.api.types.is_datetime64_any_dtype(times) or times.isna().any():
        raise InputError("arrived must hold a date for every player, with the index of players.")
    days = (times.dt.tz_localize(None) - pd.Timestamp(0)) / pd.Timedelta(days=1)
    known = attributes.reindex(index).reset_index(drop=True).astype("string").fillna("not set")
    return Crowd(values, known.astype("category"), days.to_numpy())


def _like_with_like(
    table: pd.DataFrame, crowd: Crowd, members: dict[Hashable, np.ndarray]
) -> pd.DataFrame:
    control, *others = members
    has_outcome = crowd.outcomes.notna().any(axis="columns").to_numpy()
    pairs, compared = {}, []
    for name in others:
        both = (members[name] | members[control]) & has_outcome
        pair = pairs[name,] = Pair.matched(crowd[both], members[name][both])
        rows = pair.compare().reindex(crowd.outcomes.columns).rename_axis("outcome").reset_index()
        how = {"side_by_side": pair.side_by_side, "held_fixed": ", ".join(pair.held)}
        compared.append(rows.drop(columns="players").assign(group=name, **how))
    table = table.drop(columns="difference").merge(
        pd.concat(compared), how="left", on=["outcome", "group"]
    )
    table.loc[table["group"] == control, ["difference", "side_by_side", "held_fixed"]] = 0, True, ""
    table.loc[table["error"] == 0, ["low", "high", "p_value"]] = np.nan  # Nothing varies.
    searches = 1 if crowd.attributes.columns.empty else 2  # The second is of places.
    table = _judged(table.astype({"side_by_side": bool}), control, searches=searches)
    table = explained(table, pairs, ["group"], level=ALPHA / searches)
    return table[COLUMNS + VERDICT + LIKE_WITH_LIKE]


def _compared(
    own: np.ndarray, base: np.ndarray, is_share: bool, draws: int, rng: np.random.Generator
) -> tuple[float, float, float]:
    """The limits and the p-value.

    The interval allows for groups of unlike spread, and the exact test for tails that are far from
    normal. Each fails where the other holds, so the p-value is the larger of theirs.
    """
    if min(len(own), len(base)) < 2 or (not is_share and np.ptp(np.append(own, base)) == 0):
        return np.nan, np.nan, np.nan
    if is_share:
        low, high, p_value = _of_shares(own, base)
        counts = [[int(sample.sum()), int(len(sample) - sample.sum())] for sample in (own, base)]
        return low, high, max(p_value, fisher_exact(counts).pvalue)
    low, high, p_value = _of_means(own, base)
    if p_value <= ALPHA:
        p_value = max(p_value, _shuffled(own, base, draws, rng))
    return low, high, p_value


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
    first, second = (np.append(sample, [ends.min(), ends.max()]) for sample in (own, base))
    sizes = np.array([len(first), len(second)])
    variances = np.array([first.var(ddof=1), second.var(ddof=1)]) / sizes
    centre, error = first.mean() - second.mean(), np.sqrt(variances.sum())
    freedom = 1 / ((variances / variances.sum()) ** 2 / (sizes - 1)).sum()
    reach, seen = stdtrit(freedom, LIMITS[1]) * error, own.mean() - base.mean()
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
