import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad
from scipy.stats import weibull_min

from playtime_core import InputError
from playtime_core.archetypes import (
    KernelArchetypes,
    archetype_curves,
    archetype_table,
    membership_table,
    nearest_games,
    similar_games,
    skl_kernel,
    spectrum_table,
    tables,
)
from playtime_core.archetypes.mixture import Mixture, mixtures
from playtime_core.archetypes.names import name_curves
from tests.archetypes.conftest import PROFILES, steam_like, table


def test_a_game_that_is_its_own_archetype_matches_scipy():
    described = archetype_table(KernelArchetypes().fit(PROFILES))
    shape, scale = PROFILES.T
    games = weibull_min(shape, scale=scale)
    np.testing.assert_allclose(described["median_hours"], games.median())
    np.testing.assert_allclose(described["share_beyond_10h"], games.sf(10), atol=1e-9)
    np.testing.assert_allclose(described["share_beyond_35h"], games.sf(35), atol=1e-9)
    np.testing.assert_allclose(described[["shape", "scale_hours"]], PROFILES, rtol=1e-5)
    np.testing.assert_allclose(described["peak_hours"], [0, 4.5 * 0.6**0.4, 0, 0], rtol=1e-3)
    names = ["Very short, fading", "Medium, peaked", "Long, fading", "Very long, fading"]
    assert list(described.index) == names


def test_curves_are_the_weighted_mixture_of_scipy_s(model):
    curves, described = archetype_curves(model), archetype_table(model)
    games = weibull_min(model.games_["shape"], scale=model.games_["scale_hours"])
    for name, weights in zip(model.names_, model.weights_, strict=True):
        curve = curves[curves["archetype"] == name]
        hours = curve[["hours"]].to_numpy()
        np.testing.assert_allclose(curve["density"], games.pdf(hours) @ weights)
        np.testing.assert_allclose(curve["survival"], games.sf(hours) @ weights)
        assert games.sf(described.loc[name, "median_hours"]) @ weights == pytest.approx(0.5)
    assert described["median_hours"].is_monotonic_increasing


def test_shares_count_the_planted_games(planted_model):
    described = archetype_table(planted_model)
    assert list(described["games"]) == [80, 30, 50, 40]
    assert list(described["share"]) == [0.4, 0.15, 0.25, 0.2]


def test_nearest_weibull_solves_the_likelihood_equations_by_quadrature():
    curve = Mixture(np.array([0.7, 2.0]), np.array([2.0, 30.0]), np.array([0.3, 0.7]))
    shape, scale = curve.nearest_weibull()

    def mean(function):  # of a function of z = log (t / scale)^shape
        def integrand(x):
            return np.exp(x) * curve.density(np.exp(x)) * function(shape * (x - np.log(scale)))

        return quad(integrand, -50, 10, points=[0, 3], limit=200)[0]

    assert mean(np.exp) == pytest.approx(1, abs=1e-6)
    assert mean(lambda z: z * np.exp(z) - z) == pytest.approx(1, abs=1e-6)


def test_a_trace_of_a_falling_game_does_not_hide_a_peak():
    curve = Mixture(np.array([0.5, 3.0]), np.array([4.0, 4.0]), np.array([0.03, 0.97]))
    assert curve.peak_hours() == pytest.approx(4 * (2 / 3) ** (1 / 3), rel=0.01)


@pytest.mark.parametrize(
    ("laws", "names"),
    [
        ([(0.77, 2.9), (0.49, 5.9)], ["Short, fading", "Short, with a loyal few"]),
        ([(0.77, 2.9), (0.49, 30)], ["Short, fading", "Long, fading"]),
        ([(1.3, 6), (4, 6)], ["Medium, peaked", "Medium, sharply peaked"]),
        ([(1, 5), (1, 8)], ["About 3.5 h, fading", "About 5.5 h, fading"]),
        ([(1, 0.1), (1, 1)], ["About 4.2 min, fading", "About 42 min, fading"]),
        ([(1, 8), (1, 8.001)], ["About 5.5 h, fading no. 1", "About 5.5 h, fading no. 2"]),
    ],
)
def test_namesakes_are_told_apart_by_tail_or_else_by_median(laws, names):
    assert name_curves(mixtures(np.array(laws), np.eye(2))) == names


def test_any_number_of_curves_get_distinct_names():
    laws = np.tile(steam_like(100).to_numpy(), (2, 1))
    assert len(set(name_curves(mixtures(laws, np.eye(200))))) == 200


def test_memberships_of_own_and_new_games(planted_model):
    new = membership_table(planted_model, table(PROFILES).assign(status="ok"))
    assert list(new["archetype"]) == planted_model.names_
    assert (np.diag(new[planted_model.names_]) > 0.9).all()
    own = membership_table(planted_model)
    pd.testing.assert_frame_equal(own, membership_table(planted_model, planted_model.games_))


def test_spectrum_matches_numpy(model):
    values = np.linalg.eigvalsh(skl_kernel(*model.games_.to_numpy().T))[::-1]
    spectrum = spectrum_table(model)
    np.testing.assert_allclose(spectrum["eigenvalue"], values, atol=1e-10)
    shares = spectrum.groupby("part")["share"].sum()
    assert shares["negative"] == pytest.approx(-values[values < 0].sum() / abs(values).sum())
    assert shares["negligible"] < 1e-6
    assert model.discarded_share_ == pytest.approx(1 - shares["kept"])


def test_nearest_games_have_the_least_kernel_distance(model):
    matrix = skl_kernel(*model.games_.to_numpy().T)
    nearest = nearest_games(model, n=3)
    for name, weights in zip(model.names_, model.weights_, strict=True):
        gaps = np.eye(len(matrix)) - weights
        expected = model.games_.index[np.argsort(np.diag(gaps @ matrix @ gaps.T))[:3]]
        assert list(nearest.loc[nearest["archetype"] == name, "game"]) == list(expected)


def test_the_mean_of_many_games_is_stood_for_by_some(monkeypatch):
    lone = KernelArchetypes(1).fit(steam_like(400))
    exact = nearest_games(lone)["similarity"]
    monkeypatch.setattr(tables, "MOST_MIXED_GAMES", 200)
    np.testing.assert_allclose(nearest_games(lone)["similarity"], exact, atol=0.03)


def test_similar_games_match_the_kernel(model):
    games = model.games_
    similar = similar_games(games, shape=games["shape"].iloc[7], scale_hours=games.iloc[7, 1], n=4)
    row = skl_kernel(*games.to_numpy().T)[7]
    assert list(similar["game"]) == list(games.index[np.argsort(-row)[:4]])
    np.testing.assert_allclose(np.exp(-similar["divergence"]), np.sort(row)[::-1][:4])


def test_tables_refuse_what_they_cannot_describe(model):
    linear = KernelArchetypes(kernel="linear").fit(PROFILES)
    with pytest.raises(InputError, match="no playtime curves"):
        archetype_table(linear)
    with pytest.raises(InputError, match="decomposed no kernel"):
        spectrum_table(linear)
    with pytest.raises(InputError, match="hours is 0"):
        archetype_curves(model, hours=[0, 1])
