"""Grow a C4.5 tree by gain ratio.

Tests are found from the weight of each cell (see `cells`), never from the rows. A node's heaviest
branch inherits those weights, less the rows that go elsewhere, so a split that peels a few rows off
a large node costs little. Zeros are never visited: their weights are what the other values leave.

The search for a test and the division of a node share this file, since Numba's cache notices edits
only in the file of the kernel that calls them.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from playtime_core.c45.cells import (
    Cells,
    Columns,
    Compressed,
    inlined,
    inner,
    uncounted,
    unsigned,
)
from playtime_core.c45.tree import EPSILON, Tree
from playtime_core.compiling import kernel

LEAST_GAP = 1e-5  # No threshold falls between values closer than this.
LARGEST_MINIMUM = 25.0  # No numeric test in a large node is asked for heavier branches.
GAIN_SLACK = 1e-3  # A test may fall this far short of the mean gain.


class Problem(NamedTuple):
    """What stays the same for the whole tree."""

    cells: Cells
    row_starts: np.ndarray
    by_column: Columns
    labels: np.ndarray
    n_classes: int
    n_categories: np.ndarray
    in_mean_gain: np.ndarray
    min_leaf: float
    mdl_correction: bool
    n_log_n: np.ndarray


class Scratch(NamedTuple):
    """The node in hand. A group is its rows that share a value in the column in hand."""

    cell_weights: np.ndarray
    cell_rows: np.ndarray  # How many. The cell that marks zero counts one.
    cell_touched: np.ndarray
    group_weights: np.ndarray  # By group, then class. All zero between uses.
    group_ranks: np.ndarray
    known: np.ndarray  # Class weights of the rows that have a value.
    below: np.ndarray  # Class weights of the rows below a threshold.
    tests: np.ndarray  # The feature, gain, gain ratio and threshold of each allowed test.


class Node(NamedTuple):
    """A node's rows in ascending order, and those of their cells that could still split them."""

    number: int
    rows: np.ndarray
    weights: np.ndarray
    class_weights: np.ndarray
    cells: np.ndarray
    inherits: bool


def grow(
    cells: Cells,
    by_row: Compressed,
    by_column: Columns,
    labels: np.ndarray,
    n_categories: np.ndarray,
    *,
    min_leaf: int,
    mdl_correction: bool,
) -> Tree:
    n_rows, n_cells, totals = len(labels), len(cells.ranks), np.bincount(labels).astype(float)
    # Columns with very many categories have inflated gains, which must not raise the mean.
    many_valued = 0.3 * n_rows - n_categories <= EPSILON
    counts = np.arange(n_rows + 1.0)
    problem = Problem(
        cells=cells,
        row_starts=by_row.starts,
        by_column=by_column,
        labels=labels,
        n_classes=len(totals),
        n_categories=n_categories,
        in_mean_gain=~many_valued | many_valued.all(),
        min_leaf=float(min_leaf),
        mdl_correction=bool(mdl_correction),
        n_log_n=xlogy(counts, counts) / np.log(2),
    )
    scratch = Scratch(
        cell_weights=np.zeros(n_cells),
        cell_rows=np.zeros(n_cells, np.int32),
        cell_touched=np.zeros(n_cells, bool),
        group_weights=np.zeros((n_rows + 2) * len(totals)),
        group_ranks=np.zeros(n_rows + 2, np.int64),
        known=np.zeros_like(totals),
        below=np.zeros_like(totals),
        tests=np.zeros((len(n_categories), 4)),
    )
    every_cell = np.arange(n_cells, dtype=np.uint32)
    root = Node(0, np.arange(n_rows), np.ones(n_rows), totals, every_cell, inherits=False)
    tests, class_weights = _grow(problem, scratch, root)
    n = len(class_weights)
    tree = Tree(
        np.full(n, -1), np.full(n, np.nan), np.full(n, 0), np.full(n, 0), np.array(class_weights)
    )
    for node, *test in tests:
        tree.feature[node], tree.threshold[node], tree.first_child[node], tree.n_children[node] = (
            test
        )
    return tree


@inlined
def _x_log_x(x: float, table: np.ndarray) -> float:
    """Weights are whole until a missing value divides a row, and whole ones are looked up."""
    if int(x) == x:
        return table[unsigned(int(x))]
    return 0.0 if x < EPSILON else x * np.log2(x)


