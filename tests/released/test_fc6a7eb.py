"""What users have from commit fc6a7eb: its notebooks, a manifest, and the names that it defined."""

import json
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest

from playtime_core import InputError
from playtime_core.report.kernel import read_parameters
from playtime_core.studies import STUDIES, Parameters
from tests.editions import QUICK, ROOT
from tests.kernel import opened
from tools.compare_tables import differences

RELEASED = Path(__file__).with_name("fc6a7eb")
# Today's notebooks measure or draw these in another way.
SINCE_CHANGED = (
    "absence_",
    "agreement",
    "archetype_curves_published",
    "archetype_pairings",
    "archetypes.csv",
    "claims",
    "confusion",
    "convergence",
    "example_histograms",
    "measures_",
    "paper_map",
    "players_at_risk",
    "recovery",
    "stability_published",
)


def test_every_function_and_class_can_still_be_imported():
    """All but the insides of the two readers."""
    lines = [line.split() for line in (RELEASED / "names.txt").read_text("utf-8").splitlines()]
    for module, *names in lines:
        assert all(callable(getattr(import_module(module), name)) for name in names), module
    assert not hasattr(import_module("playtime_core.report.claims"), "no_such_name")


def test_every_parameter_keeps_its_name_and_default():
    stored = json.loads((RELEASED / "manifest.json").read_bytes())["parameters"]
    assert Parameters.checked(stored).changed() == {"source": "public", "player_tables": False}


def test_a_later_parameter_does_not_capture_a_variable_on_a_second_run():
    class Later(Parameters):
        lookahead: int = 7
        ceiling: float = 0

    namespace = {"n_archtypes": 6}
    with pytest.raises(InputError, match="n_archetypes"):
        read_parameters(namespace, Later)
    namespace |= {"ceiling": 0.1}
    assert read_parameters(namespace, Later).changed() == {"ceiling": 0.1}
    namespace |= {"lookahead": [1, 2], "fits": [3], "n_archetypes": 6}
    assert read_parameters(namespace, Later).changed() == {"ceiling": 0.1, "n_archetypes": 6}
    assert namespace["fits"] == [3]


def test_a_notebook_stops_without_an_error_and_runs_again(tmp_path):
    games = f"playtime_file = {str(ROOT / 'data/examples/simulated-playtime.csv')!r}"
    with opened("playtime/01_data", tmp_path, RELEASED / "notebooks") as lab:
        lab.set(games, "min_players = 1000")
        shown = lab.run()
        assert not shown.error and "None of the 9 titles" in shown.text
        lab.set(games)
        assert "8 of the 9 titles" in lab.answer()


@pytest.mark.slow
def test_its_notebooks_and_manifest_give_todays_tables_on_one_thread(simulated, playtime, tmp_path):
    old = ["--notebooks", RELEASED / "notebooks", "--params", RELEASED / "manifest.json"]
    changes = ["-p", "source", "simulated", "-p", "player_tables", "true", "-p", "workers", 1]
    done = playtime("report", *old, *changes, *QUICK, cwd=tmp_path)
    assert done.returncode == 0 and "Warning" not in done.stderr, done.stderr
    assert not list(tmp_path.glob("report/retention*"))
    tables = {path.name for path in tmp_path.glob("report/tables/*")}
    moved = differences(simulated, tmp_path / "report", tolerance=1e-7).keys()
    assert len(tables) > 60 and all(name.startswith(SINCE_CHANGED) for name in tables & moved)
    for name in (name for name in tables if name.startswith(("absence_", "players_at_risk"))):
        old, new = (pd.read_csv(one / "tables" / name) for one in (tmp_path / "report", simulated))
        assert set(old) <= set(new), name
    for name in ("archetypes.csv", "recovery.csv"):  # They have only gained a column, or rows.
        old, new = (pd.read_csv(one / "tables" / name) for one in (tmp_path / "report", simulated))
        pd.testing.assert_frame_equal(old, new.loc[old.index, list(old)])
    old, new = (pd.read_csv(one / "tables/claims.csv") for one in (tmp_path / "report", simulated))
    retired = pd.concat(study.published("claims") for study in STUDIES.values()).dropna(
        subset="replaced_by"
    )
    new = new[new["study"] != "retention"]
    assert set(old["id"]) == set(new["id"]) - set(retired["replaced_by"]) | set(retired["id"])
    assert 'href="playtime-02-weibull.html#game_fits"' in (
        tmp_path / "report/index.html"
    ).read_text("utf-8")
