"""The paper's measures (equations 1 to 4, and Weka's RMSE), with bootstrap intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from playtime_core.stats import LIMITS

MEASURES = ("recall", "precision", "F-measure", "accuracy")


@dataclass(frozen=True)
class Trial:
    """One test of several models on the same players.

    `probabilities` holds a players × labels array for each model, with the labels in sorted order.
    A model predicts its most probable label, unless `guesses` holds its predictions as positions.
    """

    labels: np.ndarray
    probabilities: dict[str, np.ndarray]
    guesses: dict[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of_predictions(cls, labels: np.ndarray, predicted: Mapping[str, np.ndarray]) -> Self:
        """From the label that each model gave each player."""
        classes = np.unique(labels)
        certain = {name: 1.0 * (said[:, None] == classes) for name, said in predicted.items()}
        return cls(labels, certain)

    @cached_property
    def classes(self) -> list[str]:
        return np.unique(self.labels).tolist()

    @cached_property
    def actual(self) -> np.ndarray:
        """Each player's label, as a position in `classes`."""
        return np.searchsorted(self.classes, self.labels)

    def predictions(self) -> np.ndarray:
        """Give players × models positions in `classes`."""
        models = self.probabilities.items()
        return np.column_stack([self.guesses.get(name, p.argmax(axis=1)) for name, p in models])


@dataclass(frozen=True)
class Scores:
    """What `score_trials` found.

    `table` has a `value` with its 95 % interval (`low`, `high`) by `model`, `label` and `measure`;
    RMSE is the paper's own figure of spread, and has no interval. `confusion` has the mean number
    of `players` by `model`, `actual` and `predicted` label. `draws` has a row a resample.
    """

    table: pd.DataFrame
    confusion: pd.DataFrame
    draws: pd.DataFrame

    @property
    def models(self) -> list[str]:
        return list(self.table["model"].unique())

    @property
    def _overall(self) -> str:
        return self.table["label"].iloc[-1]

    def get(self, model: str, *, label: str = "", measure: str = "accuracy") -> pd.Series:
        """Give one `value`, `low` and `high`: on one label, or by default on all together."""
        return self._by_row.loc[(model, label or self._overall, measure)].rename(None)

    @cached_property
    def _by_row(self) -> pd.DataFrame:
        return self.table.set_index(["model", "label", "measure"]).sort_index()

    def difference(
        self,
        model: str,
        other: str,
        *,
        label: str = "",
        measure: str = "accuracy",
        other_test: "Scores | None" = None,
    ) -> pd.Series:
        """Give `model` minus `other`, with an interval over the same resamples.

        If `other` was scored in an `other_test`, the resamples are independent instead.
        """
        second, label = other_test or self, label or self._overall
        ours, theirs = (
            scores.get(name, label=label, measure=measure)
            for scores, name in ((self, model), (second, other))
        )
        gaps = self.draws[model, label, measure] - second.draws[other, label, measure]
        low, high = gaps.quantile(LIMITS)
        return pd.Series({"value": ours["value"] - theirs["value"], "low": low, "high": high})


def class_measures(confusion: np.ndarray) -> np.ndarray:
    """Turn (..., actual, predicted) counts into each measure for each label, then overall accuracy.

    Each label is scored against the other two. A ratio of nothing is 0, as in the paper's Fig. 7.
    It takes whole stacks of matrices, which scikit-learn does not, so that resampling is cheap.
    """
    total = confusion.sum(axis=(-2, -1))[..., None]
    hits = np.diagonal(confusion, axis1=-2, axis2=-1)
    actual, predicted = confusion.sum(axis=-1), confusion.sum(axis=-2)
    ratios = [
        (hits, actual),
        (hits, predicted),
        (2 * hits, actual + predicted),
        (total - actual - predicted + 2 * hits, total),
        (hits.sum(axis=-1, keepdims=True), total),
    ]
    return np.concatenate([top / np.where(base > 0, base, 1) for top, base in ratios], axis=-1)


