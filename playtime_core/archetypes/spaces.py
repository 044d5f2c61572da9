"""The space in which archetypes are sought: explicit features, or an exact kernel matrix."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from playtime_core.archetypes import active_set, projected_gradient
from playtime_core.archetypes.divergence import kernel_between
from playtime_core.archetypes.embedding import embed_games, embed_matrix
from playtime_core.archetypes.restarts import Descent

BLOCK_ROWS = 4_096


@dataclass(frozen=True)
class NewRowProducts:
    """Gives new rows' inner products with the archetypes: their kernel with anchors, times `dual`.

    `anchors` holds games for "skl", columns of the kernel for "precomputed", and the origin for
    "linear", whose anchors are the axes.
    """

    kernel: str
    anchors: np.ndarray
    dual: np.ndarray
    v: float
    w: float

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        blocks = np.split(rows, range(BLOCK_ROWS, len(rows), BLOCK_ROWS))
        return np.vstack([self._with_anchors(block) @ self.dual for block in blocks])

    def _with_anchors(self, rows: np.ndarray) -> np.ndarray:
        if self.kernel == "skl":
            return kernel_between(rows, self.anchors, v=self.v, w=self.w)
        return rows - self.anchors if self.kernel == "linear" else rows[:, self.anchors]


class Space:
    """The rows `given[order]` under a kernel: as its exact `matrix`, or else as `features`."""

    def __init__(
        self, given: np.ndarray, order: np.ndarray, kernel: str, *, exact: bool, v: float, w: float
    ) -> None:
        self.kernel, self.exact, self.v, self.w = kernel, exact, v, w
        self.spectrum: np.ndarray | None = None
        self.rank: int | None = None
        self.discarded_share = 0.0
        rows = given[np.ix_(order, order)] if kernel == "precomputed" else given[order]
        self.anchors = rows if kernel == "skl" else order
        if kernel == "linear":
            # The RSS does not depend on the origin, but its rounding error does.
            self.anchors = rows.mean(axis=0)
            self.features = rows - self.anchors
            if exact:
                self.matrix = self.features @ self.features.T
        elif exact:
            self.matrix = kernel_between(rows, rows, v=v, w=w) if kernel == "skl" else rows
        else:
            embedding = embed_games(rows, v=v, w=w) if kernel == "skl" else embed_matrix(rows)
            self.features, self.projection = embedding.features, embedding.projection
            self.anchors = self.anchors[embedding.anchors]
            self.spectrum, self.rank = embedding.spectrum, embedding.features.shape[1]
            self.discarded_share = embedding.discarded_share

    @property
    def trace(self) -> float:
        """The rows' sum of squares."""
        return float(np.trace(self.matrix) if self.exact else np.vdot(self.features, self.features))

    def descents(
        self, n_archetypes: int, n_init: int, rng: np.random.Generator
    ) -> Iterator[Descent]:
        """Runs of the solver that suits the space, from `n_init` random starts."""
        if self.exact:
            return projected_gradient.descents(self.matrix, n_archetypes, n_init, rng)
        return active_set.descents(self.features, n_archetypes, n_init, rng)

    def products(self, weights: np.ndarray) -> np.ndarray:
        """K Bᵀ: the rows' inner products with the archetypes whose weights are B."""
        return (
            self.matrix @ weights.T if self.exact else self.features @ (weights @ self.features).T
        )

    def products_of_new_rows(self, weights: np.ndarray) -> NewRowProducts:
        """The same for rows yet to come, without keeping the space."""
        anchors = self.anchors
        if self.kernel == "linear":
            dual = (weights @ self.features).T
        elif self.exact:
            used = weights.any(axis=0)
            anchors, dual = anchors[used], weights[:, used].T
        else:
            dual = self.projection @ (weights @ self.features).T
        return NewRowProducts(self.kernel, anchors, dual, self.v, self.w)
