"""Whole reports, each built once by the command and shared by all the tests' workers."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

from playtime_core.data.simulated_events import GAMES, simulate_events
from playtime_core.data.simulated_playtime import simulate_playtime

ROOT = Path(__file__).parents[1]
QUICK = ["-p", "resamples", "20", "-p", "balanced_samples", "2", "-p", "folds", "3"]
AWKWARD = '=<script>alert("$5 & $6")</script> {x} *b* \\ é' + " and a very long name" * 4
PLAYTIMES, EVENTS = "my data/month=01.csv", "my data/it's {events}.csv"


@pytest.fixture(scope="session")
def playtime(tmp_path_factory):
    """Run the command as a user would, with a cache of its own."""
    cache = tmp_path_factory.mktemp("cache")

    def run(*arguments, cwd, **environment):
        return subprocess.run(
            [sys.executable, "-m", "playtime_core", *map(str, arguments)],
            cwd=cwd,
            env=os.environ | {"PLAYTIME_CACHE": str(cache), **environment},
            capture_output=True,
            text=True,
        )

    return run


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """Call `build(folder)` unless another worker has, and give the folder."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared

    def get(name, build):
        with FileLock(shared / f"{name}.lock"):
            if not (shared / name).exists():
                (shared / name).mkdir()
                build(shared / name)
        return shared / name

    return get


@pytest.fixture(scope="session")
def simulated(playtime, built_once, pytestconfig):
    """The default edition. In CI it is the one that the installed wheel has built."""
    if given := pytestconfig.getoption("simulated"):
        return given.resolve()

    def build(folder):
        done = playtime("report", *QUICK, cwd=folder)
        assert (done.returncode, done.stderr) == (0, "")
        assert "[23/23] overview" in done.stdout

    return built_once("simulated", build) / "report"


@pytest.fixture(scope="session")
def own(playtime, built_once):
    """An edition from simulated files with awkward names, in a home with a stray kernel."""

    def build(folder):
        (stray := folder / "home/.local/share/jupyter/kernels/python3").mkdir(parents=True)
        (stray / "kernel.json").write_text(
            '{"argv": ["false"], "display_name": "", "language": "python"}'
        )
        places = {"HOME": str(folder / "home"), "JUPYTER_PATH": str(stray.parents[1])}
        (folder / "my data").mkdir()
        table = simulate_playtime().data.table.astype({"game": str})
        table = table.query("game < 'Simulated game 0060'")
        largest = table.groupby("game")["players"].sum().idxmax()
        table.replace({largest: AWKWARD}).to_csv(folder / PLAYTIMES, index=False)
        log = simulate_events(GAMES["small"][0], seed=0)
        log = log.assign(n=AWKWARD + log["n"].astype(str), st1="@" + log["st1"].astype(str))
        log["build"] = log.groupby("s").ngroup().mod(2).map({0: "1.0", 1: AWKWARD})
        log.to_csv(folder / EVENTS, index=False)
        files = ["--playtime", PLAYTIMES, "--events", EVENTS, "-p", "new_from", "2014-01-01"]
        mine = ["-p", "my_games", json.dumps([AWKWARD]), "-p", "group", "build"]
        done = playtime("report", *files, *mine, *QUICK, "--out", "out {1}", cwd=folder, **places)
        assert (done.returncode, done.stderr) == (0, "")

    return built_once("own", build) / "out {1}"
