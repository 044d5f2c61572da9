"""The models that a report ships, on a simulated game with planted causes of absence."""

import warnings
from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from playtime_core import InputError, read_events, risk
from playtime_core.data.simulated_events import GAMES, simulate_events
from playtime_core.data.telemetry import load_gran_turismo, load_outriders
from playtime_core.risk import tree
from playtime_core.risk.dates import choose_dates
from playtime_core.risk.features import absence_features
from playtime_core.risk.model import BOOSTING, RULE, TREE
from tests.risk.conftest import shuffled

FOOTBALL = GAMES["small"][0]


def known_in(log, window="month", as_of=None):
    return risk.known_cohorts(log, choose_dates(log, window=window, as_of=as_of))


def areas(test):
    return test.forecasts.scores.apply(lambda one: roc_auc_score(test.forecasts.absent, one))


@pytest.fixture(scope="module")
def records():
    return simulate_events(FOOTBALL, seed=1)


@pytest.fixture(scope="module")
def months(records):
    return known_in(read_events(records))


@pytest.fixture(scope="module")
def test(months):
    return risk.backtest(months)


@pytest.mark.slow
def test_no_row_of_the_tested_horizon_reaches_the_model_or_its_forecast(records, test):
    """Half of the players vanish in March, and the others gain a new event and more progress."""
    march = records["Timestamp"] >= pd.Timestamp("2014-03-01").value // 10**6
    other = records[march & (records["s"].cat.codes % 2 == 0)].assign(i=999)
    rows = pd.concat([records[~march], other, other.assign(n="new")])
    with joblib.parallel_config(n_jobs=2):
        again = risk.backtest(known_in(read_events(rows)))
    assert again.later.absent.mean() > test.later.absent.mean() + 0.2
    assert again.last.model == test.last.model and again.last.search.equals(test.last.search)
    assert again.forecasts.probabilities.equals(test.forecasts.probabilities)
    assert again.today.model != test.today.model


def test_the_rules_give_the_trees_predictions_and_their_own_rates(test):
    model, rules = test.last.model, risk.rule_rates(test)
    met = np.array([leaf.is_met(model.features(test.later)) for leaf in model.tree])
    assert 2 <= len(rules) <= 12 and rules["probability"].is_monotonic_decreasing
    assert rules["probability"].to_numpy() @ met == pytest.approx(test.forecasts.scores[TREE])
    assert list(rules["later_players"]) == list(met.sum(axis=1))
    assert list(rules["later_rate"]) == pytest.approx([test.later.absent[m].mean() for m in met])


def test_leaf_probabilities_are_the_training_rates_drawn_toward_the_mean(test):
    rules, prior = risk.rule_rates(test), tree.PRIOR_PLAYERS
    players, overall = rules["training_players"], test.last.training.absent.mean()
    expected = (players * rules["training_rate"] + prior * overall) / (players + prior)
    assert list(rules["probability"]) == pytest.approx(list(expected))


def test_the_rules_name_the_planted_setbacks_and_beat_one_feature(test):
    text = " ".join(risk.rule_rates(test)["rule"])
    assert all(cause in text for cause in FOOTBALL.setbacks)
    assert areas(test)[TREE] > areas(test)[RULE] > 0.6


def test_the_one_line_rule_is_the_best_single_feature_in_training(test):
    model, absent = test.last.model, test.last.training.absent
    features = absence_features(test.last.training, model.events)
    best = max(roc_auc_score(absent, sign * features[n]) for n in features for sign in (1, -1))
    chosen = model.rule.sign * features[model.rule.feature]
    assert roc_auc_score(absent, chosen) == pytest.approx(best)


def test_the_outline_adds_up(test):
    outline, training = test.last.nodes.set_index("node"), test.last.training
    assert outline["share"].iloc[0] == pytest.approx(training.absent.mean())
    below = outline.groupby("parent")["players"].sum()
    assert below[-1] == len(training)
    assert list(below.drop(-1)) == list(outline["players"][below.index.drop(-1)])


@pytest.mark.slow
@pytest.mark.parametrize("dates", [1, 2])
def test_no_model_finds_skill_in_noise(months, dates):
    noise = {day: shuffled(one.sample(1000, seed=0)) for day, one in [*months.items()][:dates]}
    test = risk.backtest(noise, max_leaves=2)
    assert (test.later is None) == (dates == 1)
    assert list(areas(test)) == pytest.approx([0.5] * 4, abs=0.07)


def test_a_feature_that_a_newer_log_would_lack_is_refused_and_not_ignored(test):
    cohort = replace(test.later, features=test.later.features.assign(spent=1))
    with pytest.raises(InputError, match="cannot use 'spent'"):
        absence_features(cohort, [])


@pytest.mark.slow
def test_areas_on_public_logs_are_not_behind_independent_figures(real_file):
    """Separate scripts gave these for the one-line rule, a 12-leaf tree and boosting.

    They saw the window alone, and our models also see the time before it.
    """
    real_file("telemetry-outriders.csv.gz"), real_file("telemetry-gran-turismo-sport.csv.gz")
    outriders = known_in(load_outriders(by_mode=False), "month", "2021-06-30")
    racing = known_in(load_gran_turismo(by_length=False), "14d", "2021-08-17")
    for known, expected in ((outriders, [0.762, 0.755, 0.770]), (racing, [0.752, 0.775, 0.785])):
        found = areas(risk.backtest(known))[[RULE, TREE, BOOSTING]]
        assert (found - expected > -0.015).all()


def test_boosting_on_threads_leaves_the_warning_filters_alone_and_passes_on_real_warnings(
    monkeypatch,
):
    def racing(*arguments):
        warnings.resetwarnings()
        warnings.warn("`sklearn.utils.parallel.delayed` should be used with", stacklevel=1)
        warnings.warn("No convergence", stacklevel=1)
        return np.zeros((4, 2))

    monkeypatch.setattr(tree, "_try_settings", racing)
    with pytest.warns(UserWarning) as caught:
        before = list(warnings.filters)
        tree.search_trees(pd.DataFrame(), np.arange(20) < 10, max_leaves=2, seed=0)
        assert warnings.filters == before
    assert {str(one.message) for one in caught} == {"No convergence"}
