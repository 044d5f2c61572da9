from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, brier_score_loss, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from playtime_core import read_events
from playtime_core.data import telemetry
from playtime_core.risk import by_date, calibration, forecast_quality, ranking_curves, roc_areas
from playtime_core.risk.dates import choose_dates
from playtime_core.risk.earlier_cohorts import known_cohorts
from playtime_core.risk.features import absence_features
from playtime_core.risk.listing import rank_players
from playtime_core.risk.model import BOOSTING, LOGISTIC, MODELS, RULE, TREE, signed_log
from playtime_core.risk.rolling import HeldOut, backtest
from playtime_core.risk.tree import fit_boosting
from tests.cells import run_cells
from tests.risk.conftest import MONDAY, by_days, shuffled


def judge(held_out):
    return forecast_quality.judge(held_out, resamples=200, seed=0)


def test_the_plain_model_predicts_as_its_estimators_do(rolled):
    fit, cohort = rolled.last, rolled.later
    scores, probabilities = fit.model.predict(fit.model.features(cohort))
    training, later = (absence_features(one, fit.model.events) for one in (fit.training, cohort))
    boosted = fit_boosting(training, fit.training.absent, seed=0).predict_proba(later.to_numpy())
    assert list(scores[BOOSTING]) == pytest.approx(list(boosted[:, 1]), abs=1e-12)
    peer = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, tol=1e-10, max_iter=9999))
    peer.fit(signed_log(training.to_numpy()), fit.training.absent)
    later = later.clip(training.min(), training.max(), axis="columns").to_numpy()
    assert list(scores[LOGISTIC]) == pytest.approx(
        peer.predict_proba(signed_log(later))[:, 1], abs=1e-5
    )
    assert ((probabilities > 0) & (probabilities < 1)).all(axis=None)


@pytest.mark.slow
def test_a_dates_forecast_owes_nothing_to_its_own_or_later_outcomes(known, rolled):
    tested = rolled.forecasts.dates
    assert tested == [dates.as_of for dates in known][-4:]
    changed = {
        dates: shuffled(cohort) if dates.as_of in tested[2:] else cohort
        for dates, cohort in known.items()
    }
    again = backtest(changed, max_leaves=4)
    same = [
        again.forecasts.on(day).scores.equals(rolled.forecasts.on(day).scores) for day in tested
    ]
    assert same == [True, True, True, False]  # The last has learnt from the one before.


@pytest.mark.slow
def test_rows_after_as_of_change_nothing_in_a_list(sessions):
    def listed(rows):
        log = by_days(rows)
        dates = choose_dates(log, window="week", as_of="2024-01-21")
        model = backtest(known_cohorts(log, dates), max_leaves=4).today.model
        return model, rank_players(log, model.model_copy(update={"ranking": LOGISTIC}), dates)

    later = sessions["time"] >= "2024-01-22"
    others = sessions[later].assign(player="a" + sessions["player"], event="a new one", level=999)
    (model, cut), (again, whole) = listed(sessions[~later]), listed(pd.concat([sessions, others]))
    assert model == again and cut.table.equals(whole.table) and cut.gone == whole.gone > 0
    assert cut.table["probability"].is_monotonic_decreasing and len(cut.table) > 50


