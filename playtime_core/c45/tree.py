"""A decision tree as parallel arrays, and how rows travel down it."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from playtime_core.c45.cells import Compressed, compressed, unsigned
from playtime_core.compiling import kernel

# Weights and gains closer than this are equal, as in Weka.
EPSILON = 1e-6


class Tree(NamedTuple):
    """Node 0 is the root. A node's children are consecutive, and come after it.

    A leaf has no children. A test on a category has NaN for a threshold and one child a category;
    a test on a number sends values up to the threshold to its first child.
    """

    feature: np.ndarray
    threshold: np.ndarray
    first_child: np.ndarray
    n_children: np.ndarray
    class_weights: np.ndarray

    def children(self, node: int) -> range:
        return range(self.first_child[node], self.first_child[node] + self.n_children[node])

    def parents(self) -> np.ndarray:
        """Give each node's parent, and -1 for the root. The tree must be compact."""
        return np.append(-1, np.repeat(np.arange(len(self.feature)), self.n_children))

    def voting_weights(self) -> np.ndarray:
        """Give the class weights that each node predicts from: its parent's if it is empty."""
        empty = self.class_weights.sum(axis=1, keepdims=True) < EPSILON
        return np.where(empty, self.class_weights[self.parents()], self.class_weights)

    def compact(self) -> "Tree":
        """Drop the nodes that were cut off, and number the rest level by level."""
        first_child, n_children = self.first_child.tolist(), self.n_children.tolist()
        order = [0]
        for node in order:
            order.extend(range(first_child[node], first_child[node] + n_children[node]))
        kept = Tree(*(array[order] for array in self))
        return kept._replace(first_child=1 + np.cumsum(kept.n_children) - kept.n_children)


def majority(class_weights: np.ndarray) -> np.ndarray:
    """Give each row's heaviest class. A later class must win by more than EPSILON."""
    best, record = np.zeros(len(class_weights), np.int64), np.zeros(len(class_weights))
    for k, weights in enumerate(class_weights.T):
        wins = weights - record > EPSILON
        best[wins], record[wins] = k, weights[wins]
    return best


def route(tree: Tree, matrix: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Give each row's class probabilities, and the last node that it reaches undivided."""
    votes, totals = tree.voting_weights(), tree.class_weights.sum(axis=1)
    shares = np.where(totals < EPSILON, 0, totals / np.maximum(totals[tree.parents()], EPSILON))
    votes /= votes.sum(axis=1, keepdims=True)
    # Arrays loaded from a memory map are read-only, and would be compiled for separately.
    tree = Tree(*(np.require(array, requirements=["C", "W", "E"]) for array in tree))
    return _route(tree, votes, shares, compressed(matrix), matrix.shape[1])


@kernel
def _route(
    tree: Tree,
    votes: np.ndarray,
    shares: np.ndarray,
    by_row: Compressed,
    n_features: int,
) -> tuple[np.ndarray, np.ndarray]:
    row_starts, features, values = by_row
    n_rows, (n_nodes, n_classes) = len(row_starts) - 1, votes.shape
    probabilities, reached = np.zeros((n_rows, n_classes)), np.empty(n_rows, np.int64)
    waiting, fractions = np.empty(n_nodes, np.int64), np.empty(n_nodes)
    x = np.zeros(n_features)
    for row in range(n_rows):
        entries = range(unsigned(row_starts[row]), unsigned(row_starts[row + 1]))
        for i in entries:
            x[np.uint32(features[i])] = values[i]
        waiting[0], fractions[0], n_waiting, reached[row] = 0, 1.0, 1, -1
        while n_waiting:
            n_waiting -= 1
            node, fraction = unsigned(waiting[n_waiting]), fractions[n_waiting]
            while tree.n_children[node]:
                value, threshold = x[unsigned(tree.feature[node])], tree.threshold[node]
                if np.isnan(value):
                    break
                branch = int(value) if np.isnan(threshold) else int(value > threshold)
                node = unsigned(tree.first_child[node] + branch)
            if reached[row] < 0:
                reached[row] = node
            if tree.n_children[node] == 0:
                for k in range(n_classes):
                    probabilities[row, k] += fraction * votes[node, k]
            for branch in range(tree.n_children[node]):
                child = tree.first_child[node] + branch
                waiting[n_waiting], fractions[n_waiting] = child, fraction * shares[child]
                n_waiting += 1
        for i in entries:
            x[np.uint32(features[i])] = 0.0
    return probabilities, reached
