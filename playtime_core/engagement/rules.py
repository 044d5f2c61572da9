"""Trees in plain words, and the list of players at risk."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from playtime_core.engagement.absence import BOOSTING, RULE, TREE, AbsenceModels
from playtime_core.engagement.absence_features import is_whole_number
from playtime_core.engagement.absence_scores import absence_rates
from playtime_core.engagement.cohorts import Cohort
from playtime_core.engagement.labels import ABSENT

# What the players did, by feature. The blank takes an amount, such as "at most 2".
_DID = {
    "days since last seen": "were last seen {} day{s} ago",
    "days since first seen": "were first seen {} day{s} ago",
    "active days": "played on {} day{s}",
    "active days in the window before": "played on {} day{s} of the window before",
    "hours played": "played for {} hour{s}",
    "total events": "had {} event{s}",
    "event types": "had {} kind{s} of event",
    "events per active day": "had {} event{s} per day of play",
    "recent activity": "played on {} of recent days",
    "long term activity": "played on {} of days in the long run",
    "usual gap in days": "usually came back after {} day{s}",
    "usual gaps since last seen": "had been away for {} times their usual gap",
    "trend": "had a trend of {} (-1 is fading, 1 is growing)",
    "progress": "had progress of {}",
    "count": "had {event} {} time{s}",
    "share": "had {event} as {} of their events",
}
_NEVER = {
    "days since last seen": "played on the last day",
    "usual gaps since last seen": "had only just played",
    "active days in the window before": "did not play in the window before",
    "count": "had no {event}",
    "share": "had no {event}",
}


def in_words(bounds: Mapping[str, pd.Interval]) -> str:
    """Word the bounds of a rule, such as "active days is 2 to 3, and trend is above -0.2"."""
    phrases = [
        f"{feature} is {_whole(bound) if is_whole_number(feature) else _fractional(bound)}"
        for feature, bound in bounds.items()
    ]
    return ", and ".join(phrases) or "no test applies"


def as_sentence(bounds: Mapping[str, pd.Interval]) -> str:
    """The same as a sentence: "They played on 2 to 3 days, and had no 'win'."."""
    *most, last = [_did(*pair) for pair in bounds.items()] or ["played at all"]
    return f"They {', '.join([*most, f'and {last}']) if most else last}."


def _did(feature: str, bound: pd.Interval) -> str:
    kind, _, event = feature.partition(" of ")
    name = kind if kind in ("count", "share") else feature
    if bound.right == 0 and name in _NEVER:
        return _NEVER[name].format(event=event)
    if is_whole_number(feature):
        amount = _whole(bound)
    else:
        amount = _fractional(bound, "over", per_cent=name == "share" or name.endswith("activity"))
    plural = "" if amount.split()[-1] == "1" else "s"
    return _DID[name].format(amount, s=plural, event=event)


def _whole(bound: pd.Interval) -> str:
    least, most = max(np.floor(bound.left) + 1, 0), np.floor(bound.right)
    if least == most:
        return f"{least:.0f}"
    if most == np.inf:
        return f"at least {least:.0f}"
    return f"{least:.0f} to {most:.0f}" if least else f"at most {most:.0f}"


def _fractional(bound: pd.Interval, above: str = "above", *, per_cent: bool = False) -> str:
    return " but ".join(
        f"{side} {_number(round(100 * limit, 8))}%" if per_cent else f"{side} {_number(limit)}"
        for side, limit in {above: bound.left, "at most": bound.right}.items()
        if np.isfinite(limit)
    )


def absence_rules(models: AbsenceModels, cohorts: Mapping[str, Cohort]) -> pd.DataFrame:
    """Give a row a leaf, indexed by its node, riskiest first: `number`, `rule`, `probability`.

    For each named cohort there follow NAME_players, and NAME_rate of absence with its 95 %
    interval, NAME_rate_low to NAME_rate_high.
    """
    leaves = models.tree.tree.rules(feature_names=models.columns).set_index("node")
    table = pd.DataFrame(
        {
            "rule": leaves["bounds"].map(in_words),
            "probability": models.tree.probability[leaves.index],
        }
    ).sort_values("probability", ascending=False, kind="stable")
    table.insert(0, "number", np.arange(1, len(table) + 1))
    for name, cohort in cohorts.items():
        rates = absence_rates(cohort.absent, _leaves(models, cohort)).reindex(table.index)
        rates["players"] = rates["players"].fillna(0).astype(int)
        table = table.join(rates.add_prefix(f"{name}_"))
    return table


def absence_nodes(models: AbsenceModels, training: Cohort) -> pd.DataFrame:
    """Give the tree's nodes for `outline_tree`, with the training players' own rates of absence."""
    nodes = models.tree.tree.nodes(feature_names=models.columns)
    leaves, order = _leaves(models, training), nodes["node"].to_numpy()
    gone, players = (
        np.bincount(leaves, weights, len(nodes)) for weights in (training.absent, None)
    )
    for node, parent in zip(order[:0:-1], nodes["parent"].iloc[:0:-1], strict=True):
        gone[parent] += gone[node]  # Children come before their parents.
        players[parent] += players[node]
    rates = {"class": ABSENT, "support": players[order], "confidence": (gone / players)[order]}
    return nodes.assign(**rates)


def outline_tree(nodes: pd.DataFrame) -> pd.DataFrame:
    """Ready `C45Classifier.nodes` for a reader.

    A row is a node: the `branch` that leads to it, the feature that it `tests` (none, for a
    leaf), its `players`, and the `share` of them who have its `label`.
    """
    tests = nodes.groupby("parent")["feature"].first()
    branches = [
        f"{'>' if operator == '>' else '≤'} {_number(value)}" if depth else ""
        for depth, operator, value in nodes[["depth", "operator", "value"]].itertuples(index=False)
    ]
    return nodes[["node", "parent", "depth"]].assign(
        branch=branches,
        tests=nodes["node"].map(tests).fillna(""),
        players=nodes["support"].round().astype(int),
        label=nodes["class"],
        share=nodes["confidence"],
    )


def players_at_risk(models: AbsenceModels, cohort: Cohort) -> pd.DataFrame:
    """Rank the cohort by the tree's `probability` of absence, and give the `rule` behind each.

    Players who share a rule are ordered by the one-line rule, and then by id.
    """
    scores = models.forecast(cohort).scores
    rules = absence_rules(models, {}).loc[_leaves(models, cohort)]
    table = pd.DataFrame(
        {
            "player": scores.index,
            "probability": scores[TREE].to_numpy(),
            "rule_number": rules["number"].to_numpy(),
            "rule": rules["rule"].to_numpy(),
            "boosting_probability": scores[BOOSTING].to_numpy(),
        }
    ).iloc[np.lexsort((-scores[RULE], -scores[TREE]))]
    table.insert(0, "rank", np.arange(1, len(table) + 1))
    return table.reset_index(drop=True)


def _leaves(models: AbsenceModels, cohort: Cohort) -> np.ndarray:
    return models.tree.tree.apply(models.features(cohort).to_numpy())


def _number(value: float) -> str:
    return np.format_float_positional(value + 0.0, trim="-")  # Adding 0.0 drops the sign of -0.0.
