"""What users have from commit bf16333: a manifest of format 2, and copies of its notebooks."""

import json
from pathlib import Path

import pandas as pd
import pytest

from playtime_core.report import keeping
from playtime_core.report.manifest import read_run
from playtime_core.report.run.moving import listed_in
from playtime_core.studies import Parameters
from tests.editions import QUICK

MANIFEST = Path(__file__).with_name("bf16333") / "manifest.json"


def test_it_opens_whole():
    run = read_run(MANIFEST)
    assert run == json.loads(MANIFEST.read_bytes()) and run["manifest_format"] == 2
    opened = Parameters.checked(run["parameters"]).model_dump(mode="json")
    assert {name: opened[name] for name in run["parameters"]} == run["parameters"]


def test_every_parameter_keeps_its_default():
    changed = Parameters.checked(read_run(MANIFEST)["parameters"]).changed()
    assert changed == {"player_tables": False, "workers": 1}


def test_a_run_into_its_folder_knows_its_files_and_sees_no_edit(tmp_path):
    checksums = keeping.checksums_in(MANIFEST)
    assert "index.html" in checksums and checksums.keys() == listed_in(MANIFEST.parent)
    assert not keeping.would_be_lost(MANIFEST, checksums[MANIFEST.name], tmp_path / "new.json")


@pytest.mark.slow
def test_its_notebooks_of_the_papers_and_its_overview_still_run(playtime, tmp_path):
    folder = MANIFEST.with_name("notebooks")
    game = ["-p", "built_in_game", "Simulated Football"]
    done = playtime("report", "--notebooks", folder, *QUICK, *game, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    findings = pd.read_csv(tmp_path / "report/tables/headlines.csv")
    assert set(findings["study"]) == {"playtime", "disengagement"}
    assert len(list(tmp_path.glob("report/*-0?-*.html"))) == 8
