"""Grow a C4.5 tree by gain ratio.

Each node holds its own rows' non-zero values, still sorted, so a node costs time in proportion to
those alone. Zeros are never visited: their class weights are what the other values leave over.

The search for a test and the division of a node share this file, since Numba's cache notices edits
only in the file of the kernel that calls them.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from playtime_core.c45.columns import ROW_BITS, SortedColumns
from playtime_core.c45.tree import EPSILON, Tree
from playtime_core.compiling import kernel

LEAST_GAP = 1e-5  # No threshold falls between values closer than this.
LARGEST_MINIMUM = 25.0  # No numeric test in a large node is asked for heavier branches.
GAIN_SLACK = 1e-3  # A test may fall this far short of the mean gain.

inlined = partial(kernel, forceinline=True, _nrt=False)  # No allocation, so no reference counts.
unsigned = np.uint64  # An index of this type is not checked for being negative.


class Problem(NamedTuple):
    """What stays the same for the whole tree."""

    columns: SortedColumns
    labels: np.ndarray
    n_classes: int
    n_categories: np.ndarray
    in_mean_gain: np.ndarray
    min_leaf: float
    mdl_correction: bool
    n_log_n: np.ndarray


class Scratch(NamedTuple):
    """Working space. A group is the rows of one node that share a value in one column."""

    row_weights: np.ndarray
    row_branches: np.ndarray
    row_kept: np.ndarray
    group_weights: np.ndarray  # By group, then class. All zero between uses.
    group_ranks: np.ndarray
    known: np.ndarray  # Class weights of the rows that have a value.
    below: np.ndarray  # Class weights of the rows below a threshold.
    tests: np.ndarray  # Each column's gain, gain ratio and threshold.


class Node(NamedTuple):
    """A node's rows, and their entries in those columns that could still split them."""

    number: int
    rows: np.ndarray
    weights: np.ndarray
    features: np.ndarray
    starts: np.ndarray
    entries: np.ndarray


def grow(
    columns: SortedColumns,
    labels: np.ndarray,
    n_categories: np.ndarray,
    *,
    min_leaf: int,
    mdl_correction: bool,
) -> Tree:
    n_rows, n_features, n_classes = len(labels), len(n_categories), int(labels.max()) + 1
    # Columns with very many categories have inflated gains, which must not raise the mean.
    many_valued = 0.3 * n_rows - n_categories <= EPSILON
    counts = np.arange(n_rows + 2.0)
    problem = Problem(
        columns=columns,
        labels=np.append(labels, np.uint32(0)),  # The row that stands for zeros weighs nothing.
        n_classes=n_classes,
        n_categories=n_categories,
        in_mean_gain=~many_valued | many_valued.all(),
        min_leaf=float(min_leaf),
        mdl_correction=bool(mdl_correction),
        n_log_n=xlogy(counts, counts) / np.log(2),
    )
    scratch = Scratch(
        row_weights=np.zeros(n_rows + 1),
        row_branches=np.zeros(n_rows + 1, np.int64),
        row_kept=np.zeros(n_rows + 1, np.uint8),
        group_weights=np.zeros((n_rows + 1) * n_classes),
        group_ranks=np.zeros(n_rows + 1, np.int64),
        known=np.zeros(n_classes),
        below=np.zeros(n_classes),
        tests=np.zeros((n_features, 3)),
    )
    scratch.row_kept[n_rows] = 1
    rows, features = np.arange(n_rows), np.arange(n_features)
    root = Node(0, rows, np.ones(n_rows), features, columns.starts.copy(), columns.entries.copy())
    tests, weights = _grow(problem, scratch, root)
    numbers, feature, threshold, first_child, n_children = np.reshape(tests, (-1, 5)).T
    class_weights = np.reshape(weights, (-1, n_classes))
    n = len(class_weights)
    tree = Tree(np.full(n, -1), np.full(n, np.nan), np.full(n, 0), np.full(n, 0), class_weights)
    for array, values in zip(tree, (feature, threshold, first_child, n_children), strict=False):
        array[numbers.astype(np.int64)] = values
    return tree


@inlined
def _x_log_x(x: float, table: np.ndarray) -> float:
    """Weights are whole until a missing value divides a row, and whole ones are looked up."""
    if int(x) == x:
        return table[unsigned(int(x))]
    return 0.0 if x < EPSILON else x * np.log2(x)


