from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import accuracy_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

from playtime_core import InputError
from playtime_core.c45 import C45Classifier
from playtime_core.data.simulated_events import GAMES, simulate_events
from playtime_core.engagement import (
    PaperProtocol,
    cross_validate_variants,
    prepare_study,
    score_trials,
)
from playtime_core.engagement.baselines import FUTURE_QUARTILE, QUARTILE, baseline_probabilities
from playtime_core.engagement.variants import VARIANTS, fit_variant
from playtime_core.log import read_events
from playtime_core.selection import CFSSelector
from playtime_core.studies.disengagement import size_ratios
from tests.engagement.conftest import FOOTBALL, shuffled


def score(trials):
    return score_trials(trials, resamples=40, seed=0)


def test_folds_match_a_scikit_learn_pipeline_with_selection_inside(study):
    sample = PaperProtocol().sample(study.training)
    X, y = sample.counts, sample.labels
    with joblib.parallel_config(n_jobs=2):
        found = cross_validate_variants(X, y, progress=sample.progress, folds=3, seed=5)
    folds = StratifiedKFold(3, shuffle=True, random_state=5)
    wide = np.column_stack([X.toarray(), sample.progress])
    tree, selecting = C45Classifier(), make_pipeline(CFSSelector(), C45Classifier())
    twins = [(tree, X), (selecting, X), (tree, wide), (selecting, wide)]
    for variant, (model, matrix) in zip(VARIANTS, twins, strict=True):
        expected = cross_val_predict(model, matrix, y, cv=folds, method="predict_proba")
        assert found[variant] == pytest.approx(expected)


def test_selecting_outside_the_folds_finds_skill_in_noise():
    rng = np.random.default_rng(0)
    X, y = sparse.csr_matrix(rng.random((90, 3000)) < 0.15, dtype=float), np.arange(90) % 3
    inside, outside = (
        cross_validate_variants(X, y, variants=["CFS"], folds=5, select_inside=where)["CFS"]
        for where in (True, False)
    )
    assert np.mean(inside.argmax(axis=1) == y) < 0.45 < np.mean(outside.argmax(axis=1) == y)


def test_an_empty_selection_gives_one_leaf():
    X, y = sparse.csr_matrix(np.ones((6, 2))), np.arange(6) % 3
    model = fit_variant(X, y, "CFS", columns=np.array([], dtype=int))
    assert model.predict_proba(X, None) == pytest.approx(np.full((6, 3), 1 / 3))
    assert len(model.nodes(["a", "b"])) == 1


def test_without_progress_two_variants_run_and_few_players_get_fewer_folds(study):
    training = replace(study.training, players=study.training.players.drop(columns="progress"))
    protocol = PaperProtocol(per_class=2)
    assert protocol.usable_folds(training) == 2
    assert set(VARIANTS) & set(protocol.cross_validate(training).probabilities) == {"plain", "CFS"}


def test_only_the_labels_own_quartile_knows_the_future(study):
    sample, later = PaperProtocol().sample(study.training), study.later
    before, after = (
        baseline_probabilities(sample, test, majority="stable")
        for test in (later, shuffled(later, seed=0))
    )
    assert [name for name in before if (before[name] != after[name]).any()] == [FUTURE_QUARTILE]


def test_the_later_test_is_balanced_and_natural(study):
    tests = PaperProtocol(later_per_class=40).test_later(study.training, study.later, samples=2)
    assert [list(np.unique(t.labels, return_counts=True)[1]) for t in tests["balanced"]] == [
        [40] * 3
    ] * 2
    natural = score(tests["natural"])
    stable = np.mean(study.later.labels == "stable")
    assert natural.get("majority class")["value"] == pytest.approx(stable)
    assert natural.get("random guessing")["value"] == pytest.approx(1 / 3, abs=0.03)


def test_sizes_are_compared_within_a_sample():
    index = pd.MultiIndex.from_product([range(3), ["plain", "CFS"]], names=["sample", "model"])
    ratios = size_ratios(pd.DataFrame({"nodes": [10, 5, 100, 25, 4, 4]}, index))
    assert list(ratios.loc[("CFS", "nodes"), :]) == pytest.approx([0.5, 0.2625, 0.975])


def check_planted_causes_are_found(game, study):
    protocol = PaperProtocol()
    sample = protocol.sample(study.training)
    model = fit_variant(sample.counts, sample.labels, "CFS")
    assert set(game.causes) <= set(model.feature_names(sample.events))
    assert set(game.causes) <= set(model.nodes(sample.events).query("depth < 5")["tests"])
    scores = score(protocol.test_later(study.training, study.later)["balanced"])
    assert scores.difference("CFS", QUARTILE)["low"] > 0


def check_shuffled_labels_give_chance(training):
    trial = PaperProtocol(folds=3).cross_validate(shuffled(training))
    scores, three_errors = score([trial]), 3 * np.sqrt(2 / 9 / len(trial.labels))
    for model in (*VARIANTS, QUARTILE):
        assert scores.get(model)["value"] == pytest.approx(1 / 3, abs=three_errors)


def test_the_planted_causes_are_found(study):
    check_planted_causes_are_found(FOOTBALL, study)


def test_shuffled_labels_give_chance(study):
    check_shuffled_labels_give_chance(study.training)


@pytest.mark.slow
def test_causes_and_chance_at_the_papers_size():
    game = GAMES["paper"][0]
    study = prepare_study(read_events(simulate_events(game, seed=0)))
    assert PaperProtocol().sample(study.training).counts.shape == (9000, 6408)
    check_planted_causes_are_found(game, study)
    check_shuffled_labels_give_chance(study.training.natural(10_000, seed=0))


def test_four_labels_are_learnt_and_scored_like_three(study):
    def split(cohort):
        label, is_active = cohort.players["label"], cohort.players["own_group"] > 2
        return cohort.relabelled(label.mask((label == "stable") & is_active, "active"))

    trials = PaperProtocol().test_later(split(study.training), split(study.later))["balanced"]
    said = np.array(trials[0].classes)[trials[0].probabilities["CFS"].argmax(axis=1)]
    scores = score(trials)
    assert scores.get("CFS")["value"] == pytest.approx(accuracy_score(trials[0].labels, said))
    assert scores.get("random guessing")["value"] == pytest.approx(0.25, abs=0.005)
    with pytest.raises(InputError, match="must have the labels"):
        PaperProtocol().test_later(split(study.training), study.later)


def test_models_that_are_given_are_not_grown_again(study):
    protocol, cohorts = PaperProtocol(), (study.training, study.later)
    models = [protocol.fit(protocol.sample(study.training, number)) for number in range(2)]
    grown = protocol.test_later(*cohorts, samples=2)["natural"]
    swapped = protocol.test_later(*cohorts, samples=2, models=models[::-1])["natural"]
    for name in VARIANTS:
        np.testing.assert_array_equal(swapped[0].probabilities[name], grown[1].probabilities[name])
    with pytest.raises(InputError, match="each of the 3 samples"):
        protocol.test_later(*cohorts, samples=3, models=models)


def test_one_variant_alone_gives_what_it_gives_among_all(study):
    every, alone = (
        PaperProtocol(folds=3, variants=names).cross_validate(study.training).probabilities
        for names in (None, ["plain"])
    )
    assert set(VARIANTS) & set(alone) == {"plain"}
    np.testing.assert_array_equal(alone["plain"], every["plain"])
