"""Fayyad and Irani's (1993) discretisation of a sparse matrix."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from playtime_core.c45.cells import Cells, compressed, find_cells, inner
from playtime_core.compiling import kernel


class BinnedColumns(NamedTuple):
    """Column j lists its rows and their bins in `starts[j]:starts[j + 1]`.

    Rows in `usual_bin[j]`, the bin of zero, are left out. Bin `n_bins[j]` means missing.
    """

    starts: np.ndarray
    rows: np.ndarray
    bins: np.ndarray
    usual_bin: np.ndarray
    n_bins: np.ndarray
    n_rows: int
    n_log_n: np.ndarray  # For every count up to `n_rows`.

    def dense(self, j: int) -> np.ndarray:
        """Give every row's bin in one column."""
        bins, listed = (
            np.full(self.n_rows, self.usual_bin[j], np.uint32),
            slice(*self.starts[j : j + 2]),
        )
        bins[self.rows[listed]] = self.bins[listed]
        return bins


def discretise(
    matrix: sparse.csr_array, labels: np.ndarray, n_categories: np.ndarray
) -> BinnedColumns:
    """Cut each numeric column where that tells about the class. Categories are bins already."""
    cells = find_cells(compressed(matrix), labels, matrix.shape[1])
    counts = np.arange(len(labels) + 1.0)
    n_log_n, cell_rows = (
        xlogy(counts, counts),
        np.bincount(cells.of_entry, minlength=len(cells.ranks)),
    )
    cell_bins, n_bins = _bin_cells(cells, cell_rows, np.bincount(labels), n_categories, n_log_n)
    usual_bin = cell_bins[cells.ranks == cells.zero_rank]
    listed = np.where(cell_bins == usual_bin[cells.features], 0, cell_bins + 1)
    by_row = sparse.csr_array(
        (listed[cells.of_entry], matrix.indices.copy(), matrix.indptr.copy()), matrix.shape
    )
    by_row.eliminate_zeros()
    by_column = by_row.tocsc()
    starts, rows = by_column.indptr.astype(np.int64), by_column.indices.astype(np.uint32)
    return BinnedColumns(starts, rows, by_column.data - 1, usual_bin, n_bins, len(labels), n_log_n)


@inner
def _accumulate(
    cells: Cells,
    cell_rows: np.ndarray,
    j: int,
    totals: np.ndarray,
    below: np.ndarray,
    ends: np.ndarray,
) -> int:
    """Give the number of distinct known values in column j, and describe each in turn.

    `below[v]` counts by class the rows below value v, and its cells are `ends[v]:ends[v + 1]`.
    """
    start, stop, n_zeros = cells.starts[j], cells.starts[j + 1], 0
    for total in totals:
        n_zeros += total
    for cell in range(start, stop):
        n_zeros -= cell_rows[cell]
    n_values, previous, zeros, ends[0] = 0, -1, 0, start
    for cell in range(start, stop):
        if cells.ranks[cell] == cells.zero_rank:
            zeros = n_values + 1
            if n_zeros == 0:
                continue
        if cells.ranks[cell] != previous:
            n_values, previous = n_values + 1, cells.ranks[cell]
            for k in range(len(totals)):
                below[n_values, k] = below[n_values - 1, k]
        below[n_values, cells.labels[cell]] += cell_rows[cell]
        ends[n_values] = cell + 1
    for k in range(len(totals)):
        rest = totals[k] - below[n_values, k]
        for v in range(zeros, n_values + 1):
            below[v, k] += rest
    return n_values - (previous == len(cells.levels) - 1)


@inner
def _entropy(below: np.ndarray, low: int, high: int, n_log_n: np.ndarray) -> tuple[int, int, float]:
    """Give the rows, the classes present and the entropy in bits of values low to high - 1."""
    n, n_present, information = 0, 0, 0.0
    for k in range(below.shape[1]):
        count = below[high, k] - below[low, k]
        n, n_present, information = n + count, n_present + (count > 0), information - n_log_n[count]
    return n, n_present, (information + n_log_n[n]) / (n * np.log(2.0))


@inner
def _best_cut(below: np.ndarray, low: int, high: int, n_log_n: np.ndarray) -> int:
    """Give the first value above the best cut of values low to high - 1, or 0 if none pays."""
    n, k, entropy = _entropy(below, low, high, n_log_n)
    best, least = 0, entropy
    for cut in range(low + 1, high):
        # Exact ties go to the first cut, so the order of this sum matters.
        information = 0.0
        for start, stop in (low, cut), (cut, high):
            size = 0
            for c in range(below.shape[1]):
                size += below[stop, c] - below[start, c]
                information += n_log_n[below[stop, c] - below[start, c]]
            information -= n_log_n[size]
        if -information / (n * np.log(2.0)) < least:
            best, least = cut, -information / (n * np.log(2.0))
    if best == 0:
        return 0
    _, k1, entropy1 = _entropy(below, low, best, n_log_n)
    _, k2, entropy2 = _entropy(below, best, high, n_log_n)
    # Like Weka, charge for the candidate cuts, where Fayyad and Irani charge for n - 1.
    cost = np.log2(high - low - 1.0) + np.log2(3.0 ** float(k) - 2)
    cost += k1 * entropy1 + k2 * entropy2 - k * entropy
    return best if entropy - least > cost / n else 0


@kernel
def _bin_cells(
    cells: Cells,
    cell_rows: np.ndarray,
    totals: np.ndarray,
    n_categories: np.ndarray,
    n_log_n: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Give each cell's bin, and each column's number of bins of known values."""
    cell_bins, n_bins = np.empty(len(cell_rows), np.uint32), np.zeros(len(n_categories), np.int64)
    below = np.zeros((len(n_log_n), len(totals)), np.int64)
    ends, waiting = np.zeros(len(n_log_n), np.int64), np.zeros(len(n_log_n), np.int64)
    for j in range(len(n_categories)):
        n_values = _accumulate(cells, cell_rows, j, totals, below, ends)
        low, waiting[0], n_waiting = 0, n_values, 1
        while low < n_values:
            high = waiting[n_waiting - 1]
            cut = low + 1 if n_categories[j] else _best_cut(below, low, high, n_log_n)
            if low < cut < high:
                waiting[n_waiting], n_waiting = cut, n_waiting + 1
                continue
            for cell in range(ends[low], ends[high]):
                cell_bins[cell] = n_bins[j]
            low, n_bins[j], n_waiting = high, n_bins[j] + 1, n_waiting - 1
        for cell in range(ends[n_values], cells.starts[j + 1]):
            cell_bins[cell] = n_bins[j]
    return cell_bins, n_bins
