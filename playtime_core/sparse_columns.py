"""From a DataFrame's columns to a sparse matrix, without making a sparse column dense."""

import numpy as np
import pandas as pd
from scipy import sparse


def nonzero_numbers(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Give the rows where a column is not zero, and its values there. Missing ones are NaN."""
    array = column.array
    is_sparse = isinstance(array, pd.arrays.SparseArray)
    if is_sparse and pd.notna(array.fill_value) and array.fill_value == 0:
        rows, values = array.sp_index.indices, array.sp_values.astype(np.float64)
        return rows[values != 0], values[values != 0]
    values = column.to_numpy(np.float64, na_value=np.nan)
    rows = np.flatnonzero(values != 0)
    return rows, values[rows]


def join_columns(columns: list[tuple[np.ndarray, np.ndarray]], n_rows: int) -> sparse.csc_array:
    """Make a matrix of columns that `nonzero_numbers` gave."""
    rows, values = map(np.concatenate, zip(*columns, strict=True))
    starts = np.cumsum([0, *(len(listed) for listed, _ in columns)])
    return sparse.csc_array((values, rows, starts), (n_rows, len(columns)))
