"""Check what an estimator is given, and encode it as a sparse matrix of numbers.

A category becomes its position among the column's categories, and a missing value becomes NaN.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from playtime_core.errors import InputError
from playtime_core.sparse_columns import join_columns, nonzero_numbers

# The categories of each categorical column, by the column's position.
Categories = dict[int, pd.Index]

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"}


@contextmanager
def input_errors(remedy: str = "") -> Iterator[None]:
    """Raise scikit-learn's complaints about the input as ours."""
    try:
        yield
    except ValueError as error:
        raise InputError(f"{error}\n{remedy}".strip()) from error


def check_columns(estimator: BaseEstimator, X: Any, *, reset: bool) -> None:
    """Record the number and names of the columns, or check them against the record."""
    with input_errors():
        validate_data(estimator, X, reset=reset, skip_check_array=True)


def column_names(X: Any) -> Sequence[Any] | None:
    return list(X.columns) if isinstance(X, pd.DataFrame) else None


def name_features(names: Any, n_features: int) -> list[str]:
    """Give `names` as text, or x0, x1, ... if there are none."""
    if names is None:
        return [f"x{j}" for j in range(n_features)]
    names = [str(name) for name in names]
    if len(names) != n_features or len(set(names)) != n_features:
        raise InputError(
            f"There are {len(names)} feature names, {len(set(names))} of them different, for "
            f"{n_features} columns. Give each column one name of its own."
        )
    return names


def find_categories(X: Any) -> Categories:
    """Take pandas categories in their declared order, and text in sorted order."""
    if not isinstance(X, pd.DataFrame):
        return {}
    categories = {}
    for j, dtype in enumerate(X.dtypes):
        if isinstance(dtype, pd.CategoricalDtype):
            categories[j] = dtype.categories
        elif dtype.kind in "OSU" and pd.api.types.infer_dtype(X.iloc[:, j].dropna()) == "string":
            categories[j] = pd.Index(sorted(X.iloc[:, j].dropna().unique()))
    return categories


def count_categories(categories: Categories, n_features: int) -> np.ndarray:
    """Give each column's number of categories, and 0 for a numeric one."""
    counts = np.zeros(n_features, np.int64)
    counts[list(categories)] = [len(values) for values in categories.values()]
    return counts


def encode_features(X: Any, categories: Categories) -> sparse.csr_array:
    """Give float64 rows with sorted indices and no stored zeros. Unseen categories are missing."""
    names = column_names(X)
    if names:
        X = _encode_frame(X, categories)
    elif categories:
        raise InputError("The model was fitted on categories. Pass a DataFrame with its columns.")
    with input_errors("Pass a table of numbers, or a DataFrame if some columns hold text."):
        X = check_array(X, accept_sparse="csr", dtype="numeric", ensure_all_finite=False)
    matrix = sparse.csr_array(X, dtype=np.float64)
    if not (matrix.has_canonical_format and matrix.data.all()):
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    _refuse_infinity(matrix, names)
    return matrix


def encode_classes(y: Any, matrix: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Give the sorted classes, and each row's position among them."""
    if y is None:
        raise InputError("Fitting requires y to be passed, but the target y is None.")
    with input_errors():
        y = column_or_1d(y, warn=True)
        check_consistent_length(matrix, y)
        if (missing := np.flatnonzero(pd.isna(y))).size:
            raise ValueError(f"y is NaN or missing in row {missing[0]}. Drop unlabelled rows.")
        if y.dtype.kind == "U":  # Sorting a text for each row can take longer than the tree.
            labels, classes = pd.factorize(y.astype(object), sort=True)
            return classes.astype(y.dtype), labels.astype(np.uint32)
        check_classification_targets(y)
    classes, labels = np.unique(y, return_inverse=True)
    return classes, labels.astype(np.uint32)


def _encode_frame(frame: pd.DataFrame, categories: Categories) -> sparse.csc_array:
    """Go column by column, so that a frame of sparse columns is never made dense."""
    columns = []
    for j, (name, column) in enumerate(frame.items()):
        if j in categories:
            codes = categories[j].get_indexer(column.astype(object))
            numbers = pd.Series(np.where(codes < 0, np.nan, codes))
        else:
            numbers = _numbers(column, name)
        columns.append(nonzero_numbers(numbers))
    return join_columns(columns, len(frame))


def _numbers(column: pd.Series, name: Any) -> pd.Series:
    if column.dtype.kind not in "biuf":
        column = column.astype(object)
        if (kind := pd.api.types.infer_dtype(column.dropna())) not in _NUMBERS:
            raise InputError(
                f"Column {name!r} holds {kind} values where numbers are expected. Convert it to "
                "numbers, or fit with it as a category: .astype('category')."
            )
        column = column.where(column.notna(), np.nan)
    return column


def _refuse_infinity(matrix: sparse.csr_array, names: Sequence[Any] | None) -> None:
    if (infinite := np.flatnonzero(np.isinf(matrix.data))).size:
        row = np.searchsorted(matrix.indptr, infinite[0], side="right") - 1
        column = int(matrix.indices[infinite[0]])
        raise InputError(
            f"Column {names[column] if names else column!r} is infinite in row {row}. "
            "Replace it with a finite number, or with NaN for a missing value."
        )
