"""Slow, obvious twins of the compiled code, on dense arrays and by recursion.

`sizes` gives each column's number of categories, and 0 for a numeric one.
"""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from scipy.stats import entropy, norm

EPSILON = 1e-6
Z = norm.isf(0.25)


def bits(weights):
    shares = weights[weights > 0] / weights.sum()
    return -shares @ np.log2(shares)


@dataclass
class Node:
    totals: np.ndarray
    feature: int = -1
    threshold: float | None = None
    children: list = field(default_factory=list)

    def branches(self, X):
        x = X[:, self.feature]
        return x if self.threshold is None else np.where(np.isnan(x), np.nan, x > self.threshold)

    def divide(self, X, w, n_branches):
        """Give each branch's weight of every row."""
        branches = self.branches(X)
        known = np.array([w * (branches == b) for b in range(n_branches)])
        shares = (
            known.sum(axis=1) / known.sum() if known.any() else np.ones(n_branches) / n_branches
        )
        return known + np.outer(shares, w * np.isnan(branches))

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()

    def leaves(self):
        return [node for node in self.walk() if not node.children]

    def predict_proba(self, x, parent=None):
        if not self.children:
            votes = self.totals if self.totals.sum() > EPSILON else parent.totals
            return votes / votes.sum()
        branch = self.branches(x[None])[0]
        if not np.isnan(branch):
            return self.children[int(branch)].predict_proba(x, self)
        parts = [child.totals.sum() * child.predict_proba(x, self) for child in self.children]
        return sum(parts) / self.totals.sum()


def gain_and_spread(branches, n_branches, y, w):
    table = np.array([np.bincount(y, w * (branches == b)) for b in range(n_branches)])
    sizes = table.sum(axis=1)
    after = sum(size * bits(row) for size, row in zip(sizes, table, strict=True))
    gain = (sizes.sum() * bits(table.sum(axis=0)) - after) / w.sum()
    return gain, bits(np.append(sizes, w[np.isnan(branches)].sum())), sizes


def best_test(x, size, y, w):
    """Give the gain, gain ratio and threshold of one column's test, or None."""
    if size:
        gain, spread, sizes = gain_and_spread(x, size, y, w)
        return (gain, gain / spread, None) if np.sum(sizes > 2 - EPSILON) >= 2 else None
    known = ~np.isnan(x)
    least = np.clip(0.1 * w[known].sum() / (y.max() + 1), 2, 25)
    best, n_candidates = (0, 0, 0), 0
    for low, high in pairwise(np.unique(x[known & (w > 0)])):
        gain, spread, sizes = gain_and_spread(np.where(known, x > low, np.nan), 2, y, w)
        if low + 1e-5 < high and sizes.min() > least - EPSILON:
            n_candidates += 1
            if gain - best[0] > EPSILON:
                best = gain, spread, x[x <= (low + high) / 2].max()
    gain = best[0] - np.log2(max(n_candidates, 1)) / w.sum()
    return (gain, gain / best[1], best[2]) if gain > EPSILON else None


def grow(X, sizes, y, w):
    node = Node(np.bincount(y, w))
    if w.sum() < 4 - EPSILON or w.sum() - node.totals.max() < EPSILON:
        return node
    tests = {j: test for j, size in enumerate(sizes) if (test := best_test(X[:, j], size, y, w))}
    many = sizes > 0.3 * len(y) - EPSILON
    gains = [test[0] for j, test in tests.items() if many.all() or not many[j]]
    record = 0
    for j, (gain, ratio, threshold) in tests.items():
        if gains and gain >= np.mean(gains) - 1e-3 and ratio - record > EPSILON:
            node.feature, node.threshold, record = j, threshold, ratio
    if record:
        node.children = [grow(X, sizes, y, v) for v in node.divide(X, w, sizes[node.feature] or 2)]
    return node


def errors(totals):
    return totals.sum() - totals.max()


def collapse(node):
    if sum(errors(leaf.totals) for leaf in node.leaves()) >= errors(node.totals) - 1e-3:
        node.children = []
    for child in node.children:
        collapse(child)


def pessimistic(n, e, z=Z):
    if n < EPSILON:
        return 0
    if e < 1:
        return (1 - e) * n * (1 - 0.25 ** (1 / n)) + e * pessimistic(n, 1)
    if e + 0.5 >= n:
        return max(n, e)
    f = (e + 0.5) / n
    return n * (f + z**2 / 2 / n + z * np.sqrt(f * (1 - f) / n + z**2 / 4 / n**2)) / (1 + z**2 / n)


def estimate(node, X, y, w):
    if not node.children:
        return pessimistic(w.sum(), errors(np.bincount(y, w)))
    parts = node.divide(X, w, len(node.children))
    return sum(estimate(child, X, y, v) for child, v in zip(node.children, parts, strict=True))


def prune(node, X, y, w):
    node.totals = np.bincount(y, w)
    if not node.children:
        return
    for child, v in zip(node.children, node.divide(X, w, len(node.children)), strict=True):
        prune(child, X, y, v)
    most = max(child.totals.sum() for child in node.children)
    largest = [child for child in node.children if child.totals.sum() > most - EPSILON][-1]
    as_leaf, as_tree, raised = (estimate(n, X, y, w) for n in (Node(node.totals), node, largest))
    if as_leaf < min(as_tree, raised) + 0.1 + EPSILON:
        node.children = []
    elif raised < as_tree + 0.1 + EPSILON:
        vars(node).update(vars(largest))
        prune(node, X, y, w)


def c45(X, sizes, y):
    root = grow(X, sizes, y, np.ones(len(y)))
    collapse(root)
    prune(root, X, y, np.ones(len(y)))
    return root


def cuts(x, y):
    """Give Fayyad and Irani's cuts of known values."""
    candidates = np.unique(x)[:-1]
    if not len(candidates):
        return []
    after = [sum(s.sum() * bits(np.bincount(y[s])) for s in (x <= c, x > c)) for c in candidates]
    cut = candidates[np.argmin(np.round(after, 10))]
    parts = y, y[x <= cut], y[x > cut]
    (k, h), (k1, h1), (k2, h2) = ((len(set(part)), bits(np.bincount(part))) for part in parts)
    cost = np.log2(len(candidates) * (3**k - 2)) - k * h + k1 * h1 + k2 * h2
    if len(y) * h - min(after) <= max(cost, 1e-10):
        return []
    return [*cuts(x[x <= cut], y[x <= cut]), cut, *cuts(x[x > cut], y[x > cut])]


def discretise(x, size, y):
    known = ~np.isnan(x)
    return x if size else np.where(known, np.searchsorted(cuts(x[known], y[known]), x), np.nan)


def symmetrical_uncertainty(a, b):
    """Give it for two binned columns that have at least one complete row."""
    in_a, in_b = (v[:, None] == np.unique(v[~np.isnan(v)]) for v in (a, b))
    complete = in_a.T @ in_b.astype(float)
    table = complete * (1 + np.sum(np.isnan(a) & np.isnan(b)) / complete.sum())
    table += np.outer(in_a.sum(axis=0) / in_a.sum(), in_b[np.isnan(a)].sum(axis=0))
    table += np.outer(in_a[np.isnan(b)].sum(axis=0), in_b.sum(axis=0) / in_b.sum())
    apart = entropy(table.sum(axis=0)) + entropy(table.sum(axis=1))
    return 0 if min(table.shape) == 1 else 2 * (apart - entropy(table.ravel())) / apart
