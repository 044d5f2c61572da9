"""Shares and the curves of one game."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

from playtime_core.errors import InputError
from playtime_core.weibull import (
    fit_games,
    hazard_curve,
    hourly_histogram,
    playtime_shares,
    probability_plot,
    survival_curve,
)
from tests.weibull.peer import kaplan_meier_of
from tests.weibull.samples import READINGS, catalogue, draw

TINY = pd.DataFrame({"game": "g", "hours": [0.5, 2, 10, 12, 40], "players": [20, 10, 15, 9, 6]})


def law_of(fits, game="g"):
    return stats.weibull_min(fits.at[game, "shape"], scale=fits.at[game, "scale_hours"])


def test_observed_shares_worked_by_hand():
    shares = playtime_shares(TINY, fit_games(TINY)).loc["g"]
    assert shares.filter(regex="^(observed|total)").to_dict() == pytest.approx(
        {
            "total_hours": 528,
            "observed_median_hours": 6,
            "observed_players_beyond_10h": 15 / 60,
            "observed_hours_beyond_10h": (9 * 2 + 6 * 30) / 528,
            "observed_players_beyond_35h": 6 / 60,
            "observed_hours_beyond_35h": 6 * 5 / 528,
        }
    )


def test_fitted_shares_match_quadrature():
    table = pd.concat([catalogue(3), draw(players=3, game="small")])
    fits = fit_games(table)
    shares = playtime_shares(table, fits, beyond_hours=[2.5])
    assert shares.index.tolist() == ["g0", "g1", "g2"]
    for game, row in shares.iterrows():
        law = law_of(fits, game)
        beyond = integrate.quad(law.sf, 2.5, np.inf)[0]
        assert row["fitted_players_beyond_2.5h"] == pytest.approx(law.sf(2.5))
        assert row["fitted_hours_beyond_2.5h"] == pytest.approx(beyond / law.mean())


def test_histogram_worked_by_hand():
    fits = fit_games(TINY)
    table = hourly_histogram(TINY, fits, game="g", max_hours=10)
    assert table["players"].tolist() == [20, 10, 0, 0, 0, 0, 0, 0, 0, 15]
    assert table["observed_share"].sum() == pytest.approx(45 / 60)
    assert table["fitted_share"].cumsum().to_numpy() == pytest.approx(
        law_of(fits).cdf(range(1, 11))
    )
    assert table["fitted_density"].to_numpy() == pytest.approx(law_of(fits).pdf(range(1, 11)))


@pytest.mark.parametrize("players", [100, 5000])
def test_kaplan_meier_matches_lifelines(in_lifelines, players):
    table = catalogue(2, players=players, censoring=True)
    table["hours"] = np.ceil(table.hours * 60) / 60
    fits, rows = fit_games(table), table[table.game == "g1"]
    curve = survival_curve(table, fits, game="g1")
    steps = in_lifelines(kaplan_meier_of, rows.hours, ~rows.censored)
    theirs = steps["survival"][np.searchsorted(steps["hours"], curve.hours, "right") - 1]
    assert 50 < len(curve) <= 400
    assert curve["kaplan_meier"].to_numpy() == pytest.approx(theirs)
    assert curve["fitted_survival"].to_numpy() == pytest.approx(law_of(fits, "g1").sf(curve.hours))


def test_binned_survival_is_the_life_table():
    table = pd.DataFrame(
        {
            "game": "g",
            "hours": [1, 1, 2, 3, 4],
            "censored": [0, 1, 0, 0, 0],
            "players": [18, 20, 31, 15, 16],
        }
    )
    curve = survival_curve(
        table, fit_games(table, resolution_hours=1), game="g", resolution_hours=1
    )
    assert curve["kaplan_meier"].tolist() == pytest.approx([0.8, 0.4, 0.4 * 16 / 31, 0])


@pytest.mark.parametrize(("resolution", "censoring"), READINGS)
def test_hazard_and_probability_plot_show_the_planted_law(resolution, censoring):
    table = draw(players=100_000, censoring=censoring, shape=0.8, scale=30)
    options = {"game": "g", "resolution_hours": resolution}
    fits = fit_games(table, resolution_hours=resolution)
    spans = hazard_curve(table, fits, **options)
    rise = (spans.upper_hours / 30) ** 0.8 - (spans.lower_hours / 30) ** 0.8
    truth = (rise / (spans.upper_hours - spans.lower_hours)).to_numpy()
    assert 15 <= len(spans) <= 20
    assert spans["observed_hazard"].to_numpy() == pytest.approx(truth, rel=0.07)
    assert spans["fitted_hazard"].to_numpy() == pytest.approx(truth, rel=0.02)
    points = probability_plot(table, fits, **options).query("0.05 < observed_share < 0.99")
    for column in ("observed", "fitted"):
        line = 0.8 * np.log(points.hours.to_numpy() / 30)
        assert points[column].to_numpy() == pytest.approx(line, abs=0.05)


def test_exact_values_are_plotted_at_the_positions_of_hazen():
    table = draw(players=50)
    points = probability_plot(table, fit_games(table), game="g")
    assert points["observed_share"].to_numpy() == pytest.approx((np.arange(50) + 0.5) / 50)


@pytest.mark.filterwarnings("error")
def test_an_extreme_shape_gives_finite_tables():
    table = pd.DataFrame({"game": "g", "hours": np.linspace(4.99, 5.01, 40)})
    fits = fit_games(table, min_hour_bins=0)
    for call in (hourly_histogram, survival_curve, hazard_curve, probability_plot):
        assert np.isfinite(call(table, fits, game="g").drop(columns="game")).all(axis=None)
    assert np.isfinite(playtime_shares(table, fits)).all(axis=None)


def test_bad_input_is_named():
    fits = fit_games(TINY)
    with pytest.raises(InputError, match="'other' has no fit"):
        survival_curve(TINY, fits, game="other")
    with pytest.raises(InputError, match="too few players"):
        hourly_histogram(TINY, fit_games(TINY, min_players=99), game="g")
    with pytest.raises(InputError, match="result of fit_games"):
        playtime_shares(TINY, TINY)
    with pytest.raises(InputError, match="beyond_hours is 0"):
        playtime_shares(TINY, fits, beyond_hours=[0])
