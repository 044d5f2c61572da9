"""How far two sets of archetypes agree, once each is paired with its counterpart."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from playtime_core.archetypes.estimator import KernelArchetypes
from playtime_core.archetypes.tables import archetype_table, model_games
from playtime_core.errors import InputError


@dataclass(frozen=True)
class Agreement:
    """Two models compared on the `games` (a count) that both were fitted to.

    `same_archetype` is the share of those games that fall to paired archetypes, and
    `adjusted_rand` the adjusted Rand index of their labels. `membership_shift` is the mean share
    of a game's membership that moves, from 0 to 1.

    `table` has a row for each pair, indexed by the first model's `archetype`: `other_archetype`,
    `jaccard` (games in both over games in either), and `share`, `median_hours` and `peak_hours`,
    each followed by the second model's as `other_share` and so on.
    """

    games: int
    same_archetype: float
    adjusted_rand: float
    membership_shift: float
    table: pd.DataFrame


def compare_archetypes(first: KernelArchetypes, second: KernelArchetypes) -> Agreement:
    """Pair two models' archetypes so that the games' memberships differ least, and compare them.

    Games are matched by the index of the tables that were fitted. If one model has more
    archetypes, those left over have no row, and their games count as disagreement.
    """
    ours, theirs = _common_memberships(first, second)
    left, right = pair_archetypes(ours, theirs)
    our_labels, their_labels = ours.argmax(axis=1), theirs.argmax(axis=1)
    in_ours, in_theirs = our_labels[:, None] == left, their_labels[:, None] == right
    one, other = archetype_table(first).iloc[left], archetype_table(second).iloc[right]
    columns = {"other_archetype": other.index.to_numpy(), "jaccard": jaccard(in_ours, in_theirs)}
    for name in ("share", "median_hours", "peak_hours"):
        columns |= {name: one[name].to_numpy(), f"other_{name}": other[name].to_numpy()}
    shared_membership = np.minimum(ours[:, left], theirs[:, right]).sum(axis=1)
    return Agreement(
        games=len(ours),
        same_archetype=float((in_ours & in_theirs).any(axis=1).mean()),
        adjusted_rand=float(adjusted_rand_score(our_labels, their_labels)),
        membership_shift=max(1 - float(shared_membership.mean()), 0.0),
        table=pd.DataFrame(columns, index=one.index),
    )


def pair_archetypes(ours: np.ndarray, theirs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of columns, of two membership matrices, with the least squared difference."""
    return linear_sum_assignment(cdist(ours.T, theirs.T, "sqeuclidean"))


def jaccard(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Rows in both over rows in either, for each pair of boolean columns; 1 if both are empty."""
    either = (ours | theirs).sum(axis=0)
    return 1 - (ours ^ theirs).sum(axis=0) / np.maximum(either, 1)


def _common_memberships(
    first: KernelArchetypes, second: KernelArchetypes
) -> tuple[np.ndarray, np.ndarray]:
    ours, theirs = model_games(first).index, model_games(second).index
    if ours.equals(theirs):
        return first.memberships_, second.memberships_
    common = ours.intersection(theirs)
    if common.empty or not (ours.is_unique and theirs.is_unique):
        raise InputError(
            "The models' games cannot be matched. Fit both to tables that are indexed by game, "
            "with each game once and some games in common."
        )
    return (
        first.memberships_[ours.get_indexer(common)],
        second.memberships_[theirs.get_indexer(common)],
    )
