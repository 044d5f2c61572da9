import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from playtime_core import KernelArchetypes, fit_games
from playtime_core.data.simulated_playtime import RESOLUTION_HOURS, simulate_playtime


@pytest.fixture(scope="module", params=[0, 1])
def catalogue(request):
    simulated = simulate_playtime(seed=request.param)
    return fit_games(simulated.data, resolution_hours=RESOLUTION_HOURS), simulated.truth


def test_the_planted_parameters_are_recovered(catalogue):
    fits, truth = catalogue
    fits = fits[fits["status"] == "ok"]
    truth = truth.loc[fits.index]
    assert 0.9 < truth["shape"].between(fits["shape_low"], fits["shape_high"]).mean() < 0.99
    scales = truth["scale_hours"].between(fits["scale_low_hours"], fits["scale_high_hours"])
    assert 0.9 < scales.mean() < 0.99


def test_the_planted_profiles_are_recovered(catalogue):
    fits, truth = catalogue
    fits = fits[fits["status"] == "ok"]
    model = KernelArchetypes(n_archetypes=4).fit(fits[["shape", "scale_hours"]])
    assert adjusted_rand_score(truth.loc[fits.index, "profile"], model.labels_) > 0.9


def test_demos_and_tools_are_filtered_and_other_filters_have_work(catalogue):
    fits, truth = catalogue
    assert set(fits.index[fits["status"] == "demo or tool"]) == set(
        truth.query("kind != 'game'").index
    )
    assert {"no playtime", "too few players"} <= set(fits["status"])


def test_the_seed_decides_everything():
    first, again, other = (simulate_playtime(seed=seed).data.table for seed in (3, 3, 4))
    pd.testing.assert_frame_equal(first, again)
    assert not first.equals(other)
