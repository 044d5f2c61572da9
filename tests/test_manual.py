"""The manual lists what the notebooks import, and its examples run."""

import ast
import re
import shlex
import shutil
from importlib import import_module
from types import ModuleType
from unittest.mock import Mock

import pandas as pd
import pytest
from click.testing import CliRunner
from joblib import parallel_config

from playtime_core.cli import app
from playtime_core.data.simulated_launch import simulate_launch
from playtime_core.report.locations import NOTEBOOKS
from playtime_core.report.notebook_files import code_of, read_notebook
from playtime_core.studies import open_page
from tests.cells import run_cells
from tests.editions import ROOT

MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BESIDE_IT = [ROOT / name for name in ("CHANGELOG.md", "CONTRIBUTING.md", "data/README.md")]
PAGES = {one.name: one.read_text("utf-8") for one in MANUAL}
EXAMPLES = {
    name: blocks
    for name, text in PAGES.items()
    if (blocks := re.findall(r"```(python|sh|text)\n(.*?)```", text, re.DOTALL))
}


def names_used(notebook):
    tree, modules = ast.parse("\n".join(code_of(read_notebook(notebook)))), {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            assert not any(one.name.startswith("playtime_core") for one in node.names)
        if isinstance(node, ast.ImportFrom) and node.module.startswith("playtime_core"):
            for one in node.names:
                found = getattr(__import__(node.module, fromlist=[one.name]), one.name)
                if isinstance(found, ModuleType):
                    modules[one.asname or one.name] = found.__name__
                else:
                    yield node.module, one.name
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and (owner := getattr(node.value, "id", "")):
            yield from [(modules[owner], node.attr)] if owner in modules else []
            yield from [("page", node.attr)] if owner == "page" else []


def test_the_notebooks_import_what_the_manual_lists_and_nothing_else():
    text = PAGES["notebooks.md"]
    rows = re.findall(r"^\| `(playtime_core[\w.]*)` \| (.*?) \|", text, re.MULTILINE)
    listed = {(module, name) for module, names in rows for name in re.findall(r"`(\w+)`", names)}
    assert all(hasattr(import_module(module), name) for module, name in listed)
    listed |= {("page", name) for name in [*re.findall(r"`page\.(\w+)", text), "parameters"]}
    notebooks = (one for one in NOTEBOOKS.rglob("*.ipynb") if "checkpoint" not in one.name)
    assert {pair for one in notebooks for pair in names_used(one)} == listed


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A checkout's data, and the files that the examples suppose a reader to have."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "data", "data")
    log = simulate_launch(seed=0, players=300).rename(columns={"arm": "build"})
    log.to_csv("log.csv", index=False)
    players = log.groupby(["player", "build"]).size().rename("sessions").reset_index()
    players.rename(columns={"build": "group"}).to_csv("test.csv", index=False)
    later = pd.read_csv("data/examples/simulated-events.csv", parse_dates=["time"])
    later.assign(time=later["time"] + pd.Timedelta(days=14)).to_csv("later.csv", index=False)
    for name in ("export", "log", "libraries"):
        (tmp_path / name).mkdir()
    log.to_json("export/a.jsonl.gz", orient="records", lines=True, date_format="iso")
    log.to_parquet("log/a.parquet")
    pd.read_csv("data/examples/simulated-playtime.csv").to_parquet("libraries/a.parquet")
    for name in ("report-may", "report-june"):
        (tmp_path / name).symlink_to(ROOT / "reports")

    def run_notebook(source, page, values, *, folder, **_):
        """Other tests build whole reports. Here only the page that `score` needs is run."""
        if page.notebook == "disengagement/04_players_at_risk" and "events_file" in values:
            run_cells(page.notebook, values, out=folder)
        return {"cells": [], "metadata": {}}

    kernel = Mock(resident_bytes=lambda: 0)
    monkeypatch.setattr("playtime_core.report.run.running.run_notebook", run_notebook)
    monkeypatch.setattr("playtime_core.report.run.pool._new", lambda *_, **__: kernel)
    monkeypatch.setattr("playtime_core.report.run.edition.pages_at_once", lambda *_: 1)
    monkeypatch.setenv("PLAYTIME_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def scheduler(name):
    if "tcp://HOST" not in PAGES[name]:
        yield ""
        return
    from distributed import LocalCluster

    options = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=1, processes=False, **options) as cluster:
        yield cluster.scheduler_address


@pytest.mark.slow
@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize("name", sorted(EXAMPLES))
def test_every_example_runs_and_prints_what_is_shown(name, scheduler, capsys):
    """That is all the Python, and each `playtime` command. CI runs the other commands itself."""
    printed = ""
    with parallel_config():
        variables = {"page": open_page("playtime/02_weibull", {})}
        for language, block in EXAMPLES[name]:
            block = block.replace("tcp://HOST:8786", scheduler).replace("/data/l", "l")
            if language == "text":
                assert all(part in printed for part in block.split("...\n")), printed
            if language == "python":
                exec(block, variables)
                printed = capsys.readouterr().out
            for line in re.findall("^playtime (.*)", block.replace("\\\n", ""), re.MULTILINE):
                done = CliRunner().invoke(app, shlex.split(line, comments=True))
                assert done.exit_code == 0, (line, done.output, done.exception)
                printed = done.output


@pytest.mark.parametrize("here", MANUAL + BESIDE_IT, ids=lambda one: str(one.relative_to(ROOT)))
def test_every_link_leads_to_its_file_and_heading(here):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", here.read_text("utf-8")):
        text = (here.parent / file if file else here).read_text("utf-8").lower()
        headings = [re.sub(r"[^\w -]", "", one) for one in re.findall("^#+ (.*)", text, re.M)]
        assert not anchor or anchor in [one.replace(" ", "-") for one in headings], (file, anchor)


def test_the_help_is_short_and_points_to_all_parameters():
    usual, every = (CliRunner().invoke(app, words).output for words in ("report -h", "parameters"))
    assert len(usual.splitlines()) < 50 and "`playtime parameters` lists all" in usual
    assert "new_from" in usual and "kernel_w" not in usual and "kernel_w" in every
