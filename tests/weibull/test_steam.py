"""The fits on real playtimes, read here without the project's readers."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import optimize

from benchmarks.mixtures import most_played, scipy_mixture
from playtime_core.weibull import (
    as_published,
    compare_families,
    fit_games,
    fit_mixture,
    goodness_of_fit,
    playtime_shares,
)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def steam(real_file):
    with zipfile.ZipFile(real_file("steam.zip")) as archive:
        rows = pd.read_csv(archive.open("steam/game_play.dat"), sep="\t")
    rows.columns = ["player", "game", "hours"]
    return rows.groupby(["player", "game"], as_index=False).max()


def fitted(table, **options):
    return fit_games(table, **options).query("status == 'ok'")


def solve_likelihood_equation(hours):
    def score(k):
        return 1 / k + np.log(hours).mean() - np.average(np.log(hours), weights=hours**k)

    shape = optimize.brentq(score, 0.05, 20, xtol=1e-14)
    return shape, np.mean(hours**shape) ** (1 / shape)


def test_fits_solve_the_likelihood_equation(steam):
    fits, hours = fitted(steam), steam.groupby("game")["hours"]
    expected = [solve_likelihood_equation(hours.get_group(g).to_numpy()) for g in fits.index]
    np.testing.assert_allclose(fits[["shape", "scale_hours"]], expected, rtol=1e-10)


@pytest.mark.parametrize(
    ("published", "resolution", "mean_shape", "peaked", "mean_ks", "lognormal_ahead"),
    [
        (False, None, 0.709, 0.059, 0.113, 0.69),
        (True, None, 0.817, 0.182, 0.180, None),
        (False, 1, 0.645, 0.044, None, 0.39),
    ],
)
def test_three_readings_match_an_independent_analysis(
    steam, published, resolution, mean_shape, peaked, mean_ks, lognormal_ahead
):
    table = as_published(steam) if published else steam
    fits = fitted(table, resolution_hours=resolution)
    assert len(fits) == 544
    assert round(fits["shape"].mean(), 3) == mean_shape
    assert round((fits["shape"] > 1).mean(), 3) == peaked
    if mean_ks:
        assert round(fits["ks"].mean(), 3) == mean_ks
    if lognormal_ahead:
        ranking = compare_families(table, resolution_hours=resolution)
        by_family = ranking.pivot(index="game", columns="family", values="log_likelihood")
        assert round((by_family["lognormal"] > by_family["Weibull"]).mean(), 2) == lognormal_ahead


def test_shares_match_an_independent_analysis(steam):
    shares = playtime_shares(steam, fit_games(steam))
    assert round((shares["observed_median_hours"] < 10).mean(), 2) == 0.74
    assert (
        round(np.average(shares["observed_players_beyond_35h"], weights=shares.players), 2) == 0.2
    )


@pytest.mark.slow
def test_no_mixture_of_the_most_played_games_is_below_a_multi_start_of_scipy(steam):
    for hours in most_played(steam):
        assert fit_mixture(hours).log_likelihood >= scipy_mixture(hours) - 1e-4


@pytest.mark.slow
@pytest.mark.parametrize("resolution", [None, pytest.param(1 / 60, marks=pytest.mark.slow), 1])
def test_the_reviewers_of_2018_run_clean(real_file, resolution):
    rows = pd.read_csv(real_file("steam_reviewers.csv.gz"))
    table = pd.DataFrame({"game": rows.appid, "hours": rows.playtime_minutes / 60})
    fits = fit_games(table, resolution_hours=resolution)
    assert (len(fits), fits["never_played"].sum(), fits["players"].sum()) == (1200, 528, 751_552)
    assert set(fits["status"]) <= {"ok", "too few hour bins", "too few players"}
    assert np.isfinite(fits.query("status == 'ok'").select_dtypes("number")).all(axis=None)
    assert np.isfinite(playtime_shares(table, fits)).all(axis=None)
    ranking = compare_families(table, games=fits, resolution_hours=resolution)
    assert set(ranking["status"]) == {"ok"}
    tests = goodness_of_fit(table, games=fits, resolution_hours=resolution, rounds=19)
    assert set(tests["status"]) <= {"ok", "too few bins"}
