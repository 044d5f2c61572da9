"""A log is parsed once, and its tables are made from the clean rows."""

import gc
import pickle

import pandas as pd
import pytest

from playtime_core import InputError, read_events
from playtime_core.log import event_log
from playtime_core.log import reader as events
from tests.reading.samples import assert_same, event_rows, save


@pytest.fixture
def parses(monkeypatch):
    seen, parse = [], events.parse
    monkeypatch.setattr(events, "parse", lambda *args: seen.append(args) or parse(*args))
    return seen


def test_other_periods_spans_and_gaps_parse_nothing_again(parses, tmp_path):
    rows = event_rows(0)
    path = save(rows, tmp_path / "a.csv")
    choices = [{}, {"period": "9d"}, {"start": "2021-03-01 12:00", "end": "2021-09-01"}]
    choices.append({"session_gap_minutes": 5, "new_from": "2021-05-01"})
    logs = [read_events(path, cache=tmp_path / "cache", **options) for options in choices]
    assert len(logs[0].until(pd.Timestamp("2021-05-01")).days) < len(logs[0].days)
    assert len(parses) == 1
    for log, options in zip(logs, choices, strict=True):
        assert_same(log, read_events(rows, **options))


def test_text_is_not_needed_again_and_its_rows_go_with_the_log(tmp_path):
    path = save(event_rows(0), tmp_path / "a.csv")
    log = read_events(path)
    path.unlink()
    copy, folder = pickle.loads(pickle.dumps(log)), log._rows.clean.parsed.folder.path
    del log
    gc.collect()
    assert not folder.exists()
    assert_same(copy, read_events(event_rows(0)))


@pytest.mark.parametrize("table", ["table", "days", "sessions", "players", "coverage"])
def test_typed_parquet_is_not_copied_so_a_change_is_an_error(tmp_path, table):
    path = save(event_rows(0), tmp_path / "a.parquet")
    log = read_events(path)
    assert not log._rows.clean.parsed.folder.files()
    save(event_rows(1), path)
    with pytest.raises(InputError, match=r"a.parquet has changed or gone"):
        getattr(log, table)


@pytest.mark.parametrize("most_cells", [0, 10**6])
def test_days_and_counts_are_those_of_pandas(monkeypatch, most_cells):
    monkeypatch.setattr(event_log, "MOST_DENSE_CELLS", most_cells)
    rows = event_rows(0)
    log = read_events(rows)
    days = rows.groupby(["player", rows["time"].dt.normalize()]).agg(
        {"count": "sum", "level": "max"}
    )
    assert (
        log.days.fillna({"progress": 0}).to_numpy().tolist()
        == days.reset_index().fillna(0).to_numpy().tolist()
    )
    may = rows[rows["time"].dt.month == 5].pivot_table("count", "player", "event", "sum", 0)
    found = log.counts("2021-05-17")
    assert found.to_numpy().tolist() == may.to_numpy().tolist()
    assert list(found.index) == list(may.index) and list(found.columns) == list(may.columns)
    with pytest.raises(InputError, match="lies outside the log"):
        log.counts("2020-01-01")