@inlined
def _tally(
    problem: Problem, scratch: Scratch, cells: np.ndarray, start: int, n_kept: int
) -> tuple[int, int, int, int]:
    """Add up by group the column whose cells begin at `start`, moving them down to `n_kept`.

    Cells that have lost their rows are dropped. Give where the column ended and where it ends now,
    its number of groups, and its number of non-zero rows.
    """
    last = problem.cells.starts[problem.cells.features[cells[start]] + 1]
    group, previous, n_rows, i = -1, -1, -1, start
    while i < len(cells) and cells[unsigned(i)] < last:
        cell, i = cells[unsigned(i)], i + 1
        if scratch.cell_rows[cell]:
            cells[unsigned(n_kept)], n_kept = cell, n_kept + 1
            n_rows += scratch.cell_rows[cell]
            group += problem.cells.ranks[cell] != previous
            scratch.group_ranks[unsigned(group)] = previous = problem.cells.ranks[cell]
            at = unsigned(group * problem.n_classes + problem.cells.labels[cell])
            scratch.group_weights[at] = scratch.cell_weights[cell]
    return i, n_kept, group + 1, n_rows


@inlined
def _complete(
    problem: Problem, scratch: Scratch, totals: np.ndarray, n_groups: int, has_zeros: bool
) -> int:
    """Fill in the group of zeros, and `known`. Give the number of groups of known values."""
    n_classes, weights, ranks = problem.n_classes, scratch.group_weights, scratch.group_ranks
    zeros, last = 0, n_groups - 1
    while ranks[zeros] != problem.cells.zero_rank:
        zeros += 1
    has_missing = ranks[last] == len(problem.cells.levels) - 1
    for k in range(n_classes):
        rest = totals[k]
        for group in range(n_groups):
            rest -= weights[unsigned(group * n_classes + k)]
        weights[unsigned(zeros * n_classes + k)] = rest
        scratch.known[k] = totals[k] - (weights[last * n_classes + k] if has_missing else 0.0)
    if not has_zeros:
        ranks[zeros] = -1
    return n_groups - has_missing


@inlined
def _information(weights: np.ndarray, start: int, n: int, table: np.ndarray) -> tuple[float, float]:
    """Give the sum of n class weights, and that sum times their entropy."""
    total, information = 0.0, 0.0
    for k in range(unsigned(start), unsigned(start + n)):
        total += weights[k]
        information -= _x_log_x(weights[k], table)
    return total, information + _x_log_x(total, table)


@inlined
def _test_categories(
    problem: Problem, scratch: Scratch, n_groups: int, total: float
) -> tuple[float, float, float]:
    """Give the gain (NaN if the test is not allowed), the sum of w log w by branch, and NaN."""
    n_classes, table = problem.n_classes, problem.n_log_n
    known, saved = _information(scratch.known, 0, n_classes, table)
    spread, n_heavy = _x_log_x(total - known, table), 0
    for group in range(n_groups):
        weight, left = _information(scratch.group_weights, group * n_classes, n_classes, table)
        saved -= left
        spread += _x_log_x(weight, table)
        n_heavy += problem.min_leaf - weight < EPSILON
    if n_heavy < 2:
        return np.nan, 0.0, np.nan
    return 0.0 if abs(saved * known / total) < EPSILON else saved / total, spread, np.nan


@inlined
def _least_branch(problem: Problem, known: float) -> float:
    least = 0.1 * known / problem.n_classes
    return problem.min_leaf if least - problem.min_leaf < EPSILON else min(least, LARGEST_MINIMUM)


@inlined
def _test_thresholds(
    problem: Problem, scratch: Scratch, n_groups: int, total: float
) -> tuple[float, float, float]:
    """Give the best threshold's gain (NaN if none is allowed), sum of w log w, and value."""
    n_classes, table, levels = problem.n_classes, problem.n_log_n, problem.cells.levels
    known, before = _information(scratch.known, 0, n_classes, table)
    least = _least_branch(problem, known) - EPSILON
    for k in range(n_classes):
        scratch.below[k] = 0.0
    weight, low, n_candidates = 0.0, 0.0, 0
    best, best_weight, best_low, best_high = 0.0, 0.0, 0.0, 0.0
    for group in range(n_groups):
        if scratch.group_ranks[group] < 0:
            continue
        if known - weight <= least:
            break
        high = levels[unsigned(scratch.group_ranks[group])]
        if weight > least and low + LEAST_GAP < high:
            n_candidates += 1
            saved = before - _x_log_x(weight, table) - _x_log_x(known - weight, table)
            for k in range(n_classes):
                saved += _x_log_x(scratch.below[k], table)
                saved += _x_log_x(scratch.known[k] - scratch.below[k], table)
            if saved - best > EPSILON * total:
                best, best_weight, best_low, best_high = saved, weight, low, high
        for k in range(n_classes):
            scratch.below[k] += scratch.group_weights[unsigned(group * n_classes + k)]
            weight += scratch.group_weights[unsigned(group * n_classes + k)]
        low = high
    if problem.mdl_correction and n_candidates:
        best -= table[n_candidates] / n_candidates
    if best < EPSILON * total:
        return np.nan, 0.0, np.nan
    spread = _x_log_x(best_weight, table) + _x_log_x(known - best_weight, table)
    middle = best_low / 2 + best_high / 2
    threshold = middle if middle < best_high else best_low
    return best / total, spread + _x_log_x(total - known, table), threshold


