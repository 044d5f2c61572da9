"""Left truncation: playtimes under a floor were never recorded."""

from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import integrate, optimize, stats

from playtime_core import InputError, weibull
from playtime_core.weibull import fit_games, fit_weibull, fitting
from tests.weibull.peer import kaplan_meier_of, weibull_of
from tests.weibull.samples import READINGS, catalogue, draw, naive_above, observe

CURVES = [
    weibull.hourly_histogram,
    weibull.survival_curve,
    weibull.hazard_curve,
    weibull.probability_plot,
]


def law(shape, scale):
    return stats.weibull_min(shape, scale=scale)


@pytest.mark.parametrize("censoring", [False, True])
def test_fit_intervals_and_ks_match_the_entry_of_lifelines(in_lifelines, censoring):
    table = draw(censoring=censoring).query("hours > 0.5")
    weights = np.random.default_rng(0).integers(1, 5, len(table))
    ours = fit_weibull(table.hours, censored=table.censored, weights=weights, floor_hours=0.5)
    upper, entry = np.where(table.censored, np.inf, table.hours), np.full(len(table), 0.5)
    theirs = in_lifelines(weibull_of, table.hours, upper, weights, entry)
    assert ours.log_likelihood == pytest.approx(theirs["log_likelihood"], abs=1e-5)
    for place, name, found in [
        (0, "scale", (ours.scale_low_hours, ours.scale_hours, ours.scale_high_hours)),
        (1, "shape", (ours.shape_low, ours.shape, ours.shape_high)),
    ]:
        value, error = theirs[name], np.sqrt(theirs["variance"][place, place])
        expected = value * np.exp(stats.norm.ppf([0.025, 0.5, 0.975]) * error / value)
        assert found == pytest.approx(expected, rel=3e-4)
    steps = in_lifelines(kaplan_meier_of, table.hours, ~table.censored, weights, entry)
    curve, whole = steps["survival"][steps["hours"] > 0.5], law(ours.shape, ours.scale_hours)
    fitted = whole.sf(np.sort(table.hours)) / whole.sf(0.5)
    assert ours.ks == pytest.approx(np.abs([curve - fitted, np.r_[1, curve[:-1]] - fitted]).max())


@pytest.mark.parametrize("seed", range(18))
def test_any_mix_of_options_reaches_the_maximum_of_a_naive_twin(seed):
    rng = np.random.default_rng(seed)
    floor = rng.choice([0.1, 0.5, 1, 2.5])
    table = draw(seed, censoring=seed % 2, shape=rng.uniform(0.6, 2))
    options, rows = observe(table, ["exact", "hourly", "bounds"][seed % 3], rng)
    ours = fit_weibull(table.hours, floor_hours=floor, **options)

    def height(logs):
        return naive_above([(1, law(*np.exp(logs)))], rows, floor)

    at_ours = np.log([ours.shape, ours.scale_hours])
    assert ours.log_likelihood == pytest.approx(height(at_ours), rel=1e-10)
    peer = optimize.minimize(lambda logs: -height(logs), [0, 1.5])
    assert at_ours == pytest.approx(peer.x, abs=1e-4)
    assert ours.players + ours.set_aside == rows.players.sum()


@pytest.mark.parametrize(
    ("options", "under"),
    [
        ({}, 3),  # An exact value at the floor stays.
        ({"resolution_hours": 0.1}, 6),  # A bin that ends there goes, though 3 × 0.1 > 0.3.
        ({"resolution_hours": 0.2}, 3),
        ({"resolution_hours": 1}, 0),
    ],
)
def test_players_under_the_floor_are_counted_and_named(options, under):
    hours, weights = [0, 0.1, 0.2, 0.3, 1, 2, 3, 4, 6], [7, 1, 2, 3, 9, 9, 9, 9, 9]
    ours = fit_weibull(hours, weights=weights, floor_hours=0.3, **options)
    assert (ours.players, ours.set_aside, ours.never_played) == (51 - under, under, 7)
    assert ours.note == (f"{under} under the floor set aside" if under else "")


@pytest.mark.parametrize(
    ("hours", "options", "status"),
    [
        (np.exp(np.linspace(0.1, 2, 200) ** 3), {}, "no finite fit"),  # heavier than a power law
        (np.exp(np.linspace(0.1, 2, 200) ** 3), {"resolution_hours": 1}, "no finite fit"),
        ([2, 2, 9, 20], {"censored": [0, 0, 1, 1], "resolution_hours": 1}, "no finite fit"),
        ([1] * 30 + [2, 3], {}, "no finite fit"),
        ([0.5, 1, 1], {}, "no spread"),
        ([0.2, 0.5], {}, "no playtime"),
    ],
)
def test_a_game_with_no_fit_says_why(hours, options, status):
    ours = fit_weibull(hours, floor_hours=1, **options)
    assert ours.status == status
    assert np.isnan([ours.shape, ours.scale_hours, ours.ks]).all()


