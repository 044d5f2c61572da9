"""Search for the subset of features with the highest CFS merit.

`relevance` is every feature's correlation with the class, and `redundancy(j)` gives every
feature's correlation with feature j.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

LEAST_IMPROVEMENT = 1e-5

Redundancy = Callable[[int], np.ndarray]


class Subset(NamedTuple):
    features: tuple[int, ...]
    merit: float


def best_first(relevance: np.ndarray, redundancy: Redundancy, *, patience: int) -> Subset:
    """Add one feature at a time to the best open subset, until `patience` steps gain nothing.

    As in Weka, the open list holds `patience` subsets and may hold the same one twice.
    """
    best = Subset((), 0.0)
    open_list, n_stale = [best], 0
    while open_list and n_stale < patience:
        head = open_list.pop(0).features
        absent = np.delete(np.arange(len(relevance)), head)
        merits = _merits(head, relevance, redundancy)[absent]
        n_stale += 1
        for i in np.flatnonzero(merits - best.merit > LEAST_IMPROVEMENT):
            if merits[i] - best.merit > LEAST_IMPROVEMENT:
                best, n_stale = Subset((*head, int(absent[i])), float(merits[i])), 0
        for i in np.argsort(-merits, kind="stable")[:patience]:
            open_list.append(Subset((*head, int(absent[i])), float(merits[i])))
        open_list = sorted(open_list, key=lambda subset: -subset.merit)[:patience]
    return best


def add_locally_predictive(
    features: tuple[int, ...],
    relevance: np.ndarray,
    redundancy: Redundancy,
    redundancy_among: Callable[[int, np.ndarray], np.ndarray],
) -> list[int]:
    """Add, most relevant first, each feature no closer to any chosen one than to the class.

    `redundancy_among` need only be right for the features that it is given a mask of.
    """
    chosen, eligible = list(features), np.ones(len(relevance), bool)
    for j in chosen:
        eligible &= redundancy(j) <= relevance
        eligible[j] = False
    while eligible.any():
        j = int(np.where(eligible, relevance, -np.inf).argmax())
        chosen.append(j)
        eligible &= redundancy_among(j, eligible) <= relevance
        eligible[j] = False
    return chosen


def _merits(features: tuple[int, ...], relevance: np.ndarray, redundancy: Redundancy) -> np.ndarray:
    """Give Hall's merit of `features` with each other feature added in turn."""
    with_members, among_members = np.zeros(len(relevance)), 0.0
    for j in features:
        among_members += with_members[j]
        with_members += redundancy(j)
    spread = len(features) + 1 + 2 * (among_members + with_members)
    return (relevance[list(features)].sum() + relevance) / np.sqrt(spread)
