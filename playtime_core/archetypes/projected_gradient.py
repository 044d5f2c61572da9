"""Algorithm 1 of Sifa et al. (2014): projected gradient descent on the exact matrix.

A (n × k) and B (k × n) are the transposes of the paper's. The listing's gradient in B is misprinted
and its projection is left out; both are put right here. It gives no step sizes: each step tries
the inverse of the curvature met in the last one, and is halved until the RSS falls. One departure:
an iteration repeats each of the two steps, since the n × n product that opens it is the main cost.
Among very many games, it first picks those that its steps in B may move. The points at which the
algorithm can stop are the same.
"""

from collections.abc import Iterator

import numpy as np

from playtime_core.archetypes.products import Multiplier, multiplier
from playtime_core.archetypes.restarts import (
    Descent,
    Iterations,
    restart_idle,
    spread_out,
    starting_weights,
)
from playtime_core.archetypes.simplex import best_memberships
from playtime_core.compiling import kernel

WINDOW = 5
STEPS_IN_A = 5
STEPS_IN_B = 100
MOST_GAMES_IN_STEP = 1_500
CANDIDATES = 60  # for each archetype


def descents(
    matrix: np.ndarray, n_archetypes: int, n_init: int, rng: np.random.Generator
) -> Iterator[Descent]:
    """Runs from `n_init` random starts, on the kernel `matrix`."""
    norms, times_matrix = matrix.diagonal(), multiplier(matrix)
    total = max(float(norms.sum() - matrix.sum() / len(matrix)), 0.0)

    def squared_distances(row: int) -> np.ndarray:
        return norms + norms[row] - 2 * matrix[row]

    for _ in range(n_init):
        start = spread_out(squared_distances, len(matrix), n_archetypes, rng)
        b = starting_weights(start, len(matrix))
        yield Descent(_iterate(matrix, times_matrix, b), total, WINDOW)


def single_steps(
    matrix: np.ndarray, n_archetypes: int, iterations: int, rng: np.random.Generator
) -> np.ndarray:
    """The RSS of the listing as printed: a random start, then one step in A and one in B a turn.

    Each step's size is the inverse of a bound on the curvature, which cannot raise the RSS.
    """
    n, k = len(matrix), n_archetypes
    a, b = rng.dirichlet(np.ones(k), n), rng.dirichlet(np.ones(n), k)
    greatest, trace = np.abs(matrix).sum(axis=1).max(), float(np.trace(matrix))
    times_matrix = multiplier(matrix)
    bk, history = b @ matrix, np.empty(iterations)
    for turn in range(iterations):
        gram = bk @ b.T
        history[turn] = residual(trace, a, gram, bk.T)
        project_step(a.copy(), gradient_in_a(a, gram, bk.T), 0.5 / np.abs(gram).sum(1).max(), a)
        overlap = a.T @ a
        rate = 0.5 / (overlap.sum(axis=1).max() * greatest)
        project_step(b.copy(), gradient_in_b(bk, overlap, times_matrix(a.T)), rate, b)
        bk = times_matrix(b)
    return history


def residual(trace: float, a: np.ndarray, gram: np.ndarray, products: np.ndarray) -> float:
    """The RSS of equation 6, from the trace of K, `gram` = B K Bᵀ and `products` = K Bᵀ."""
    return trace + float(np.vdot(a @ gram - 2 * products, a))


def gradient_in_a(a: np.ndarray, gram: np.ndarray, products: np.ndarray) -> np.ndarray:
    """Equation 7, from `gram` = B K Bᵀ and `products` = K Bᵀ."""
    return 2 * (a @ gram - products)


def gradient_in_b(bk: np.ndarray, overlap: np.ndarray, ak: np.ndarray) -> np.ndarray:
    """Equation 8 corrected, from B K, `overlap` = AᵀA and `ak` = AᵀK.

    In the paper's orientation it is 2 (K B A Aᵀ − K Aᵀ).
    """
    return 2 * (overlap @ bk - ak)


