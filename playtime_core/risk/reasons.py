"""Why the ranking model put each player where they are in the list."""

from collections.abc import Mapping
from functools import cache

import numpy as np
import pandas as pd

from playtime_core.risk.features import Feature, features_by_name
from playtime_core.risk.model import LOGISTIC, RULE, TREE, Model, Split, follow, in_blocks
from playtime_core.risk.wording import as_amount, as_fact, they

MOST_FACTS = 3
LEAST_WEIGHT = 0.25  # Of the weightiest fact's.
ALIKE = "Nothing sets them apart from the other players."
# After a single day of play these hold a stand-in, which is no fact about the player.
_GAPS = ("usual_gap_in_days", "usual_gaps_since_last_seen")


def reasons(model: Model, features: pd.DataFrame, scores: np.ndarray) -> np.ndarray:
    """Set each player against the median player on the other side of the list's mean score.

    The median of the whole list would not do: where most players are at risk, it is one of them.
    """
    found = np.full(len(features), ALIKE, object)
    if len(np.unique(scores)) < 2:
        return found
    riskier = scores > scores.mean()
    for side, sign, others in [(riskier, 1, "safer"), (~riskier, -1, "riskier")]:
        typical = features.apply(_median_of, rows=~side)
        for rows in in_blocks(np.flatnonzero(side)):
            weights = _weights(model, players := features.iloc[rows], typical, sign)
            found[rows] = _sentences(players, weights, typical, others, model.events)
    return found


def _median_of(feature: pd.Series, rows: np.ndarray) -> float:
    return np.quantile(feature.to_numpy()[rows], 0.5, method="lower")


def _weights(model: Model, players: pd.DataFrame, typical: pd.Series, sign: int) -> pd.DataFrame:
    """How far each feature takes a player from `typical`: up the list if `sign` is 1, or down."""
    if model.ranking == RULE:
        return pd.DataFrame({model.rule.feature: 1.0}, players.index)
    if model.ranking == TREE:  # The conditions of a player's rule that `typical` fails.
        failed = [
            [name for name in leaf.bounds if not leaf.allows(name, typical[name])] or leaf.bounds
            for leaf in model.tree
        ]
        by_rule = pd.DataFrame([dict.fromkeys(names, 1.0) for names in failed]).fillna(0)
        return by_rule.iloc[model.rule_numbers(players) - 1]
    if model.ranking == LOGISTIC:
        terms = model.logistic.parts(players) - model.logistic.parts(typical.to_frame().T)
        return sign * pd.DataFrame(terms, columns=list(model.logistic.terms))
    return sign * boosted_parts(model.boosting, players, typical.to_dict())


def boosted_parts(
    trees: list[Split | float], players: pd.DataFrame, typical: Mapping[str, np.ndarray]
) -> pd.DataFrame:
    """Share out each player's log odds, less those of `typical`, among the features.

    A split is credited with the change in where `typical` would end, sent the player's way there.
    """
    columns = {name: np.ascontiguousarray(values) for name, values in players.items()}
    parts = {name: np.zeros(len(players)) for name in columns}

    def descend(node: Split | float, rows: np.ndarray) -> None:
        if isinstance(node, Split):
            low = columns[node.feature][rows] <= node.threshold
            for child, taken in [(node.low, rows[low]), (node.high, rows[~low])]:
                if change := follow(child, typical) - follow(node, typical):
                    parts[node.feature][taken] += change
                descend(child, taken)

    for tree in trees:
        descend(tree, np.arange(len(players)))
    return pd.DataFrame(parts)


def _sentences(
    players: pd.DataFrame, weights: pd.DataFrame, typical: pd.Series, others: str, events: list[str]
) -> list[str]:
    names, values = list(weights), players[list(weights)].to_numpy()
    order = np.argsort(-weights.to_numpy(), axis=1, kind="stable")[:, :MOST_FACTS]
    top = np.take_along_axis(weights.to_numpy(), order, axis=1)
    told = (top > 0) & (top >= LEAST_WEIGHT * top[:, :1])
    first, last = Feature("days_since_first_seen"), Feature("days_since_last_seen")
    once = players[first.name] == players[last.name]
    features = features_by_name(events)

    @cache
    def fact(name: str, value: float, played_once: bool) -> str:
        feature = features[name]
        if played_once and feature.kind in _GAPS:
            return "had no earlier day of play in the log"
        return f"{as_fact(feature, value)} ({others} players: {as_amount(feature, typical[name])})"

    def sentence(places: list[int], own: list[float], kept: list[bool], played_once: bool) -> str:
        each = zip(places, own, kept, strict=True)
        facts = [fact(names[place], value, played_once) for place, value, keep in each if keep]
        return they(list(dict.fromkeys(facts))) if facts else ALIKE

    own = np.take_along_axis(values, order, axis=1)
    return list(map(sentence, order.tolist(), own.tolist(), told.tolist(), once))
