import os
import subprocess
import sys
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from playtime_core.errors import InputError
from playtime_core.weibull import fit_weibull
from tests.weibull.peer import kaplan_meier_of, weibull_of
from tests.weibull.samples import READINGS, draw, for_scipy, naive_log_likelihood


def fit(table, **options):
    return fit_weibull(table["hours"], censored=table["censored"], **options)


def law(shape, scale):
    return stats.weibull_min(shape, scale=scale)


@pytest.mark.parametrize(("resolution", "censoring"), READINGS)
def test_matches_scipy(resolution, censoring):
    table = draw(censoring=censoring)
    ours = fit(table, resolution_hours=resolution)
    shape, _, scale = stats.weibull_min.fit(for_scipy(table, resolution), floc=0)
    assert (ours.shape, ours.scale_hours) == pytest.approx((shape, scale), rel=1e-4)
    at_ours = naive_log_likelihood(law(ours.shape, ours.scale_hours), table, resolution)
    assert ours.log_likelihood == pytest.approx(at_ours, rel=1e-11)
    assert at_ours >= naive_log_likelihood(law(shape, scale), table, resolution) - 1e-9


@pytest.mark.parametrize(("resolution", "censoring"), READINGS)
def test_weighted_fit_and_intervals_match_lifelines(in_lifelines, resolution, censoring):
    table = draw(1, censoring=censoring)
    weights = np.random.default_rng(0).integers(1, 5, len(table))
    ours = fit(table, weights=weights, resolution_hours=resolution)
    lower = upper = table.hours
    if resolution is not None:
        upper = np.ceil(table.hours)
        lower = np.where(table.censored, upper - 0.5, np.maximum(upper - 1, 1e-20))
    theirs = in_lifelines(weibull_of, lower, np.where(table.censored, np.inf, upper), weights)
    scale, shape, z = theirs["scale"], theirs["shape"], stats.norm.ppf(0.975)
    median_gradient = [1 / scale, -np.log(np.log(2)) / shape**2]
    for value, gradient, found in [
        (shape, [0, 1 / shape], (ours.shape_low, ours.shape_high)),
        (scale, [1 / scale, 0], (ours.scale_low_hours, ours.scale_high_hours)),
        (theirs["median"], median_gradient, (ours.median_low_hours, ours.median_high_hours)),
    ]:
        error = np.sqrt(gradient @ theirs["variance"] @ gradient)
        assert found == pytest.approx(value * np.exp([-z * error, z * error]), rel=2e-4)


def test_ks_matches_scipy_even_with_ties():
    hours = np.ceil(draw().hours * 2) / 2
    ours = fit_weibull(hours)
    expected = stats.kstest(hours, law(ours.shape, ours.scale_hours).cdf).statistic
    assert ours.ks == pytest.approx(expected, rel=1e-10)


def test_censored_ks_is_the_gap_to_the_kaplan_meier_of_lifelines(in_lifelines):
    table = draw(censoring=True)
    ours = fit(table)
    curve = in_lifelines(kaplan_meier_of, table.hours, ~table.censored)
    fitted, steps = law(ours.shape, ours.scale_hours).sf(curve["hours"][1:]), curve["survival"]
    assert ours.ks == pytest.approx(np.abs([steps[1:] - fitted, steps[:-1] - fitted]).max())


def test_binned_ks_is_the_gap_at_whole_hours():
    hours = draw().hours.to_numpy()
    ours, edges = fit_weibull(hours, resolution_hours=1), np.arange(200)
    observed = (hours[:, None] <= edges).mean(axis=0)
    assert ours.ks == pytest.approx(
        np.abs(observed - law(ours.shape, ours.scale_hours).cdf(edges)).max()
    )


def test_whole_hours_as_exact_invent_a_peak_and_bins_recover_the_truth():
    hours = np.ceil(draw(players=100_000, shape=0.8, scale=2).hours)
    assert fit_weibull(hours).shape > 1.15
    binned = fit_weibull(hours, resolution_hours=1)
    assert (binned.shape, binned.scale_hours) == pytest.approx((0.8, 2), rel=0.015)


def test_a_resolution_is_shorthand_for_bounds():
    table = draw(censoring=True)
    top = np.ceil(table.hours)
    assert fit(table, lower_hours=top - 1, upper_hours=top) == fit(table, resolution_hours=1)


def test_a_value_on_an_edge_belongs_to_the_bin_below_despite_floating_point():
    tenths = np.arange(1, 200)
    on_edges = fit_weibull(tenths * 0.1, resolution_hours=0.1)
    assert on_edges.shape == pytest.approx(fit_weibull(tenths, resolution_hours=1).shape, rel=1e-10)


