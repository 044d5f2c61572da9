"""Fit the four models, and write them down as plain data."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from playtime_core.risk.cohorts import Cohort, stack
from playtime_core.risk.dates import Dates
from playtime_core.risk.features import Feature, absence_features, features_by_name, screen_events
from playtime_core.risk.model import RULE, Leaf, Logistic, Model, Rule, Split, Trained, signed_log
from playtime_core.risk.ranking import roc_areas
from playtime_core.risk.tree import (
    FOLDS,
    AbsenceTree,
    boosted_chances,
    fit_boosting,
    grow_tree,
    search_trees,
)
from playtime_core.risk.wording import as_sentence

SEARCH_PLAYERS = 4_000  # The tree's settings are chosen on at most so many rows.
COMMON_EVENTS = 200
# These depend on the window alone, so a longer or shorter log does not move them.
WATCHED = ("active_days", "days_since_last_seen", "total_events", "hours_played")


@dataclass(frozen=True)
class Fit:
    """A `model`, its `training` rows, and its tree's `nodes` and the `search` that sized it."""

    model: Model
    training: Cohort
    nodes: pd.DataFrame
    search: pd.DataFrame


def fit_model(training: dict[Dates, Cohort], *, max_leaves: int, seed: int) -> Fit:
    """Choose the features and the tree's size, and fit the models, on these dates alone."""
    rows, last = stack(list(training.values())), [*training][-1]
    events, absent = screen_events(rows), rows.absent
    features = absence_features(rows, events)
    boosting, some = fit_boosting(features, absent, seed=seed), _thinned(absent, seed)
    search = search_trees(features.iloc[some], absent[some], max_leaves=max_leaves, seed=seed)
    best = next(search.itertuples())
    target = boosted_chances(boosting, features) if best.smoothed else absent
    size = {"max_leaves": best.max_leaves, "leaf_share": best.leaf_share}
    tree = grow_tree(features, absent, target, **size)
    watched = features.filter([Feature(kind).name for kind in WATCHED])
    deciles = watched.quantile(np.arange(1, 10) / 10, interpolation="lower")
    model = Model(
        window=last.window,
        horizon=last.horizon,
        ranking=RULE,
        trained=Trained(
            until=last.until.date(),
            log_days=last.log_days,
            event_shares=rows.event_shares()
            .iloc[rows.nameable()]
            .nlargest(COMMON_EVENTS)
            .to_dict(),
            deciles=deciles.to_dict("list"),
        ),
        events=events,
        rule=_rule(features, absent),
        logistic=fit_logistic(features, absent),
        tree=_leaves(tree, list(features), events),
        boosting=_boosted_trees(boosting, list(features)),
    )
    return Fit(model, rows, tree.outline(features, absent), search)


def _thinned(absent: np.ndarray, seed: int) -> np.ndarray:
    """Keep the same share of each side, but enough of a rare one to fill the folds."""
    rng, share = np.random.default_rng(seed), SEARCH_PLAYERS / len(absent)
    sides = (rng.permutation(np.flatnonzero(side)) for side in (absent, ~absent))
    kept = [rows[: max(round(share * len(rows)), 10 * FOLDS)] for rows in sides]
    return np.sort(np.concatenate(kept))


def fit_logistic(features: pd.DataFrame, absent: np.ndarray) -> Logistic:
    """Ridge regression on standardised logarithms, with scikit-learn's C at 0.1."""
    values = signed_log(features.to_numpy())
    scale = StandardScaler().fit(values)
    fitted = LogisticRegression(C=0.1, solver="newton-cholesky", tol=1e-8)
    weights = fitted.fit(scale.transform(values), absent).coef_[0] / scale.scale_
    terms = zip(features.min(), features.max(), weights, strict=True)
    return Logistic(
        terms=dict(zip(features, terms, strict=True)),
        intercept=fitted.intercept_[0] - weights @ scale.mean_,
    )


def _rule(features: pd.DataFrame, absent: np.ndarray) -> Rule:
    """The best single feature. An imagined exception at each end keeps its chances from 0 and 1."""
    lead = pd.Series(roc_areas(features.to_numpy(), absent), features.columns) - 0.5
    feature = str(lead.abs().idxmax())
    sign: Literal[-1, 1] = 1 if lead[feature] >= 0 else -1
    scores = sign * features[feature].to_numpy()
    steps = IsotonicRegression().fit(np.r_[scores, scores.min(), scores.max()], np.r_[absent, 1, 0])
    points = steps.X_thresholds_.tolist(), steps.y_thresholds_.tolist()
    return Rule(feature=feature, sign=sign, scores=points[0], probabilities=points[1])


def _leaves(tree: AbsenceTree, columns: list[str], events: list[str]) -> list[Leaf]:
    """The riskiest first."""
    features = features_by_name(events)

    def limits(bound: pd.Interval) -> tuple[float | None, float | None]:
        low, high = (None if np.isinf(end) else end for end in (bound.left, bound.right))
        return low, high

    leaves = [
        Leaf(
            rule=as_sentence({features[name]: bound for name, bound in leaf.bounds.items()}),
            probability=tree.probability[leaf.node],
            bounds={name: limits(bound) for name, bound in leaf.bounds.items()},
        )
        for leaf in tree.tree.rules(feature_names=columns).itertuples()
    ]
    return sorted(leaves, key=lambda leaf: -leaf.probability)


def _boosted_trees(
    boosting: HistGradientBoostingClassifier, columns: list[str]
) -> list[Split | float]:
    """scikit-learn has no public way to these trees. A test compares the predictions."""

    def plain(nodes: np.ndarray, at: int) -> Split | float:
        node = nodes[at]
        if node["is_leaf"]:
            return float(node["value"])
        return Split(
            feature=columns[node["feature_idx"]],
            threshold=node["num_threshold"],
            low=plain(nodes, node["left"]),
            high=plain(nodes, node["right"]),
        )

    trees = [plain(tree.nodes, 0) for (tree,) in boosting._predictors]
    return [boosting._baseline_prediction.item(), *trees]
