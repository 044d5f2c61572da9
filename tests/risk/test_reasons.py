from dataclasses import replace

import pandas as pd
import pytest
from scipy.special import logit

from playtime_core.risk.features import absence_features, features_by_name
from playtime_core.risk.fitting import fit_model
from playtime_core.risk.model import BOOSTING, LOGISTIC, MODELS, RULE, TREE, Leaf, Logistic, Split
from playtime_core.risk.reasons import ALIKE, boosted_parts, reasons
from playtime_core.risk.tree import fit_boosting
from playtime_core.risk.wording import as_fact

AWAY, LOSSES = "days since last seen", "count of 'lose'"


def players(*changes):
    ordinary = dict.fromkeys(features_by_name(["lose", "win"]), 1.0) | {
        "days since first seen": 30.0
    }
    return pd.DataFrame([ordinary | one for one in changes], dtype=float)


def told(model, ranking, features):
    model = model.model_copy(update={"ranking": ranking})
    return list(reasons(model, features, model.predict(features)[0][ranking].to_numpy()))


@pytest.fixture(scope="module")
def model(rolled):
    """Days away and losses raise the risk, and nothing else does. The rule sees only losses."""
    fitted = rolled.today.model
    parts = {
        "rule": fitted.rule.model_copy(update={"feature": LOSSES, "sign": 1}),
        "logistic": Logistic(terms={AWAY: (0, 6, 1), LOSSES: (0, 20, 1)}, intercept=-3),
        "tree": [
            Leaf(rule="", probability=0.8, bounds={AWAY: (3, None)}),
            Leaf(rule="", probability=0.7, bounds={AWAY: (None, 3), LOSSES: (4, None)}),
            Leaf(rule="", probability=0.1, bounds={AWAY: (None, 3), LOSSES: (None, 4)}),
        ],
        "boosting": [
            -2.0,
            Split(feature=AWAY, threshold=3, low=0.0, high=2.0),
            Split(feature=LOSSES, threshold=4, low=0.0, high=2.5),
        ],
    }
    return fitted.model_copy(update=parts)


@pytest.mark.parametrize("ranking", [LOGISTIC, TREE, BOOSTING])
def test_each_player_is_told_their_own_cause(model, ranking):
    listed = players({AWAY: 6}, {LOSSES: 9, "total events": 500}, *[{}] * 5)
    assert told(model, ranking, listed)[:2] == [
        "They were last seen 6 days ago (safer players: 1).",
        "They had 'lose' 9 times (safer players: 1).",
    ]


@pytest.mark.parametrize("ranking", [LOGISTIC, BOOSTING])
def test_the_weightier_cause_comes_first(model, ranking):
    assert told(model, ranking, players({AWAY: 6, LOSSES: 9}, {}, {}))[0] == (
        "They had 'lose' 9 times (safer players: 1), and were last seen 6 days ago (safer players: "
        "1)."
    )


@pytest.mark.parametrize("ranking", MODELS)
def test_a_cause_that_most_players_share_is_told_and_so_is_what_keeps_one_low(model, ranking):
    said = told(model, ranking, players(*[{LOSSES: 9}] * 8, {LOSSES: 0}))
    assert said[0] == "They had 'lose' 9 times (safer players: 0)."
    assert said[-1] == "They had no 'lose' (riskier players: 9)."


def test_the_rule_tells_only_what_it_sorts_by(model):
    said = told(model, RULE, players({AWAY: 6, LOSSES: 9}, {}))
    assert said[0] == "They had 'lose' 9 times (safer players: 1)."


@pytest.mark.parametrize("ranking", MODELS)
@pytest.mark.parametrize("count", [0, 1, 7])
def test_players_who_are_all_alike_get_no_invented_cause(model, ranking, count):
    assert told(model, ranking, players(*[{}] * 7).head(count)) == [ALIKE] * count


def test_a_player_of_one_day_is_given_no_usual_gap(model):
    rule = model.rule.model_copy(update={"feature": "usual gap in days"})
    listed = players({"usual gap in days": 7, "days since first seen": 1}, {})
    said = told(model.model_copy(update={"rule": rule}), RULE, listed)
    assert said[0] == "They had no earlier day of play in the log."


def test_boostings_parts_add_up_to_scikit_learns_log_odds(rolled):
    fit = rolled.today
    features = fit.model.features(fit.training)
    learnt = absence_features(fit.training, fit.model.events)
    odds = logit(
        fit_boosting(learnt, fit.training.absent, seed=0).predict_proba(learnt.values)[:, 1]
    )
    parts = boosted_parts(fit.model.boosting, features, features.iloc[0].to_dict())
    assert list(parts.sum(axis=1)) == pytest.approx(odds - odds[0], abs=1e-9)


def test_fitted_models_tell_a_planted_cause(known):
    def planted(cohort):
        return replace(cohort, absent=(cohort.features["progress"] > 20).to_numpy())

    fit = fit_model({dates: planted(one) for dates, one in known.items()}, max_leaves=4, seed=0)
    features = fit.model.features(fit.training)
    for ranking in MODELS:
        said = pd.Series(told(fit.model, ranking, features))[fit.training.absent]
        assert said.str.contains("had progress of").mean() > 0.9, ranking


def test_every_feature_can_be_told():
    features = list(features_by_name(["{a} of (b)"]).values())
    assert len({as_fact(feature, 2) for feature in features}) == len(features)
    assert as_fact(features[-1], 0.125) == "had '{a} of (b)' as 12.5% of their events"
