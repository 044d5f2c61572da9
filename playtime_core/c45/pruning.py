"""C4.5's collapsing and pessimistic pruning. Both cut the tree in place."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from playtime_core.c45.cells import Columns, Compressed, inner, uncounted, unsigned
from playtime_core.c45.tree import EPSILON, Tree
from playtime_core.compiling import kernel

COLLAPSE_SLACK = 1e-3  # A subtree must save more training errors than this.
PRUNE_SLACK = 0.1  # The simpler tree wins unless its estimated errors are this much greater.


class Training(NamedTuple):
    """The training set, and how pessimistic to be about it."""

    by_row: Compressed
    by_column: Columns
    labels: np.ndarray
    has_missing: np.ndarray
    confidence: float
    z: float


class Scratch(NamedTuple):
    """What is known of each subtree that has been pruned, and working space."""

    errors: np.ndarray
    n_rows: np.ndarray
    divides_rows: np.ndarray  # Whether it tests a column with missing values.
    extra_weights: np.ndarray  # By leaf and class. All zero between uses.
    row_values: np.ndarray  # By feature. All zero between uses.


class Visit(NamedTuple):
    """A node and its rows, which ascend until `_hand_down` has said where its branches end."""

    node: int
    rows: np.ndarray
    weights: np.ndarray
    ends: np.ndarray


def collapse(tree: Tree) -> None:
    """Make a leaf of every subtree that makes no fewer training errors than its root."""
    as_leaf = tree.class_weights.sum(axis=1) - tree.class_weights.max(axis=1)
    as_tree, starts = as_leaf.tolist(), tree.first_child.tolist()
    stops = (tree.first_child + tree.n_children).tolist()
    for node in np.flatnonzero(tree.n_children)[::-1].tolist():
        as_tree[node] = sum(as_tree[starts[node] : stops[node]])
    tree.n_children[as_tree >= as_leaf - COLLAPSE_SLACK] = 0


def prune(
    tree: Tree,
    by_row: Compressed,
    by_column: Columns,
    labels: np.ndarray,
    *,
    confidence: float,
    raising: bool,
) -> None:
    """Replace subtrees by a leaf, or by their largest branch, where that is estimated no worse."""
    n_rows, n_features, n_nodes = len(labels), len(by_column.starts) - 1, len(tree.feature)
    has_missing = np.zeros(n_features, bool)
    has_missing[by_row.indices[np.isnan(by_row.values)]] = True
    confidence = float(np.float32(confidence))  # Weka holds it in single precision.
    training = Training(by_row, by_column, labels, has_missing, confidence, ndtri(1 - confidence))
    scratch = Scratch(
        errors=np.zeros(n_nodes),
        n_rows=np.full(n_nodes, -1),
        divides_rows=np.zeros(n_nodes, bool),
        extra_weights=np.zeros_like(tree.class_weights),
        row_values=np.zeros(n_features),
    )
    root = Visit(0, np.arange(n_rows), np.ones(n_rows), ends=np.arange(0))
    _prune(tree, training, scratch, root, bool(raising))


@uncounted
def _upper_limit(total: float, errors: float, z: float) -> float:
    """Give the upper confidence limit of one error or more, by the normal approximation."""
    if errors + 0.5 >= total:
        return max(total, errors)
    f = (errors + 0.5) / total
    margin = z * np.sqrt(f * (1 - f) / total + z * z / (4 * total * total))
    return total * (f + z * z / (2 * total) + margin) / (1 + z * z / total)


@uncounted
def _leaf_errors(class_weights: np.ndarray, training: Training) -> float:
    """Give the pessimistic estimate of a leaf's errors."""
    total, heaviest = 0.0, 0.0
    for weight in class_weights:
        total, heaviest = total + weight, max(heaviest, weight)
    errors = total - heaviest
    if total < EPSILON:
        return 0.0
    if training.confidence > 0.5:
        return errors
    if errors >= 1:
        return _upper_limit(total, errors, training.z)
    with_none = total * (1 - training.confidence ** (1 / total))
    return with_none + errors * (_upper_limit(total, 1.0, training.z) - with_none)


@inner
def _class_weights(tree: Tree, training: Training, visit: Visit) -> np.ndarray:
    totals = np.zeros(tree.class_weights.shape[1])
    for i, row in enumerate(visit.rows):
        totals[training.labels[unsigned(row)]] += visit.weights[i]
    return totals