@inlined
def _list_tests(problem: Problem, scratch: Scratch, node: Node) -> tuple[int, int]:
    """Fill in `tests`, and drop the columns with too few non-zero rows ever to fill a branch.

    Give the number of tests, and the number of cells that are left.
    """
    total, _ = _information(node.class_weights, 0, problem.n_classes, problem.n_log_n)
    fewest = min(problem.min_leaf, LARGEST_MINIMUM)
    surely_known = total - LARGEST_MINIMUM  # In a column with too few non-zero rows.
    share = min(0.1 * surely_known / problem.n_classes, LARGEST_MINIMUM)
    fewest_for_threshold = max(fewest, share - 2 * EPSILON)
    start, n_kept, n_tests = 0, 0, 0
    while start < len(node.cells):
        feature = problem.cells.features[node.cells[start]]
        start, stop, n_groups, n_rows = _tally(problem, scratch, node.cells, start, n_kept)
        if n_rows >= fewest:
            n_kept = stop
        # Some branch has no zeros, and in a large node a threshold must leave more on each side.
        if n_rows >= (fewest if problem.n_categories[feature] else fewest_for_threshold):
            n_known = _complete(
                problem, scratch, node.class_weights, n_groups, n_rows < len(node.rows)
            )
            if problem.n_categories[feature]:
                gain, spread, threshold = _test_categories(problem, scratch, n_known, total)
            else:
                gain, spread, threshold = _test_thresholds(problem, scratch, n_known, total)
            if not np.isnan(gain):
                test, n_tests = scratch.tests[n_tests], n_tests + 1
                ratio = gain * total / (_x_log_x(total, problem.n_log_n) - spread)
                test[0], test[1], test[2], test[3] = feature, gain, ratio, threshold
        for at in range(n_groups * problem.n_classes):
            scratch.group_weights[at] = 0.0
    return n_tests, n_kept


@uncounted
def _choose_test(problem: Problem, tests: np.ndarray) -> tuple[int, float]:
    """Give the feature, or -1, and threshold of the best gain ratio with at least mean gain."""
    sum_of_gains, n_gains = 0.0, 0
    for i in range(len(tests)):
        if problem.in_mean_gain[int(tests[i, 0])]:
            sum_of_gains, n_gains = sum_of_gains + tests[i, 1], n_gains + 1
    feature, record, threshold = -1, 0.0, np.nan
    for i in range(len(tests) if n_gains else 0):
        if tests[i, 1] >= sum_of_gains / n_gains - GAIN_SLACK and tests[i, 2] - record > EPSILON:
            feature, record, threshold = int(tests[i, 0]), tests[i, 2], tests[i, 3]
    return feature, threshold


@uncounted
def _lower(problem: Problem, feature: int, threshold: float) -> float:
    """Give the column's greatest value, in the whole training set, up to the threshold."""
    cells, starts = problem.cells, problem.by_column.starts
    has_zeros = starts[feature + 1] - starts[feature] < len(problem.labels)
    low, high = cells.starts[feature], cells.starts[feature + 1]
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (
            (middle, high) if cells.levels[cells.ranks[middle]] <= threshold else (low, middle)
        )
    low -= cells.ranks[low] == cells.zero_rank and not has_zeros
    return cells.levels[cells.ranks[low]]


@inner
def _assign_branches(
    problem: Problem, node: Node, feature: int, threshold: float
) -> tuple[np.ndarray, np.ndarray]:
    """Give each row's branch, with -1 for a missing value, and each branch's known weight."""
    starts, rows, cells, cell_values = problem.by_column
    branches, at, stop = np.empty(len(node.rows), np.int64), starts[feature], starts[feature + 1]
    branch_weights = np.zeros(problem.n_categories[feature] or 2)
    for i, row in enumerate(node.rows):
        if at < stop and rows[at] < row:  # Both lists ascend: stride, then count with no branch.
            while at + 32 < stop and rows[at + 32] < row:
                at += 32
            for near in range(np.uint64(at), np.uint64(min(at + 32, stop))):
                at += rows[near] < row
        value = cell_values[cells[at]] if at < stop and rows[at] == row else 0.0
        if np.isnan(value):
            branches[i] = -1
        else:
            branches[i] = int(value) if np.isnan(threshold) else value > threshold
            branch_weights[branches[i]] += node.weights[i]
    return branches, branch_weights


