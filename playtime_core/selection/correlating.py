"""Symmetrical uncertainty between one variable and every binned column."""

import numpy as np

from playtime_core.c45.cells import inlined
from playtime_core.c45.tree import EPSILON
from playtime_core.compiling import kernel
from playtime_core.selection.discretising import BinnedColumns


def with_class(binned: BinnedColumns, labels: np.ndarray, *, spread_missing: bool) -> np.ndarray:
    every = np.ones(len(binned.n_bins), bool)
    return _correlate(binned, labels, int(labels.max()) + 1, every, spread_missing, when_zero=0)


def with_feature(
    binned: BinnedColumns, j: int, among: np.ndarray | None = None, *, spread_missing: bool
) -> np.ndarray:
    """Like Weka, count two unrelated features as wholly redundant: that keeps constants out.

    Feature j itself gets 1, and so does any feature that is not marked in `among`.
    """
    wanted = np.ones(len(binned.n_bins), bool) if among is None else among.copy()
    wanted[j] = False
    return _correlate(
        binned, binned.dense(j), int(binned.n_bins[j]), wanted, spread_missing, when_zero=1
    )


def _correlate(
    binned: BinnedColumns,
    bins: np.ndarray,
    n_bins: int,
    wanted: np.ndarray,
    spread_missing: bool,
    *,
    when_zero: int,
) -> np.ndarray:
    totals = np.bincount(bins, minlength=n_bins + 1)
    result = _uncertainties(binned, bins, totals, wanted, bool(spread_missing))
    result[np.abs(result) < EPSILON] = when_zero
    # Weka rounds to single precision, which also makes sums of these exact, in any order.
    return result.astype(np.float32).astype(np.float64)


@inlined
def _margins(table: np.ndarray, by_row: np.ndarray, by_column: np.ndarray) -> None:
    for b in range(table.shape[1]):
        by_column[b] = 0.0
    for a in range(table.shape[0]):
        by_row[a] = 0.0
        for b in range(table.shape[1]):
            by_row[a] += table[a, b]
            by_column[b] += table[a, b]


@inlined
def _spread_missing(table: np.ndarray, by_row: np.ndarray, by_column: np.ndarray, n: int) -> None:
    """Share out the last row and column, which count missing values, among the other cells."""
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
    _margins(table, by_row, by_column)


@inlined
def _entropy(counts: np.ndarray, n_log_n: np.ndarray) -> float:
    """Give the entropy, in nats, of counts that sum to the number of rows."""
    n = len(n_log_n) - 1
    information = n_log_n[n]
    for count in counts:
        information -= n_log_n[int(count)] if int(count) == count else count * np.log(count)
    return information / n


@kernel
def _uncertainties(
    binned: BinnedColumns,
    bins: np.ndarray,
    totals: np.ndarray,
    wanted: np.ndarray,
    spread_missing: bool,
) -> np.ndarray:
    """Give 2 (H(X) + H(Y) - H(X, Y)) / (H(X) + H(Y)) for each wanted column X, with `bins` as Y."""
    result, width, most = np.zeros(len(binned.n_bins)), len(totals), 0
    for j in range(len(result)):
        most = max(most, binned.n_bins[j] + 1) if wanted[j] else most
    counts, cells = np.zeros(most * width, np.uint32), np.empty(most * width)
    by_row, by_column = np.empty(most), np.empty(width)
    for j in range(len(result)):
        if not wanted[j] or binned.starts[j] == binned.starts[j + 1]:
            continue
        for i in range(np.uint64(binned.starts[j]), np.uint64(binned.starts[j + 1])):
            counts[binned.bins[i] * np.uint64(width) + bins[binned.rows[i]]] += 1
        height = binned.n_bins[j] + 1
        table = cells[: height * width].reshape(height, width)
        for b in range(width):
            rest = totals[b]
            for a in range(height):
                table[a, b] = counts[a * width + b]
                rest -= counts[a * width + b]
                counts[a * width + b] = 0
            table[binned.usual_bin[j], b] = rest
        _margins(table, by_row, by_column)
        if spread_missing:
            _spread_missing(table, by_row, by_column, binned.n_rows)
        of_x, of_y = _entropy(by_row[:height], binned.n_log_n), _entropy(by_column, binned.n_log_n)
        if min(of_x, of_y) > 1e-12:  # Neither is constant, but for rounding.
            joint = _entropy(cells[: height * width], binned.n_log_n)
            result[j] = 2 * (of_x + of_y - joint) / (of_x + of_y)
    return result