@inner
def _branches(tree: Tree, training: Training, node: int, rows: np.ndarray) -> np.ndarray:
    """Give the branch that each row takes, and -1 where its value is missing.

    `growing` has the same search: a kernel in another file would not invalidate this one's cache.
    """
    starts, listed, cells, cell_values = training.by_column
    at, stop = starts[tree.feature[node]], starts[tree.feature[node] + 1]
    branches, threshold = np.empty(len(rows), np.int32), tree.threshold[node]
    for i, row in enumerate(rows):
        if at < stop and listed[at] < row:  # Both lists ascend: stride, then count with no branch.
            while at + 32 < stop and listed[at + 32] < row:
                at += 32
            for near in range(unsigned(at), unsigned(min(at + 32, stop))):
                at += listed[near] < row
        value = cell_values[cells[at]] if at < stop and listed[at] == row else 0.0
        branch = int(value) if np.isnan(threshold) else int(value > threshold)
        branches[i] = -1 if np.isnan(value) else branch
    return branches


@uncounted
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    """Slice assignment would do, but takes seconds to compile."""
    for i in range(len(source)):
        target[i] = source[i]


@inner
def _hand_down(tree: Tree, training: Training, visit: Visit, waiting: list[Visit]) -> None:
    """Add the node again, and then its children with their rows, to those waiting.

    A row that lacks the value enters each branch in proportion to the rows that have it. If there
    is none, the children take parts of the node's own arrays, so that depth costs no memory.
    """
    branches = _branches(tree, training, visit.node, visit.rows)
    n_branches = tree.n_children[visit.node]
    shares, ends, known = np.zeros(n_branches), np.zeros(n_branches + 1, np.int64), 0.0
    for branch in branches:
        ends[unsigned(branch + 1)] += 1
    n_missing, ends[0] = ends[0], 0
    for i in range(len(branches) if n_missing else 0):
        if branches[i] >= 0:
            known += visit.weights[i]
            shares[branches[i]] += visit.weights[i]
    for branch in range(n_branches):
        shares[branch] = shares[branch] / known if known >= EPSILON else 1 / n_branches
        ends[branch + 1] += ends[branch] + n_missing * (shares[branch] > EPSILON)
    rows, weights = np.empty(ends[-1], np.int64), np.empty(ends[-1])
    for i, taken in enumerate(branches):
        if taken >= 0:
            at = unsigned(ends[unsigned(taken)])
            rows[at], weights[at] = visit.rows[i], visit.weights[i]
            ends[unsigned(taken)] += 1
            continue
        for branch in range(n_branches):
            if shares[branch] > EPSILON:
                rows[ends[branch]] = visit.rows[i]
                weights[ends[branch]] = visit.weights[i] * shares[branch]
                ends[branch] += 1
    if n_missing == 0:
        _copy(rows, visit.rows)
        _copy(weights, visit.weights)
        rows, weights = visit.rows, visit.weights
    waiting.append(Visit(visit.node, visit.rows, visit.weights, ends))
    for branch in range(n_branches):
        part = slice(ends[branch - 1] if branch else 0, ends[branch])
        waiting.append(
            Visit(tree.first_child[visit.node] + branch, rows[part], weights[part], ends[:0])
        )


@inner
def _new_visit(node: int, visit: Visit) -> Visit:
    """Bring a visit's rows, in ascending order again, to a node."""
    order = np.argsort(visit.rows)
    rows, weights = visit.rows.copy(), visit.weights.copy()
    for i, source in enumerate(order):
        visit.rows[i], visit.weights[i] = rows[source], weights[source]
    return Visit(node, visit.rows, visit.weights, visit.ends[:0])


@inner
def _errors_afresh(tree: Tree, training: Training, visit: Visit, largest: int) -> float:
    """Estimate the errors of a node's largest branch if it got all of the node's rows."""
    total, waiting = 0.0, [_new_visit(tree.first_child[visit.node] + largest, visit)]
    while waiting:
        visit = waiting.pop()
        if tree.n_children[visit.node] == 0:
            total += _leaf_errors(_class_weights(tree, training, visit), training)
        elif len(visit.ends) == 0:
            _hand_down(tree, training, visit, waiting)
    return total


