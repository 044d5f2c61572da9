"""The fast solver: archetypal analysis on explicit features, linear in the number of rows."""

from collections.abc import Iterator

import numpy as np

from playtime_core.archetypes.restarts import (
    SCREENING_TOL,
    Descent,
    Iterations,
    best_descent,
    restart_idle,
    spread_out,
    starting_weights,
)
from playtime_core.archetypes.simplex import best_memberships, minimise_on_simplex, move_archetypes

WINDOW = 3
MOST_SCREENED_ROWS = 10_000


def descents(
    features: np.ndarray,
    n_archetypes: int,
    n_init: int,
    rng: np.random.Generator,
    first_start: np.ndarray | None = None,
) -> Iterator[Descent]:
    """Runs from the rows `first_start`, if given, and from `n_init` random starts.

    Among very many rows the random starts compete on a sample, and only the winner is run on all.
    """
    rows = len(features)
    norms = np.einsum("ij,ij->i", features, features)
    total = max(float(norms.sum() - np.sum(features.sum(axis=0) ** 2) / rows), 0.0)

    def run(weights: np.ndarray) -> Descent:
        return Descent(_iterate(features, weights, norms), total, WINDOW)

    def squared_distances(row: int) -> np.ndarray:
        return norms + norms[row] - 2 * (features @ features[row])

    if first_start is not None:
        yield run(starting_weights(first_start, rows))
    if rows > MOST_SCREENED_ROWS > n_archetypes > 1:
        yield run(_best_on_sample(features, n_archetypes, n_init, rng))
        return
    for _ in range(n_init):
        yield run(starting_weights(spread_out(squared_distances, rows, n_archetypes, rng), rows))


def _best_on_sample(
    features: np.ndarray, n_archetypes: int, n_init: int, rng: np.random.Generator
) -> np.ndarray:
    sample = rng.choice(len(features), MOST_SCREENED_ROWS, replace=False)
    trials = descents(features[sample], n_archetypes, n_init, rng)
    weights = np.zeros((n_archetypes, len(features)))
    weights[:, sample] = best_descent(trials, tol=SCREENING_TOL, max_iter=200).weights
    return weights


def _iterate(features: np.ndarray, weights: np.ndarray, norms: np.ndarray) -> Iterations:
    """Minimise ‖X − A B X‖² (equation 2, transposed) in A and in B by turns.

    Plain alternation creeps along valleys. So an iteration starts from archetypes carried on along
    their last move; if that raises the RSS, it is made again from where they were.
    """
    archetypes = ahead = weights @ features
    memberships = best_memberships(ahead @ ahead.T, features @ ahead.T)
    trace, rss, momentum = float(norms.sum()), np.inf, 0.8
    crowded = len(weights) > features.shape[1]
    while True:
        overlap, sums = memberships.T @ memberships, memberships.T @ features
        new_weights, moved = weights.copy(), ahead.copy()
        if len(weights) > 1:
            slopes = (overlap @ ahead - sums) @ features.T
            move_archetypes(features, overlap, sums, slopes, new_weights, moved)
        new_rss = trace + float(np.vdot(overlap @ moved - 2 * sums, moved))
        if new_rss <= rss or ahead is archetypes:
            ahead = moved + momentum * (moved - archetypes)
            rss, weights, archetypes = new_rss, new_weights, moved
            momentum = min(1.1, momentum * 1.2)
            yield rss, weights
            restarted = restart_idle(weights, features @ moved.T, norms) if crowded else None
            if restarted is not None:
                weights = restarted
                archetypes = ahead = weights @ features
        else:
            ahead, momentum = archetypes, momentum / 1.5
        minimise_on_simplex(ahead @ ahead.T, features @ ahead.T, memberships)
