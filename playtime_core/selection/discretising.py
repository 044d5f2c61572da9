"""Fayyad and Irani's (1993) discretisation, on sorted sparse columns."""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from playtime_core.c45.columns import ROW_BITS, SortedColumns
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
    columns: SortedColumns, labels: np.ndarray, n_categories: np.ndarray
) -> BinnedColumns:
    """Cut each numeric column where that tells about the class. Categories are bins already."""
    n_features, n_entries = len(n_categories), len(columns.entries)
    counts = np.arange(len(labels) + 1.0)
    binned = BinnedColumns(
        starts=np.zeros(n_features + 1, np.int64),
        rows=np.empty(n_entries, np.uint32),
        bins=np.empty(n_entries, np.uint32),
        usual_bin=np.zeros(n_features, np.int64),
        n_bins=np.zeros(n_features, np.int64),
        n_rows=len(labels),
        n_log_n=xlogy(counts, counts),
    )
    _discretise(columns, labels, np.bincount(labels), n_categories, binned)
    return binned


@kernel
def _accumulate(
    columns: SortedColumns,
    j: int,
    labels: np.ndarray,
    totals: np.ndarray,
    below: np.ndarray,
    ends: np.ndarray,
) -> int:
    """Give the number of distinct known values in column j, and describe each in turn.

    `below[v]` counts by class the rows below value v, and its entries are `ends[v]:ends[v + 1]`.
    """
    start, stop = columns.starts[j], columns.starts[j + 1]
    has_zeros, missing_rank = stop - start <= columns.n_rows, len(columns.levels) - 1
    n_values, previous, zeros = 0, -1, 0
    ends[0] = start
    for i in range(start, stop):
        rank, row = columns.entries[i] >> 32, columns.entries[i] & ROW_BITS
        if row == columns.n_rows and not has_zeros:
            continue
        if rank != previous:
            n_values, previous = n_values + 1, rank
            for k in range(len(totals)):
                below[n_values, k] = below[n_values - 1, k]
        if row == columns.n_rows:
            zeros = n_values
        else:
            below[n_values, labels[row]] += 1
        ends[n_values] = i + 1
    for k in range(len(totals) if has_zeros else 0):
        n_zeros = totals[k] - below[n_values, k]
        for v in range(zeros, n_values + 1):
            below[v, k] += n_zeros
    return n_values - (previous == missing_rank)


@kernel
def _entropy(below: np.ndarray, low: int, high: int, n_log_n: np.ndarray) -> tuple[int, int, float]:
    """Give the rows, the classes present and the entropy in bits of values low to high - 1."""
    n, n_present, information = 0, 0, 0.0
    for k in range(below.shape[1]):
        count = below[high, k] - below[low, k]
        n, n_present, information = n + count, n_present + (count > 0), information - n_log_n[count]
    return n, n_present, (information + n_log_n[n]) / (n * np.log(2.0))


@kernel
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
def _discretise(
    columns: SortedColumns,
    labels: np.ndarray,
    totals: np.ndarray,
    n_categories: np.ndarray,
    binned: BinnedColumns,
) -> None:
    below = np.zeros((columns.n_rows + 1, len(totals)), np.int64)
    ends, waiting = np.zeros(columns.n_rows + 1, np.int64), np.zeros(columns.n_rows + 1, np.int64)
    bin_ends, n = np.zeros(columns.n_rows + 2, np.int64), 0
    for j in range(len(n_categories)):
        n_values = _accumulate(columns, j, labels, totals, below, ends)
        low, n_bins, waiting[0], n_waiting = 0, 0, n_values, 1
        bin_ends[0] = ends[0]
        while low < n_values:
            high = waiting[n_waiting - 1]
            cut = low + 1 if n_categories[j] else _best_cut(below, low, high, binned.n_log_n)
            if low < cut < high:
                waiting[n_waiting], n_waiting = cut, n_waiting + 1
            else:
                low, n_bins, n_waiting = high, n_bins + 1, n_waiting - 1
                bin_ends[n_bins] = ends[high]
        binned.n_bins[j], bin_ends[n_bins + 1] = n_bins, columns.starts[j + 1]

        zeros = columns.starts[j]  # Leave out the bin that holds this column's entry for zeros.
        while columns.entries[zeros] >> 32 != columns.zero_rank:
            zeros += 1
        for b in range(n_bins + 1):
            if bin_ends[b] <= zeros < bin_ends[b + 1]:
                binned.usual_bin[j] = b
                continue
            for i in range(bin_ends[b], bin_ends[b + 1]):
                binned.rows[n], binned.bins[n], n = columns.entries[i] & ROW_BITS, b, n + 1
        binned.starts[j + 1] = n
