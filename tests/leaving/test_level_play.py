"""Attempts, purchases and stalled sessions at each level, and what the page says of them."""

import numpy as np
import pandas as pd
import pytest

from playtime_core import level_funnel
from playtime_core.data import launches
from playtime_core.data.running_game import RunningGame
from playtime_core.leaving.level_play import _way_of_leaving
from playtime_core.leaving.walls import judge_walls
from tests.cells import run_cells
from tests.leaving.games import START, as_log

LEVEL, DAYS = 8, 60


def play(*, win=0.75, at_loss=0.0, at_win=0.0, at_start=0.0, gate=0, saves=False, players=2500):
    """A session a day, after which 15 % quit. The arguments are of LEVEL, but for `saves`."""
    rng, rows = np.random.default_rng(0), []
    for player in range(players):
        level, waited, quits = 1, 0, False
        for day in range(rng.integers(DAYS), DAYS):
            events = [("open", None, 0.0)]
            for _ in range(1 + rng.poisson(2)):
                is_there = level == LEVEL
                events.append(("level_start", level, 0.0))
                if is_there and waited < gate:
                    waited += 1
                    break
                if quits := is_there and rng.random() < at_start:
                    break
                is_won = rng.random() < (win if is_there else 0.75)
                events.append(("level_complete" if is_won else "level_fail", level, 0.0))
                if rng.random() < 0.05:
                    events.append(("ad_impression" if is_won else "purchase", None, 2.0))
                quits = is_there and rng.random() < (at_win if is_won else at_loss)
                level += is_won
                if quits or (saves and is_won and level % 4 == 1):
                    break
            rows += [(player, day + 0.4 + n / 1440, *event) for n, event in enumerate(events)]
            if quits or rng.random() < 0.15:
                break
    return pd.DataFrame(rows, columns=["player", "days", "event", "level", "revenue"])


def funnel_of(rows):
    return level_funnel(as_log(**rows)).set_index("level")


@pytest.mark.parametrize(("own", "is_wall"), [(0.348, False), (0.45, True)])
def test_a_slight_excess_among_sessions_makes_no_wall_however_clear(own, is_wall):
    losses = {"own": own, "others": 0.324, "p_more": 1e-6, "p_sides": 1e-6, "break_share": 0.0}
    chance = np.where(np.arange(11) == 5, 0.18, 0.12)
    walls = judge_walls(chance > 0.15, chance, np.full(11, 1e4), pd.DataFrame(losses, range(11)))
    assert list(np.flatnonzero(walls)) == [5] * is_wall


def test_a_level_that_is_only_lost_more_often_is_left_after_losing():
    leavers = np.array([[70, 70, 260, 70, 70], [300, 300, 210, 300, 300], [0] * 5])
    occasions = np.array([[700, 700, 4500, 700, 700], [4500, 4500, 4000, 4500, 4500], [4700] * 5])
    assert _way_of_leaving(leavers, occasions, np.arange(5) != 2)[2] == "losing"


@pytest.mark.parametrize(
    ("game", "left_after"),
    [
        ({"win": 0.3, "at_loss": 0.12}, "losing"),
        ({"at_win": 0.25}, "winning"),
        ({"win": 0.2, "at_win": 0.25}, "winning"),
        ({"at_start": 0.2}, "neither"),
    ],
)
def test_only_a_wall_that_is_left_after_losing_is_hard(game, left_after):
    funnel = funnel_of(play(**game))
    assert funnel["wall"][LEVEL] and funnel["left_after"][LEVEL] == left_after
    assert list(funnel.query("hard").index) == ([LEVEL] if left_after == "losing" else [])


def test_attempts_and_purchases_are_those_of_a_plain_count():
    rows = play(win=0.3, players=600)
    funnel = funnel_of(rows)
    rows["stood"] = rows.groupby("player")["level"].ffill()
    ends = rows.query("event in ['level_complete', 'level_fail']")
    won = ends["event"].eq("level_complete").groupby(ends["level"])
    bought = rows.query("event == 'purchase'").groupby("stood")
    plain = {
        "attempts": won.size(),
        "win_rate": won.mean(),
        "buyers": bought["player"].nunique(),
        "bought": bought["revenue"].sum(),
    }
    for name, values in plain.items():
        np.testing.assert_allclose(funnel[name].fillna(0), values.reindex(funnel.index).fillna(0))


def test_a_loss_that_names_no_level_is_where_the_player_stands():
    rows = play(players=400)
    unnamed = rows.assign(level=rows["level"].mask(rows["event"] == "level_fail"))
    pd.testing.assert_frame_equal(funnel_of(unnamed), funnel_of(rows))


def test_without_losses_no_wall_is_called_hard():
    funnel = funnel_of(play(win=0.3, at_loss=0.12).query("event != 'level_fail'"))
    assert funnel["wall"][LEVEL] and not funnel["hard"].any() and funnel["win_rate"].isna().all()


@pytest.mark.parametrize("game", [{"gate": 3}, {"win": 0.12}])
def test_players_are_stuck_at_a_gate_or_a_boss_and_not_at_save_points(game):
    funnel = funnel_of(play(saves=True, **game))
    assert list(funnel.query("stuck or wall").index) == [LEVEL] and funnel["stuck"][LEVEL]


def test_hero_colis_wall_is_hard(real_file):
    real_file(launches.HERO_COLI_FILE)
    (wall,) = level_funnel(launches.load_hero_coli()).query("hard").itertuples()
    assert (wall.level, wall.attempts, round(wall.win_rate, 2)) == ("Checkpoint02", 482, 0.14)


@pytest.mark.slow
def test_the_running_games_hard_level_is_told_from_its_dull_one():
    game = RunningGame(seed=0, installs_per_day=80, days=60)
    named = level_funnel(game.events).query("wall or stuck").set_index("level")
    assert named["hard"].to_dict() == {game.hard_level: True, game.dull_level: False}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "words"),
    [
        ({"gate": 3}, ["Players are stuck at level 8", "whole sessions there"]),
        ({"win": 0.3, "at_loss": 0.12}, ["Level 8 is a wall", "It is hard"]),
        ({"at_win": 0.15}, ["Level 8 is a wall", "after winning", "No level loses more"]),
    ],
)
def test_the_finding_says_which_kind_and_its_table_has_the_figures(tmp_path, game, words):
    rows = play(**game)
    rows["time"] = START + pd.to_timedelta(rows.pop("days"), "D")
    rows.to_parquet(path := tmp_path / "log.parquet")
    ran = run_cells("leaving/01_levels", {"events_file": str(path), "new_from": "2024-01-01"})
    finding, level = ran.headlines["level_funnel"], ran["funnel"].set_index("level").loc[LEVEL]
    assert all(text in " ".join([finding["sentence"], *finding["notes"]]) for text in words)
    excess = level["stopped"] * (1 - level["expected"] / level["chance"])
    assert finding["players"] == pytest.approx(excess) and finding["picture"]
    (table,) = (html for html in map(str, ran.showed) if 'id="level_funnel"' in html)
    for figure in (f"{level['chance']:.1%}", f"{level['expected']:.1%}", f"{excess:,.0f}"):
        assert f">{figure}<" in table
