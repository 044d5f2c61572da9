"""C4.5's collapsing and pessimistic pruning. Both cut the tree in place."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from playtime_core.c45.columns import row_arrays
from playtime_core.c45.tree import EPSILON, Tree
from playtime_core.compiling import kernel

COLLAPSE_SLACK = 1e-3  # A subtree must save more training errors than this.
PRUNE_SLACK = 0.1  # The simpler tree wins unless its estimated errors are this much greater.


class Training(NamedTuple):
    """The training set by rows, and how pessimistic to be about it."""

    row_starts: np.ndarray
    features: np.ndarray
    values: np.ndarray
    labels: np.ndarray
    has_missing: np.ndarray
    confidence: float
    z: float


def collapse(tree: Tree) -> None:
    """Make a leaf of every subtree that makes no fewer training errors than its root."""
    as_leaf = tree.class_weights.sum(axis=1) - tree.class_weights.max(axis=1)
    as_tree = as_leaf.tolist()
    for node in np.flatnonzero(tree.n_children)[::-1].tolist():
        as_tree[node] = sum(as_tree[child] for child in tree.children(node))
    tree.n_children[as_tree >= as_leaf - COLLAPSE_SLACK] = 0


def prune(
    tree: Tree, matrix: sparse.csr_array, labels: np.ndarray, *, confidence: float, raising: bool
) -> None:
    """Replace subtrees by a leaf, or by their largest branch, where that is estimated no worse."""
    has_missing = np.zeros(matrix.shape[1], bool)
    has_missing[matrix.indices[np.isnan(matrix.data)]] = True
    confidence = float(np.float32(confidence))  # Weka holds it in single precision.
    training = Training(*row_arrays(matrix), labels, has_missing, confidence, ndtri(1 - confidence))
    _prune(tree, training, np.arange(len(labels)), np.ones(len(labels)), bool(raising))


@kernel
def _upper_limit(total: float, errors: float, z: float) -> float:
    """Give the upper confidence limit of one error or more, by the normal approximation."""
    if errors + 0.5 >= total:
        return max(total, errors)
    f = (errors + 0.5) / total
    margin = z * np.sqrt(f * (1 - f) / total + z * z / (4 * total * total))
    return total * (f + z * z / (2 * total) + margin) / (1 + z * z / total)


@kernel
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


@kernel
def _class_weights(
    tree: Tree, training: Training, rows: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    totals = np.zeros(tree.class_weights.shape[1])
    for i in range(len(rows)):
        totals[training.labels[rows[i]]] += weights[i]
    return totals


@kernel
def _branches(tree: Tree, training: Training, node: int, rows: np.ndarray) -> np.ndarray:
    """Give the branch that each row takes, and -1 where its value is missing."""
    feature, threshold = tree.feature[node], tree.threshold[node]
    branches = np.empty(len(rows), np.int64)
    for i in range(len(rows)):
        at = training.row_starts[rows[i]]
        n = training.row_starts[rows[i] + 1] - at
        while n > 1:
            at += (n >> 1) * (training.features[np.uint64(at + (n >> 1))] <= feature)
            n -= n >> 1
        value = training.values[at] if n and training.features[at] == feature else 0.0
        branch = int(value) if np.isnan(threshold) else int(value > threshold)
        branches[i] = -1 if np.isnan(value) else branch
    return branches


@kernel
def _divide(
    tree: Tree, training: Training, node: int, rows: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give the rows and weights of every branch, end to end, and where each branch starts.

    A row that lacks the value enters each branch in proportion to the rows that have it.
    """
    n_branches, branches = tree.n_children[node], _branches(tree, training, node, rows)
    shares, ends = np.zeros(n_branches), np.zeros(n_branches + 2, np.int64)
    known, n_missing = 0.0, 0
    for i in range(len(rows)):
        if branches[i] < 0:
            n_missing += 1
        else:
            known += weights[i]
            shares[branches[i]] += weights[i]
            ends[branches[i] + 2] += 1
    for branch in range(n_branches):
        shares[branch] = shares[branch] / known if known >= EPSILON else 1 / n_branches
        ends[branch + 2] += ends[branch + 1] + n_missing * (shares[branch] > EPSILON)
    new_rows, new_weights = np.empty(ends[-1], np.int64), np.empty(ends[-1])
    for i in range(len(rows)):
        missing = branches[i] < 0
        for branch in range(max(branches[i], 0), n_branches if missing else branches[i] + 1):
            share = shares[branch] if missing else 1.0
            if share > EPSILON:
                at = ends[branch + 1]
                new_rows[at], new_weights[at], ends[branch + 1] = (
                    rows[i],
                    weights[i] * share,
                    at + 1,
                )
    return new_rows, new_weights, ends


