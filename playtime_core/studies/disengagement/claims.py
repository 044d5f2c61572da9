"""Our measure of each claim in published/claims.csv, or why it cannot be taken."""

from collections.abc import Mapping, Sequence
from itertools import product

import pandas as pd

from playtime_core.engagement.baselines import GUESSING, MAJORITY, THRESHOLD
from playtime_core.engagement.labels import LABELS
from playtime_core.engagement.metrics import MEASURES, Scores
from playtime_core.engagement.variants import BOTH, CFS, PLAIN, PROGRESS, VARIANTS, PaperModel
from playtime_core.report.verdicts import Findings

MODERATE_ACCURACY = 0.6
# What each claim about size compares with the plain tree: a model, and a measure of it.
_COMPARED = {
    "progress_shrinks_tree": (PROGRESS, "nodes"),
    "selection_shrinks_tree": (CFS, "nodes"),
    "selection_saves_memory": (CFS, "matrix_bytes"),
    "selection_keeps_few": (CFS, "features"),
}
_NEED_BOTH = ["progress_fades", "stable_collapses", "progress_finds_increasing"]
_NEED_PROGRESS = ["progress_helps", "progress_alone_is_best", *_NEED_BOTH]
_NEED_LATER = [
    "decreasing_lasts",
    "beats_simple_rule",
    "other_labels_fade",
    "other_genres",
    "selection_helps_later",
    *_NEED_BOTH,
]
_NO_PROGRESS = "The log has no progress."


def tree_sizes(models: Sequence[Mapping[str, PaperModel]]) -> pd.DataFrame:
    """By `sample` and `model`, from the `fit` of each sample: its size, memory and time."""
    return pd.DataFrame(
        {
            "sample": number,
            "model": name,
            "features": len(model.columns),
            "nodes": model.tree.n_nodes_,
            "leaves": model.tree.n_leaves_,
            "matrix_bytes": model.matrix_bytes,
            "selection_seconds": model.selection_seconds,
            "tree_seconds": model.tree_seconds,
        }
        for number, fitted in enumerate(models)
        for name, model in fitted.items()
    ).set_index(["sample", "model"])


def size_ratios(sizes: pd.DataFrame) -> pd.DataFrame:
    """Each size over the plain tree's on the same sample: the median, and the middle 95 %."""
    ratios = sizes.div(sizes.xs(PLAIN, level="model"), level=0).rename_axis(columns="measure")
    each = ratios.stack().groupby(["model", "measure"])
    table = {"ratio": each.median(), "low": each.quantile(0.025), "high": each.quantile(0.975)}
    return pd.DataFrame(table)[table["ratio"].index.isin(list(_COMPARED.values()))]


def size_claims(sizes: pd.DataFrame) -> Findings:
    """From `tree_sizes`."""
    ratios, types, found = size_ratios(sizes), sizes["features"].iloc[0], {}
    for claim, (model, measure) in _COMPARED.items():
        if (model, measure) not in ratios.index:
            found[claim] = _NO_PROGRESS
        elif measure != "nodes" and types < 1000:
            found[claim] = f"The claim is about thousands of event types, not {types}."
        elif model == CFS and ratios["low"][CFS, "features"] == 1:
            found[claim] = "CFS keeps every event type."
        else:
            found[claim] = ratios.loc[(model, measure), :]
    return found


def accuracy_claims(folds: Scores, later: Scores | None, why_no_later: str = "") -> Findings:
    """From the balanced scores in cross-validation, and in the later period if there is one."""
    trees, others = [model for model in VARIANTS if model in folds.models], LABELS[1:]
    leads = [_lead(folds, *which) for which in product(trees, LABELS, MEASURES)]
    # Never naming a label is 67 % accurate on it, so accuracy alone would pass an empty tree.
    moderate = [folds.get(PLAIN, label=label) - MODERATE_ACCURACY for label in others]
    moderate += [_lead(folds, PLAIN, label, "precision") for label in others]
    found = {
        "decreasing_in_folds": folds.get(PLAIN, label="decreasing"),
        "beats_guessing_on_all_measures": pd.DataFrame(leads).min(),
        "other_labels": pd.DataFrame(moderate).min(),
        "selection_keeps_accuracy": folds.difference(CFS, PLAIN),
        **dict.fromkeys(_NEED_LATER + _NEED_PROGRESS, _NO_PROGRESS),
        **dict.fromkeys([] if later else _NEED_LATER, why_no_later),
    }
    if PROGRESS in trees:
        found["progress_helps"] = folds.difference(PROGRESS, PLAIN, label="stable")
        found["progress_alone_is_best"] = folds.difference(PROGRESS, BOTH, label="decreasing")
    if later:
        change = {x: later.difference(PLAIN, PLAIN, label=x, other_test=folds) for x in LABELS}
        found["decreasing_lasts"] = change["decreasing"]
        found["other_labels_fade"] = pd.DataFrame([change[label] for label in others]).max()
        rules = [later.difference(PLAIN, rule) for rule in (THRESHOLD, MAJORITY)]
        found["beats_simple_rule"] = pd.DataFrame(rules).min()
        found["other_genres"] = _lead(later, PLAIN, "")
        found["selection_helps_later"] = later.difference(CFS, PLAIN, label="decreasing")
    if later and PROGRESS in trees:
        found["progress_fades"] = later.difference(
            PROGRESS, PROGRESS, label="stable", other_test=folds
        )
        found["stable_collapses"] = later.get(PROGRESS, label="stable", measure="recall")
        found["progress_finds_increasing"] = later.difference(
            PROGRESS, PLAIN, label="increasing", measure="recall"
        )
    for claim in ("selection_keeps_accuracy", "selection_helps_later"):
        if not isinstance(found[claim], str) and not found[claim].any():
            found[claim] = "Selection changes none of the predictions."
    return found


def _lead(scores: Scores, model: str, label: str, measure: str = "accuracy") -> pd.Series:
    """The lead over the expected score of guessing, which is known and so widens no interval."""
    ours, guessed = (scores.get(name, label=label, measure=measure) for name in (model, GUESSING))
    return ours - guessed["value"]
