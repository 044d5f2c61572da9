"""A small C4.5 tree for "absent next period", and its boosted teacher."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits

from playtime_core.c45 import C45Classifier, outline
from playtime_core.c45.classifier import cut_back
from playtime_core.risk.ranking import roc_areas

FOLDS = 5
LEAF_SHARES = (0.05, 0.015)  # The least share of players on a branch.
PRIOR_PLAYERS = 10  # Imagined players, absent at the overall rate, added to each leaf.
SMOOTHED_ROWS = 12_000  # Players are repeated to about this many rows to carry a probability.


@dataclass(frozen=True)
class AbsenceTree:
    """A tree, and the calibrated probability of absence at each of its nodes."""

    tree: C45Classifier
    probability: np.ndarray

    def predict(self, features: pd.DataFrame) -> np.ndarray:
        return self.probability[self.tree.apply(features.to_numpy())]

    def outline(self, features: pd.DataFrame, absent: np.ndarray) -> pd.DataFrame:
        """Its nodes, with these players' own rates of absence."""
        nodes = self.tree.nodes(feature_names=list(features))
        leaves, order = self.tree.apply(features.to_numpy()), nodes["node"].to_numpy()
        gone, players = (np.bincount(leaves, weights, len(nodes)) for weights in (absent, None))
        for node, parent in zip(order[:0:-1], nodes["parent"].iloc[:0:-1], strict=True):
            gone[parent] += gone[node]  # Children come before their parents.
            players[parent] += players[node]
        rates = {"support": players[order], "confidence": (gone / players)[order]}
        return outline(nodes.assign(**rates, **{"class": "absent"}))


def fit_boosting(
    features: pd.DataFrame, absent: np.ndarray, *, seed: int
) -> HistGradientBoostingClassifier:
    """Fit shallow, slowly learning boosted trees, which suit a thousand players or a million."""
    model = HistGradientBoostingClassifier(
        max_depth=3,
        learning_rate=0.06,
        max_iter=100 if len(absent) < 5000 else 200,
        min_samples_leaf=int(np.clip(len(absent) // 20, 2, 30)),
        max_features=0.5,
        early_stopping=False,
        random_state=seed,
    )
    with threadpool_limits(1, "openmp"):  # Folds run in parallel, and `workers` bounds them.
        return model.fit(features.to_numpy(), absent)


def boosted_chances(model: HistGradientBoostingClassifier, features: pd.DataFrame) -> np.ndarray:
    """On one thread: on a busy machine, OpenMP's threads spin while they wait for each other."""
    with threadpool_limits(1, "openmp"):
        return model.predict_proba(features.to_numpy())[:, 1]


def grow_tree(
    features: pd.DataFrame,
    absent: np.ndarray,
    target: np.ndarray,
    *,
    max_leaves: int,
    leaf_share: float,
) -> AbsenceTree:
    """Choose the splits from `target`, then each leaf's probability from who was `absent`.

    `target` is the outcomes themselves, or a model's probabilities of them, which are less noisy
    and so give better splits in a small log. Leaf rates are drawn toward the overall rate, so
    that a small leaf never promises 0 or 100 %.
    """
    return _grow_sizes(features, absent, target, [max_leaves], leaf_share)[max_leaves]


def _grow_sizes(
    features: pd.DataFrame, absent: np.ndarray, target: np.ndarray, sizes: list[int], share: float
) -> dict[int, AbsenceTree]:
    """Grow one tree, and cut it back to each size."""
    X = sparse.csr_array(features.to_numpy(float))
    n = len(features)
    rows, classes = (np.arange(n), target) if target.dtype == bool else _as_classes(target)
    min_leaf = max(2, round(share * n)) * len(rows) // n
    whole = C45Classifier(min_leaf=min_leaf, prune=False, collapse=False).fit(X[rows], classes)
    trees = {}
    for size in sizes:
        tree = cut_back(whole, size)
        leaf = tree.apply(X)
        gone, players = (np.bincount(leaf, weights, tree.n_nodes_) for weights in (absent, None))
        rate = (gone + PRIOR_PLAYERS * absent.mean()) / (players + PRIOR_PLAYERS)
        trees[size] = AbsenceTree(tree, rate)
    return trees


def _as_classes(probability: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Repeat each player, and mark that share of the copies absent. Remainders are carried on."""
    copies = -(-SMOOTHED_ROWS // len(probability))
    rows = np.repeat(np.argsort(probability, kind="stable"), copies)
    return rows, np.diff(np.floor(np.cumsum(probability[rows])), prepend=0) > 0


def search_trees(
    features: pd.DataFrame, absent: np.ndarray, *, max_leaves: int, seed: int
) -> pd.DataFrame:
    """Cross-validate each size and target. Best ROC area first; of equals, the smallest."""
    sizes = sorted({max(2, max_leaves * thirds // 3) for thirds in (1, 2, 3)})
    settings = list(product(sizes, LEAF_SHARES, (False, True)))
    splits = StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(absent, absent)
    with _warning_filters_kept():
        folds = Parallel(prefer="threads")(
            delayed(_try_settings)(features, absent, split, settings, seed) for split in splits
        )
    table = pd.DataFrame(settings, columns=["max_leaves", "leaf_share", "smoothed"])
    table[["roc_auc", "brier"]] = np.mean(folds, axis=0)
    return table.sort_values("roc_auc", ascending=False, kind="stable", ignore_index=True)


@contextmanager
def _warning_filters_kept() -> Iterator[None]:
    """Boosting resets the process's warning filters as it works, and threads race at that.

    They can leave the filters empty, which scikit-learn then reports as a misuse of `delayed`.
    """
    with warnings.catch_warnings(record=True) as caught:
        yield
    for raised in caught:
        if "sklearn.utils.parallel.delayed" not in str(raised.message):
            warnings.warn_explicit(raised.message, raised.category, raised.filename, raised.lineno)


def _try_settings(
    features: pd.DataFrame,
    absent: np.ndarray,
    split: tuple[np.ndarray, np.ndarray],
    settings: list[tuple[int, float, bool]],
    seed: int,
) -> np.ndarray:
    train, test = split
    known, outcomes = features.iloc[train], absent[train]
    smooth = boosted_chances(fit_boosting(known, outcomes, seed=seed), known)
    sizes, held_out = sorted({size for size, _, _ in settings}), features.iloc[test]
    grown = {
        (share, smoothed): _grow_sizes(
            known, outcomes, smooth if smoothed else outcomes, sizes, share
        )
        for share, smoothed in {setting[1:] for setting in settings}
    }
    found = np.column_stack(
        [grown[share, smoothed][size].predict(held_out) for size, share, smoothed in settings]
    )
    brier = ((found - absent[test, None]) ** 2).mean(axis=0)
    return np.column_stack([roc_areas(found, absent[test]), brier])
