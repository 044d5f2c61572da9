"""Our figure for each of the second paper's claims about accuracy."""

from itertools import product

import pandas as pd

from playtime_core.engagement.baselines import GUESSING
from playtime_core.engagement.labels import LABELS
from playtime_core.engagement.metrics import ALL, Scores
from playtime_core.engagement.study import Study
from playtime_core.engagement.variants import BOTH, CFS, PLAIN, PROGRESS, VARIANTS
from playtime_core.report.page import Page

_NEED_PROGRESS = ("progress_helps", "progress_alone_is_best", "progress_fades", "stable_collapses")
_NEED_LATER = ("decreasing_later", "other_genres", "selection_helps_later", *_NEED_PROGRESS[2:])
_ALWAYS = ("decreasing_in_folds", "beats_guessing", "other_labels", "selection_keeps_accuracy")


def record_accuracy_claims(
    page: Page,
    game: str,
    study: Study,
    folds: Scores | None,
    later: Scores | None,
    *,
    evidence: str,
) -> None:
    """Record each claim from the balanced scores of one game, or why it cannot be tested."""
    found = accuracy_findings(folds, later) if folds else {}
    for claim in dict.fromkeys(_ALWAYS + _NEED_LATER + _NEED_PROGRESS):
        if claim.startswith("selection") and claim in found and not found[claim].any():
            page.untestable(claim, "Selection changes none of the predictions.", data=game)
        elif claim in found:
            page.finding(claim, *found[claim], data=game, evidence=evidence)
        else:
            obstacle = study.label_obstacle("later") if claim in _NEED_LATER else ""
            reason = study.label_obstacle() or obstacle or "The log has no progress."
            page.untestable(claim, reason, data=game)


def accuracy_findings(folds: Scores, later: Scores | None) -> dict[str, pd.Series]:
    """Give the value and interval of each claim that these scores can test."""
    trees = [model for model in VARIANTS if model in folds.models]
    leads = [_lead(folds, tree, label) for tree, label in product(trees, LABELS)]
    others = [folds.get(PLAIN, label=label) for label in ("increasing", "stable")]
    found = {
        "decreasing_in_folds": folds.get(PLAIN, label="decreasing"),
        "beats_guessing": pd.DataFrame(leads).min(),
        "other_labels": pd.DataFrame(others).min(),
        "selection_keeps_accuracy": folds.difference(CFS, PLAIN),
    }
    if PROGRESS in trees:
        found["progress_helps"] = folds.difference(PROGRESS, PLAIN, label="stable")
        found["progress_alone_is_best"] = folds.difference(PROGRESS, BOTH, label="decreasing")
    if later:
        found["decreasing_later"] = later.get(PLAIN, label="decreasing")
        found["other_genres"] = _lead(later, PLAIN, ALL)
        found["selection_helps_later"] = later.difference(CFS, PLAIN, label="decreasing")
    if later and PROGRESS in trees:
        found["progress_fades"] = later.difference(
            PROGRESS, PROGRESS, label="stable", other_test=folds
        )
        found["stable_collapses"] = later.get(PROGRESS, label="stable", measure="recall")
    return found


def _lead(scores: Scores, model: str, label: str) -> pd.Series:
    """The lead over the expected score of guessing, which is known and so widens no interval."""
    return scores.get(model, label=label) - scores.get(GUESSING, label=label)["value"]
