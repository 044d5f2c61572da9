"""Fit the four models, and write them down as plain data."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from playtime_core.engagement.absence import AbsenceModels, OneLineRule, fit_absence_models
from playtime_core.engagement.absence_words import as_sentence
from playtime_core.engagement.cohorts import Cohort
from playtime_core.engagement.rules import absence_rules
from playtime_core.risk.dates import Dates
from playtime_core.risk.model import RULE, Leaf, Logistic, Model, Rule, Split, Trained, signed_log
from playtime_core.risk.windows import stack

SEARCH_PLAYERS = 4_000  # The tree's settings are chosen on at most so many rows.
COMMON_EVENTS = 200
# These depend on the window alone, so a longer or shorter log does not move them.
WATCHED = ("active days", "days since last seen", "total events", "hours played")


@dataclass(frozen=True)
class Fit:
    """The plain `model`, with the estimators that it came from and their `training` rows."""

    model: Model
    estimators: AbsenceModels
    training: Cohort


def fit_model(training: dict[Dates, Cohort], *, max_leaves: int, seed: int) -> Fit:
    """Learn from these dates' players and outcomes, and from nothing else."""
    rows, last = stack(list(training.values())), [*training][-1]
    found = fit_absence_models(
        rows, max_leaves=max_leaves, seed=seed, search_players=SEARCH_PLAYERS
    )
    features = found.features(rows)
    deciles = features.filter(WATCHED).quantile(np.arange(1, 10) / 10, interpolation="lower")
    model = Model(
        window=last.window,
        horizon=last.horizon,
        ranking=RULE,
        trained=Trained(
            until=last.until.date(),
            log_days=last.log_days,
            event_shares=rows.event_shares().nlargest(COMMON_EVENTS).to_dict(),
            deciles=deciles.to_dict("list"),
        ),
        events=found.events,
        rule=_rule(found.rule, features, rows.absent),
        logistic=fit_logistic(features, rows.absent),
        tree=_leaves(found),
        boosting=_boosted_trees(found.boosting, found.columns),
    )
    return Fit(model, found, rows)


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


def _rule(rule: OneLineRule, features: pd.DataFrame, absent: np.ndarray) -> Rule:
    """An imagined exception at each end keeps the probabilities from 0 and 1."""
    scores = rule.score(features)
    steps = IsotonicRegression().fit(np.r_[scores, scores.min(), scores.max()], np.r_[absent, 1, 0])
    return Rule.model_validate(
        {
            "feature": rule.feature,
            "sign": rule.sign,
            "scores": steps.X_thresholds_.tolist(),
            "probabilities": steps.y_thresholds_.tolist(),
        }
    )


def _leaves(found: AbsenceModels) -> list[Leaf]:
    bounds = found.tree.tree.rules(feature_names=found.columns).set_index("node")["bounds"]

    def limits(bound: pd.Interval) -> tuple[float | None, float | None]:
        low, high = (None if np.isinf(one) else one for one in (bound.left, bound.right))
        return low, high

    return [
        Leaf(
            rule=as_sentence(bounds[leaf.Index]),
            probability=leaf.probability,
            bounds={name: limits(bound) for name, bound in bounds[leaf.Index].items()},
        )
        for leaf in absence_rules(found, {}).itertuples()
    ]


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
