"""A workspace has nothing of the one before it, though they may share an engine."""

import pytest

from playtime_core.reading import sql
from playtime_core.reading.sql import workspace

SETTINGS = "SELECT current_setting('memory_limit'), current_setting('preserve_insertion_order')"
TOO_LARGE = "CREATE TABLE t AS SELECT md5(range::TEXT) AS x FROM range(3_000_000)"


def test_tables_and_settings_do_not_carry_over():
    for limit, shown in [("1GiB", "1.0 GiB"), ("2GiB", "2.0 GiB")]:
        with workspace(limit) as space:
            assert space.db.sql("SHOW ALL TABLES").fetchall() == []
            assert space.db.sql(SETTINGS).fetchall() == [(shown, True)]
            space.db.execute("CREATE TABLE a (x INT); CREATE TEMP TABLE b (x INT)")
            space.db.execute("SET preserve_insertion_order = false")


@pytest.mark.parametrize(("brief", "kept"), [(1e9, 1), (0, 0)])
def test_an_engine_and_its_memory_are_kept_only_after_brief_work(brief, kept, monkeypatch):
    monkeypatch.setattr(sql, "BRIEF_SECONDS", brief)
    monkeypatch.setattr(sql, "_IDLE", {})
    with workspace("1GB") as space:
        space.db.execute("SELECT 1")
    assert len(sql._IDLE) == kept


def test_two_at_once_are_apart():
    with workspace("1GB") as outer:
        outer.db.execute("CREATE TABLE a AS SELECT 1")
        with workspace("1GB") as inner:
            inner.db.execute("CREATE TABLE a AS SELECT 2")
        assert outer.db.sql("FROM a").fetchall() == [(1,)]


def test_each_spills_into_its_own_folder_even_after_a_failure():
    with pytest.raises(KeyError), workspace("1GB"):
        raise KeyError
    for _ in range(2):
        with workspace("50MB") as space:
            space.db.execute(TOO_LARGE)
            assert any((space.scratch / "spill").iterdir())
        assert not space.scratch.exists()
