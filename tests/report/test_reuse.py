"""A page is reused exactly when nothing that it declares has changed."""

import gc
import os
import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import nbformat
import pandas as pd
import pytest

from playtime_core.cache import afresh
from playtime_core.errors import NotebookError
from playtime_core.report.locations import NOTEBOOKS, bundled_notebooks
from playtime_core.report.notebook_files import code_of, read_notebook
from playtime_core.report.page.parameter_cells import parsed
from playtime_core.report.run.edition import pages_at_once
from playtime_core.report.run.publishing import files_in
from playtime_core.report.run.reuse import is_ours
from playtime_core.sizes import in_bytes
from playtime_core.studies import OUTLINE, Parameters
from tests.editions import QUICK, ROOT
from tests.report.small import DATA, FITS, KINDS, OVERVIEW, build, showing, small_set
from tools.compare_tables import differences


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PLAYTIME_CACHE", str(tmp_path / "cache"))


def contents(folder):
    return {name: (folder / name).read_bytes() for name in files_in(folder)}


def rewrite(path, text):
    """Change a file's content, and not its time."""
    stat = path.stat()
    path.write_text(text)
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))


@pytest.fixture
def as_ours(monkeypatch):
    """Let the small notebooks stand for the released ones."""
    monkeypatch.setattr("playtime_core.report.run.reuse.is_ours", lambda notebook: True)


@pytest.mark.slow
def test_our_page_runs_again_for_what_it_declares_and_for_nothing_else(as_ours, tmp_path):
    mine, out = tmp_path / "mine", tmp_path / "out"
    small_set(
        mine,
        {DATA: ["min_players = 25"], FITS: ["n_archetypes = 4"], KINDS: ["n_archetypes = 4"]},
        n1=[showing("a", "p.min_players")],
        n2=[showing("c", "p.n_archetypes")],
        n3=[showing("d", "1")],
    )
    assert set(build(mine, out).values()) == {"no result of it is kept"}
    first = contents(out)
    assert build(mine, out) == {} and contents(out) == first

    ran = build(mine, out, n_archetypes=5)
    assert ran == dict.fromkeys([FITS, KINDS], "n_archetypes changed") | {
        OVERVIEW: "another page changed"
    }
    assert "n_archetypes = 5" in (out / f"notebooks/{DATA}.ipynb").read_text()
    nbformat.validate(nbformat.read(out / f"notebooks/{DATA}.ipynb", as_version=4))
    assert build(mine, out) == {} and contents(out) == first


@pytest.mark.slow
def test_our_page_cannot_read_what_it_does_not_declare(as_ours, tmp_path):
    mine = small_set(tmp_path / "mine", n1=[showing("a", "p.restarts")])
    with pytest.raises(NotebookError, match=r"AttributeError.*restarts"):
        build(mine, tmp_path / "out")


@pytest.mark.slow
def test_an_edited_notebook_always_runs_and_so_gives_the_new_number(tmp_path):
    """Parquet is opened by a library's own compiled code, where Python does not see it."""
    later = showing("e", "(page.folder / 'tables/b.csv').read_text().split()[1]")
    reading = showing("b", "pd.read_parquet('side.parquet')['x'].item() + p.kernel_w")
    mine = small_set(tmp_path / "mine", n1=[reading], n4=[later])
    for number in (1, 2):
        pd.DataFrame({"x": [number]}).to_parquet(mine / "playtime/side.parquet")
        assert build(mine, tmp_path / "out")[DATA] == "its notebook differs from ours"
        assert (tmp_path / "out/tables/e.csv").read_text().split() == ["value", str(number)]


@pytest.mark.slow
def test_a_damaged_missing_or_shared_cache_costs_only_time(as_ours, tmp_path, monkeypatch):
    mine = small_set(tmp_path / "mine", n1=[showing("a", "p.seed")])
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda name: build(mine, tmp_path / name), "ab"))
    expected = contents(tmp_path / "a")
    assert contents(tmp_path / "b") == expected and build(mine, tmp_path / "c") == {}

    table = expected["tables/a.csv"]
    (entry,) = (one for one in tmp_path.rglob("*.val") if table in one.read_bytes())
    entry.write_bytes(entry.read_bytes().replace(table, table.replace(b"0", b"7")))
    assert set(build(mine, tmp_path / "d")) == {DATA}
    monkeypatch.setenv("PLAYTIME_CACHE", str(entry / "under a file"))
    assert len(build(mine, tmp_path / "e")) == 5
    assert all(contents(tmp_path / name) == expected for name in "cde")


