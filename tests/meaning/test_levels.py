"""Which levels are the game's path, and where a player stands."""

import numpy as np
import pandas as pd
import pytest

from playtime_core import InputError, level_funnel, read_events
from playtime_core.cli.check import check_input
from tests.meaning import exports

START = pd.Timestamp("2024-01-01")
STOPS = [100, 90, 81, 365, 36, 33, 30, 27, 24, 214]  # A tenth at each level, but half at level 4.
TOPS = np.random.default_rng(0).permutation(np.repeat(np.arange(1, 11), STOPS))
REACHED = list(np.cumsum(STOPS[::-1])[::-1])


def played(paths, *, opening="first_open", event="level_start", days=40):
    """Each player installs on one of the days, and takes their path in one session."""
    rows = [
        (player, 1440 * (player % days) + 600 + step, event if step else opening, level)
        for player, path in enumerate(paths)
        for step, level in enumerate([None, *path])
    ]
    table = pd.DataFrame(rows, columns=["player", "time", "event", "level"])
    return table.assign(time=START + pd.to_timedelta(table["time"], "min"))


def straight(tops=TOPS):
    return [list(range(1, top + 1)) for top in tops]


def walls(funnel):
    return list(funnel.query("wall")["level"])


def set_aside(log):
    return list(log.level_path().set_aside["level"])


def test_level_1_10_is_not_level_1_1(tmp_path):
    names = [f"1.{number}" for number in range(1, 16)] + ["2.1"]
    played([names[: 1 + player % 16] for player in range(160)]).to_csv(tmp_path / "log.csv")
    log = read_events(tmp_path / "log.csv")
    funnel = level_funnel(log)
    assert list(funnel["level"]) == names and list(funnel["reached"]) == list(range(160, 0, -10))
    assert list(level_funnel(log, level_order=["1.1", "1.10"])["reached"]) == [160, 70]


@pytest.mark.parametrize("spelt", [["1.0", "2.0", "10.0"], ["0.25", "0.5", "1"]])
def test_numbers_that_lose_nothing_stay_numbers(spelt):
    assert list(level_funnel(played([spelt] * 3))["level"]) == list(map(float, spelt))


@pytest.mark.parametrize(
    "tester", [[999], [1, 2, 999], [*range(1, 11), 999], [*range(1, 11), 11], [-1, 1, 2]]
)
def test_one_testers_level_is_set_aside_and_the_end_is_no_wall(tester):
    log = read_events(played([*straight(), tester]))
    funnel = level_funnel(log)
    assert set_aside(log) == list(set(tester) - set(range(1, 11)))
    assert list(funnel["level"]) == list(range(1, 11)) and walls(funnel) == [4]


@pytest.mark.parametrize("side", [[999], [11], [101, 102, 103], [-2, -1], [8.5]])
@pytest.mark.parametrize("when", ["early", "at any time"])
def test_a_bonus_level_or_a_side_mode_moves_nobody(side, when):
    rng, paths = np.random.default_rng(0), straight()
    for path in paths[::2]:
        after = 2 if when == "early" else rng.integers(1, len(path) + 1)
        path[after:after] = side if len(path) >= after else []
    log = read_events(played(paths))
    funnel = level_funnel(log)
    assert set_aside(log) == side and list(funnel["reached"]) == REACHED
    assert walls(funnel) == [4]


def test_a_named_mode_that_is_played_at_any_time_is_set_aside():
    rng, paths = np.random.default_rng(0), [list(map(str, path)) for path in straight()]
    for path in paths[::2]:
        path.insert(rng.integers(1, len(path) + 1), "arena")
    log = read_events(played(paths))
    assert set_aside(log) == ["arena"] and list(level_funnel(log)["reached"]) == REACHED


def test_a_given_order_sets_nothing_aside():
    log = read_events(played([*straight(), [1, 999]]))
    assert list(level_funnel(log, level_order=[1, 10, 999])["reached"]) == [1001, 215, 1]


def test_a_world_that_most_skip_stays_on_the_path():
    paths = [path if n % 3 == 0 else path[:2] + path[7:] for n, path in enumerate(straight())]
    assert set_aside(read_events(played(paths))) == []


