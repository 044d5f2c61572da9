"""The simulated running game does what its settings say, and knows its own truth."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import kstest

from benchmarks.verdicts import Rate
from benchmarks.verdicts.__main__ import table_row
from playtime_core.data.running_game import RunningGame
from playtime_core.data.running_game.dice import Dice
from playtime_core.data.running_game.settings import START

GAME = RunningGame(seed=0, installs_per_day=30, days=42, campaign_day=14, release_day=28)
CALM = RunningGame.calm(seed=1, installs_per_day=300, days=14)


def day_1(game, by):
    """By a column of the players: the share who play on their day 1."""
    players = game.players.query("0 <= install_day < @game.days - 1")
    back = players.index.isin(game.sessions.query("age == 1")["player"])
    return players.assign(back=back).groupby(by, observed=True)["back"].mean()


def test_dice_are_uniform_and_independent():
    dice = Dice.seeded(0).numbered(np.arange(-10_000, 10_000))
    draws = [dice.uniform("a"), dice.uniform("b"), dice.numbered(1).uniform("a")]
    draws.append(np.roll(draws[0], 1))
    assert all(kstest(draw, "uniform").pvalue > 0.01 for draw in draws)
    assert abs(np.corrcoef(draws) - np.eye(4)).max() < 0.03


def test_the_seed_settles_the_game():
    assert GAME.but().events.equals(GAME.events)
    assert GAME.but(seed=1).players.index.intersection(GAME.players.index).empty


def test_each_attempt_ends_and_a_win_leads_to_the_next_level():
    events = GAME.events
    assert events["time"].is_monotonic_increasing
    assert events["time"].between(START, START + pd.Timedelta(days=42), inclusive="left").all()
    rows = events[events["event"].str.startswith("level_") & (events["level"] < 300)]
    before = rows.groupby("player", observed=True)[["event", "level"]].shift().dropna()
    rows = rows.loc[before.index]
    assert ((rows["event"] == "level_start") != (before["event"] == "level_start")).all()
    assert (rows["level"] == before["level"] + (before["event"] == "level_complete")).all()


def test_only_new_players_install_and_see_the_tutorial():
    new = set(GAME.players.query("install_day >= 0").index)
    assert set(GAME.events["player"]) > new
    for event in ("first_open", "tutorial_step"):
        assert set(GAME.events["player"][GAME.events["event"] == event]) == new


def test_a_trouble_changes_only_those_whom_it_touches():
    def untouched(game):
        rows = game.events.query("platform == 'ios' and source != 'video'")
        return rows.astype({"player": str}).sort_values(["time", "player"], ignore_index=True)

    twin = GAME.but(bad_release=0, campaign=0)
    assert untouched(twin).equals(untouched(GAME))
    assert len(twin.events) < len(GAME.events)


def test_the_game_goes_on_past_the_log_as_it_began():
    longer = GAME.but(extra_days=20)
    assert longer.events.head(len(GAME.events)).equals(GAME.events)
    events = longer.events.join(GAME.players["install_day"], on="player").query("install_day >= 0")
    early = events[(events["time"] - START).dt.days - events["install_day"] <= 20]
    assert GAME.revenue_by(20).sum() == pytest.approx(early["revenue"].sum(), rel=0.005)
    starts = early.query("event == 'session_start'")
    days = starts.groupby(["player", starts["time"].dt.date], observed=True).ngroups
    assert GAME.days_of_play(20).sum() == days


def test_the_last_version_rolls_out_and_crashes_on_one_platform():
    sessions = GAME.sessions.join(GAME.players["platform"], on="player")
    is_last = sessions["app_version"] == "2.9.0"
    assert sessions["day"][is_last].min() == 28
    assert sessions["day"][~is_last].max() == 31
    is_bad = is_last & (sessions["platform"] == "android")
    assert sessions["crashed"][is_bad].mean() == pytest.approx(0.26, abs=0.04)
    assert sessions["crashed"][~is_bad].mean() == pytest.approx(0.014, abs=0.005)


def test_a_hard_level_is_lost_and_a_dull_one_is_left_after_a_win():
    rows = CALM.but(hard_level=3, dull_level=6).events
    ends = rows[rows["event"].isin(["level_complete", "level_fail"])]
    wins = (ends["event"] == "level_complete").groupby(ends["level"]).mean()
    assert list(wins[[2, 3, 4, 6]]) == pytest.approx([0.75, 0.25, 0.75, 0.75], abs=0.04)

    def reach(events, level):
        return events.query("level == @level")["player"].nunique()

    dull = CALM.but(dull_level=6).events
    assert reach(dull, 6) == reach(CALM.events, 6)
    assert reach(dull, 7) / reach(CALM.events, 7) == pytest.approx(0.85, abs=0.03)


def test_sessions_end_at_save_points_and_the_first_is_long():
    sessions = CALM.but(save_points=1, long_first_session=True).sessions
    assert ((sessions["first_level"] - 1) // 5 == (sessions["last_level"] - 1) // 5).all()
    attempts = CALM.but(long_first_session=True).sessions.groupby("number")["attempts"].mean()
    assert attempts[1] > 1.8 * attempts[2]


@pytest.mark.parametrize(
    ("planted", "by", "gainers"),
    [
        ({"early_sign": 1}, "has_sign", True),
        ({"segment_gap": -1}, "country", "BR"),
        ({"arm_staying": 1}, "arm", "treatment"),
    ],
)
def test_what_is_planted_moves_its_own_players_alone(planted, by, gainers):
    gain = day_1(CALM.but(**planted), by) - day_1(CALM, by)
    assert gain[gainers] > 0.08
    assert (gain.drop(gainers) == 0).all()


def test_nobody_plays_on_after_an_event_that_always_ends_play():
    sessions = CALM.but(last_event=1).events.query("event in ['connection_lost', 'session_start']")
    is_last = ~sessions["player"].duplicated(keep="last")
    assert is_last[sessions["event"] == "connection_lost"].all()
    assert (sessions["event"] == "connection_lost").sum() > 100


def test_decoys_change_nobodys_play():
    decoyed = CALM.but(gift=True, dated_attribute=True, late_session_end=True)
    assert decoyed.sessions.equals(CALM.sessions)
    assert (decoyed.events.groupby("player")["event"].last() != "session_end").mean() > 0.999
    gifted = decoyed.events.query("event == 'daily_gift'")["player"]
    assert sorted(gifted) == sorted(set(CALM.sessions.query("age == 2")["player"]))


def test_testers_buy_and_bots_do_not():
    sessions = GAME.but(bots=0.02).sessions.join(GAME.but(bots=0.02).players, on="player")
    assert set(sessions.query("first_level == 999")["is_tester"]) == {True}
    assert sessions.query("is_tester")["paid"].mean() > 1
    assert set(sessions.query("is_bot")["paid"]) == {0}


def test_a_row_of_the_benchmark_counts_its_games():
    row = table_row(Rate("Walls", "A hard level", found=[True, False, True]))
    assert row == "| Walls | A hard level | 3 | 2 | – |"
