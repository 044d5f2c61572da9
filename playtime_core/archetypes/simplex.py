"""Exact least squares on the simplex: the vectors that are non-negative and sum to 1."""

import numpy as np

from playtime_core.compiling import kernel

ROUNDING = 1e-12
FEWEST_CANDIDATES = 6


def best_memberships(gram: np.ndarray, products: np.ndarray) -> np.ndarray:
    """Each row's nearest convex combination of k archetypes.

    `gram` (k × k) holds the archetypes' inner products with each other, and `products` (n × k)
    the rows' inner products with them.
    """
    memberships = np.eye(len(gram))[np.argmax(products - np.diag(gram) / 2, axis=1)]
    minimise_on_simplex(gram.copy(), np.ascontiguousarray(products), memberships)
    return memberships


@kernel
def minimise_on_simplex(gram: np.ndarray, targets: np.ndarray, points: np.ndarray) -> None:
    """Move each row x of `points` to the minimum of x·gram·x / 2 − target·x on the simplex.

    An active-set method. It goes to the minimum on the face that holds x, dropping a corner when
    it meets an edge, then adds the corner of steepest descent, until none descends. From a start
    near the answer that takes one small linear solve.

    `factor` holds the L D Lᵀ of the inner products of the face's edges from its first corner (L
    below the diagonal, D on it). It is updated as corners come and go.
    """
    size = len(gram)
    face, step, factor = np.empty(size, np.int64), np.empty(size), np.empty((size, size))
    slopes, gains = np.empty(size), np.empty(size)
    noise = 1e-300
    for i in range(size):
        noise = max(noise, ROUNDING * gram[i, i])

    # Inner functions are inlined; separate kernels would count references on every row.
    def find_slopes(row: int, corners: int) -> None:
        for corner in range(size):
            slopes[corner] = -targets[row, corner]
        for a in range(corners):
            used, share = face[a], points[row, face[a]]
            for corner in range(size):
                slopes[corner] += share * gram[used, corner]

    def factor_edge(a: int) -> None:
        base, corner = face[0], face[a]
        offset = gram[base, base] - gram[base, corner]
        pivot = gram[corner, corner] - gram[base, corner] + offset
        for b in range(1, a):
            product = gram[corner, face[b]] - gram[base, face[b]] + offset
            for c in range(1, b):
                product -= factor[b, c] * step[c]
            step[b], factor[a, b] = product, product / factor[b, b]
            pivot -= product * factor[a, b]
        # Where the face is flat or bends down, the step is long, and an edge cuts it short.
        factor[a, a] = max(pivot + noise, noise)

    def remove_edge(gone: int, corners: int) -> None:
        """Close the gap in the factor, and fold the lost column in by a rank-one update."""
        weight = factor[gone, gone]
        for a in range(gone, corners):
            for b in range(1, gone):
                factor[a, b] = factor[a + 1, b]
            lost = factor[a + 1, gone]
            for b in range(gone, a):
                lost -= step[b] * factor[a + 1, b + 1]
                factor[a, b] = factor[a + 1, b + 1] + gains[b] * lost
            pivot = factor[a + 1, a + 1] + weight * lost * lost
            step[a], gains[a] = lost, weight * lost / pivot
            weight, factor[a, a] = weight * factor[a + 1, a + 1] / pivot, pivot

    def find_step(corners: int) -> None:
        """Newton's step within the face."""
        for a in range(1, corners):
            value = slopes[face[0]] - slopes[face[a]]
            for b in range(1, a):
                value -= factor[a, b] * step[b]
            step[a] = value
        for a in range(1, corners):
            step[a] /= factor[a, a]
        step[0] = 0.0
        for a in range(corners - 1, 0, -1):
            value = step[a]
            step[0] -= value
            for b in range(1, a):
                step[b] -= factor[a, b] * value

    def take_step(row: int, corners: int) -> int:
        """Go as far as the simplex allows. Give the place in `face` that fell to 0, or -1."""
        length, blocked = 1.0, -1
        for a in range(corners):
            if points[row, face[a]] + length * step[a] < 0:
                length, blocked = -points[row, face[a]] / step[a], a
        for a in range(corners):
            moved = points[row, face[a]] + length * step[a]
            points[row, face[a]] = 0.0 if a == blocked else max(moved, 0.0)
        return blocked

    def steepest_corner(row: int) -> int:
        best, least = -1, slopes[face[0]] - 10 * noise
        for corner in range(size):
            if slopes[corner] < least and points[row, corner] == 0:
                best, least = corner, slopes[corner]
        return best

    for row in range(len(points)):
        corners, factored, added = 0, 1, -1
        for corner in range(size):
            face[corners] = corner
            corners += points[row, corner] > 0
        find_slopes(row, corners)
        for _ in range(10 * size):
            for a in range(factored, corners):
                factor_edge(a)
            find_step(corners)
            blocked, factored = take_step(row, corners), corners
            if blocked >= 0:
                if face[blocked] == added:  # Its descent was rounding error.
                    break
                corners, added = corners - 1, -1
                for a in range(blocked, corners):
                    face[a] = face[a + 1]
                factored = 1
                if blocked > 0 and factor[corners, corners] > noise:  # A clipped pivot is untrue.
                    remove_edge(blocked, corners)
                    factored = corners
            find_slopes(row, corners)
            if blocked < 0:
                added = steepest_corner(row)
                if added < 0 or corners == size:
                    break
                face[corners] = added
                corners += 1


@kernel
def move_archetypes(
    features: np.ndarray,
    overlap: np.ndarray,
    sums: np.ndarray,
    slopes: np.ndarray,
    weights: np.ndarray,
    archetypes: np.ndarray,
) -> None:
    """Move one archetype at a time to its best mixture of its own rows and a few promising ones.

    `overlap` is AᵀA, `sums` is AᵀX and `slopes` is the gradient in B. With the others held, an
    archetype's RSS is its squared distance to one target. Updates `weights` and `archetypes`.
    """
    k, width = archetypes.shape
    for j in range(k):
        pool = _candidates(weights[j], slopes[j])
        corners, mixture = np.empty((len(pool), width)), np.empty((1, len(pool)))
        target = np.empty((1, width))
        for f in range(width):
            pull = sums[j, f]
            for other in range(k):
                pull -= overlap[j, other] * archetypes[other, f]
            target[0, f] = archetypes[j, f] + pull / max(overlap[j, j], ROUNDING)
        for a in range(len(pool)):
            mixture[0, a] = weights[j, pool[a]]
            for f in range(width):
                corners[a, f] = features[pool[a], f]
        minimise_on_simplex(np.dot(corners, corners.T), np.dot(target, corners.T), mixture)
        archetypes[j].fill(0.0)
        for a in range(len(pool)):
            weights[j, pool[a]] = mixture[0, a]
            for f in range(width):
                archetypes[j, f] += mixture[0, a] * corners[a, f]


@kernel
def _candidates(weights: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """The rows in use, then a somewhat greater number of the others, those of least slope."""
    used = 0
    for row in range(len(weights)):
        used += weights[row] > 0
    pool = np.empty(min(2 * used + FEWEST_CANDIDATES, len(weights)), np.int64)
    placed, end, bar = 0, used, np.inf
    for row in range(len(weights)):
        if weights[row] > 0:
            pool[placed] = row
            placed += 1
        elif slopes[row] < bar:
            end = min(end + 1, len(pool))
            place = end - 1
            while place > used and slopes[pool[place - 1]] > slopes[row]:
                pool[place] = pool[place - 1]
                place -= 1
            pool[place] = row
            if end == len(pool):
                bar = slopes[pool[end - 1]]
    return pool[:end]
