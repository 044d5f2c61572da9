import errno
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from playtime_core import InputError
from playtime_core.report.keeping import replacing
from playtime_core.report.run.publishing import check_early, files_in, publish, write_manifest


def staged(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(folder.name)
    write_manifest(folder, {"manifest_format": 2})
    return folder


def of_format_1(folder, names, listed=None):
    manifest = {"manifest_format": 1, "files": [*(listed or names), "manifest.json"]}
    (staged(folder, names) / "manifest.json").write_text(json.dumps(manifest))
    return folder


def test_a_new_report_replaces_the_old_and_leaves_other_files(tmp_path):
    out = tmp_path / "out"
    publish(staged(tmp_path / "first", ["index.html", "tables/old.csv"]), out)
    (out / "tables/mine.csv").write_text("mine")
    publish(staged(tmp_path / "second", ["index.html", "tables/new.csv"]), out)
    assert files_in(out) == ["index.html", "manifest.json", "tables/mine.csv", "tables/new.csv"]
    assert (out / "index.html").read_text() == "second"
    assert not list(tmp_path.glob("out-*"))


@pytest.mark.parametrize(
    "name", ["summary.md", "tables/old.csv", "notebooks/a.ipynb", "manifest.json"]
)
def test_an_edit_survives_every_later_run_and_is_named(tmp_path, name):
    out, said = tmp_path / "out", []
    names = ["index.html", "summary.md", "notebooks/a.ipynb"]
    edits = []
    for run in range(3):
        publish(
            staged(tmp_path / f"run {run}", [*names, "tables/old.csv"][: 4 - run // 2]),
            out,
            said.append,
        )
        if run < 2:
            edits.append((out / name).read_text() + " " * (run + 1))
            (out / name).write_text(edits[-1])
    kept = [tmp_path / f"out-kept-{number}" for number in (1, 2)]
    assert said == [f"Your changes to {name} are kept in {folder}" for folder in kept]
    assert [files_in(folder) for folder in kept] == [[name]] * 2
    assert [(folder / name).read_text() for folder in kept] == edits


def test_a_folder_of_format_1_loses_nothing(tmp_path):
    out, said = of_format_1(tmp_path / "out", ["index.html", "tables/old.csv"]), []
    before = {name: (out / name).read_bytes() for name in files_in(out)}
    publish(staged(tmp_path / "new", ["index.html"]), out, said.append)
    kept = tmp_path / "out-kept-1"
    assert {name: (kept / name).read_bytes() for name in files_in(kept)} == before
    assert str(kept) in said[0] and files_in(out) == ["index.html", "manifest.json"]


def test_a_single_file_is_replaced_only_while_it_is_as_we_wrote_it(tmp_path):
    said = []

    def write(text):
        with replacing(tmp_path, "report-failed.ipynb", said.append) as path:
            path.write_text(text)

    write("first")
    write("second")
    assert not said
    (tmp_path / "report-failed.ipynb").write_text("mine")
    write("third")
    kept = tmp_path / "report-failed-kept-1.ipynb"
    assert kept.read_text() == "mine" and str(kept) in said[0]
    assert (tmp_path / "report-failed.ipynb").read_text() == "third"


@pytest.mark.parametrize("mine", ["index.html", "manifest.json", "tables", "tables/new.csv"])
def test_a_file_that_no_report_wrote_is_never_overwritten(tmp_path, mine):
    out = tmp_path / "out"
    (out / mine).parent.mkdir(parents=True)
    (out / mine).write_text('{"files": ["index.html"]}')
    with pytest.raises(InputError, match="in the way"):
        publish(staged(tmp_path / "new", ["index.html", "tables/new.csv"]), out)
    assert files_in(out) == [mine]


def test_a_manifest_cannot_have_files_outside_its_folder_deleted(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    out = of_format_1(tmp_path / "out", ["index.html"], listed=["index.html", "../thesis.txt"])
    publish(staged(tmp_path / "new", ["index.html"]), out)
    assert (tmp_path / "thesis.txt").exists()


NAMES = ["index.html", *(f"tables/{i}.csv" for i in range(40))]


def editions_in(out):
    """Which reports the files come from. The user's own must be there as it was."""
    assert (out / "tables/mine.csv").read_text() == "mine"
    assert not list(out.parent.glob("out-kept-*"))
    assert files_in(out) == sorted([*NAMES, "manifest.json", "tables/mine.csv"])
    return {(out / name).read_text() for name in NAMES}


@pytest.fixture
def out(tmp_path):
    publish(staged(tmp_path / "old", NAMES), tmp_path / "out")
    (tmp_path / "out/tables/mine.csv").write_text("mine")
    return tmp_path / "out"


def test_a_full_disk_leaves_the_old_report(out, tmp_path, monkeypatch):
    def copy(source, target, copy=shutil.copyfile):
        if target.name == "20.csv":
            raise OSError(errno.ENOSPC, "No space left on device")
        copy(source, target)

    monkeypatch.setattr(shutil, "copyfile", copy)
    with pytest.raises(OSError, match="No space"):
        publish(staged(tmp_path / "new", NAMES), out)
    assert editions_in(out) == {"old"}


def test_a_kill_as_the_move_begins_leaves_the_new_report(out, tmp_path):
    code = """import os, pathlib, subprocess, sys
from playtime_core.report.run.publishing import publish
subprocess.Popen.wait = lambda self: os.killpg(0, 9)
publish(*map(pathlib.Path, sys.argv[1:]))"""
    command = [sys.executable, "-c", code, staged(tmp_path / "new", NAMES), out]
    # The pipe closes when the last process that holds it has ended.
    assert subprocess.run(command, start_new_session=True, capture_output=True).returncode == -9
    assert editions_in(out) == {"new"}


def test_the_next_run_finishes_a_move_that_the_machine_cut_short(out, tmp_path):
    ready = staged(tmp_path / "new", NAMES).rename(out / ".playtime-ready")
    (ready / "index.html").replace(out / "index.html")
    check_early(out, NAMES)
    assert editions_in(out) == {"new"}


def test_runs_into_one_folder_take_turns(out, tmp_path):
    reports = [staged(tmp_path / f"run {i}", NAMES) for i in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(publish, reports, [out] * 6))
    assert len(editions_in(out) - {"old"}) == len(editions_in(out)) == 1
