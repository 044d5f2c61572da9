"""Rival families and the goodness-of-fit test."""

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from pandas.testing import assert_frame_equal
from scipy import integrate, stats

from benchmarks.calibration import DESIGNS, rejected_share
from playtime_core.errors import InputError
from playtime_core.weibull import compare_families, fit_games, goodness_of_fit
from playtime_core.weibull.families import RIVALS
from tests.weibull.samples import READINGS, catalogue, draw, for_scipy, naive_log_likelihood

LAWS = {
    "Weibull": stats.weibull_min,
    "lognormal": stats.lognorm,
    "gamma": stats.gamma,
    "log-logistic": stats.fisk,
    "exponential": stats.expon,
}


def games_from(law, games, players):
    hours = law.rvs(games * players, random_state=0)
    return pd.DataFrame({"game": np.arange(games).repeat(players), "hours": hours})


@pytest.mark.parametrize(
    ("resolution", "censoring", "players"),
    [*((*reading, 150) for reading in READINGS), (None, True, 1500)],
)
def test_every_family_reaches_the_maximum_of_scipy(resolution, censoring, players):
    table = draw(players=players, censoring=censoring)
    ours = compare_families(table, resolution_hours=resolution).set_index("family")
    for name, family in LAWS.items():
        found = family.fit(for_scipy(table, resolution), floc=0)
        expected = naive_log_likelihood(family(*found), table, resolution)
        assert ours.at[name, "aic"] == pytest.approx(2 * (len(found) - 1) - 2 * expected, abs=1e-3)
    assert ours.loc[ours["best"], "delta_aic"].tolist() == [0]
    assert ours["delta_aic"].to_numpy() == pytest.approx(ours["aic"] - ours["aic"].min())


@pytest.mark.parametrize("resolution", [None, 1])
@pytest.mark.parametrize(
    ("name", "shape"), [("Weibull", 0.6), ("lognormal", 1.3), ("gamma", 0.4), ("log-logistic", 1.2)]
)
def test_data_is_called_by_its_own_family(name, shape, resolution):
    table = games_from(LAWS[name](shape, scale=20), 20, 3000)
    ranking = compare_families(table, resolution_hours=resolution)
    assert (ranking.loc[ranking["best"], "family"] == name).sum() >= 19


@pytest.mark.parametrize("resolution", [None, 1])
def test_the_unit_of_time_changes_no_verdict(resolution):
    hours = catalogue(3, censoring=True)
    minutes = hours.assign(hours=hours.hours * 60)
    for call, column in [(compare_families, "delta_aic"), (goodness_of_fit, "p_value")]:
        expected = call(hours, resolution_hours=resolution)[column].to_numpy()
        found = call(minutes, resolution_hours=resolution and 60)[column].to_numpy()
        assert found == pytest.approx(expected, abs=1e-5)


def test_very_narrow_bins_rank_as_exact_values():
    table = draw(censoring=True)
    narrow = compare_families(table, resolution_hours=1e-9)["delta_aic"].to_numpy()
    assert narrow == pytest.approx(compare_families(table)["delta_aic"].to_numpy(), abs=1e-3)


def test_rivals_are_found_for_a_steep_and_mostly_unfinished_game():
    table = draw(players=500, shape=40)
    table = table.assign(hours=table.hours.clip(upper=5.7), censored=table.hours > 5.7)
    assert set(compare_families(table, games="g")["status"]) == {"ok"}


@np.errstate(divide="ignore")
def test_gamma_survival_holds_where_scipy_underflows():
    shape, time = 2.5, 900.0
    rest = integrate.quad(lambda u: (1 + u / time) ** (shape - 1) * np.exp(-u), 0, np.inf)[0]
    found = RIVALS["gamma"].log_survival(np.log([time / shape]), np.array([shape**-0.5]))
    assert found == pytest.approx(stats.gamma.logpdf(time, shape) + np.log(rest), abs=1e-4)


def test_awkward_games_do_not_stop_the_rest():
    hours = {"equal": [5.0] * 40, "narrow": np.linspace(99.9, 100.1, 40), "none": [0.0]}
    table = pd.concat([pd.DataFrame({"game": g, "hours": h}) for g, h in hours.items()])
    expected = {"equal": "no spread", "narrow": "ok", "none": "no playtime"}
    ranking = compare_families(table, games=hours)
    assert ranking["status"].tolist() == np.repeat(list(expected.values()), 5).tolist()
    assert ranking.loc[ranking["best"], "game"].tolist() == ["narrow"]
    tests = goodness_of_fit(table, games=hours)
    assert tests["status"].to_dict() == expected
    assert tests["q_value"].dropna().index.tolist() == ["narrow"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "design",
    [
        pytest.param(name, marks=[pytest.mark.slow] if floor and not resolution else [])
        for name, (resolution, _, floor) in DESIGNS.items()
    ],
)
def test_the_test_holds_its_level(design):
    assert 0.025 <= rejected_share(design, players=200, games=600) <= 0.075