@pytest.mark.slow
@pytest.mark.parametrize("dates", [1, 2, 3])
def test_with_few_dates_a_clearly_better_model_ranks(dates, tmp_path):
    """Two things make these players leave, so that no single feature can rank them well."""
    rng, weeks = np.random.default_rng(0), []
    for week in range(dates + 1):
        counts = rng.integers(1, 9, (300, 4))
        stays = counts[:, 0] - counts[:, 1] + rng.normal(size=300) > 0
        players = np.array([f"{week}-{one}" for one in range(300)])
        rows = pd.DataFrame(counts, players, ["win", "lose", "chat", "shop"]).stack()
        rows = rows.rename_axis(["player", "event"]).reset_index(name="count")
        day = MONDAY + pd.to_timedelta(7 * week + rng.integers(7, size=300), "D")
        weeks.append(rows.assign(time=day.repeat(4)))
        again = {"player": players[stays], "event": "chat", "count": 1}
        weeks.append(pd.DataFrame(again).assign(time=day[stays] + pd.Timedelta(days=7)))
    pd.concat(weeks).to_csv(log := tmp_path / "log.csv", index=False)
    as_of = MONDAY + pd.Timedelta(days=7 * dates + 6)
    values = {"events_file": str(log), "period": "week", "as_of": as_of.date(), "max_leaves": 2}
    ran = run_cells("disengagement/04_players_at_risk", values)
    known, test, scores, said = ran["known"], ran["test"], ran["scores"], ran.answer
    assert len(known) == dates and (test.later is None) == (dates == 1)
    assert scores.at[LOGISTIC, "roc_auc_low"] > scores.at[RULE, "roc_auc_high"]
    (ranking,) = scores.index[scores["ranks"]]
    assert ranking == LOGISTIC and "That of “logistic regression”" in said
    assert test.last.model.rule.feature in scores.at[RULE, "sorted_by"]
    assert f"better than the {scores.at[RULE, 'roc_auc']:.3f} of sorting by " in said
    assert f"sorting by {scores.at[RULE, 'sorted_by']}." in said
    headline = ran.headlines["absence_models"]
    found = 100 * scores["hits"] / scores["flagged"]
    assert f"{found[ranking]:.0f} then stayed away for 7 days" in headline["sentence"]
    assert headline["notes"][-1].endswith(f"finds {found[RULE]:.0f} of 100.")
    assert not any("than chance" in doubt for doubt in headline["doubts"])


def test_the_measures_are_scikit_learns_by_date(rolled):
    report, table = rolled.forecasts, judge(rolled.forecasts).models
    dates = [report.on(day) for day in report.dates]
    for name in MODELS:
        for measure, peer in {"roc_auc": roc_auc_score, "pr_auc": average_precision_score}.items():
            each = [peer(one.absent, one.scores[name]) for one in dates]
            assert table.at[name, measure] == pytest.approx(np.mean(each))
        forecast = report.probabilities[name]
        assert table.at[name, "brier"] == pytest.approx(brier_score_loss(report.absent, forecast))
        assert table.at[name, "overshoot"] == pytest.approx(forecast.mean() - report.absent.mean())


def held_out(noises, *, players=1000, dates=1):
    """Each model sees the truth through its own noise. Every date repeats the first."""
    rng = np.random.default_rng(0)
    absent = rng.random(players) < 0.3
    shared = rng.normal(size=players)
    scores = pd.DataFrame(
        {name: absent + noise * shared for name, noise in zip(MODELS, noises, strict=True)}
    )
    scores = pd.concat([1 / (1 + np.exp(-scores - rng.normal(0, 0.3, scores.shape)))] * dates)
    days = np.repeat(pd.date_range("2024-01-01", periods=dates).to_numpy(), players)
    return HeldOut(scores, scores, np.tile(absent, dates), days)


def test_hits_count_the_absent_in_each_dates_top_tenth():
    test = held_out([1, 1, 1, 1], dates=3)
    top = test.scores[RULE].iloc[:1000].nlargest(100).index
    first = judge(test).models.iloc[0]
    assert (first["hits"], first["flagged"]) == pytest.approx((3 * test.absent[top].sum(), 300))


def test_seeing_the_same_players_again_narrows_no_interval():
    once, often = (held_out([1, 1, 1, 1], dates=dates) for dates in (1, 9))
    limits = ["roc_auc_low", "roc_auc_high", "overshoot_low", "overshoot_high"]
    assert np.allclose(judge(once).models[limits], judge(often).models[limits])
    first, second = (calibration(one, resamples=200, seed=0) for one in (once, often))
    widths = [(table["rate_high"] - table["rate_low"]).mean() for table in (first, second)]
    assert widths[1] == pytest.approx(widths[0], rel=0.1)


@pytest.mark.parametrize(
    ("noises", "chosen"),
    [
        ([1, 1, 1, 0.98], RULE),
        ([2, 1, 1, 0.98], LOGISTIC),
        ([2, 2, 1, 2], TREE),
        ([2, 2, 2, 1], BOOSTING),
    ],
)
def test_the_simplest_model_within_noise_of_the_best_is_chosen(noises, chosen):
    assert judge(held_out(noises)).simplest == chosen


def test_no_model_is_clearly_ahead_of_the_one_that_ranks():
    chosen = set()
    for noises in np.random.default_rng(0).uniform(1, 1.5, (12, 4)):
        contest = judge(held_out(noises))
        chosen.add(ranking := contest.simplest)
        gaps = contest.differences.query("measure == 'roc_auc'")
        assert (gaps["low"][gaps["against"] == ranking] <= 0).all()
        assert (gaps["high"][gaps["model"] == ranking] >= 0).all()
    assert len(chosen) > 2


