"""`playtime check`, and what the command does around a run."""

import json
import os
import signal
import subprocess
import sys
import time

import nbformat
import pytest
from click.testing import CliRunner
from joblib import parallel_config

from playtime_core.cli import app
from playtime_core.report.run.publishing import files_in
from tests.editions import QUICK, ROOT

EXAMPLES = ROOT / "data/examples"


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.setenv("PLAYTIME_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    handler = signal.getsignal(signal.SIGTERM)
    with parallel_config():
        yield lambda *arguments: CliRunner().invoke(app, ["check", *map(str, arguments)])
    signal.signal(signal.SIGTERM, handler)


def test_check_shows_how_a_log_is_read(check, tmp_path):
    (tmp_path / "my logs").mkdir()
    (tmp_path / "my logs/feb.txt").write_text("x")
    (tmp_path / "my logs/jan.csv").write_bytes((EXAMPLES / "simulated-events.csv").read_bytes())
    done = check("my logs", "-p", "progress", "", "-p", "event", "event")
    assert done.exit_code == 0
    for part in [
        "'player' (a usual name)",
        "'event' (you named it)",
        "unused      'level'",
        "1,461  kept",
        "feb.txt",
        "From 2021-04-01 00:06 to 2021-06-30",
        "Periods: 3, of which 3 whole",
        "Next: playtime report --events 'my logs' -p progress '' -p event event",
    ]:
        assert part in done.output
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cache", "my logs"]


@pytest.mark.parametrize(
    ("name", "options", "status", "said"),
    [
        ("simulated-playtime.csv", [], 0, "Next: playtime report --playtime"),
        ("simulated-playtime.csv", ["-p", "my_games", "999"], 1, "has no game '999'"),
        ("simulated-events.csv", ["-p", "last_period", "2030-01-01"], 1, "lies in no period"),
        ("simulated-events.csv", ["-p", "evnt", "x"], 1, "Did you mean 'event'"),
        ("simulated-events.csv", ["-p", "period", "200d"], 0, "Labels need two whole periods"),
        ("simulated-catalogue.csv", [], 1, "no obvious player column"),
        ("missing.csv", [], 1, "There is no file"),
    ],
)
def test_its_status_says_whether_the_report_would_run(check, name, options, status, said):
    done = check(EXAMPLES / name, *options)
    assert done.exit_code == status and said in done.output


def test_a_table_of_players_is_known_by_its_groups(check, tmp_path):
    (tmp_path / "test.csv").write_text("player,arm,back\n1,a,true\n2,b,false\n")
    done = check("test.csv")
    assert done.exit_code == 0 and "Groups: 2. Outcomes: back." in done.output
    assert "Next: playtime report --players test.csv" in done.output


def test_click_is_told_not_to_expand_globs(monkeypatch):
    monkeypatch.setattr("click.Group.main", lambda self, **options: options)
    assert app.main() == {"windows_expand_args": False}


@pytest.mark.slow
def test_without_player_tables_nothing_names_a_player(playtime, tmp_path):
    (tmp_path / "replies").mkdir()
    for i in range(30):
        games = [{"appid": 10, "playtime_forever": 20 + 7 * i**2}]
        text = json.dumps({"response": {"games": games}})
        (tmp_path / f"replies/765611979602657{i:02}.{'json' if i else 'txt'}").write_text(text)
    options = ["--playtime", "replies", "-p", "player_tables", "false", *QUICK]
    done = playtime("report", *options, cwd=tmp_path)
    assert done.returncode == 0 and done.stderr.count("Files passed over") == 1, done.stderr
    report = tmp_path / "report"
    assert len(json.loads((report / "manifest.json").read_bytes())["inputs"]) == 29
    assert not [name for name in files_in(report) if b"7656119" in (report / name).read_bytes()]
    # With one game, the pages on archetypes end early.
    assert "Archetypes need more games" in (report / "index.html").read_text("utf-8")
    assert (report / "tables/game_fits.csv").read_text("utf-8").count(",ok,") == 1
    page = (report / "playtime-03-archetypes.html").read_text("utf-8")
    assert (report / "games.html").read_text("utf-8").count("<svg") == 1
    assert "As published" in page and "Skipped" not in page and "Recommended" not in page
    assert not list(report.glob("disengagement*"))


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_ctrl_c_leaves_no_kernel_and_no_folder(how, playtime, tmp_path):
    assert playtime("notebooks", "mine", cwd=tmp_path).returncode == 0
    notebook = nbformat.read(path := tmp_path / "mine/playtime/01_data.ipynb", as_version=4)
    endless = """import os, pathlib, tempfile, time
tempfile.mkdtemp()
pathlib.Path("pid~").write_text(str(os.getpid())), os.rename("pid~", "pid")
time.sleep(3600)"""
    notebook.cells.insert(0, nbformat.v4.new_code_cell(endless))
    nbformat.write(notebook, path)
    (tmp_path / "tmp").mkdir()
    with subprocess.Popen(
        [sys.executable, "-m", "playtime_core", "report", "--notebooks", "mine"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path / "tmp")},
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(how, signal.SIG_DFL),
    ) as run:
        pid, deadline = path.with_name("pid"), time.monotonic() + 120
        while run.poll() is None and not pid.exists() and time.monotonic() < deadline:
            time.sleep(0.1)
        run.send_signal(how)
        assert run.communicate(timeout=120)[1].strip() == "Aborted!"
    assert not list((tmp_path / "tmp").iterdir()) and not (tmp_path / "report").exists()
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid.read_text()), 0)
