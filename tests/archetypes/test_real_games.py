import numpy as np
import pandas as pd
import pytest

from playtime_core import archetypes
from playtime_core.weibull import fit_games


@pytest.mark.filterwarnings("error")
@pytest.mark.slow
def test_steam_reviewers_run_clean_despite_huge_divergences(real_file):
    reviews = pd.read_csv(real_file("steam_reviewers.csv.gz"))
    played = reviews[reviews["playtime_minutes"] > 0]
    fits = fit_games(
        pd.DataFrame({"game": played["appid"], "hours": played["playtime_minutes"] / 60})
    )
    fits = fits[fits["status"] == "ok"]
    shape, scale = fits[["shape", "scale_hours"]].to_numpy().T
    assert archetypes.weibull_kl(shape[:, None], scale[:, None], shape, scale).max() > 1e6

    model = archetypes.KernelArchetypes().fit(fits)
    exact = archetypes.KernelArchetypes(solver="pgd", n_init=3).fit(fits)
    assert archetypes.compare_archetypes(model, exact).same_archetype > 0.7
    for table in (
        archetypes.archetype_table(model),
        archetypes.archetype_table(exact),
        archetypes.archetype_curves(model),
        archetypes.nearest_games(model),
        archetypes.spectrum_table(model),
        archetypes.sensitivity_to_v(model, vs=[0.25, 4]),
        archetypes.bootstrap_archetypes(model, rounds=10),
    ):
        assert np.isfinite(table.select_dtypes("number").to_numpy()).all()
