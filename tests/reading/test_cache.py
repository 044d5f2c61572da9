import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from playtime_core.log import read_events
from playtime_core.reading import read_playtime
from playtime_core.reading.scanning import Scanner
from tests.reading.samples import assert_same, event_rows, hours, playtime_rows, read_greatest, save


@pytest.fixture
def scans(monkeypatch):
    """Record each pass over an input."""
    passes, opened = [], Scanner.__post_init__
    monkeypatch.setattr(Scanner, "__post_init__", lambda self: passes.append(opened(self)))
    return passes


@pytest.mark.parametrize(
    ("read", "make_rows"), [(read_greatest, playtime_rows), (read_events, event_rows)]
)
def test_readers_at_once_share_one_pass(read, make_rows, scans, tmp_path):
    path = save(make_rows(0), tmp_path / "a.csv")
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: read(path, cache=tmp_path / "cache"), range(3)))
    assert len(scans) == 1
    for result in results:
        assert_same(result, read(path))


def test_a_change_that_keeps_size_and_time_is_noticed(write, tmp_path):
    path = write("game,hours\na,1\n")
    read_playtime(path, cache=tmp_path / "cache")
    stat = path.stat()
    write("game,hours\na,2\n")
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert hours(read_playtime(path, cache=tmp_path / "cache")) == [("a", 2, 1)]


def test_options_and_new_files_are_noticed(write, tmp_path):
    folder, cache = write("game,hours\na,60\n", "in/a.csv").parent, tmp_path / "cache"
    assert hours(read_playtime(folder, cache=cache)) == [("a", 60, 1)]
    assert hours(read_playtime(folder, cache=cache, unit="minutes")) == [("a", 1, 1)]
    write("game,hours\na,60\n", "in/b.csv")
    assert hours(read_playtime(folder, cache=cache)) == [("a", 60, 2)]


def test_a_damaged_or_unwritable_cache_costs_only_time(write, tmp_path):
    path, cache = write("game,hours\na,1\n"), tmp_path / "cache"
    expected = read_playtime(path, cache=cache)
    for damage in [
        lambda whole, at=at: whole[:at] + b"?" + whole[at + 1 :] for at in range(0, 3000, 250)
    ] + [lambda whole: whole[: len(whole) // 2]]:
        (stored,) = cache.rglob("*.val")
        stored.write_bytes(damage(stored.read_bytes()))
        assert_same(read_playtime(path, cache=cache), expected)
    next(cache.rglob("*.db")).write_bytes(b"?" * 5000)
    for _ in range(2):
        assert_same(read_playtime(path, cache=cache), expected)
    assert len(list(cache.rglob("*.val"))) == 1  # It has begun again.
    assert_same(read_playtime(path, cache=path / "under a file"), expected)