def test_the_test_holds_its_level_when_observation_ends_at_one_time():
    table = catalogue(100, players=5000)
    tests = goodness_of_fit(table.assign(hours=table.hours.clip(upper=4), censored=table.hours > 4))
    assert stats.kstest(tests["p_value"], "uniform").pvalue > 0.01


@pytest.mark.parametrize("resolution", [None, 1])
def test_lognormal_games_are_rejected(resolution):
    table = games_from(stats.lognorm(1.3, scale=20), 20, 1000)
    assert (goodness_of_fit(table, resolution_hours=resolution, rounds=199)["q_value"] < 0.05).all()


def test_p_values_follow_a_naive_bootstrap_of_single_players():
    table, rng = games_from(stats.gamma(0.6, scale=20), 60, 60), np.random.default_rng(0)

    def distance(hours):
        shape, _, scale = stats.weibull_min.fit(hours, 1, floc=0)
        return stats.kstest(hours, stats.weibull_min(shape, scale=scale).cdf).statistic

    # On exact values the null law of the distance is the same for every Weibull.
    null = np.array([distance(rng.weibull(1, 60)) for _ in range(200)])
    peer = [(null >= distance(hours)).mean() for _, hours in table.groupby("game")["hours"]]
    ours = goodness_of_fit(table)["p_value"]
    assert np.corrcoef(ours, peer)[0, 1] > 0.85
    assert ours.mean() == pytest.approx(np.mean(peer), abs=0.05)


def test_q_values_are_benjamini_hochberg():
    tests = goodness_of_fit(catalogue(12)).sort_values("p_value")
    scaled = tests["p_value"].to_numpy() * 12 / np.arange(1, 13)
    assert tests["q_value"].tolist() == pytest.approx([scaled[i:].min() for i in range(12)])


def test_a_p_value_depends_on_its_game_and_seed_alone():
    table = catalogue(censoring=True)
    together = goodness_of_fit(table)
    assert goodness_of_fit(table[table.game == "g3"]).at["g3", "p_value"] == together.p_value["g3"]
    with parallel_config(n_jobs=2):
        assert_frame_equal(goodness_of_fit(table.sample(frac=1, random_state=0)), together)
    assert not goodness_of_fit(table, random_state=1)["p_value"].equals(together["p_value"])


def test_a_billion_players_cost_no_more_than_their_bins():
    hours = np.arange(1, 400)
    chance = -np.diff(stats.lognorm(1, scale=9).sf(np.arange(400)))
    table = pd.DataFrame({"game": "g", "hours": hours, "players": np.rint(1e9 * chance)})
    assert goodness_of_fit(table, resolution_hours=1, rounds=99).at["g", "p_value"] == 0.01
    assert compare_families(table, resolution_hours=1).query("best").family.item() == "lognormal"


def test_bins_that_allow_no_test_get_a_status():
    table = draw()
    overlapping = table.assign(lower_hours=table.hours / 2, upper_hours=table.hours * 2)
    assert goodness_of_fit(overlapping).at["g", "status"] == "overlapping bins"
    coarse = pd.DataFrame({"game": "g", "hours": [1, 2, 3], "players": [100_000, 50, 1]})
    assert (
        goodness_of_fit(coarse, games="g", resolution_hours=1).at["g", "status"] == "too few bins"
    )


@pytest.mark.parametrize("call", [compare_families, goodness_of_fit])
def test_games_are_chosen_by_name_or_by_their_fits(call):
    table = pd.concat([catalogue(2), draw(players=20, game="small")])
    assert set(call(table).reset_index()["game"]) == {"g0", "g1"}
    assert "small" in set(call(table, games=fit_games(table, min_players=5)).reset_index()["game"])
    assert call(table, games=[]).empty
    with pytest.raises(InputError, match="no game 'g9'"):
        call(table, games=["g9"])


def test_rounds_must_be_positive():
    with pytest.raises(InputError, match="rounds is 0"):
        goodness_of_fit(draw(), rounds=0)