def score_trials(
    trials: Sequence[Trial], *, resamples: int, seed: int, shares: pd.Series | None = None
) -> Scores:
    """Average the measures over `trials`, and put intervals on them.

    Each resample takes the trials in turn and redraws that trial's players within their labels,
    so an interval spans both the choice of training sample and the choice of test players.
    `shares`, by label, reweights the players to other class shares than the trials have.
    """
    rng = np.random.default_rng(seed)
    models, classes = list(trials[0].probabilities), trials[0].classes
    overall = "all three" if len(classes) == 3 else "all"
    rows = [*((label, name) for name in MEASURES for label in classes), (overall, "accuracy")]
    each = -(-resamples // len(trials))
    matrices = np.stack([_confusions(trial, each, rng, shares) for trial in trials])
    measures = class_measures(matrices)  # trial, draw, model, row; draw 0 is the trial itself
    columns = pd.MultiIndex.from_tuples(
        [(model, *row) for model in models for row in rows], names=["model", "label", "measure"]
    )
    draws = pd.DataFrame(measures[:, 1:].reshape(-1, len(columns)), columns=columns)
    table = pd.DataFrame({"low": draws.quantile(LIMITS[0]), "high": draws.quantile(LIMITS[1])})
    table.insert(0, "value", measures[:, 0].mean(axis=0).ravel())
    rmse = pd.DataFrame([_rmse(trial, shares) for trial in trials]).mean()[models].to_numpy()
    errors = pd.DataFrame({"model": models, "label": overall, "measure": "RMSE", "value": rmse})
    cells = pd.MultiIndex.from_product(
        [models, classes, classes], names=["model", "actual", "predicted"]
    )
    confusion = pd.DataFrame({"players": matrices[:, 0].mean(axis=0).ravel()}, index=cells)
    table = pd.concat([table.reset_index(), errors], ignore_index=True)
    return Scores(table, confusion.reset_index(), draws)


def _weights(trial: Trial, shares: pd.Series | None) -> np.ndarray:
    """Give the weight of one player of each label."""
    if shares is None:
        return np.ones(len(trial.classes))
    present = np.bincount(trial.actual) / len(trial.labels)
    return (shares[trial.classes] / shares.sum()).to_numpy() / present


def _confusions(
    trial: Trial, draws: int, rng: np.random.Generator, shares: pd.Series | None
) -> np.ndarray:
    """Give (1 + draws, model, actual, predicted) counts: the trial, then its resamples."""
    predictions, rows = trial.predictions(), []
    for label, weight in enumerate(_weights(trial, shares)):
        # Players on whom every model says the same are interchangeable, so draw their number.
        patterns, sizes = _count_rows(predictions[trial.actual == label])
        drawn = np.vstack([sizes, rng.multinomial(sizes.sum(), sizes / sizes.sum(), draws)])
        rows.append(weight * np.einsum("dk,kmp->dmp", drawn, np.eye(len(trial.classes))[patterns]))
    return np.stack(rows, axis=2)


def _count_rows(positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the distinct rows in order, and their counts: `np.unique(axis=0)`, but sooner."""
    small = positions.astype(np.min_scalar_type(positions.max()))
    ordered = small[np.lexsort(small.T[::-1])]
    starts = np.flatnonzero(np.r_[True, (ordered[1:] != ordered[:-1]).any(axis=1)])
    return ordered[starts], np.diff(starts, append=len(ordered))


def _rmse(trial: Trial, shares: pd.Series | None) -> dict[str, float]:
    """Weka's root mean squared error: of the class probabilities, over players and classes."""
    truth = np.eye(len(trial.classes))[trial.actual]
    weights = np.repeat(_weights(trial, shares)[trial.actual], len(trial.classes))
    return {
        model: np.sqrt(np.average(((found - truth) ** 2).ravel(), weights=weights))
        for model, found in trial.probabilities.items()
    }