def test_worlds_numbered_in_hundreds_and_levels_logged_now_and_then_stay_on_the_path():
    rng = np.random.default_rng(0)
    worlds = [[100 * (1 + n // 4) + n % 4 for n in range(top)] for top in TOPS]
    sparse = [rng.integers(1, 9, top).cumsum().clip(max=30) for top in TOPS]
    assert set_aside(read_events(played(worlds))) == set_aside(read_events(played(sparse))) == []


def test_levels_that_are_played_in_any_order_are_all_kept():
    rng = np.random.default_rng(0)
    assert len(level_funnel(played([rng.permutation(10)[:top] for top in TOPS]))) == 10


@pytest.mark.parametrize(
    ("event", "options"), [("level_complete", {}), ("LevelWon", {}), ("done", {"won": "do*"})]
)
def test_in_a_log_of_wins_alone_a_player_stands_at_the_next_level(event, options):
    wins = straight([top if top == 10 else top - 1 for top in TOPS])
    funnel = level_funnel(read_events(played(wins, event=event), **options))
    assert list(funnel["reached"]) == REACHED and walls(funnel) == [4]
    assert funnel["chance"][0] == pytest.approx(0.1, abs=0.02)


def test_a_win_moves_nobody_on_where_starts_are_logged_or_no_event_is_won():
    starts, wins = played(straight()), played(straight(), event="level_complete")
    wins["time"] += pd.Timedelta(seconds=30)
    assert list(level_funnel(pd.concat([starts, wins]))["reached"]) == REACHED
    assert list(level_funnel(read_events(wins, won=""))["reached"]) == REACHED


def test_old_players_at_the_last_level_have_not_finished_in_this_log():
    new = played(straight(), opening="open")
    old = played([[10]] * 2000, opening="open").eval("player = player + 5000")
    for days_later in ([0], [0, 3, 9]):
        visits = [old.assign(time=old["time"] + pd.Timedelta(days=days)) for days in days_later]
        rows = pd.concat([new, *visits]).query("time < '2024-02-10'")
        assert level_funnel(rows)["share"].iloc[-1] == pytest.approx(0.214, abs=0.05)


def test_whoever_has_uninstalled_has_stopped():
    rows = played(straight())
    last = rows.query("player % 40 == 38").drop_duplicates("player", keep="last")
    gone = last.assign(event="app_remove", level=None, time=last["time"] + pd.Timedelta(hours=1))
    log = read_events(pd.concat([rows, gone]))
    funnel, before = level_funnel(log), level_funnel(rows)
    assert funnel["stopped"].sum() == log.timeline.has_stopped().sum()
    assert funnel["stopped"].sum() == before["stopped"].sum() + 25
    np.testing.assert_allclose(funnel["chance"], before["chance"])


def test_wins_and_losses_are_found_by_their_usual_names_or_named():
    events = ["level_complete", "LevelFailed", "level_end", "purchase_failed", "tutorial_complete"]
    rows = pd.DataFrame({"player": 1, "time": START, "event": events, "level": 1})
    assert read_events(rows).attempt_ends() == (["level_complete"], ["LevelFailed"])
    assert read_events(rows, lost="level_*").attempt_ends() == ([], ["level_complete", "level_end"])
    with pytest.raises(InputError, match=r"won has 'level_ned'.*'level_end'"):
        level_funnel(read_events(rows, won="level_ned"))
    with pytest.raises(InputError, match="both have 'level_end'"):
        level_funnel(read_events(rows, won="level_end", lost="level_*"))


def in_gameanalytics(row):
    time = row.time.tz_localize("UTC")
    if row.event == "first_open":
        return exports.gameanalytics(f"p{row.player}", time, "user")
    event_id = f"Complete:World1:Level{row.level:.0f}"
    return exports.gameanalytics(f"p{row.player}", time, "progression", event_id=event_id)


def in_firebase(row):
    named = {} if row.event == "first_open" else {"level_name": f"World1:Level{row.level:.0f}"}
    return exports.firebase(f"p{row.player}", row.time.tz_localize("UTC"), row.event, **named)


@pytest.mark.parametrize(
    ("export", "tops"), [(in_gameanalytics, TOPS - (TOPS < 10)), (in_firebase, TOPS)]
)
def test_a_vendors_export_gives_the_funnel_with_no_option(export, tops, tmp_path):
    records = [export(row) for row in played(straight(tops)).itertuples()]
    log = read_events(exports.saved(records, tmp_path / "events.jsonl"))
    funnel = level_funnel(log, players=log.players)
    assert list(funnel["reached"]) == REACHED and walls(funnel) == ["World1:Level4"]


def test_check_names_the_path_the_wins_and_what_is_set_aside(tmp_path):
    played([*straight(), [1, 999]], event="level_complete").to_csv(tmp_path / "log.csv")
    said = "\n".join(check_input(str(tmp_path / "log.csv"), {}))
    assert "10, from 1 to 10" in said and "won         'level_complete'" in said
    assert "Level 999 is set aside, as few reach it." in said and "stands at the next" in said