@inner
def _errors_added(
    tree: Tree, training: Training, scratch: Scratch, visit: Visit, largest: int
) -> float:
    """Give that estimate sooner, where no row is divided: move only the other branches' rows."""
    (starts, features, values), x = training.by_row, scratch.row_values
    top, leaves = tree.first_child[visit.node] + largest, []
    start, stop = visit.ends[largest - 1] if largest else 0, visit.ends[largest]
    for i, row in enumerate(visit.rows):
        if start <= i < stop:
            continue
        entries = range(unsigned(starts[row]), unsigned(starts[row + 1]))
        for at in entries:
            x[np.uint32(features[at])] = values[at]
        leaf = unsigned(top)
        while tree.n_children[leaf]:
            value, threshold = x[unsigned(tree.feature[leaf])], tree.threshold[leaf]
            branch = int(value) if np.isnan(threshold) else int(value > threshold)
            leaf = unsigned(tree.first_child[leaf] + branch)
        for at in entries:
            x[np.uint32(features[at])] = 0.0
        scratch.extra_weights[leaf, training.labels[row]] += visit.weights[i]
        leaves.append(leaf)
    total, totals = scratch.errors[top], np.empty(tree.class_weights.shape[1])
    for leaf in leaves:
        gained = 0.0  # Stays 0 when a leaf is met again.
        for k in range(len(totals)):
            totals[k] = tree.class_weights[leaf, k] + scratch.extra_weights[leaf, k]
            gained += scratch.extra_weights[leaf, k]
            scratch.extra_weights[leaf, k] = 0.0
        if gained:
            total += _leaf_errors(totals, training) - scratch.errors[leaf]
    return total


@uncounted
def _largest_branch(tree: Tree, node: int) -> int:
    """Give the heaviest branch, the last of equals."""
    largest, record = 0, 0.0
    for branch in range(tree.n_children[node]):
        total = 0.0
        for weight in tree.class_weights[tree.first_child[node] + branch]:
            total += weight
        if record - total < EPSILON:
            largest, record = branch, total
    return largest


@inner
def _reweigh(tree: Tree, training: Training, scratch: Scratch, visit: Visit) -> bool:
    """Store a node's class weights. Say whether its rows have changed since it was last pruned."""
    node = visit.node
    changed, scratch.n_rows[node] = scratch.n_rows[node] != len(visit.rows), len(visit.rows)
    for k, weight in enumerate(_class_weights(tree, training, visit)):
        changed |= tree.class_weights[node, k] != weight
        tree.class_weights[node, k] = weight
    if changed:
        scratch.errors[node] = _leaf_errors(tree.class_weights[node], training)
    return changed


@inner
def _decide(tree: Tree, training: Training, scratch: Scratch, visit: Visit, raising: bool) -> bool:
    """Keep, cut or raise at a node whose children are pruned. Say whether it raised."""
    node = visit.node
    as_leaf, as_tree, as_raised = scratch.errors[node], 0.0, np.inf
    scratch.divides_rows[node] = training.has_missing[tree.feature[node]]
    for child in range(tree.first_child[node], tree.first_child[node] + tree.n_children[node]):
        as_tree += scratch.errors[child]
        scratch.divides_rows[node] |= scratch.divides_rows[child]
    branch = _largest_branch(tree, node)
    largest = tree.first_child[node] + branch
    if raising and scratch.divides_rows[node]:
        as_raised = _errors_afresh(tree, training, visit, branch)
    elif raising:
        as_raised = _errors_added(tree, training, scratch, visit, branch)

    if as_leaf - min(as_tree, as_raised) < PRUNE_SLACK + EPSILON:
        tree.n_children[node], scratch.divides_rows[node] = 0, False
    elif as_raised - as_tree < PRUNE_SLACK + EPSILON:
        tree.feature[node], tree.threshold[node] = tree.feature[largest], tree.threshold[largest]
        tree.first_child[node] = tree.first_child[largest]
        tree.n_children[node], scratch.n_rows[node] = tree.n_children[largest], -1
        return True
    else:
        scratch.errors[node] = as_tree
    return False


@kernel
def _prune(tree: Tree, training: Training, scratch: Scratch, root: Visit, raising: bool) -> None:
    """Visit each node to hand its rows down, and again, after its children, to decide its fate."""
    waiting = [root]
    while waiting:
        visit = waiting.pop()
        if len(visit.ends):
            if _decide(tree, training, scratch, visit, raising):
                waiting.append(_new_visit(visit.node, visit))
        elif _reweigh(tree, training, scratch, visit) and tree.n_children[visit.node]:
            _hand_down(tree, training, visit, waiting)
