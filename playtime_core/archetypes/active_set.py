"""The fast solver: archetypal analysis on explicit features, linear in the number of rows."""

from collections.abc import Iterator

import numpy as np

from playtime_core.archetypes.restarts import Descent, Iterations, spread_out, starting_weights
from playtime_core.archetypes.simplex import best_memberships, minimise_on_simplex

WINDOW = 3
FEWEST_CANDIDATES = 6


def descents(
    features: np.ndarray, n_archetypes: int, n_init: int, rng: np.random.Generator
) -> Iterator[Descent]:
    """Runs from `n_init` random starts."""
    norms = np.einsum("ij,ij->i", features, features)

    def squared_distances(row: int) -> np.ndarray:
        return norms + norms[row] - 2 * (features @ features[row])

    for _ in range(n_init):
        yield descent_from(features, spread_out(squared_distances, len(norms), n_archetypes, rng))


def descent_from(features: np.ndarray, start: np.ndarray) -> Descent:
    """A run whose archetypes begin at the rows `start`."""
    trace = float(np.vdot(features, features))
    total = trace - len(features) * float(np.sum(features.mean(axis=0) ** 2))
    weights = starting_weights(start, len(features))
    return Descent(_iterate(features, weights, trace), max(total, 0.0), WINDOW)


def _iterate(features: np.ndarray, weights: np.ndarray, trace: float) -> Iterations:
    """Minimise ‖X − A B X‖² (equation 2, transposed) in A and in B by turns.

    Plain alternation creeps along valleys. So A is fitted to archetypes carried on along their
    last move; if that raises the RSS, the iteration is made again without it.
    """
    archetypes = ahead = weights @ features
    memberships = best_memberships(ahead @ ahead.T, features @ ahead.T)
    rss, momentum = np.inf, 0.5
    while True:
        overlap, sums = memberships.T @ memberships, memberships.T @ features
        new_weights, moved = _move_archetypes(features, weights, archetypes, overlap, sums)
        new_rss = trace + float(np.vdot(overlap @ moved - 2 * sums, moved))
        if new_rss <= rss or ahead is archetypes:
            ahead = moved + momentum * (moved - archetypes)
            rss, weights, archetypes = new_rss, new_weights, moved
            momentum = min(1.0, momentum * 1.2)
            yield rss, weights
        else:
            ahead, momentum = archetypes, momentum / 1.5
        minimise_on_simplex(ahead @ ahead.T, features @ ahead.T, memberships)


def _move_archetypes(
    features: np.ndarray,
    weights: np.ndarray,
    archetypes: np.ndarray,
    overlap: np.ndarray,
    sums: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Move one archetype at a time to its best mixture of its own rows and a few promising ones.

    `overlap` is AᵀA and `sums` is AᵀX. Gives the new weights and archetypes.
    """
    if len(weights) == 1:
        return weights, archetypes
    slopes = (overlap @ archetypes - sums) @ features.T
    weights, archetypes = weights.copy(), archetypes.copy()
    for j in np.flatnonzero(overlap.diagonal() > 1e-12):
        pool = _candidates(weights[j], slopes[j])
        corners, mixture = features[pool], weights[j, pool][None]
        target = archetypes[j] + (sums[j] - overlap[j] @ archetypes) / overlap[j, j]
        minimise_on_simplex(corners @ corners.T, (corners @ target)[None], mixture)
        weights[j, pool], archetypes[j] = mixture[0], mixture[0] @ corners
    return weights, archetypes


def _candidates(weights: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """The rows in use, and some of those along which the RSS falls fastest."""
    pool = weights > 0
    count = min(2 * int(np.count_nonzero(pool)) + FEWEST_CANDIDATES, len(pool))
    pool[slopes.argpartition(count - 1)[:count]] = True
    return pool.nonzero()[0]
