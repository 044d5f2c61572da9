"""Explicit features whose inner products are the positive part of a kernel.

Up to MOST_EXACT_GAMES the whole kernel is decomposed. Above that it is approximated from LANDMARKS
games, each the least like those before. Features keep all but a millionth of the positive
eigenvalues' sum. The discarded share counts the negative eigenvalues, that tail, and the part of
the trace that the landmarks miss.
"""

from dataclasses import dataclass

import numpy as np

from playtime_core.archetypes.divergence import kernel_between

MOST_EXACT_GAMES = 1_200
LANDMARKS = 500
# Dividing by the landmarks' least eigenvalues would magnify the error of an indefinite kernel.
LANDMARK_CUTOFF = 1e-6
# The share of the positive eigenvalues' sum that may be left out.
TAIL_SHARE = 1e-6


@dataclass(frozen=True)
class Embedding:
    """Features of the fitted rows, and the way to get them for others.

    A row's features are its kernel with the rows `anchors`, times `projection`. `spectrum` holds
    the kernel's eigenvalues, greatest first; the features stand for the first of them. `missed` is
    the part of the kernel's trace that an approximate spectrum does not account for.
    """

    features: np.ndarray
    anchors: np.ndarray
    projection: np.ndarray
    spectrum: np.ndarray
    missed: float = 0.0

    @property
    def discarded_share(self) -> float:
        """The share of the eigenvalues' absolute sum that the features leave out."""
        sizes = np.abs(self.spectrum)
        left_out = sizes[self.features.shape[1] :].sum() + self.missed
        return float(left_out / (sizes.sum() + self.missed))


def embed_matrix(matrix: np.ndarray) -> Embedding:
    """Decompose a whole kernel matrix."""
    spectrum, vectors = _descending_eigenpairs(matrix)
    roots = np.sqrt(spectrum[: _rank(spectrum)])
    vectors = np.ascontiguousarray(vectors[:, : len(roots)])
    return Embedding(vectors * roots, np.arange(len(matrix)), vectors / roots, spectrum)


def embed_games(games: np.ndarray, *, v: float, w: float) -> Embedding:
    """Decompose the SKL kernel of rows of (shape, scale): few exactly, many by landmarks."""
    if len(games) <= MOST_EXACT_GAMES:
        return embed_matrix(kernel_between(games, games, v=v, w=w))
    return _embed_landmarks(*_landmarks(games, v, w))


def _landmarks(games: np.ndarray, v: float, w: float) -> tuple[np.ndarray, np.ndarray]:
    """Pick games, each the least like those before. Give them and their rows of the kernel."""
    anchors, rows = np.empty(LANDMARKS, dtype=np.intp), np.empty((LANDMARKS, len(games)))
    likeness = np.zeros(len(games))
    for i in range(LANDMARKS):
        anchors[i] = likeness.argmin()
        rows[i] = kernel_between(games[anchors[i], None], games, v=v, w=w)[0]
        np.maximum(likeness, rows[i], out=likeness)
    return anchors, rows


def _embed_landmarks(anchors: np.ndarray, rows: np.ndarray) -> Embedding:
    """Decompose Nyström's approximation Cᵀ W⁻¹ C, keeping the signs of W's eigenvalues.

    C is `rows` and W its columns at `anchors`. Written as F S Fᵀ, with S the signs, it has the
    eigenvalues of the small matrix R S Rᵀ, where RᵀR = FᵀF.
    """
    values, vectors = np.linalg.eigh(rows[:, anchors])
    kept = np.abs(values) > LANDMARK_CUTOFF * values.max()
    to_factor = vectors[:, kept] / np.sqrt(np.abs(values[kept]))
    factor = rows.T @ to_factor
    root = np.linalg.cholesky(factor.T @ factor, upper=True)
    signed_root = root * np.sign(values[kept])
    spectrum, directions = _descending_eigenpairs(signed_root @ root.T)
    rank = _rank(spectrum)
    rotation = signed_root.T @ directions[:, :rank] / np.sqrt(spectrum[:rank])
    missed = abs(rows.shape[1] * rows[0, anchors[0]] - spectrum.sum())  # The diagonal is constant.
    return Embedding(factor @ rotation, anchors, to_factor @ rotation, spectrum, missed)


def _descending_eigenpairs(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1], vectors[:, ::-1]


def _rank(spectrum: np.ndarray) -> int:
    """How many eigenvalues to keep. The first mostly carries the mean, so it sets no scale."""
    positive = spectrum[spectrum > 1e-13 * spectrum[0]]
    tails = np.cumsum(positive[:0:-1])
    return 1 + int(np.count_nonzero(tails > TAIL_SHARE * positive[1:].sum()))