def test_an_infinite_upper_bound_is_censoring_at_the_lower():
    table = draw(censoring=True)
    upper = np.where(table.censored, np.inf, table.hours)
    bounded = fit_weibull(
        table.hours + 3 * table.censored, lower_hours=table.hours, upper_hours=upper
    )
    assert (bounded.shape, bounded.ks) == (fit(table).shape, fit(table).ks)


def test_overlapping_bounds_match_scipy():
    hours = draw().hours.to_numpy()
    below, above = np.random.default_rng(0).uniform(0.3, 1, (2, hours.size))
    ours = fit_weibull(hours, lower_hours=hours * below, upper_hours=hours / above)
    data = stats.CensoredData(interval=np.column_stack([hours * below, hours / above]))
    shape, _, scale = stats.weibull_min.fit(data, floc=0)
    assert (ours.shape, ours.scale_hours) == pytest.approx((shape, scale), rel=1e-4)


def test_very_narrow_bins_give_the_exact_fit():
    table = draw()
    assert fit(table, resolution_hours=1e-9).shape == pytest.approx(fit(table).shape, rel=1e-6)


@pytest.mark.parametrize("unit", [1e-9, 60, 3.6e12])
@pytest.mark.parametrize(("resolution", "censoring"), READINGS)
def test_the_unit_of_time_changes_nothing(unit, resolution, censoring):
    table = draw(censoring=censoring)
    plain = fit(table, resolution_hours=resolution)
    other = fit(table.assign(hours=table.hours * unit), resolution_hours=resolution and unit)
    assert (
        other.shape,
        other.shape_low,
        other.ks,
        other.median_high_hours / unit,
    ) == pytest.approx((plain.shape, plain.shape_low, plain.ks, plain.median_high_hours), rel=1e-8)


@pytest.mark.parametrize("seed", range(40))
def test_no_nearby_point_has_a_higher_likelihood(seed):
    rng = np.random.default_rng(seed)
    shape, scale = rng.lognormal(0, 0.7), rng.lognormal(2, 1.5)
    resolution, censoring = READINGS[seed % 4]
    resolution = resolution and scale / 4
    table = draw(seed, int(rng.integers(12, 80)), censoring=censoring, shape=shape, scale=scale)
    ours = fit(table, resolution_hours=resolution)
    for a, b in 1 + 1e-4 * np.array([(1, 0), (-1, 0), (0, 1), (0, -1)]):
        nearby = law(ours.shape * a, ours.scale_hours * b)
        assert naive_log_likelihood(nearby, table, resolution) < ours.log_likelihood


@pytest.mark.parametrize("outlier", [1e-12, 1e9])
def test_one_outlier_among_millions_solves_the_likelihood_equation(outlier):
    hours, weights = np.array([9.9, 10, 10.1, outlier]), np.array([1e6, 2e6, 1e6, 1])
    x = np.log(hours / hours.max())

    def score(k):
        return (
            1 / k + np.average(x, weights=weights) - np.average(x, weights=weights * np.exp(k * x))
        )

    expected = optimize.brentq(score, 0.01, 1e4)
    assert fit_weibull(hours, weights=weights).shape == pytest.approx(expected, rel=1e-8)
    assert fit_weibull(hours, weights=weights, resolution_hours=0.01).status == "ok"


def test_nearly_equal_playtimes_are_finite_and_flagged():
    ours = fit_weibull(np.linspace(99.9, 100.1, 40))
    assert (ours.status, ours.note) == ("ok", "extreme shape")
    assert 1000 < ours.shape_low < ours.shape_high < 3000
    assert ours.median_hours == pytest.approx(100, abs=0.1)


@pytest.mark.parametrize(
    ("hours", "options", "status"),
    [
        ([5] * 40, {}, "no spread"),
        ([1, 2] * 20, {"resolution_hours": 1}, "no spread"),
        ([1, 5, 5], {"censored": [1, 0, 0]}, "no spread"),
        ([1, 1, 9, 20], {"censored": [0, 0, 1, 1], "resolution_hours": 1}, "no finite fit"),
        ([], {}, "no playtime"),
        ([0, 0], {}, "no playtime"),
        ([1, 2], {"weights": [0, 0]}, "no playtime"),
        (range(1, 201), {"censored": np.arange(200) != 7}, "too few finished"),
        (range(1, 201), {"censored": [True] * 200}, "too few finished"),
    ],
)
def test_a_game_with_no_fit_says_why(hours, options, status):
    ours = fit_weibull(hours, **options)
    assert ours.status == status
    assert np.isnan([ours.shape, ours.scale_hours, ours.ks]).all()