def test_a_miss_that_chance_explains_is_no_drift(known, rolled):
    table = by_date(known, rolled, LOGISTIC, tolerance=0).query("use == 'reported'")
    for date in table.itertuples():
        limits = binom.interval(0.9876, date.players, date.predicted_share)
        assert date.allowed_miss == pytest.approx(np.ptp(limits) / 2 / date.players, abs=0.005)
        assert date.drifted == (abs(date.predicted_share - date.absent_share) > date.allowed_miss)
    low = rolled.forecasts.probabilities / 9
    biased = replace(rolled, forecasts=replace(rolled.forecasts, probabilities=low))
    assert by_date(known, biased, LOGISTIC, tolerance=0.05)["drifted"].sum() == len(table) == 4


@pytest.mark.slow
@pytest.mark.parametrize("game", ["outriders", "gran-turismo-sport", "forza-horizon-4"])
def test_on_public_logs_the_ranking_is_not_clearly_behind_any_one_feature(game, real_file):
    """Not even the one that does best on the reported dates, which nobody could have known."""
    path = real_file(f"telemetry-{game}.csv.gz")
    loaders = {
        "outriders": telemetry.load_outriders,
        "gran-turismo-sport": telemetry.load_gran_turismo,
    }
    log = loaders[game](period="1d") if game in loaders else read_events(path, period="1d")
    as_of = "2021-06-30" if game == "outriders" else None
    known = known_cohorts(log, choose_dates(log, window="week", as_of=as_of))
    test = backtest(known)
    ranking, report = judge(test.forecasts).simplest, test.forecasts
    cohorts = [cohort for dates, cohort in known.items() if dates.as_of in report.dates]
    tables = [absence_features(cohort, cohorts[0].events) for cohort in cohorts]
    areas = [roc_areas(t.to_numpy(), c.absent) for t, c in zip(tables, cohorts, strict=True)]
    lead = pd.Series(np.mean(areas, axis=0) - 0.5, tables[0].columns)
    best = lead.abs().idxmax()
    scores = pd.DataFrame(
        {
            "hindsight": np.sign(lead[best]) * pd.concat(tables)[best].to_numpy(),
            "ranking": report.scores[ranking].to_numpy(),
        },
        report.scores.index,
    )
    gap = judge(replace(report, scores=scores, probabilities=scores)).differences.iloc[0]
    assert (gap["model"], gap["measure"]) == ("ranking", "roc_auc") and gap["high"] >= 0


def test_ranking_curves_by_hand():
    scores = pd.DataFrame({"a": [4, 3, 3, 1]})
    curves = ranking_curves(one_date(scores, [True, True, False, False]), points=4)
    assert list(curves["recall"]) == [0.5, 0.75, 1, 1]
    assert list(curves["false_alarm_rate"]) == [0, 0.25, 0.5, 1]
    assert list(curves["precision"]) == pytest.approx([1, 0.75, 2 / 3, 0.5])


def test_calibration_groups_equal_forecasts_with_wilsons_interval():
    chances = pd.DataFrame({"a": [0.2] * 10 + [0.9] * 10}, index=list("abcdefghijklmnopqrst"))
    table = calibration(one_date(chances, np.arange(20) >= 5), resamples=20, seed=0)
    assert table[["players", "predicted", "rate"]].to_numpy() == pytest.approx(
        np.array([[10, 0.2, 0.5], [10, 0.9, 1]])
    )
    assert list(table.loc[0, ["rate_low", "rate_high"]]) == pytest.approx(
        [0.2366, 0.7634], abs=1e-4
    )


def one_date(scores, absent):
    return HeldOut(scores, scores, np.array(absent), np.full(len(scores), MONDAY.to_datetime64()))


def test_roc_areas_with_ties_equal_scikit_learn():
    rng = np.random.default_rng(0)
    scores, absent = rng.poisson([0.1, 3, 1000], (200, 3)).astype(float), rng.random(200) < 0.3
    expected = [roc_auc_score(absent, column) for column in scores.T]
    assert roc_areas(scores, absent) == pytest.approx(expected)
    scores[0, 1] = np.nan
    assert np.isnan(roc_areas(scores, absent)).tolist() == [False, True, False]
