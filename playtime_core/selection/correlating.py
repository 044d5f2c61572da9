"""Symmetrical uncertainty between one variable and every binned column."""

import numpy as np

from playtime_core.c45.tree import EPSILON
from playtime_core.compiling import kernel
from playtime_core.selection.discretising import BinnedColumns


def with_class(binned: BinnedColumns, labels: np.ndarray, *, spread_missing: bool) -> np.ndarray:
    return _correlate(binned, labels, int(labels.max()) + 1, -1, spread_missing, when_zero=0)


def with_feature(binned: BinnedColumns, j: int, *, spread_missing: bool) -> np.ndarray:
    """Like Weka, count two unrelated features as wholly redundant: that keeps constants out."""
    return _correlate(
        binned, binned.dense(j), int(binned.n_bins[j]), j, spread_missing, when_zero=1
    )


def _correlate(
    binned: BinnedColumns,
    bins: np.ndarray,
    n_bins: int,
    itself: int,
    spread_missing: bool,
    *,
    when_zero: int,
) -> np.ndarray:
    totals = np.bincount(bins, minlength=n_bins + 1)
    result = _uncertainties(binned, bins, totals, itself, bool(spread_missing))
    result[np.abs(result) < EPSILON] = when_zero
    # Weka rounds to single precision, which also makes sums of these exact, in any order.
    return result.astype(np.float32).astype(np.float64)


@kernel
def _margins(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    by_row, by_column = np.zeros(table.shape[0]), np.zeros(table.shape[1])
    for a in range(table.shape[0]):
        for b in range(table.shape[1]):
            by_row[a] += table[a, b]
            by_column[b] += table[a, b]
    return by_row, by_column


@kernel
def _spread_missing(table: np.ndarray, n: int) -> None:
    """Share out the last row and column, which count missing values, among the other cells."""
    by_row, by_column = _margins(table)
    last_row, last_column = table.shape[0] - 1, table.shape[1] - 1
    n_rows_known, n_columns_known = n - by_row[last_row], n - by_column[last_column]
    n_neither = table[last_row, last_column]
    n_complete = n_rows_known + n_columns_known + n_neither - n
    if n_complete == n or n_rows_known == 0 or n_columns_known == 0:
        return
    for a in range(last_row):
        for b in range(last_column):
            table[a, b] += (
                table[last_row, b] * by_row[a] / n_rows_known
                + table[a, last_column] * by_column[b] / n_columns_known
                + (n_neither * table[a, b] / n_complete if n_complete else 0.0)
            )
        table[a, last_column] = 0.0
    for b in range(last_column + (n_complete > 0)):
        table[last_row, b] = 0.0


@kernel
def _entropy(counts: np.ndarray, n: int) -> float:
    entropy = 0.0
    for count in counts:
        if count > 0:
            entropy -= count / n * np.log(count / n)
    return entropy


@kernel
def _uncertainties(
    binned: BinnedColumns, bins: np.ndarray, totals: np.ndarray, itself: int, spread_missing: bool
) -> np.ndarray:
    """Give 2 (H(X) + H(Y) - H(X, Y)) / (H(X) + H(Y)) for every column X, with `bins` as Y."""
    result, n = np.zeros(len(binned.n_bins)), binned.n_rows
    for j in range(len(result)):
        if j == itself or binned.starts[j] == binned.starts[j + 1]:
            continue
        table = np.zeros((binned.n_bins[j] + 1, len(totals)))
        for i in range(np.uint64(binned.starts[j]), np.uint64(binned.starts[j + 1])):
            table[binned.bins[i], bins[binned.rows[i]]] += 1.0
        for b in range(len(totals)):
            rest = float(totals[b])
            for a in range(len(table)):
                rest -= table[a, b]
            table[binned.usual_bin[j], b] = rest
        if spread_missing:
            _spread_missing(table, n)
        by_row, by_column = _margins(table)
        of_x, of_y, joint = _entropy(by_row, n), _entropy(by_column, n), 0.0
        for a in range(len(table)):
            joint += _entropy(table[a], n)
        if min(of_x, of_y) > 1e-12:  # Neither is constant, but for rounding.
            result[j] = 2 * (of_x + of_y - joint) / (of_x + of_y)
    return result