def test_a_fit_on_two_finished_players_is_flagged():
    ours = fit_weibull(range(1, 201), censored=~np.isin(range(200), [7, 50]))
    assert ours.note == "very wide interval; few finished players; most are still playing"


@pytest.mark.parametrize("resolution", [None, 1])
def test_weights_equal_repeated_rows(resolution):
    hours, weights = [1, 2, 3, 8], [500, 210, 90, 12]
    weighted = fit_weibull(hours, weights=weights, resolution_hours=resolution)
    assert weighted == fit_weibull(np.repeat(hours, weights), resolution_hours=resolution)
    assert weighted.players == 812


def test_zeros_never_played_and_bad_hours_are_counted_by_reason():
    good = draw(players=30).hours.tolist()
    assert asdict(fit_weibull([0, 0, -2, None, np.inf, *good])) == asdict(fit_weibull(good)) | {
        "never_played": 2,
        "set_aside": 3,
        "note": "1 negative set aside; 1 blank set aside; 1 infinite set aside",
    }


def test_scipy_gives_our_median_from_our_parameters():
    ours = fit(draw())
    assert law(ours.shape, ours.scale_hours).median() == pytest.approx(ours.median_hours, rel=1e-12)


def test_confidence_sets_the_width():
    wide, narrow = fit(draw(), confidence=0.99), fit(draw(), confidence=0.5)
    ratio = np.log(wide.shape_high / wide.shape) / np.log(narrow.shape_high / narrow.shape)
    assert ratio == pytest.approx(stats.norm.ppf(0.995) / stats.norm.ppf(0.75))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hours": ["1", "two", "3"]}, "'hours' are not one column of numbers"),
        ({"hours": np.ones((3, 2))}, "'hours' are not one column of numbers"),
        ({"hours": np.array([1, 2, 3], "timedelta64[s]")}, "timedelta"),
        ({"weights": [1, 2]}, "2 values for 3 playtimes"),
        ({"weights": [1, -1, 1]}, "'weights' is no count in row 1"),
        ({"weights": [1, 1, np.nan]}, "'weights' is no count in row 2"),
        ({"censored": [0, 2, 1]}, "'censored' is no flag in row 1"),
        ({"censored": [True, None, False]}, "'censored' is no flag in row 1"),
        ({"resolution_hours": 0}, "resolution_hours is 0"),
        ({"resolution_hours": "1"}, "resolution_hours is '1'"),
        ({"confidence": 95}, "confidence is 95"),
        ({"lower_hours": [0, 1, 2]}, "Give both"),
        ({"lower_hours": [0, 3, 2], "upper_hours": [1, 4, 3]}, "'lower_hours' is out of range"),
        ({"lower_hours": [0, 1, 2], "upper_hours": [1, 2, 2]}, "'upper_hours' is out of range"),
        ({"lower_hours": [0, 1, 2], "upper_hours": [np.inf, 2, 3]}, "infinite above"),
        ({"lower_hours": [0, 1, 2], "upper_hours": [1, 2, 3], "resolution_hours": 1}, "one or the"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        fit_weibull(**{"hours": [1, 2, 3], **options})


COLD_POOLS = """
import multiprocessing.pool, sys
from playtime_core.weibull import fit_weibull

def shape(_):
    return fit_weibull(range(1, 50), resolution_hours=1).shape

fork = sys.argv[1] == "fork"
pool = multiprocessing.get_context("fork").Pool(2) if fork else multiprocessing.pool.ThreadPool(4)
with pool:
    print(*pool.map(shape, range(4), 1))
"""


@pytest.mark.slow
@pytest.mark.parametrize("pool", ["threads", "fork"])
def test_pools_agree_on_a_cold_cache(pool, tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", COLD_POOLS, pool], env=environment)
    expected = fit_weibull(range(1, 50), resolution_hours=1).shape
    assert list(map(float, printed.split())) == [expected] * 4


@pytest.mark.parametrize("name", ["censored", "weights"])
def test_series_are_matched_by_their_labels(name):
    hours = pd.Series(np.random.default_rng(0).weibull(1, 200))
    other = hours > 1 if name == "censored" else np.ceil(hours)
    assert fit_weibull(hours, **{name: other[::-1]}) == fit_weibull(
        hours, **{name: other.to_numpy()}
    )
    with pytest.raises(InputError, match="different labels"):
        fit_weibull(hours, **{name: other.set_axis(hours.index + 1)})
