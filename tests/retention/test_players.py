"""`log.players`: sessions, hours and groups, against a naive twin."""

import numpy as np
import pandas as pd
import pytest

from playtime_core import InputError, read_events
from playtime_core.errors import InputWarning
from playtime_core.log import ordered_rows
from tests.reading.samples import assert_same, examples
from tests.retention.logs import ZONES, around_clock_changes

pytestmark = pytest.mark.filterwarnings("ignore:No event column")
HOUR = pd.Timedelta(hours=1)


def naive(rows, joins):
    """Each player's sessions and hours. A row `joins` the session before, given the pause."""
    totals = {}
    for player, own in rows.sort_values(["time", "end"]).groupby("player"):
        sessions = []
        for start, end in zip(own["time"], own["end"], strict=True):
            if sessions and joins(start - sessions[-1][1]):
                sessions[-1][1] = max(sessions[-1][1], end)
            else:
                sessions.append([start, end])
        totals[player] = len(sessions), sum((end - start) / HOUR for start, end in sessions)
    return pd.DataFrame.from_dict(totals, orient="index").to_numpy()


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(ordered_rows, "BATCH_ROWS", 100)


@pytest.mark.parametrize(("seed", "zone"), list(enumerate(ZONES)))
def test_sessions_cut_at_a_gap_equal_a_naive_twin(seed, zone):
    rows, gap = around_clock_changes(seed, zone), [30, 1, 45, 20, 200][seed]
    players = read_events(rows, timezone=zone, period="1d", session_gap_minutes=gap).players
    expected = naive(rows.assign(end=rows["time"]), lambda pause: pause <= gap * HOUR / 60)
    np.testing.assert_allclose(players[["sessions", "hours"]], expected)

    wall = rows["time"].dt.tz_convert(zone).dt.tz_localize(None).groupby(rows["player"])
    assert list(players["first_seen"]) == list(wall.min())
    assert list(players["last_seen"]) == list(wall.max())
    assert list(players["active_days"]) == list(wall.agg(lambda times: times.dt.date.nunique()))


@pytest.mark.parametrize(("seed", "zone"), list(enumerate(ZONES)))
def test_recorded_sessions_that_overlap_count_once(seed, zone):
    rows = around_clock_changes(seed, zone)
    minutes = np.random.default_rng(seed).integers(1, 200, len(rows))
    ends = rows["time"] + pd.to_timedelta(minutes, "min")
    expected = naive(rows.assign(end=ends), lambda pause: pause < 0 * HOUR)
    for column in ({"session_end": ends}, {"duration_minutes": minutes}):
        log = read_events(rows.assign(**column), timezone=zone, session_gap_minutes=30)
        np.testing.assert_allclose(log.players[["sessions", "hours"]], expected)


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        (["2024-01-05 00:00", "2024-01-05 00:30"], [1, 1.5]),
        (["2024-01-04 23:30", "2024-01-05 00:00"], [1, 1.5]),
        (["2024-01-05", "2024-01-05", "2024-01-06"], [3, 3]),
    ],
)
def test_a_session_from_midnight_can_overlap_and_those_on_a_bare_date_add_up(times, expected):
    log = read_events(pd.DataFrame({"player": "a", "time": times, "minutes": 60}))
    assert list(log.players.loc["a", ["sessions", "hours"]]) == expected


def test_sessions_are_cut_only_when_asked_for():
    players = read_events(around_clock_changes(0, "UTC")).players
    assert list(players) == ["first_seen", "last_seen", "active_days", "new"]


def test_a_session_with_no_usable_length_is_accounted_for_and_its_player_stays(tmp_path):
    lengths = {"fine": 90, "negative": -5, "missing": "", "weeks": 30_000}
    lines = [f"{player},2024-01-05 10:00,{minutes}" for player, minutes in lengths.items()]
    (tmp_path / "log.csv").write_text("\n".join(["player,time,minutes", *lines]))
    log = read_events(tmp_path / "log.csv")
    assert log.players["hours"].to_dict() == {"fine": 1.5, "missing": 0, "negative": 0, "weeks": 0}
    assert set(log.players["sessions"]) == {1}
    assert all(f"{why} (1)" in examples(log, "kept") for why in ("unreadable", "negative", "hours"))


def test_a_player_belongs_to_their_first_group():
    rows = pd.DataFrame(
        [("a", 2, "old"), ("a", 1, "new"), ("b", 1, " "), ("b", 2, " old "), ("c", 1, None)],
        columns=["player", "day", "build"],
    )
    rows = rows.assign(time=pd.to_datetime(rows.pop("day"), unit="D", origin="2024-01-01"))
    players = read_events(rows, group="build").players
    assert list(players["group"]) == ["new", "old", None]
    assert list(players["in_group_since"].dt.day.fillna(0)) == [2, 3, 0]
    assert list(players["in_several_groups"]) == [True, False, False]


def test_groups_that_are_probably_one_are_noted():
    rows = pd.DataFrame({"player": "a", "time": "2024-01-01", "build": ["old", "Old", "new"]})
    with pytest.warns(InputWarning, match="Groups that differ.*'Old' and 'old'"):
        read_events(rows, group="build")


def test_neither_the_order_of_rows_nor_their_files_nor_a_cache_matter(tmp_path):
    rows = around_clock_changes(0, "Europe/Paris")
    rows["build"] = rows["time"].dt.month.astype(str)
    options = {"timezone": "Europe/Paris", "session_gap_minutes": 30, "group": "build"}
    (tmp_path / "log").mkdir()
    rows[::2].to_csv(tmp_path / "log/a.csv", index=False)
    rows[1::2][::-1].to_parquet(tmp_path / "log/b.parquet")
    whole = read_events(rows, **options)
    for _ in range(2):
        split = read_events(tmp_path / "log", cache=tmp_path / "cache", **options)
        pd.testing.assert_frame_equal(split.players, whole.players)
    assert_same(split, read_events(tmp_path / "log", **options))


@pytest.mark.parametrize("gap", [0, -1, 2000, "30", True, float("nan")])
def test_a_bad_gap_is_named(gap):
    with pytest.raises(InputError, match="session_gap_minutes is"):
        read_events(around_clock_changes(0, "UTC"), session_gap_minutes=gap)