@inlined
def _tally(problem: Problem, scratch: Scratch, node: Node, column: int, totals: np.ndarray) -> int:
    """Fill in the groups of known values in ascending order, and `known`. Give their number."""
    n_classes, weights, ranks = problem.n_classes, scratch.group_weights, scratch.group_ranks
    start, stop = node.starts[column], node.starts[column + 1]
    group, previous = -1, -1
    for i in range(unsigned(start), unsigned(stop)):
        rank, row = node.entries[i] >> 32, node.entries[i] & ROW_BITS
        group += rank != previous
        ranks[unsigned(group)] = previous = rank
        weights[unsigned(group * n_classes + problem.labels[row])] += scratch.row_weights[row]
    n_groups, zeros = group + 1, 0
    while ranks[zeros] != problem.columns.zero_rank:
        zeros += 1
    has_missing = previous == len(problem.columns.levels) - 1
    for k in range(n_classes):
        rest = totals[k]
        for cell in range(k, n_groups * n_classes, n_classes):
            rest -= weights[unsigned(cell)]
        weights[zeros * n_classes + k] = rest
        scratch.known[k] = totals[k]
        if has_missing:
            scratch.known[k] -= weights[group * n_classes + k]
            weights[group * n_classes + k] = 0.0
    if stop - start > len(node.rows):  # No row is zero here.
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
    n_classes, table, levels = problem.n_classes, problem.n_log_n, problem.columns.levels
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


@partial(kernel, _nrt=False)
def _choose_column(problem: Problem, scratch: Scratch, node: Node, totals: np.ndarray) -> int:
    """Give the column with the best gain ratio among those of at least mean gain, or -1."""
    total = 0.0
    for k in range(len(totals)):
        total += totals[k]
    for i in range(len(node.rows)):
        scratch.row_weights[node.rows[i]] = node.weights[i]
    tests, sum_of_gains, n_gains = scratch.tests, 0.0, 0
    for column in range(len(node.features)):
        feature = node.features[column]
        n_groups = _tally(problem, scratch, node, column, totals)
        if problem.n_categories[feature]:
            gain, spread, threshold = _test_categories(problem, scratch, n_groups, total)
        else:
            gain, spread, threshold = _test_thresholds(problem, scratch, n_groups, total)
        for cell in range(n_groups * problem.n_classes):
            scratch.group_weights[cell] = 0.0
        tests[column, 0] = gain
        if not np.isnan(gain):
            split_information = _x_log_x(total, problem.n_log_n) - spread
            tests[column, 1] = gain * total / split_information
            tests[column, 2] = threshold
            sum_of_gains += gain * problem.in_mean_gain[feature]
            n_gains += problem.in_mean_gain[feature]
    best, record = -1, 0.0
    for column in range(len(node.features) if n_gains else 0):
        gain, ratio = tests[column, 0], tests[column, 1]
        if gain >= sum_of_gains / n_gains - GAIN_SLACK and ratio - record > EPSILON:
            best, record = column, ratio
    return best


@kernel
def _lower(columns: SortedColumns, feature: int, threshold: float) -> float:
    """Give the column's greatest value, in the whole training set, up to the threshold."""
    low, high = columns.starts[feature], columns.starts[feature + 1]
    has_zeros = high - low <= columns.n_rows
    while high - low > 1:
        middle = (low + high) // 2
        if columns.levels[columns.entries[middle] >> 32] <= threshold:
            low = middle
        else:
            high = middle
    low -= columns.entries[low] >> 32 == columns.zero_rank and not has_zeros
    return columns.levels[columns.entries[low] >> 32]


@kernel
def _assign_branches(
    problem: Problem, scratch: Scratch, node: Node, column: int, threshold: float, n_branches: int
) -> np.ndarray:
    """Fill in `row_branches`, with -1 for a missing value. Give each branch's known weight."""
    for row in node.rows:
        scratch.row_branches[row] = threshold < 0.0
    for i in range(node.starts[column], node.starts[column + 1]):
        value = problem.columns.levels[node.entries[i] >> 32]
        branch = int(value) if np.isnan(threshold) else int(value > threshold)
        scratch.row_branches[node.entries[i] & ROW_BITS] = -1 if np.isnan(value) else branch
    branch_weights = np.zeros(n_branches)
    for i in range(len(node.rows)):
        if scratch.row_branches[node.rows[i]] >= 0:
            branch_weights[scratch.row_branches[node.rows[i]]] += node.weights[i]
    return branch_weights