@inner
def _branch_rows(
    problem: Problem, node: Node, branches: np.ndarray, branch: int, share: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Give a branch's rows, their weights, whether each is its alone, and its class weights."""
    size = 0
    for taken in branches:
        size += (taken == branch) | ((taken < 0) & (share > EPSILON))
    rows, weights, alone = np.empty(size, np.int64), np.empty(size), np.empty(size, np.bool_)
    totals, n = np.zeros(problem.n_classes), unsigned(0)
    for i in range(len(branches)):
        if branches[i] == branch or (branches[i] < 0 and share > EPSILON):
            row, is_alone = node.rows[i], branches[i] == branch
            weight = node.weights[i] * (1.0 if is_alone else share)
            rows[n], weights[n], alone[n] = row, weight, is_alone
            totals[problem.labels[unsigned(row)]] += weight
            n += unsigned(1)
    return rows, weights, alone, totals


@inlined
def _add_row(problem: Problem, scratch: Scratch, row: int, weight: float, count: int) -> None:
    for i in range(unsigned(problem.row_starts[row]), unsigned(problem.row_starts[row + 1])):
        cell = problem.cells.of_entry[i]
        scratch.cell_weights[cell] += weight
        scratch.cell_rows[cell] += count
        scratch.cell_touched[cell] = True


@uncounted
def _weigh_cells(problem: Problem, scratch: Scratch, node: Node) -> None:
    for cell in node.cells:
        scratch.cell_weights[cell] = 0.0
        scratch.cell_rows[cell] = problem.cells.ranks[cell] == problem.cells.zero_rank
    for i, row in enumerate(node.rows):
        _add_row(problem, scratch, row, node.weights[i], np.int64(1))


@inner
def _take_away(
    problem: Problem,
    scratch: Scratch,
    cells: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    alone: np.ndarray,
) -> np.ndarray:
    """Take a lighter branch's rows out of their cells, and give those that are in `cells`."""
    for cell in cells:
        scratch.cell_touched[cell] = problem.cells.ranks[cell] == problem.cells.zero_rank
    for i, row in enumerate(rows):
        _add_row(problem, scratch, row, -weights[i], -np.int64(alone[i]))
    touched, n = np.empty(len(cells), np.uint32), 0
    for cell in cells:
        touched[unsigned(n)] = cell
        n += scratch.cell_touched[cell]
    return touched[:n].copy()


@uncounted
def _is_leaf(problem: Problem, totals: np.ndarray) -> bool:
    total, heaviest = 0.0, 0.0
    for weight in totals:
        total, heaviest = total + weight, max(heaviest, weight)
    return 2 * problem.min_leaf - total > EPSILON or total - heaviest < EPSILON


@kernel
def _grow(problem: Problem, scratch: Scratch, root: Node) -> tuple[list[tuple], list[np.ndarray]]:
    """Give each test (its node, then as in Tree), and every node's class weights."""
    tests, class_weights, waiting = [], [root.class_weights], [root]
    while waiting:
        node = waiting.pop()
        if _is_leaf(problem, node.class_weights):
            continue
        if not node.inherits:
            _weigh_cells(problem, scratch, node)
        n_tests, n_cells = _list_tests(problem, scratch, node)
        feature, threshold = _choose_test(problem, scratch.tests[:n_tests])
        if feature < 0:
            continue
        if not np.isnan(threshold):
            threshold = _lower(problem, feature, threshold)
        branches, branch_weights = _assign_branches(problem, node, feature, threshold)
        tests.append((node.number, feature, threshold, len(class_weights), len(branch_weights)))

        known, heaviest, first_waiting = 0.0, 0, len(waiting)
        for branch, weight in enumerate(branch_weights):
            known += weight
            heaviest = branch if weight > branch_weights[heaviest] else heaviest
        for branch, weight in enumerate(branch_weights):
            rows, weights, alone, totals = _branch_rows(
                problem, node, branches, branch, weight / known
            )
            cells = node.cells[:n_cells]
            if _is_leaf(problem, totals):
                cells = cells[:0]
            if branch != heaviest:
                cells = _take_away(problem, scratch, cells, rows, weights, alone)
            waiting.append(
                Node(len(class_weights), rows, weights, totals, cells, branch == heaviest)
            )
            class_weights.append(totals)
        # The heaviest branch goes next, while the cells still hold its weights.
        heir = first_waiting + heaviest
        waiting[heir], waiting[-1] = waiting[-1], waiting[heir]
    return tests, class_weights
