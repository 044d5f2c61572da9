"""C4.5 as a scikit-learn classifier."""

from collections.abc import Iterable, Sequence
from copy import copy
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_is_fitted

from playtime_core.c45 import describing, inputs, pruning
from playtime_core.c45.cells import compressed, find_cells, transpose
from playtime_core.c45.growing import grow
from playtime_core.c45.sizing import limit_leaves
from playtime_core.c45.tree import majority, route
from playtime_core.errors import InputError


class C45Classifier(ClassifierMixin, BaseEstimator):
    """Quinlan's C4.5 (release 8), giving the same tree as J48 in Weka 3.9.7.

    `X` is an array, a SciPy sparse matrix, which is never made dense, or a DataFrame, whose text
    and category columns get one branch a category. NaN is a missing value, and so is a category
    not met in training: the row goes down every branch with a fraction of its weight.

    Parameters
    ----------
    confidence : how readily a subtree is believed; smaller values prune more (J48's -C).
    min_leaf : the weight of rows that at least two branches of a test must get (-M).
    prune : whether to prune by estimated error (False is -U).
    subtree_raising : whether pruning may put a node's largest branch in its place (False is -S).
    collapse : whether to drop subtrees that save no training error (False is -O).
    mdl_correction : whether a numeric test pays for its choice of threshold (False is -J).
    max_leaves : not J48's. Finally cut the tree back to at most this many leaves, keeping those
        with the least training log loss. To rank rows by probability, use it with
        `prune=False, collapse=False`, which spare splits whose sides share a majority class.

    Attributes
    ----------
    classes_ : the classes, sorted.
    n_nodes_, n_leaves_ : the size of the tree, counting empty leaves as J48 does.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "confidence": [Interval(Real, 0, 1, closed="neither")],
        "min_leaf": [Interval(Integral, 1, None, closed="left")],
        "prune": ["boolean"],
        "subtree_raising": ["boolean"],
        "collapse": ["boolean"],
        "mdl_correction": ["boolean"],
        "max_leaves": [Interval(Integral, 1, None, closed="left"), None],
    }

    def __init__(
        self,
        *,
        confidence: float = 0.25,
        min_leaf: int = 2,
        prune: bool = True,
        subtree_raising: bool = True,
        collapse: bool = True,
        mdl_correction: bool = True,
        max_leaves: int | None = None,
    ) -> None:
        self.confidence = confidence
        self.min_leaf = min_leaf
        self.prune = prune
        self.subtree_raising = subtree_raising
        self.collapse = collapse
        self.mdl_correction = mdl_correction
        self.max_leaves = max_leaves

    def fit(self, X: Any, y: Any) -> Self:
        with inputs.input_errors():
            self._validate_params()
        categories = inputs.find_categories(X)
        matrix = inputs.encode_features(X, categories)
        classes, labels = inputs.encode_classes(y, matrix)
        inputs.check_columns(self, X, reset=True)
        self.classes_ = classes
        return self._learn(matrix, categories, labels)

    def _learn(
        self, matrix: sparse.csr_array, categories: inputs.Categories, labels: np.ndarray
    ) -> Self:
        by_row = compressed(matrix)
        cells = find_cells(by_row, labels, matrix.shape[1])
        by_column = transpose(matrix, cells)
        tree = grow(
            cells,
            by_row,
            by_column,
            labels,
            inputs.count_categories(categories, matrix.shape[1]),
            min_leaf=self.min_leaf,
            mdl_correction=self.mdl_correction,
        )
        if self.collapse:
            pruning.collapse(tree)
        if self.prune:
            pruning.prune(
                tree,
                by_row,
                by_column,
                labels,
                confidence=self.confidence,
                raising=self.subtree_raising,
            )
        self._tree, self._categories = tree, categories
        return self._limited()

    def predict_proba(self, X: Any) -> np.ndarray:
        """Give the class shares, unsmoothed, of each row's leaf, in the order of `classes_`."""
        return self._route(X)[0]

    def predict(self, X: Any) -> np.ndarray:
        """Give each row's most probable class, the first of equals."""
        labels = majority(self.predict_proba(X))
        return self.classes_[labels]

    def apply(self, X: Any) -> np.ndarray:
        """Give the node that each row reaches: a leaf, or the first test whose value it lacks."""
        return self._route(X)[1]

    def to_text(self, *, feature_names: Sequence[str] | None = None) -> str:
        """Give the tree as J48 prints it."""
        names = self._names(feature_names)
        return describing.as_text(
            self._tree, names, self._categories, self.classes_, pruned=self.prune
        )

    def nodes(self, *, feature_names: Sequence[str] | None = None) -> pd.DataFrame:
        """Give a row for each node, in the order of the printed tree.

        `node`, `parent` (-1 for the root), `depth` and `is_leaf` place it. `feature`, `operator`
        and `value`, worded in `condition`, are the test that leads to it. `weight_<class>` is the
        weight of its training rows of each class. The other columns are those of `rules`.
        """
        names = self._names(feature_names)
        return describing.as_table(self._tree, names, self._categories, self.classes_)

    def rules(self, *, feature_names: Sequence[str] | None = None) -> pd.DataFrame:
        """Give a row for each leaf: `node`, `rule`, `bounds`, `class`, `support`, `confidence`.

        `rule` words the path to the leaf, with the tests on each feature merged. `bounds` maps
        each of those features to what its value must be `in`: a `pandas.Interval`, or a list of
        one category. `support` is the weight of the leaf's training rows, and `confidence` the
        probability that it gives its class.
        """
        nodes = self.nodes(feature_names=feature_names)
        columns = ["node", "rule", "bounds", "class", "support", "confidence"]
        return nodes.loc[nodes["is_leaf"], columns].reset_index(drop=True)

    def _limited(self) -> Self:
        tree = self._tree.compact()
        if self.max_leaves is not None:
            limit_leaves(tree, self.max_leaves)
            tree = tree.compact()
        self._tree, self.n_nodes_ = tree, len(tree.n_children)
        self.n_leaves_ = int(np.sum(tree.n_children == 0))
        return self

    def _route(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        check_is_fitted(self)
        if isinstance(X, pd.DataFrame):  # Misplaced columns explain any complaint about values.
            inputs.check_columns(self, X, reset=False)
            return route(self._tree, inputs.encode_features(X, self._categories))
        matrix = inputs.encode_features(X, self._categories)
        inputs.check_columns(self, matrix, reset=False)
        return route(self._tree, matrix)

    def _names(self, feature_names: Sequence[str] | None) -> list[str]:
        check_is_fitted(self)
        if feature_names is None:
            feature_names = getattr(self, "feature_names_in_", None)
        return inputs.name_features(feature_names, self.n_features_in_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_nodes_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags


def cut_back(whole: C45Classifier, max_leaves: int) -> C45Classifier:
    """What fitting with `max_leaves` would give, from a tree that was fitted without."""
    smaller = copy(whole)
    smaller.max_leaves = max_leaves
    return smaller._limited()


def predict_in_folds(
    tree: C45Classifier, X: Any, y: Any, splits: Iterable[tuple[np.ndarray, np.ndarray]]
) -> np.ndarray:
    """Give each tested row's class, from a copy of `tree` that learns from the rest of its split.

    This is scikit-learn's `cross_val_predict`, but `X` is encoded once: pandas takes longer to pick
    the rows of sparse columns than the tree to grow. So every fold knows a column's every category.
    """
    with inputs.input_errors():
        tree._validate_params()
    categories = inputs.find_categories(X)
    matrix = inputs.encode_features(X, categories)
    classes, labels = inputs.encode_classes(y, matrix)

    def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        present, known = np.unique(labels[train], return_inverse=True)
        fitted = clone(tree)._learn(matrix[train], categories, known.astype(labels.dtype))
        return present[majority(route(fitted._tree, matrix[test])[0])]

    splits = list(splits)
    tested = np.concatenate([test for _, test in splits])
    if not np.array_equal(np.sort(tested), np.arange(len(labels))):
        raise InputError("The splits must test each row once, as those of KFold do.")
    said = Parallel(prefer="threads")(delayed(predict)(*split) for split in splits)
    return classes[np.concatenate(said)[np.argsort(tested)]]
