"""The absence tree in plain words, and the list of players at risk."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from playtime_core.engagement.absence import BOOSTING, RULE, TREE, AbsenceModels
from playtime_core.engagement.absence_scores import absence_rates
from playtime_core.engagement.cohorts import Cohort


def in_words(bounds: Mapping[str, pd.Interval]) -> str:
    """Word the bounds of a rule, such as "active days at most 3 and trend above -0.2"."""
    phrases = []
    for feature, bound in bounds.items():
        low, high = (
            np.format_float_positional(end + 0.0, trim="-") for end in (bound.left, bound.right)
        )
        limits = [f"above {low}"] * (bound.left > -np.inf) + [f"at most {high}"] * (
            bound.right < np.inf
        )
        phrases.append(f"{feature} {' but '.join(limits)}")
    return " and ".join(phrases) or "every player"


def absence_rules(models: AbsenceModels, cohorts: Mapping[str, Cohort]) -> pd.DataFrame:
    """Give a row a leaf, indexed by its node, riskiest first: `number`, `rule`, `probability`.

    For each named cohort there follow NAME_players, and NAME_rate of absence with its 95 %
    interval, NAME_low to NAME_high.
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
    """Give the tree's nodes, each with its training players (`support`) and their absence `rate`."""
    nodes = models.tree.tree.nodes(feature_names=models.columns).set_index("node")
    leaves, size = _leaves(models, training), len(nodes)
    gone, players = (np.bincount(leaves, weights, size) for weights in (training.absent, None))
    for node, parent in nodes["parent"].iloc[:0:-1].items():  # Children before their parents.
        gone[parent] += gone[node]
        players[parent] += players[node]
    nodes = nodes.assign(support=players[nodes.index], rate=(gone / players)[nodes.index])
    kept = ["parent", "depth", "is_leaf", "feature", "operator", "value", "support", "rate"]
    return nodes[kept].reset_index()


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
