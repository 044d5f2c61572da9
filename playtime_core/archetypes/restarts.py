"""Starting points, the stopping rule and the choice among restarts, for either solver.

Each start puts the archetypes on rows drawn far apart, and runs to a loose tolerance. Only the best
goes on to `tol`. Above 10,000 rows the starts compete on a sample of that size. The exact kernel
has more local minima than its positive part. Where the RSS is nearly 0, as with many archetypes
for points in a plane, convergence is slow, above all for Algorithm 1.

The processor and the number of BLAS threads change results by no more than the stopping rule
allows, though they change Algorithm 1's path, and so its `rss_history_` and `n_iter_`.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from playtime_core.archetypes.simplex import best_memberships

# A solver yields the RSS and the weights B (k × n) after each iteration, without end.
Iterations = Iterator[tuple[float, np.ndarray]]

SCREENING_TOL = 1e-4


@dataclass
class Descent:
    """A solver's run from one start, which can be taken further.

    `total` is the sum of squares about the mean. `window` is the number of iterations over which
    progress is judged.
    """

    iterations: Iterations
    total: float
    window: int
    history: list[float] = field(default_factory=list)
    weights: np.ndarray = field(init=False)

    def converged(self, tol: float) -> bool:
        """Whether the RSS fell by less than the share `tol` over the last window."""
        if len(self.history) <= self.window:
            return False
        rss = self.history[-1]
        # The second term lets a run end whose RSS is heading for 0.
        return self.history[-1 - self.window] - rss <= tol * (abs(rss) + 1e-4 * self.total)

    def advance(self, tol: float, max_iter: int) -> "Descent":
        """Iterate until converged, or until `max_iter` iterations have been made in all."""
        while len(self.history) < max_iter and not self.converged(tol):
            rss, self.weights = next(self.iterations)
            self.history.append(rss)
        return self


def best_descent(descents: Iterable[Descent], *, tol: float, max_iter: int) -> Descent:
    """Take every start near its minimum, and the best of them all the way.

    A later start must win by a margin, so that rounding does not choose between equal ones.
    """
    screened = (descent.advance(max(tol, SCREENING_TOL), max_iter) for descent in descents)
    best = next(screened)
    for descent in screened:
        if descent.history[-1] < best.history[-1] - 1e-9 * best.total:
            best = descent
    return best.advance(tol, max_iter)


def spread_out(
    squared_distances: Callable[[int], np.ndarray], rows: int, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Draw `count` rows, each with odds of its squared distance to the nearest one drawn before."""
    chosen = np.empty(count, dtype=np.intp)
    nearest = np.full(rows, np.inf)
    odds = np.ones(rows)
    for i in range(count):
        cumulative = np.cumsum(odds)
        chosen[i] = np.searchsorted(cumulative, (1 - rng.random()) * cumulative[-1])
        nearest = np.minimum(nearest, squared_distances(chosen[i]))
        odds = np.maximum(nearest, 1e-200)
        odds[chosen[: i + 1]] = 0
    return chosen


def starting_weights(start: np.ndarray, rows: int) -> np.ndarray:
    """B with each archetype on one row; a lone archetype starts at its answer, the mean."""
    if len(start) == 1:
        return np.full((1, rows), 1 / rows)
    return (np.arange(rows) == start[:, None]).astype(float)


def restart_idle(weights: np.ndarray, products: np.ndarray, norms: np.ndarray) -> np.ndarray | None:
    """B with one archetype that is a mixture of the others moved to the worst-fitted row, if any.

    Among points of few dimensions such an archetype has no gradient, and would stay inside the
    convex hull for good. `products` is K Bᵀ and `norms` the diagonal of K.
    """
    gram, noise = weights @ products, 1e-11 * norms.max()
    if len(gram) < 3 or np.abs(np.linalg.eigvalsh(gram)).min() > noise:
        return None
    for j in range(len(gram)):
        others = np.delete(np.arange(len(gram)), j)
        own = _errors(gram[np.ix_(others, others)], gram[j, others][None], gram[j, j])
        if abs(own[0]) < noise:
            errors = _errors(gram, products, norms)
            if errors.max() < 100 * noise:
                return None
            moved = weights.copy()
            moved[j] = np.arange(len(norms)) == errors.argmax()
            return moved
    return None


def _errors(gram: np.ndarray, products: np.ndarray, norms: np.ndarray) -> np.ndarray:
    """Each row's squared distance to the convex hull of the archetypes."""
    memberships = best_memberships(gram, products)
    return norms + ((memberships @ gram - 2 * products) * memberships).sum(axis=1)
