"""The curves that project retention."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.stats import betanbinom, binom, lognorm, weibull_min

from playtime_core import InputError, fit_retention, read_events, retention_table
from playtime_core.data.simulated_launch import planted_retention, simulate_launch
from playtime_core.retention import count_returns, project_retention
from playtime_core.retention.projecting import Counts

TIMES = np.arange(1, 21)
CURVES = {
    "sbg": lambda t, alpha, beta: betanbinom.sf(t - 1, 1, alpha, beta),
    "weibull": lambda t, shape, scale: weibull_min.sf(t, shape, scale=scale),
    "power": lambda t, exponent: t**-exponent,
}


def test_fader_and_hardie_2007():
    curve = fit_retention([1, 0.869, 0.743, 0.653, 0.593, 0.551, 0.517, 0.491])
    assert curve.parameters == pytest.approx({"alpha": 0.668, "beta": 3.806}, abs=5e-4)
    assert curve.predict(0) == 1


@pytest.mark.parametrize(
    ("model", "planted"), [("sbg", [0.7, 2]), ("weibull", [0.5, 6]), ("power", [0.6])]
)
def test_daily_shares_get_the_maximum_of_scipys_binomial_likelihood(model, planted):
    players = 3000 - 100 * TIMES
    retained = np.random.default_rng(0).binomial(players, 0.5 * CURVES[model](TIMES, *planted))

    def loss(x):
        return -binom.logpmf(retained, players, x[-1] * CURVES[model](TIMES, *x[:-1])).sum()

    shares = [1, *retained / players]
    curve = fit_retention(shares, model=model, exact_day=True, players=[3000, *players])
    found = list(curve.parameters.values())
    assert loss(found) <= minimize(loss, [*planted, 0.5], method="Nelder-Mead").fun + 1e-5
    assert curve.predict(90) == pytest.approx(found[-1] * CURVES[model](90, *found[:-1]))


@pytest.mark.parametrize(("model", "planted"), [("sbg", [0.3, 0.8]), ("weibull", [1.4, 9])])
def test_an_exact_survival_curve_with_blanks_gives_its_parameters(model, planted):
    shares = np.append(1, CURVES[model](TIMES, *planted))
    shares[[3, 4, 10]] = np.nan
    found = fit_retention(shares, model=model).parameters
    assert list(found.values()) == pytest.approx(planted, rel=1e-3)


def test_a_series_is_read_by_its_index_of_days():
    curve = fit_retention(pd.Series([1, 0.4, 0.2, 0.1], index=[0, 1, 7, 30]))
    assert curve.predict(30) == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize("form", ["table", "series", "list"])
def test_shares_on_exactly_day_n_get_their_level(form):
    days = np.arange(1, 31)
    shares = 0.45 * CURVES["sbg"](days, 0.5, 1.5)
    table = pd.DataFrame({"day": days, "players": 10**6, "retained": 10**6 * shares})
    given = {"table": table, "series": pd.Series(shares, days), "list": [1, *shares]}[form]
    truth = 0.45 * CURVES["sbg"](180, 0.5, 1.5)
    assert fit_retention(given).predict(180) == pytest.approx(truth, rel=0.01)


def test_retention_tables_own_result_gives_the_planted_curve():
    table = retention_table(read_events(simulate_launch(seed=0), event=""), days=range(1, 61))
    assert fit_retention(table).predict(180) == pytest.approx(planted_retention(180), rel=0.15)


@pytest.mark.slow
@pytest.mark.parametrize(
    "staying",
    [lambda t: 0.1 * 0.998**t + 0.9 * 0.7**t, lambda t: 0.1 + 0.9 * lognorm.sf(t, 1, scale=2)],
)
def test_the_band_covers_a_loyal_core(staying):
    days, truth, held = np.arange(1, 31), 0.5 * staying(np.arange(1, 181)), np.zeros(2)
    for seed in range(8):
        rng = np.random.default_rng(seed)
        followed = days <= rng.integers(31, size=(200, 1, 1))  # By part, player and day.
        plays = (rng.random((200, 20, 1)) < staying(days)) & (rng.random((200, 20, 30)) < 0.5)
        counts = Counts(20 * followed[:, 0], (plays & followed).sum(axis=1))
        found = project_retention(counts, to_day=180, resamples=20, seed=seed)
        share, played = found.band("share"), found.band("days_of_play")
        held += [share.low <= truth[-1] <= share.high, played.low <= 1 + truth.sum() <= played.high]
    assert (held >= 7).all()


def test_the_band_holds_the_planted_curve_beyond_the_log():
    log = read_events(simulate_launch(seed=2), event="", end="2024-02-15")
    counts = count_returns(log, log.players.query("new"), seed=0)
    found = project_retention(counts, to_day=120, resamples=40, seed=0)
    truth = planted_retention(np.arange(1, 121))
    _, low, high = found.band("days_of_play")
    assert counts.days < 45 and low < 1 + truth.sum() < high
    assert found.curves["low"].iloc[-1] < truth[-1] < found.curves["high"].iloc[-1]


@pytest.mark.parametrize(
    ("shares", "options", "message"),
    [
        ([1, 0.5, 0.6, 0.4], {"exact_day": False}, "rise at time 2.*exact_day=True"),
        ([0.5, 0.4, 0.3], {}, "begins with 1"),
        ([1, 50, 40], {}, "from 0 to 1"),
        ([1, 0.5], {}, "needs 2 shares"),
        ([1, "half"], {}, "must hold numbers"),
        ([1, 0.5, 0.4], {"model": "linear"}, "model is 'linear'"),
        ([1, 0.5, 0.4], {"players": [9, 9, 9], "exact_day": False}, "goes with exact_day"),
    ],
)
def test_bad_input_is_named(shares, options, message):
    with pytest.raises(InputError, match=message):
        fit_retention(shares, **options)
