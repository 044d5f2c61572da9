"""A report can be handed on as it is: it has no user's name, and ids in one file."""

import json

import pandas as pd
import pytest

from playtime_core import InputError
from playtime_core.data.simulated_launch import simulate_launch
from playtime_core.private_paths import located, without_user
from playtime_core.report.run.publishing import files_in
from tests.editions import QUICK
from tests.report.small import build, small_set

NAME, DOMAIN = "zelda", "@example.com"


@pytest.fixture
def home(tmp_path, monkeypatch):
    (folder := tmp_path / "home" / NAME).mkdir(parents=True)
    for variable, value in {"HOME": folder, "USER": NAME, "LOGNAME": NAME}.items():
        monkeypatch.setenv(variable, str(value))
    return folder


def holding(text, folder):
    return [name for name in files_in(folder) if text.encode() in (folder / name).read_bytes()]


@pytest.mark.parametrize(
    "place", ["home/zelda/a.csv", "disk/zelda/a.csv", "disk/zelda-logs/a.csv", "home/link/a.csv"]
)
def test_a_path_loses_the_name_and_still_finds_its_file(place, home, tmp_path):
    (path := tmp_path / place).parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    shared = without_user(str(path))
    assert NAME not in shared and "link" not in shared
    assert type(path)(located("events_file", shared)).expanduser() == path


def test_a_path_that_fits_several_files_is_asked_for(home, tmp_path):
    for user in ("link", "ganon"):
        (home.parent / user).mkdir()
        (home.parent / user / "a.csv").touch()
    with pytest.raises(InputError, match="-p events_file"):
        located("events_file", without_user(str(home.parent / "link/a.csv")))


@pytest.mark.slow
def test_the_users_ipython_profile_does_not_reach_the_pages(home, tmp_path):
    (profile := home / ".ipython/profile_default").mkdir(parents=True)
    (profile / "ipython_config.py").write_text('c.InteractiveShell.ast_node_interactivity = "all"')
    build(small_set(tmp_path / "mine", n1=["12345 + 1\n23456 + 1"]), tmp_path / "out")
    assert holding("23457", tmp_path / "out") and not holding("12346", tmp_path / "out")


@pytest.mark.slow
def test_a_default_report_has_ids_in_one_file_and_the_name_in_none(home, playtime, tmp_path):
    log = simulate_launch(seed=0, players=1500)
    log.assign(player=log["player"].astype(str) + DOMAIN).to_csv(home / "log.csv", index=False)
    done = playtime("report", "--events", home / "log.csv", *QUICK, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    report, private = tmp_path / "report", "tables/players_at_risk.csv"
    assert holding(DOMAIN, report) == [private] and holding(NAME, report) == []
    assert done.stdout.splitlines()[-2].startswith(f"Private: report/{private}")
    assert json.loads((report / "manifest.json").read_bytes())["private"] == [private]

    again = playtime("report", "--params", report / "manifest.json", "--out", "again", cwd=home)
    assert again.returncode == 0 and "differ" not in again.stderr
    assert pd.read_csv(home / "again" / private).equals(pd.read_csv(report / private))
