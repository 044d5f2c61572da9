"""A tree as J48's text, and as a table of nodes with their rules."""

import math
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

import numpy as np
import pandas as pd

from playtime_core.c45.inputs import Categories
from playtime_core.c45.tree import EPSILON, Tree, majority
from playtime_core.words import plain_number

_ANY_NUMBER = pd.Interval(-np.inf, np.inf)


def as_text(
    tree: Tree, names: list[str], categories: Categories, classes: np.ndarray, *, pruned: bool
) -> str:
    labels = majority(tree.voting_weights())
    lines = []
    for node, parent, depth in _depth_first(tree):
        line = ""
        if depth:
            operator, value = _test(tree, categories, parent, node)
            shown = value if operator == "=" else _six_decimals(value)
            line = f"{'|   ' * (depth - 1)}{names[tree.feature[parent]]} {operator} {shown}"
        if not tree.n_children[node]:
            line += f": {classes[labels[node]]} ({_counts(tree.class_weights[node], labels[node])})"
        lines.append(line)
    return (
        f"J48 {'pruned' if pruned else 'unpruned'} tree\n{'-' * 18}\n"
        + "\n".join(lines)
        + f"\n\nNumber of Leaves  : \t{np.sum(tree.n_children == 0)}\n"
        + f"\nSize of the tree : \t{len(lines)}\n"
    )


def as_table(
    tree: Tree, names: list[str], categories: Categories, classes: np.ndarray
) -> pd.DataFrame:
    votes = tree.voting_weights()
    labels, probabilities = majority(votes), votes / votes.sum(axis=1, keepdims=True)
    bounds: dict[int, dict[str, Any]] = {0: {}}
    phrases: dict[int, dict[str, str]] = {0: {}}
    records = []
    for node, parent, depth in _depth_first(tree):
        name, operator, value, condition = None, None, None, ""
        if depth:
            name = names[tree.feature[parent]]
            operator, value = _test(tree, categories, parent, node)
            bounds[node] = bounds[parent] | {name: _narrow(bounds[parent], name, operator, value)}
            phrases[node] = phrases[parent] | {name: _phrase(name, bounds[node][name])}
            condition = _phrase(name, _narrow({}, name, operator, value))
        records.append(
            {
                "node": node,
                "parent": parent,
                "depth": depth,
                "is_leaf": not tree.n_children[node],
                "feature": name,
                "operator": operator,
                "value": value,
                "condition": condition,
                "rule": " and ".join(phrases[node].values()),
                "bounds": bounds[node],
                "class": classes[labels[node]],
                "support": tree.class_weights[node].sum(),
                "confidence": probabilities[node, labels[node]],
            }
            | {f"weight_{c}": w for c, w in zip(classes, tree.class_weights[node], strict=True)}
        )
    return pd.DataFrame(records)


def _depth_first(tree: Tree) -> Iterator[tuple[int, int, int]]:
    """Yield each node with its parent and depth, in the order of the printed tree."""
    waiting = [(0, -1, 0)]
    while waiting:
        node, parent, depth = waiting.pop()
        yield node, parent, depth
        waiting.extend((child, node, depth + 1) for child in reversed(tree.children(node)))


def _test(tree: Tree, categories: Categories, parent: int, child: int) -> tuple[str, Any]:
    branch = child - tree.first_child[parent]
    if np.isnan(tree.threshold[parent]):
        return "=", categories[tree.feature[parent]][branch]
    return ">" if branch else "<=", float(tree.threshold[parent])


def _narrow(bounds: dict[str, Any], name: str, operator: str, value: Any) -> Any:
    if operator == "=":
        return [value]
    old = bounds.get(name, _ANY_NUMBER)
    if operator == ">":
        return pd.Interval(min(max(old.left, value), old.right), old.right)
    return pd.Interval(old.left, max(min(old.right, value), old.left))


def _phrase(name: str, bound: Any) -> str:
    """Word a bound with every digit, so that the words select the same rows as the tree."""
    if not isinstance(bound, pd.Interval):
        return f"{name} = {bound[0]}"
    low, high = (repr(float(end)).removesuffix(".0") for end in (bound.left, bound.right))
    if bound.left == -np.inf:
        return f"{name} <= {high}"
    return f"{name} > {low}" if bound.right == np.inf else f"{low} < {name} <= {high}"


def _six_decimals(number: float) -> str:
    """Round as Java does: by the exact value, but with no digits beyond the shortest form's."""
    rounded, shortest = (
        Decimal(form).quantize(Decimal("1e-6"), ROUND_HALF_UP, Context(prec=400))
        for form in (number, repr(number))
    )
    rounded = shortest if float(shortest) == number else rounded
    return f"{rounded:f}".rstrip("0").removesuffix(".")


def _counts(class_weights: np.ndarray, label: int) -> str:
    total = class_weights.sum()
    errors = total - class_weights[label]
    shown = (total, errors) if errors > EPSILON else (total,)
    return "/".join(str(math.floor(100 * weight + 0.5) / 100) for weight in shown)


def outline(nodes: pd.DataFrame) -> pd.DataFrame:
    """Ready `C45Classifier.nodes` for a reader.

    A row is a node: the `branch` that leads to it, the feature that it `tests` (none, for a
    leaf), its `players`, and the `share` of them who have its `label`.
    """
    tests = nodes.groupby("parent")["feature"].first()
    signs = {">": ">", "<=": "≤"}
    branches = [
        f"{signs[sign]} {plain_number(round(value, 6))}"
        if sign in signs
        else f"is {value}"
        if depth
        else ""
        for depth, sign, value in nodes[["depth", "operator", "value"]].itertuples(index=False)
    ]
    return nodes[["node", "parent", "depth"]].assign(
        branch=branches,
        tests=nodes["node"].map(tests).fillna(""),
        players=nodes["support"].round().astype(int),
        label=nodes["class"],
        share=nodes["confidence"],
    )
