"""The tables that are made from the ordered rows or from histories, beside plain pandas."""

import numpy as np
import pandas as pd
import pytest

from playtime_core import cache, read_events
from playtime_core.log import day_numbers, event_tables, ordered_rows
from playtime_core.log.census import KeptRows

EVENTS = list("abcdefg")


@pytest.fixture
def rows(monkeypatch):
    """Simulated rows in no order. The ids and events sort as their numbers do."""
    monkeypatch.setattr(ordered_rows, "BATCH_ROWS", 100)
    rng, size = np.random.default_rng(0), 1500
    time = pd.Timestamp("2024-03-01") + pd.to_timedelta(rng.permutation(size) * 900, "s")
    code = rng.permutation(np.append(np.arange(60), (60 * rng.random(size - 60) ** 3).astype(int)))
    table = pd.DataFrame({"time": time.as_unit("ns"), "code": code, "n": rng.integers(1, 4, size)})
    return table.assign(
        player=table["code"].map("p{:02}".format),
        event=rng.choice(EVENTS, size),
        day=day_numbers(table["time"]),
    )


def read(rows, **options):
    return read_events(rows.drop(columns=["code", "day"]), count="n", **options)


def test_counts_of_the_first_days(rows):
    log, players = read(rows), np.arange(0, 60, 2)
    early = rows[rows["day"] < log.timeline.day_0[rows["code"]] + 3]
    counts = early[early["code"].isin(players)].groupby(["code", "event"])["n"].sum()
    expected = counts.unstack(fill_value=0).reindex(range(60), fill_value=0)
    assert log.counts_within(3, players=players).toarray().tolist() == expected.values.tolist()


@pytest.mark.parametrize("events", [None, ["f", "b"]])
def test_who_did_what_on_each_day(rows, events):
    first = rows["day"].min() + 4
    chosen = rows[(rows["day"] >= first) & rows["event"].isin(events or EVENTS)]
    expected = set(
        zip(chosen["code"], chosen["day"], map(EVENTS.index, chosen["event"]), strict=True)
    )
    found = np.hstack(list(read(rows).event_days(first, events)))
    assert list(map(tuple, found.T)) == sorted(expected)


def test_first_times(rows):
    firsts = rows[rows["event"].isin(["c", "e"])].groupby(["player", "event"])["time"].min()
    expected = firsts.reset_index().sort_values(["player", "time"])
    expected["event"] = expected["event"].map(EVENTS.index)
    assert read(rows).first_times(["e", "c"]).values.tolist() == expected.values.tolist()


def test_the_rows_are_sorted_once_for_all_who_share_a_cache(rows, tmp_path, monkeypatch):
    rows.drop(columns=["code", "day"]).to_parquet(path := tmp_path / "log.parquet")
    expected = read_events(path).session_ends
    assert len(read_events(path, cache=tmp_path / "cache").sessions) == len(expected.sessions)
    monkeypatch.setattr(KeptRows, "connect", None)
    found = read_events(path, cache=tmp_path / "cache").session_ends
    pd.testing.assert_frame_equal(found.sessions, expected.sessions)


def test_cached_players_follow_the_options(rows, tmp_path):
    rows.drop(columns=["code", "day"]).to_parquet(path := tmp_path / "log.parquet")
    for options in [{}, {"new_from": "2024-03-03"}, {"session_gap_minutes": 200}]:
        cached = read_events(path, cache=tmp_path / "cache", **options)
        pd.testing.assert_frame_equal(cached.players, read_events(path, **options).players)


@pytest.mark.parametrize("day", [0, 2, 30])
def test_an_attribute_is_the_last_value_by_that_day(rows, day):
    rng = np.random.default_rng(1)
    wavering = rng.choice(np.array(["iOS", "iOS", "iOS", "IOS", "web", None]), len(rows))
    rows = rows.assign(
        platform=np.where(rows["code"] % 2, wavering, "iOS"),
        build=(rows["day"] // 3).map("b{}".format).where(rng.random(len(rows)) < 0.3),
    )
    log = read(rows, attributes=["platform", "build"])
    ends = np.maximum(log.timeline.day_0 + day, log.timeline.first_played)
    so_far = rows[rows["day"] <= ends[rows["code"]]].sort_values("time").replace("IOS", "iOS")
    expected = so_far.groupby("code")[["platform", "build"]].last()
    assert log.attributes_on(day).fillna("").values.tolist() == expected.fillna("").values.tolist()


@pytest.mark.parametrize("weeks_apart", [0, 1, 9])
def test_the_days_of_play_in_a_short_log_and_a_long_one(rows, weeks_apart):
    later = pd.to_timedelta(7 * weeks_apart * (rows.index % 12), "D")
    rows = rows.assign(time=rows["time"] + later, day=rows["day"] + later.days)
    timeline = read(rows).timeline
    found = sorted(zip(timeline.visit_player, timeline.visit_day, strict=True))
    assert found == sorted(set(zip(rows["code"], rows["day"], strict=True)))


def test_a_large_logs_tables_come_again_from_the_cache_and_stay_in_it(rows, tmp_path, monkeypatch):
    rows.to_parquet(path := tmp_path / "log.parquet")
    expected = read_events(path).days
    made, make_days = [], event_tables.days
    monkeypatch.setattr(event_tables, "days", lambda rows: made.append(1) or make_days(rows))
    monkeypatch.setattr("playtime_core.log.event_log.HELD_SHARE", 0)
    monkeypatch.setattr("playtime_core.log.census.CACHED_BYTES_PER_ROW", 10_000)
    monkeypatch.setattr(cache, "LIMIT_BYTES", 1)
    monkeypatch.setattr(cache, "_room_bytes", 0)
    log = read_events(path, cache=tmp_path / "cache")
    pd.testing.assert_frame_equal(log.days, expected)
    assert len(log.players) == rows["player"].nunique() and len(log.coverage)
    assert len(made) == 1 and not log._held