@kernel
def _raised_errors(
    tree: Tree,
    training: Training,
    errors: np.ndarray,
    top: int,
    rows: np.ndarray,
    weights: np.ndarray,
    added: bool,
) -> float:
    """Estimate a subtree's errors on these rows, or on these rows `added` to its own."""
    total, waiting = 0.0, [(top, rows, weights)]
    while waiting:
        node, rows, weights = waiting.pop()
        if len(rows) == 0:
            total += errors[node] if added else 0.0
        elif tree.n_children[node] == 0:
            totals = _class_weights(tree, training, rows, weights)
            for k in range(len(totals) if added else 0):
                totals[k] += tree.class_weights[node, k]
            total += _leaf_errors(totals, training)
        else:
            rows, weights, starts = _divide(tree, training, node, rows, weights)
            for branch in range(tree.n_children[node]):
                part = slice(starts[branch], starts[branch + 1])
                waiting.append((tree.first_child[node] + branch, rows[part], weights[part]))
    return total


@kernel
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


@kernel
def _prune(
    tree: Tree, training: Training, rows: np.ndarray, weights: np.ndarray, raising: bool
) -> None:
    """Visit each node twice: to weigh its rows and hand them down, then to decide its fate."""
    errors = np.zeros(len(tree.feature))
    divides_rows = np.zeros(
        len(tree.feature), np.int64
    )  # Tests on incomplete columns, from here down.
    waiting = [(0, rows, weights)]
    while waiting:
        node, rows, weights = waiting.pop()
        if node >= 0:
            totals = _class_weights(tree, training, rows, weights)
            for k in range(len(totals)):
                tree.class_weights[node, k] = totals[k]
            errors[node], divides_rows[node] = _leaf_errors(totals, training), 0
            if tree.n_children[node]:
                waiting.append((~node, rows, weights))
                rows, weights, starts = _divide(tree, training, node, rows, weights)
                for branch in range(tree.n_children[node]):
                    part = slice(starts[branch], starts[branch + 1])
                    waiting.append((tree.first_child[node] + branch, rows[part], weights[part]))
            continue

        node = ~node
        as_leaf, as_tree, as_raised = errors[node], 0.0, np.inf
        divides_rows[node] = training.has_missing[tree.feature[node]]
        for child in range(tree.first_child[node], tree.first_child[node] + tree.n_children[node]):
            as_tree += errors[child]
            divides_rows[node] += divides_rows[child]
        branch = _largest_branch(tree, node)
        largest = tree.first_child[node] + branch
        if raising:
            # Where no row is divided, the branch's own rows stay put: send only the others down.
            added = divides_rows[node] == 0
            sent = (
                _other_rows(tree, training, node, branch, rows, weights)
                if added
                else (rows, weights)
            )
            as_raised = _raised_errors(tree, training, errors, largest, sent[0], sent[1], added)
        if as_leaf - min(as_tree, as_raised) < PRUNE_SLACK + EPSILON:
            tree.n_children[node] = divides_rows[node] = 0
        elif as_raised - as_tree < PRUNE_SLACK + EPSILON:
            tree.feature[node], tree.threshold[node] = (
                tree.feature[largest],
                tree.threshold[largest],
            )
            tree.first_child[node] = tree.first_child[largest]
            tree.n_children[node] = tree.n_children[largest]
            waiting.append((node, rows, weights))
        else:
            errors[node] = as_tree


@kernel
def _other_rows(
    tree: Tree, training: Training, node: int, branch: int, rows: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Give the rows, and their weights, that do not take this branch."""
    branches, n = _branches(tree, training, node, rows), 0
    other_rows, other_weights = np.empty(len(rows), np.int64), np.empty(len(rows))
    for i in range(len(rows)):
        other_rows[n], other_weights[n] = rows[i], weights[i]
        n += branches[i] != branch
    return other_rows[:n], other_weights[:n]
