import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from playtime_core.engagement import score_trials
from playtime_core.engagement.labels import LABELS
from playtime_core.engagement.metrics import Trial, _count_rows

CLASSES = np.array(LABELS)


def noisy_trial(rng, players=300, skill=0.4):
    truth = rng.permutation(np.arange(players) % 3)
    chances = rng.dirichlet(np.ones(3), players) + skill * np.eye(3)[truth]
    chances /= chances.sum(axis=1, keepdims=True)
    return Trial(CLASSES[truth], {"a": chances, "never": np.tile([0.0, 1, 0], (players, 1))}, {})


@pytest.mark.parametrize("shares", [None, {"decreasing": 1, "increasing": 2, "stable": 7}])
@pytest.mark.parametrize("model", ["a", "never"])
def test_measures_match_scikit_learn(model, shares):
    trial = noisy_trial(np.random.default_rng(0))
    scores = score_trials([trial], resamples=20, seed=0, shares=shares and pd.Series(shares))
    said = CLASSES[trial.probabilities[model].argmax(axis=1)]
    weight = {"sample_weight": shares and [shares[label] for label in trial.labels]}
    for label in LABELS:
        pair = trial.labels == label, said == label
        precision, recall, f, _ = metrics.precision_recall_fscore_support(
            *pair, average="binary", zero_division=0, **weight
        )
        expected = {"precision": precision, "recall": recall, "F-measure": f}
        expected["accuracy"] = metrics.accuracy_score(*pair, **weight)
        found = {name: scores.get(model, label=label, measure=name)["value"] for name in expected}
        assert found == pytest.approx(expected)
    assert scores.get(model)["value"] == pytest.approx(
        metrics.accuracy_score(trial.labels, said, **weight)
    )
    error = metrics.mean_squared_error(
        trial.labels[:, None] == CLASSES, trial.probabilities[model], **weight
    )
    assert scores.get(model, measure="RMSE")["value"] == pytest.approx(np.sqrt(error))
    grid = scores.confusion.query("model == @model")["players"].to_numpy().reshape(3, 3)
    expected = metrics.confusion_matrix(trial.labels, said, normalize="all", **weight)
    assert grid / grid.sum() == pytest.approx(expected)


def test_intervals_cover_the_true_accuracy():
    rng = np.random.default_rng(1)
    truth = score_trials([noisy_trial(rng, 60_000)], resamples=20, seed=0).get("a")["value"]
    found = [score_trials([noisy_trial(rng)], resamples=300, seed=k).get("a") for k in range(100)]
    assert 88 <= sum(one["low"] <= truth <= one["high"] for one in found) <= 99


def test_differences_are_paired():
    trial = noisy_trial(np.random.default_rng(2))
    trial.probabilities["twin"] = trial.probabilities["a"]
    scores = score_trials([trial], resamples=100, seed=0)
    assert list(scores.difference("a", "twin")) == [0, 0, 0]
    assert scores.difference("a", "never")["low"] > 0


def test_an_interval_spans_the_training_samples():
    rng = np.random.default_rng(3)
    trials = [noisy_trial(rng, 3000, skill) for skill in (0, 5)]
    found = score_trials(trials, resamples=100, seed=0).get("a")
    assert found["low"] < 0.35 and found["high"] == 1


def test_rows_are_counted_as_numpy_counts_them():
    rows = np.random.default_rng(0).integers(3, size=(500, 5))
    np.testing.assert_equal(_count_rows(rows), np.unique(rows, axis=0, return_counts=True))