def _iterate(matrix: np.ndarray, times_matrix: Multiplier, b: np.ndarray) -> Iterations:
    trace = float(np.trace(matrix))
    unit = 1 / max(np.abs(matrix.diagonal()).max(), 1e-100)
    a = np.full(b.shape[::-1], 1 / len(b))
    bk, identity = b @ matrix, np.empty((0, 0))
    while True:
        gram = bk @ b.T
        a = descend(a, gradient_in_a(a, gram, bk.T), identity, gram, unit, STEPS_IN_A)
        overlap = a.T @ a
        gradient = gradient_in_b(bk, overlap, times_matrix(a.T))
        b = _descend_in_b(b, gradient, overlap, matrix, unit / overlap.max())
        used = b.any(axis=0)
        bk = times_matrix(b) if used.all() else b[:, used] @ matrix[used]
        yield residual(trace, a, bk @ b.T, bk.T), b
        if (restarted := restart_idle(b, bk.T, matrix.diagonal())) is not None:
            b, bk = restarted, restarted @ matrix
            a = best_memberships(bk @ b.T, bk.T)


def _descend_in_b(
    b: np.ndarray, gradient: np.ndarray, overlap: np.ndarray, matrix: np.ndarray, rate: float
) -> np.ndarray:
    """Among many games, the steps move only those in use and those of least gradient."""
    if len(matrix) <= MOST_GAMES_IN_STEP:
        return descend(b, gradient, overlap, matrix, rate, STEPS_IN_B)
    chosen = b.sum(axis=0) > 0
    chosen[np.argpartition(gradient, CANDIDATES)[:, :CANDIDATES]] = True
    games, moved = np.flatnonzero(chosen), np.zeros(b.shape)
    start, slope = b.take(games, axis=1), gradient.take(games, axis=1)
    moved[:, games] = descend(start, slope, overlap, matrix[np.ix_(games, games)], rate, STEPS_IN_B)
    return moved


@kernel
def descend(
    start: np.ndarray,
    slope: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    rate: float,
    steps: int,
) -> np.ndarray:
    """Try `steps` projected steps (equation 9) in A or in B, keeping those that lower the RSS.

    The RSS is quadratic in either: a move M adds 2 · left · M · right to the gradient `slope`.
    An empty `left` stands for the identity.
    """
    point, gradient, greatest_rate = start.copy(), slope.copy(), 1e4 * rate
    size = start.shape[1]
    moved, change = np.empty(point.shape), np.empty(point.shape)
    for _ in range(steps):
        project_step(point, gradient, rate, moved)
        _gradient_change(point, moved, left, right, change)
        length = fall = bend = 0.0
        for row in range(len(point)):
            for i in range(size):
                move = moved[row, i] - point[row, i]
                if move != 0:
                    length += move * move
                    fall -= move * gradient[row, i]
                    bend += move * change[row, i]
        if length < 1e-26:
            break
        if bend / 2 > fall:
            rate = min(rate / 2, length / bend) if bend > 0 else rate / 2
            continue
        point, moved = moved, point
        for row in range(len(point)):
            for i in range(size):
                gradient[row, i] += change[row, i]
        rate = min(length / bend if bend > 0 else 2 * rate, greatest_rate)
    return point


@kernel
def project_step(point: np.ndarray, gradient: np.ndarray, rate: float, moved: np.ndarray) -> None:
    """Write to `moved` the nearest point of the simplex to each row of point − rate · gradient.

    That is the row lowered by one threshold and clipped at 0. Any set of entries gives a lower
    bound on the threshold: start from those in use, then take those above the bound, and repeat.
    """
    for row in range(len(point)):
        total, count, previous = 0.0, 0, point.shape[1] + 1
        for i in range(point.shape[1]):
            moved[row, i] = point[row, i] - rate * gradient[row, i]
            if point[row, i] > 0:
                total, count = total + moved[row, i], count + 1
        while True:
            threshold, total, count = (total - 1) / count, 0.0, 0
            for i in range(point.shape[1]):
                if moved[row, i] > threshold:
                    total, count = total + moved[row, i], count + 1
            if count >= previous:
                break
            previous = count
        for i in range(point.shape[1]):
            moved[row, i] = max(moved[row, i] - threshold, 0.0)


@kernel
def _gradient_change(
    point: np.ndarray, moved: np.ndarray, left: np.ndarray, right: np.ndarray, change: np.ndarray
) -> None:
    """Write 2 · left · (moved − point) · right to `change`. Few entries of B move."""
    rows, size = point.shape
    product = np.empty((rows, size)) if len(left) else change
    product.fill(0.0)
    for row in range(rows):
        for i in range(size):
            move = 2 * (moved[row, i] - point[row, i])
            if move != 0:
                for j in range(size):
                    product[row, j] += move * right[i, j]
    if len(left):
        change.fill(0.0)
        for row in range(rows):
            for other in range(rows):
                weight = left[row, other]
                for j in range(size):
                    change[row, j] += weight * product[other, j]