def test_near_a_power_law_there_is_a_fit_just_when_theory_says_so():
    logs = np.random.default_rng(0).exponential(size=(300, 40))
    table = pd.DataFrame({"game": np.arange(300).repeat(40), "hours": np.exp(logs.ravel())})
    fitted = fit_games(table, floor_hours=1, min_hour_bins=0)["status"] == "ok"
    # At shape 0 the likelihood rises with the shape if and only if this ratio is under 1.
    ratio = logs.std(axis=1) / logs.mean(axis=1)
    assert fitted[ratio < 0.98].all() and not fitted[ratio >= 1].any()


@pytest.mark.parametrize(("resolution", "censoring"), READINGS)
def test_each_row_is_the_fit_of_that_game_alone_in_any_unit(resolution, censoring, monkeypatch):
    table = catalogue(censoring=censoring)
    table.loc[0, "hours"] = 0
    monkeypatch.setattr(fitting, "BATCH_ROWS", 500)
    options = {"resolution_hours": resolution, "floor_hours": 1.5}
    fits = fit_games(table, **options)
    for game, rows in table.groupby("game"):
        alone = fit_weibull(rows.hours, censored=rows.censored, **options)
        assert fits.loc[game].drop("never_played_share").to_dict() == asdict(alone)
    minutes = table.assign(hours=table.hours * 60)
    other = fit_games(minutes, resolution_hours=resolution and 60, floor_hours=90)
    assert_frame_equal(other[["shape", "shape_low", "ks"]], fits[["shape", "shape_low", "ks"]])


def test_a_fit_that_is_mostly_extrapolation_is_flagged():
    hours = draw(players=5000).query("hours > 8").hours
    assert fit_weibull(hours, floor_hours=8).note == "median under the floor"


def test_a_floor_leaves_the_share_who_never_played():
    table = pd.DataFrame({"game": "g", "hours": [0, 0.1, 2, 3]})
    assert fit_games(table, floor_hours=1).at["g", "never_played_share"] == 0.25


@pytest.mark.parametrize("resolution", [None, 1])
def test_observed_and_fitted_figures_agree_above_the_floor(resolution):
    table = draw(players=200_000, scale=20).query("hours > 2.5")
    options = {"resolution_hours": resolution, "floor_hours": 2.5}
    fits = fit_games(table, **options)
    bars, survival, hazard, points = (call(table, fits, game="g", **options) for call in CURVES)
    for found, expected, tolerance in [
        (bars.observed_share, bars.fitted_share, 0.002),
        (bars.observed_share[3:], bars.fitted_density[3:], 0.004),
        (survival.kaplan_meier, survival.fitted_survival, 0.004),
        (hazard.observed_hazard, hazard.fitted_hazard, 0.003),
        (points.observed_share, points.fitted_share, 0.004),
        (points.fitted_share, -np.expm1(-np.exp(points.fitted)), 1e-9),
    ]:
        assert found.to_numpy() == pytest.approx(expected.to_numpy(), abs=tolerance)
    assert (bars.fitted_density[:2].tolist(), hazard.lower_hours[0]) == ([0, 0], 2.5)


def test_shares_match_quadrature_and_leave_out_the_players_under_the_floor():
    table = draw()
    fits, kept = fit_games(table, floor_hours=2), table.hours[table.hours > 2]
    row = weibull.playtime_shares(table, fits, beyond_hours=[1, 10], floor_hours=2).loc["g"]
    whole = law(*fits.loc["g", ["shape", "scale_hours"]])
    mean = whole.expect(lb=2, conditional=True)
    assert row.drop(row.filter(regex="observed_.*beyond").index).to_dict() == pytest.approx(
        {
            "players": len(kept),
            "total_hours": kept.sum(),
            "observed_median_hours": kept.median(),
            "fitted_median_hours": whole.isf(whole.sf(2) / 2),
            "fitted_players_beyond_1h": 1,
            "fitted_hours_beyond_1h": 1 - 1 / mean,
            "fitted_players_beyond_10h": whole.sf(10) / whole.sf(2),
            "fitted_hours_beyond_10h": integrate.quad(whole.sf, 10, np.inf)[0] / whole.sf(2) / mean,
        }
    )
    with pytest.raises(InputError, match="Nobody in 'g' passes"):
        weibull.playtime_shares(table, fits, floor_hours=1e6)


def test_the_test_rejects_truncated_games_only_without_their_floor():
    table = catalogue(players=2000).query("hours > 1")
    assert (weibull.goodness_of_fit(table, rounds=99)["p_value"] == 0.01).all()
    assert (weibull.goodness_of_fit(table, floor_hours=1)["q_value"] > 0.05).all()


@pytest.mark.parametrize(
    "call",
    [
        fit_games,
        weibull.compare_families,
        weibull.goodness_of_fit,
        lambda table, **floor: weibull.playtime_shares(table, fit_games(table), **floor),
        *(lambda t, f=f, **floor: f(t, fit_games(t), game="g", **floor) for f in CURVES),
    ],
)
def test_zero_is_no_floor_and_a_bad_floor_is_named(call):
    table = draw()
    assert_frame_equal(call(table, floor_hours=0), call(table), check_exact=True)
    for bad in (-1, np.nan, np.inf, "0.1", True, [0.1]):
        with pytest.raises(InputError, match="floor_hours is"):
            call(table, floor_hours=bad)