@kernel
def _branch_rows(
    problem: Problem, scratch: Scratch, node: Node, branch: int, share: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give a branch's rows, their weights and its class weights, and mark them in `row_kept`."""
    rows, weights = np.empty(len(node.rows), np.int64), np.empty(len(node.rows))
    totals, n = np.zeros(problem.n_classes), 0
    for i in range(len(node.rows)):
        row = node.rows[i]
        missing = scratch.row_branches[row] < 0
        scratch.row_kept[row] = share > EPSILON if missing else scratch.row_branches[row] == branch
        if scratch.row_kept[row]:
            rows[n], weights[n] = row, node.weights[i] * (share if missing else 1.0)
            totals[problem.labels[row]] += weights[n]
            n += 1
    return rows[:n], weights[:n], totals


@kernel
def _branch_columns(
    problem: Problem, scratch: Scratch, node: Node, in_place: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give the kept rows' entries, less the columns with too few of them to fill a branch."""
    entries = node.entries if in_place else np.empty(len(node.entries), np.int64)
    features = np.empty(len(node.features), np.int64)
    starts = np.zeros(len(node.starts), np.int64)
    fewest, n_columns, n = int(min(problem.min_leaf, LARGEST_MINIMUM)), 0, 0
    for column in range(len(node.features)):
        start = n
        for i in range(unsigned(node.starts[column]), unsigned(node.starts[column + 1])):
            entry = node.entries[i]
            entries[unsigned(n)] = entry
            n += scratch.row_kept[entry & ROW_BITS]
        useful = n - start > fewest
        n = n if useful else start
        features[n_columns], starts[n_columns + 1] = node.features[column], n
        n_columns += useful
    return features[:n_columns], starts[: n_columns + 1], entries[:n]


@kernel
def _is_leaf(problem: Problem, totals: np.ndarray) -> bool:
    total, heaviest = 0.0, 0.0
    for weight in totals:
        total, heaviest = total + weight, max(heaviest, weight)
    return 2 * problem.min_leaf - total > EPSILON or total - heaviest < EPSILON


@kernel
def _grow(problem: Problem, scratch: Scratch, root: Node) -> tuple[list[float], list[float]]:
    """Give five numbers a test (its node, then as in Tree), and every node's class weights."""
    totals = np.zeros(problem.n_classes)
    for row in root.rows:
        totals[problem.labels[row]] += 1.0
    tests = [0.0 for _ in range(0)]  # An empty list whose type Numba can see.
    class_weights = [float(weight) for weight in totals]
    waiting = [(root, totals)]
    while waiting and not _is_leaf(problem, waiting[-1][1]):
        node, totals = waiting.pop()
        column = _choose_column(problem, scratch, node, totals)
        if column < 0:
            continue
        feature, threshold = node.features[column], scratch.tests[column, 2]
        n_branches = problem.n_categories[feature] or 2
        if not np.isnan(threshold):
            threshold = _lower(problem.columns, feature, threshold)
        first_child = len(class_weights) // problem.n_classes
        for value in (
            float(node.number),
            float(feature),
            threshold,
            float(first_child),
            float(n_branches),
        ):
            tests.append(value)
        for _ in range(n_branches * problem.n_classes):
            class_weights.append(0.0)

        branch_weights = _assign_branches(problem, scratch, node, column, threshold, n_branches)
        known, heaviest, n_waiting = 0.0, 0, len(waiting)
        for branch in range(n_branches):
            known += branch_weights[branch]
            heaviest = branch if branch_weights[branch] > branch_weights[heaviest] else heaviest
        # The heaviest branch comes last and takes over its parent's memory.
        for turn in range(n_branches):
            branch = (heaviest + 1 + turn) % n_branches
            share, child = branch_weights[branch] / known, first_child + branch
            rows, weights, totals = _branch_rows(problem, scratch, node, branch, share)
            for k in range(problem.n_classes):
                class_weights[child * problem.n_classes + k] = totals[k]
            if not _is_leaf(problem, totals):
                features, starts, entries = _branch_columns(
                    problem, scratch, node, branch == heaviest
                )
                waiting.insert(
                    n_waiting, (Node(child, rows, weights, features, starts, entries), totals)
                )
    return tests, class_weights
