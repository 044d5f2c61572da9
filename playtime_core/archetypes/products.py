"""Products of a few rows with a whole kernel matrix, which are Algorithm 1's main cost.

The kernel of thousands of games has only a few hundred eigenvalues above its rounding error. A
product through those is as exact as one with the matrix, and reads a fraction of the memory.
"""

from collections.abc import Callable

import numpy as np

Multiplier = Callable[[np.ndarray], np.ndarray]

MOST_RANK = 400
LEAST_ROWS = 1_500  # With fewer, the factors would save less than they cost.
NEGLIGIBLE = 1e-15  # An eigenvalue, as a share of the greatest.
ROUNDING = 1e-13  # The error of a product, as a share of the greatest eigenvalue.


def multiplier(matrix: np.ndarray) -> Multiplier:
    """A function that gives `rows @ matrix`, to within rounding, for a symmetric `matrix`."""
    if len(matrix) >= LEAST_ROWS:
        rng = np.random.default_rng(0)
        values, vectors = _leading_eigenpairs(matrix, rng)

        def through_factors(rows: np.ndarray) -> np.ndarray:
            return (rows @ vectors.T * values) @ vectors

        probes = rng.normal(size=(8, len(matrix)))
        error = np.abs(through_factors(probes) - probes @ matrix).max()
        if error < ROUNDING * np.abs(values).max(initial=0):
            return through_factors
    return lambda rows: rows @ matrix


def _leading_eigenpairs(
    matrix: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """From the span of random mixtures of the columns. The vectors are rows."""
    basis, _ = np.linalg.qr(matrix @ rng.normal(size=(len(matrix), MOST_RANK)))
    values, vectors = np.linalg.eigh(basis.T @ matrix @ basis)
    kept = np.abs(values) > NEGLIGIBLE * np.abs(values).max()
    return values[kept], vectors[:, kept].T @ basis.T
