"""The paper's four models: C4.5 with and without selection, with and without progress."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold

from playtime_core.c45 import C45Classifier, outline
from playtime_core.selection import CFSSelector

PLAIN, CFS, PROGRESS, BOTH = VARIANTS = ("plain", "CFS", "progress", "CFS + progress")
PROGRESS_NAME = "[progress]"  # Bracketed, since a game may well have an event called "progress".


@dataclass(frozen=True)
class PaperModel:
    """A fitted variant: the `columns` that its `tree` was given, and what the fit cost.

    The times are the processor's, and `matrix_bytes` is the size of the sparse training matrix.
    """

    variant: str
    columns: np.ndarray
    tree: C45Classifier
    selection_seconds: float
    tree_seconds: float
    matrix_bytes: int

    def predict_proba(self, X: sparse.spmatrix, progress: np.ndarray | None) -> np.ndarray:
        """Give the class probabilities of players whose counts are on the training columns."""
        matrix = variant_matrix(X, progress, self.variant)
        return self.tree.predict_proba(_keep(matrix, self.columns))

    def feature_names(self, events: Sequence[str]) -> list[str]:
        """Name the tree's columns, given the names of the columns of counts."""
        names = [*events, PROGRESS_NAME]
        return [names[column] for column in self.columns]

    def nodes(self, events: Sequence[str]) -> pd.DataFrame:
        """Give the tree's `outline`, with its tests named."""
        return outline(self.tree.nodes(feature_names=self.feature_names(events) or None))


def variants_for(progress: np.ndarray | None) -> tuple[str, ...]:
    """Give all four variants, or the first two for a log with no progress."""
    return VARIANTS if progress is not None else (PLAIN, CFS)


def variant_matrix(
    X: sparse.spmatrix, progress: np.ndarray | None, variant: str
) -> sparse.csr_matrix:
    """Give the event counts, with progress as a last column where the variant uses it."""
    if variant in (PLAIN, CFS):
        return sparse.csr_matrix(X)
    column = np.full(X.shape[0], np.nan) if progress is None else progress
    return sparse.hstack([X, sparse.csr_matrix(column[:, None])], format="csr")


def select_columns(matrix: sparse.csr_matrix, y: np.ndarray, variant: str) -> np.ndarray:
    """Give the positions of the columns that the variant's tree may use."""
    if variant in (PLAIN, PROGRESS):
        return np.arange(matrix.shape[1])
    return CFSSelector().fit(matrix, y).get_support(indices=True)


def fit_variant(
    X: sparse.spmatrix,
    y: np.ndarray,
    variant: str,
    *,
    progress: np.ndarray | None = None,
    tree: C45Classifier | None = None,
    columns: np.ndarray | None = None,
) -> PaperModel:
    """Select columns, unless they are given, then fit a copy of `tree` (by default, J48's)."""
    matrix = variant_matrix(X, progress, variant)
    start = time.thread_time()
    if columns is None:
        columns = select_columns(matrix, y, variant)
    selected = time.thread_time()
    kept = _keep(matrix, columns)
    fitted = clone(tree or C45Classifier()).fit(kept, y)
    size = kept.data.nbytes + kept.indices.nbytes + kept.indptr.nbytes
    seconds = selected - start, time.thread_time() - selected
    return PaperModel(variant, columns, fitted, *seconds, size)


def cross_validate_variants(
    X: sparse.spmatrix,
    y: np.ndarray,
    *,
    progress: np.ndarray | None = None,
    variants: Sequence[str] | None = None,
    folds: int = 10,
    seed: int = 0,
    tree: C45Classifier | None = None,
    select_inside: bool = True,
) -> dict[str, np.ndarray]:
    """Give each variant's out-of-fold class probabilities (Section 4.3), classes in sorted order.

    The paper does not say whether selection ran inside the folds. Here it does. Turning
    `select_inside` off selects once on all players, and serves only to measure that optimism.
    """
    X, y = sparse.csr_matrix(X), np.asarray(y)
    variants = variants or variants_for(progress)
    splits = list(StratifiedKFold(folds, shuffle=True, random_state=seed).split(y, y))
    columns = {
        name: None if select_inside else select_columns(variant_matrix(X, progress, name), y, name)
        for name in variants
    }
    results = Parallel(prefer="threads")(
        delayed(_fold)(X, y, progress, split, tree, columns) for split in splits
    )
    order = np.argsort(np.concatenate([test for _, test in splits]))
    return {name: np.vstack([fold[name] for fold in results])[order] for name in variants}


def _fold(
    X: sparse.csr_matrix,
    y: np.ndarray,
    progress: np.ndarray | None,
    split: tuple[np.ndarray, np.ndarray],
    tree: C45Classifier | None,
    columns: dict[str, np.ndarray | None],
) -> dict[str, np.ndarray]:
    train, test = split
    known, asked = (None, None) if progress is None else (progress[train], progress[test])
    training, testing = X[train], X[test]
    return {
        name: fit_variant(
            training, y[train], name, progress=known, tree=tree, columns=kept
        ).predict_proba(testing, asked)
        for name, kept in columns.items()
    }


def _keep(matrix: sparse.csr_matrix, columns: np.ndarray) -> sparse.csr_matrix:
    """Where selection kept nothing, give one column of zeros, so that the tree is a single leaf."""
    if len(columns) == matrix.shape[1]:
        return matrix
    return matrix[:, columns] if len(columns) else sparse.csr_matrix((matrix.shape[0], 1))