@pytest.mark.slow
def test_fresh_runs_every_page_and_keeps_the_new_results(as_ours, tmp_path):
    mine = small_set(tmp_path / "mine", n1=["import random", showing("a", "random.random()")])
    build(mine, tmp_path / "a")
    with afresh():
        assert list(build(mine, tmp_path / "b").values()) == ["--fresh was given"] * 5
    assert build(mine, tmp_path / "c") == {}
    assert contents(tmp_path / "a") != contents(tmp_path / "b") == contents(tmp_path / "c")


@pytest.mark.parametrize("name", bundled_notebooks())
def test_a_bundled_notebook_is_ours_until_a_cell_changes(name):
    notebook = read_notebook(NOTEBOOKS / f"{name}.ipynb")
    assert is_ours(notebook), "Run `make notebooks`."
    notebook["cells"][-1]["source"] += " "
    assert not is_ours(notebook)


def test_notebooks_are_parsed_on_several_threads_while_garbage_is_collected():
    notebooks = [read_notebook(NOTEBOOKS / f"{name}.ipynb") for name in OUTLINE.chapters]
    gc.callbacks.append(lambda *_: time.sleep(1e-3))  # As a finaliser may, it lets a thread in.
    try:
        with ThreadPoolExecutor(4) as threads:
            assert all(threads.map(parsed, [code for one in notebooks for code in code_of(one)]))
    finally:
        gc.callbacks.pop()


def test_pages_share_the_memory_limit():
    many = Parameters(workers=8, memory_limit="1500MB")
    assert [pages_at_once(many, size) for size in (0, 20e6, 1e9)] == [3, 2, 1]
    assert pages_at_once(Parameters(workers=8, memory_limit="64GB"), 0) == 8
    assert pages_at_once(Parameters(workers=8, size="paper", memory_limit="1500MB"), 0) == 1
    machine = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    assert 0 < in_bytes(Parameters().memory_limit) <= 0.51 * machine


@pytest.mark.slow
def test_after_edits_the_reused_and_warm_tables_are_those_of_new_kernels(playtime, tmp_path):
    rng = random.Random(12)
    shutil.copytree(NOTEBOOKS, tmp_path / "mine")
    games = shutil.copy(ROOT / "data/examples/simulated-playtime.csv", tmp_path / "games.csv")
    options = []

    def edit_the_input():
        lines = games.read_text().splitlines()
        for row in rng.sample(range(1, len(lines)), 200):
            lines[row] = lines[row].translate(str.maketrans("123", "231"))
        rewrite(games, "\n".join(lines) + "\n")

    def edit_a_parameter():
        options.extend(["-p", *rng.choice([("n_archetypes", 3), ("kernel_v", 0.5)])])

    def edit_a_notebook():
        path = tmp_path / f"mine/{FITS}.ipynb"
        rewrite(path, path.read_text().replace("max_hours=40", f"max_hours={rng.randint(10, 39)}"))

    def report(out, *more, **environment):
        command = ["report", "--playtime", games.name, "--notebooks", "mine", *QUICK, *options]
        done = playtime(*command, "--out", out, *more, cwd=tmp_path, **environment)
        assert done.returncode == 0, done.stderr
        return done.stdout.count(": reused")

    report("reused")
    reused = 0
    for edit in (edit_the_input, edit_a_parameter, edit_a_notebook):
        shutil.copytree(tmp_path / "reused", tmp_path / "before", dirs_exist_ok=True)
        edit()
        reused += report("reused")
        assert differences(tmp_path / "reused", tmp_path / "before")
    assert reused >= 3

    for path in (tmp_path / "mine").rglob("*.ipynb"):  # An edited one gets a kernel to itself.
        path.write_text(path.read_text().replace("# Parameters of", "_mine = 1\\n# Parameters of"))
    assert report("fresh", "--fresh", PLAYTIME_CACHE=str(tmp_path / "other")) == 0
    assert not differences(tmp_path / "reused", tmp_path / "fresh", tolerance=0)
