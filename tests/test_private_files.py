"""What holds players' ids is for the user alone, and does not outlast its use."""

import os
import signal
import subprocess
import sys

import pytest

from playtime_core import cache, read_events
from playtime_core.report.keeping import replacing
from playtime_core.report.run.publishing import publish, write_manifest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs modes and signals")
HOLDER = """
from playtime_core.scratch import scratch_folder
with scratch_folder() as folder:
    print(folder, flush=True)
    input()"""


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return path.stat().st_mode & 0o777


def test_a_cache_is_closed_to_others_even_if_it_was_open(tmp_path):
    (log := tmp_path / "log.csv").write_text("player,time,event\nann,2024-05-06 10:30,play\n")
    folders = [tmp_path / "cache", tmp_path / "cache/playtime-results"]
    for _ in range(2):
        read_events(log, cache=folders[0])
        assert list(map(mode, folders)) == [0o700, 0o700]
        for folder in folders:
            folder.chmod(0o755)


def test_a_folder_with_other_files_keeps_its_mode(tmp_path):
    (tmp_path / "notes.txt").touch()
    tmp_path.chmod(0o755)
    cache.store(tmp_path, "key", "ann")
    assert (mode(tmp_path), mode(tmp_path / "playtime-results")) == (0o755, 0o700)


def test_rows_that_outgrow_the_cache_are_parsed_once_for_all_pages(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "LIMIT_BYTES", 500_000)
    monkeypatch.setattr(cache, "_room_bytes", 0)
    parses = []
    for page in range(3):
        cache.keep(tmp_path, "rows", lambda: parses.append(1) or bytes(600_000))
        cache.keep(tmp_path, page, lambda: "a table")
    assert len(parses) == 1


def test_a_list_and_the_copy_of_an_edited_one_are_private(tmp_path):
    (staged := tmp_path / "staged").mkdir()
    for name in ("list.csv", "index.html"):
        (staged / name).write_text("new")
    write_manifest(staged, {"manifest_format": 2, "private": ["list.csv"]})
    for _ in range(2):
        publish(staged, tmp_path / "report", lambda _: None)
        with replacing(tmp_path, "list.csv", lambda _: None, is_private=True) as path:
            path.write_text("new")
        for path in (tmp_path / "list.csv", tmp_path / "report/list.csv"):
            assert mode(path) == 0o600
            path.write_text("edited")
            path.chmod(0o644)
    assert mode(tmp_path / "list-kept-1.csv") == mode(tmp_path / "report-kept-1/list.csv") == 0o600
    assert mode(tmp_path / "report/index.html") == 0o644


def test_the_next_process_removes_a_killed_ones_rows_and_no_others(tmp_path):
    def start():
        process = subprocess.Popen(
            [sys.executable, "-c", HOLDER],
            env=os.environ | {"TMPDIR": str(tmp_path)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        return process, tmp_path / process.stdout.readline().strip()

    (mine := tmp_path / "playtime-notes").mkdir()
    (living, in_use), (killed, abandoned) = start(), start()
    killed.send_signal(signal.SIGKILL)
    killed.communicate()
    assert abandoned.is_dir()
    start()[0].communicate("\n")
    assert in_use.is_dir() and not abandoned.exists()
    living.communicate("\n")
    assert list(tmp_path.iterdir()) == [mine]


def test_a_name_that_a_pipe_cannot_encode_is_printed(playtime, tmp_path):
    rows = "player,time,event,端末\nann,2024-05-06 10:30,play,x\n"
    (tmp_path / "log.csv").write_text(rows, "utf-8")
    done = playtime("check", "log.csv", cwd=tmp_path, PYTHONIOENCODING="cp1252")
    assert r"\u7aef\u672b" in done.stdout and "Traceback" not in done.stderr
