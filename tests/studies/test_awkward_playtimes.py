"""The playtime notebooks on simulated data for which whole hours are the wrong grain."""

import re

import numpy as np
import pandas as pd
import pytest

from playtime_core.studies import OUTLINE
from tests.cells import run_cells

pytestmark = pytest.mark.slow


@pytest.fixture
def run(tmp_path):
    """Run the notebooks on 12 games' hours, changed by `recorded`. Gives all that was said."""

    def run_all(recorded, **values):
        game = np.repeat(np.arange(1, 13), 200)
        hours = recorded(game * np.random.default_rng(0).weibull(0.8, len(game)))
        pd.DataFrame({"game": game, "hours": hours}).to_csv(tmp_path / "games.csv", index=False)
        values |= {"playtime_file": str(tmp_path / "games.csv"), "resamples": 20}
        names = [name for name in OUTLINE.chapters if name.startswith("playtime/")]
        return "".join(run_cells(name, values, out=tmp_path).said for name in names)

    return run_all


@pytest.mark.parametrize("longest", [0.9, 1.9])
def test_games_of_minutes_get_true_sentences(run, longest):
    said = run(lambda hours: longest * hours / hours.max(), min_hour_bins=0)
    assert "of the recommended fits" in said
    assert not re.search(r"\b0\.0 h|nan\b|the Weibull \(0%\)", said)


def test_playtimes_coarser_than_an_hour_are_never_read_as_hourly(run, tmp_path):
    run(lambda hours: 5 * np.ceil(hours), resolution_hours=5)
    wins = pd.read_csv(tmp_path / "tables/best_families.csv").set_index(["resolution", "family"])
    assert wins.loc["whole hours"].equals(wins.loc["own resolution"])
    shapes = pd.read_csv(tmp_path / "tables/readings.csv", index_col=0)["mean_shape"]
    assert shapes["whole hours as bins"] == pytest.approx(0.8, abs=0.05)
