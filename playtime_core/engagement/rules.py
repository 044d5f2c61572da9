"""Trees in plain words, and the list of players at risk."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from playtime_core.engagement.absence import BOOSTING, RULE, TREE, AbsenceModels
from playtime_core.engagement.absence_scores import absence_rates
from playtime_core.engagement.absence_words import in_words, plain_number
from playtime_core.engagement.cohorts import Cohort
from playtime_core.engagement.labels import ABSENT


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
        f"{'>' if operator == '>' else '≤'} {plain_number(value)}" if depth else ""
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
