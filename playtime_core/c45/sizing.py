"""Cut a tree back to a number of leaves. This is no part of C4.5 or J48."""

import numpy as np
from scipy.special import xlogy

from playtime_core.c45.tree import EPSILON, Tree


def limit_leaves(tree: Tree, max_leaves: int) -> None:
    """Keep, of all cuts with at most `max_leaves` leaves, the one of least training log loss.

    Log loss rewards a split that separates low from high probabilities even when both sides have
    the same majority, so the small tree ranks rows well. The tree must be compact.
    """
    weights = tree.class_weights
    totals = weights.sum(axis=1)
    # Each leaf costs a trifle, so that a split which gains nothing is not kept.
    as_leaf = xlogy(totals, totals) - xlogy(weights, weights).sum(axis=1) + EPSILON
    room = {0: max_leaves}  # The most leaves that a node could be given.
    for node in np.flatnonzero(tree.n_children).tolist():
        if room.get(node, 0) >= tree.n_children[node]:
            room |= dict.fromkeys(tree.children(node), room[node] - tree.n_children[node] + 1)

    losses: dict[int, np.ndarray] = {}  # By node, then by its exact number of leaves.
    allotted = {}  # By node, then by the leaves that it shares with its earlier siblings.
    for node in reversed(room):
        loss = np.zeros(1)
        for child in tree.children(node):
            if child in room:
                loss, allotted[child] = _combine(loss, losses.pop(child), room[node])
        losses[node] = np.concatenate([[np.inf, as_leaf[node]], loss[2:]])

    waiting = [(0, int(losses[0].argmin()))]
    while waiting:
        node, n_leaves = waiting.pop()
        if n_leaves == 1:
            tree.n_children[node] = 0
        for child in reversed(tree.children(node)):
            waiting.append((child, allotted[child][n_leaves]))
            n_leaves -= allotted[child][n_leaves]


def _combine(first: np.ndarray, second: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Give the least joint loss by number of leaves, and how many of them go to the second."""
    joint = np.full((len(second), len(first) + len(second) - 1), np.inf)
    to_second = np.arange(len(second))[:, None]
    joint[to_second, to_second + np.arange(len(first))] = second[:, None] + first
    joint = joint[:, : most + 1]
    return joint.min(axis=0), joint.argmin(axis=0)
