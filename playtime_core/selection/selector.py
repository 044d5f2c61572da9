"""CFS as a scikit-learn feature selector."""

from functools import cache, partial
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_is_fitted

from playtime_core.c45 import inputs
from playtime_core.selection import correlating, searching
from playtime_core.selection.discretising import discretise


class CFSSelector(SelectorMixin, BaseEstimator):
    """Hall's (1999) correlation-based feature selection, by forward best-first search.

    It keeps features that tell much about the class and little about each other, and keeps the
    same ones as CfsSubsetEval with BestFirst in Weka 3.9.7. `X` is as for `C45Classifier`.

    Parameters
    ----------
    locally_predictive : whether to add, after the search, each feature that is no closer to any
        kept one than to the class (False is CfsSubsetEval's -L).
    missing_as_value : whether "missing" is a value of its own, rather than being spread over the
        known values (-M).
    patience : the steps without improvement that end the search (BestFirst's -N).

    Attributes
    ----------
    relevance_ : each feature's symmetrical uncertainty with the class, from 0 to 1.
    merit_ : the merit of the subset that the search found, before locally predictive additions.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "locally_predictive": ["boolean"],
        "missing_as_value": ["boolean"],
        "patience": [Interval(Integral, 1, None, closed="left")],
    }

    def __init__(
        self, *, locally_predictive: bool = True, missing_as_value: bool = False, patience: int = 5
    ) -> None:
        self.locally_predictive = locally_predictive
        self.missing_as_value = missing_as_value
        self.patience = patience

    def fit(self, X: Any, y: Any) -> Self:
        with inputs.input_errors():
            self._validate_params()
        categories = inputs.find_categories(X)
        matrix = inputs.encode_features(X, categories)
        _, labels = inputs.encode_classes(y, matrix)
        inputs.check_columns(self, X, reset=True)
        n_categories = inputs.count_categories(categories, matrix.shape[1])
        binned = discretise(matrix, labels, n_categories)

        spread = not self.missing_as_value
        relevance = correlating.with_class(binned, labels, spread_missing=spread)
        correlate = partial(correlating.with_feature, binned, spread_missing=spread)
        redundancy = cache(correlate)
        best = searching.best_first(relevance, redundancy, patience=self.patience)
        kept = list(best.features)
        if self.locally_predictive:
            kept = searching.add_locally_predictive(best.features, relevance, redundancy, correlate)
        self._support = np.isin(np.arange(matrix.shape[1]), kept)
        self.relevance_, self.merit_ = relevance, best.merit
        return self

    def transform(self, X: Any) -> Any:
        """Give the kept columns. A DataFrame stays one, so that its categories reach a tree."""
        support = self.get_support()
        if isinstance(X, pd.DataFrame):
            inputs.check_columns(self, X, reset=False)
            inputs.encode_features(X, inputs.find_categories(X))  # Refuses what fitting would.
            return X.loc[:, support]
        with inputs.input_errors():
            return super().transform(X)

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "merit_")
        return self._support.copy()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
