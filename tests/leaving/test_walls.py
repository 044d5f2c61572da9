"""A wall loses more than the levels around it, and more than like sessions that end elsewhere."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.contingency_tables import StratifiedTable

from playtime_core import level_funnel, read_events
from playtime_core.data import launches
from playtime_core.data.running_game import RunningGame
from playtime_core.data.simulated_launch import each_of
from playtime_core.leaving.walls import find_walls
from tests.leaving.games import START, as_log

DAYS = 60


def walls(log):
    return list(level_funnel(log).query("wall")["level"])


def stands_out(funnel):
    """The levels that their neighbours alone would make walls."""
    chance, reached = funnel["chance"].to_numpy(), funnel["reached"].to_numpy()
    return list(funnel["level"][find_walls(chance, reached)[1]])


def daily_sessions(rng, *, first_length=3, saves=0.0, wall=0, players=4000):
    """A row a session. Each is the last by chance alone, unless it ends at the `wall`."""
    who, level, tables = np.arange(players), np.zeros(players, int), []
    born = rng.integers(DAYS, size=players)
    for number in range(12):
        to = level + 1 + rng.poisson(3 if number else first_length, len(who))
        to = np.where(rng.random(len(who)) < saves, 5 * np.ceil(to / 5), to).astype(int)
        gives_up = (level < wall) & (wall <= to) & (rng.random(len(who)) < 0.2)
        to = np.where(gives_up, wall, to)
        quits = gives_up | (rng.random(len(who)) < (0.2 if number else 0.55)) | (number == 11)
        session = {"player": who, "number": number, "since": level, "to": to, "quits": quits}
        tables.append(pd.DataFrame(session).assign(day=born[who] + number))
        who, level = who[~quits], to[~quits]
    return pd.concat(tables, ignore_index=True).query("day < @DAYS")


def log_of(sessions):
    row, step = each_of((sessions["to"] - sessions["since"]).to_numpy())
    rows = sessions.iloc[row]
    days, level = rows["day"] + 0.4 + step / 1440, rows["since"] + step + 1
    return as_log(rows["player"], days, event="level_start", level=level.clip(upper=35))


@pytest.mark.parametrize("trouble", [{"first_length": 6, "players": 12_000}, {"saves": 0.6}])
def test_a_level_where_sessions_tend_to_end_is_no_wall(trouble):
    funnel = level_funnel(log_of(daily_sessions(np.random.default_rng(0), **trouble)))
    assert stands_out(funnel) and not funnel["wall"].any() and not funnel["cost"].any()


@pytest.mark.parametrize("wall", [8, 10])
def test_a_wall_is_found_among_save_points_and_on_one(wall):
    assert walls(log_of(daily_sessions(np.random.default_rng(0), saves=0.6, wall=wall))) == [wall]


def test_the_comparison_of_sessions_is_mantel_and_haenszels():
    sessions = daily_sessions(np.random.default_rng(1), wall=8)
    log = log_of(sessions)
    found = level_funnel(log).set_index("level").loc[8]
    last_day = log.timeline.last_settled_day() - (START - pd.Timestamp(0)).days
    settled = sessions[sessions["day"] <= last_day].eval("is_there = to == 8")
    tables = [pd.crosstab(rows["is_there"], rows["quits"]) for _, rows in settled.groupby("number")]
    tables = [table.to_numpy()[::-1, ::-1] for table in tables if table.shape == (2, 2)]
    ratio = found["after_session"] / found["after_others"]
    assert ratio == pytest.approx(StratifiedTable(tables).riskratio_pooled)


@pytest.mark.parametrize("seed", range(2))
def test_a_level_0_where_nobody_can_stop_makes_no_walls(seed):
    rng = np.random.default_rng(seed)
    player, level = each_of(1 + rng.geometric(0.12, 3000).clip(max=20))
    days = rng.integers(DAYS, size=3000)[player] + level / 1440
    assert walls(as_log(player, days, event="play", level=level)) == []


def never_quitting(rng, follows, *, launch_days, pause_days=12, players=6000):
    """Everyone comes back after every pause. The level follows their `visits`, `age` or `date`."""
    pauses = rng.geometric(1 / pause_days, (players, 30))
    age = pauses.cumsum(axis=1) - pauses[:, :1]
    date = rng.integers(launch_days, size=(players, 1)) + age
    player, visits = np.nonzero(date < DAYS)
    level = {"visits": visits, "age": age[player, visits], "date": date[player, visits]}[follows]
    return as_log(player, date[player, visits] + rng.random(len(player)), level=level + 1)


@pytest.mark.parametrize("launch_days", [1, 30])
@pytest.mark.parametrize("follows", ["visits", "age", "date"])
def test_long_pauses_near_the_logs_end_make_no_walls(follows, launch_days):
    assert walls(never_quitting(np.random.default_rng(0), follows, launch_days=launch_days)) == []


def test_where_each_session_is_one_level_the_neighbours_decide():
    rng = np.random.default_rng(0)
    stops = rng.random((3000, 10)) < np.where(np.arange(1, 11) == 4, 0.4, 0.15)
    player, number = each_of(1 + np.column_stack([stops, np.ones(3000)]).argmax(axis=1))
    days = rng.integers(DAYS, size=3000)[player] + number + 0.5
    funnel = level_funnel(as_log(player[days < DAYS], days[days < DAYS], level=number[days < DAYS]))
    assert list(funnel.query("wall")["level"]) == [3] and funnel["after_others"].isna().all()


def test_hero_colis_wall_stands_by_its_neighbours_alone(real_file):
    real_file(launches.HERO_COLI_FILE)
    funnel = level_funnel(launches.load_hero_coli())
    assert list(funnel.query("wall")["level"]) == ["Checkpoint02"]
    assert funnel["after_others"].isna().all()


@pytest.mark.slow
def test_the_running_games_walls_are_found_with_every_trouble_on():
    game = RunningGame(seed=0, installs_per_day=80, days=60, late_session_end=True)
    assert walls(read_events(game.events)) == [game.hard_level, game.dull_level]
    assert walls(read_events(game.but(hard_level=0, dull_level=0).events)) == []
