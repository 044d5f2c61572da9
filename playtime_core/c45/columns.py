"""Sort every column's non-zero values once, for both C4.5 and CFS."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from playtime_core.compiling import kernel

ROW_BITS = 0xFFFFFFFF


class SortedColumns(NamedTuple):
    """Column j is `entries[starts[j]:starts[j + 1]]`, in ascending order.

    An entry is `rank << 32 | row`, and its value is `levels[rank]`. The last level is NaN, so
    missing values come last. One entry in each column, whose row is `n_rows`, stands for all of
    the column's zeros, and is there even if it has none.
    """

    starts: np.ndarray
    entries: np.ndarray
    levels: np.ndarray
    zero_rank: int
    n_rows: int


def row_arrays(matrix: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give the row starts, columns and values in the one form that the kernels are compiled for."""
    return (
        np.require(matrix.indptr, np.int64, ["C", "W"]),
        np.require(matrix.indices, np.int32, ["C", "W"]),
        np.require(matrix.data, np.float64, ["C", "W"]),
    )


def sort_columns(matrix: sparse.csr_array) -> SortedColumns:
    """Sort by counting: event counts take few distinct values, and only those are compared."""
    n_rows, n_features = matrix.shape
    row_starts, features, values = row_arrays(matrix)
    codes, distinct = pd.factorize(values)
    # The code of NaN is -1, which picks the last rank.
    levels, ranks = np.unique(np.append(distinct, [0.0, np.nan]), return_inverse=True)
    starts = np.zeros(n_features + 1, np.int64)
    entries = np.empty(len(values) + n_features, np.int64)
    _sort_entries(row_starts, features, codes, ranks, starts, entries)
    return SortedColumns(starts, entries, levels, int(ranks[-2]), n_rows)


@kernel
def _sort_entries(
    row_starts: np.ndarray,
    features: np.ndarray,
    codes: np.ndarray,
    ranks: np.ndarray,
    starts: np.ndarray,
    entries: np.ndarray,
) -> None:
    """Fill `starts` and `entries`: deal the values out by rank, then by column."""
    n_rows, n_features, zero_rank = len(row_starts) - 1, len(starts) - 1, ranks[-2]
    rank_ends = np.zeros(len(ranks) + 1, np.int64)
    column_ends = np.zeros(n_features, np.int64)
    rank_ends[zero_rank + 1] = n_features
    for i in range(len(codes)):
        rank_ends[ranks[codes[i]] + 1] += 1
        starts[features[i] + 1] += 1
    for rank in range(len(ranks)):
        rank_ends[rank + 1] += rank_ends[rank]

    by_rank = np.empty(len(entries), np.int64)
    for j in range(n_features):
        column_ends[j] = starts[j]
        starts[j + 1] += starts[j] + 1
        by_rank[rank_ends[zero_rank]] = j << 32 | n_rows
        rank_ends[zero_rank] += 1
    for row in range(n_rows):
        for i in range(row_starts[row], row_starts[row + 1]):
            rank = ranks[codes[i]]
            by_rank[rank_ends[rank]] = np.int64(features[i]) << 32 | row
            rank_ends[rank] += 1

    rank = 0
    for i in range(len(by_rank)):
        while i == rank_ends[rank]:
            rank += 1
        j = by_rank[i] >> 32
        entries[column_ends[j]] = rank << 32 | by_rank[i] & ROW_BITS
        column_ends[j] += 1
