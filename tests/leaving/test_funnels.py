"""Funnels against lifelines, plain SQL and simulated truths."""

import duckdb
import numpy as np
import pandas as pd
import pytest

from playtime_core import InputError, level_funnel, read_events, step_funnel
from playtime_core.leaving.walls import find_walls
from tests.leaving.games import CURVES, SLOW_WALL, START, as_log, climbing
from tests.weibull.peer import kaplan_meier_of

END = 60.5  # One more player keeps the log open until then.


def walks(*paths, **columns):
    """Each player takes a path of levels, an hour apart, on one of the first days."""
    rows = [
        (player, player % 3 + step / 24, level)
        for player, path in enumerate(paths)
        for step, level in enumerate(path)
    ]
    rows += [(-1, day + 0.5, paths[0][0]) for day in range(int(END) + 1)]
    player, days, level = map(np.array, zip(*rows, strict=True))
    return as_log(player, days, event="play", level=level, **columns)


def but_the_keeper(log):
    return log.players.drop("-1")


def test_it_equals_lifelines_where_all_are_followed_alike(in_lifelines):
    """All arrive on one day. Those who still play have come back daily to the level they are at."""
    rng = np.random.default_rng(0)
    last, is_playing = rng.geometric(0.2, 400).clip(max=9), rng.random(400) < 0.25
    rows = [(n, level / 24, level) for n in range(400) for level in range(1, last[n] + 1)]
    rows += [(n, day + 0.5, last[n]) for n in np.flatnonzero(is_playing) for day in range(40)]
    player, days, level = map(np.array, zip(*rows, strict=True))
    found = level_funnel(as_log(player, days, event="play", level=level))
    # Whoever is still at a level has passed the one before, and no more is known.
    theirs = in_lifelines(kaplan_meier_of, last - 0.5 * is_playing, ~is_playing)
    survival = pd.Series(theirs["survival"], theirs["hours"])
    np.testing.assert_allclose(found["share"], survival[np.arange(9.0)])
    assert list(found["playing"]) == list(np.bincount(last[is_playing], minlength=10)[1:])
    assert list(found["reached"]) == [(last >= level).sum() for level in range(1, 10)]


@pytest.mark.slow
@pytest.mark.parametrize("curve", ["falling", "slow wall"])
def test_intervals_cover_with_many_under_way_where_plain_counts_do_not(curve):
    rng, held, plain, walls = np.random.default_rng(2), [], [], []
    for _ in range(25):
        has_wall = curve not in CURVES
        log, truth = climbing(rng, CURVES.get(curve, SLOW_WALL), slow_at=6 * has_wall, players=800)
        found = level_funnel(log)
        assert found["playing"].sum() > 0.2 * 800
        held += list(((found["low"] <= truth) & (truth <= found["high"]))[1:])
        plain.append(found["reached"].iloc[-1] / 800 / truth[-1])
        # The slow level stops more players, though hardly more for each session that it takes.
        walls.append(list(found.query("wall or stuck")["level"]) == ([6] if has_wall else []))
    assert np.mean(held) > 0.9 and np.mean(plain) < 0.85 and np.mean(walls) > 0.9


@pytest.mark.parametrize("players", [300, 1_000_000])
@pytest.mark.parametrize("curve", CURVES)
def test_a_smooth_curve_that_is_no_weibull_has_no_wall(curve, players):
    rng, chances = np.random.default_rng(0), CURVES[curve]
    reached = (players * np.cumprod([1, *(1 - chances[:-1])])).astype(int)
    walls = [find_walls(rng.binomial(reached, chances) / reached, reached)[1] for _ in range(100)]
    assert np.any(walls, axis=1).mean() <= 0.05


def test_walls_side_by_side_are_found_among_2000_levels_and_the_first_has_no_curve():
    rng, chances = np.random.default_rng(0), np.full(2000, 0.002)
    chances[[700, 701, 1500]] = 0.02
    reached = (200_000 * np.cumprod([1, *(1 - chances[:-1])])).astype(int)
    expected, wall = find_walls(rng.binomial(reached, chances) / reached, reached)
    assert list(np.flatnonzero(wall)) == [700, 701, 1500]
    assert expected[700] == pytest.approx(0.002, rel=0.2) and np.isnan(expected[0])


def test_a_wall_costs_the_players_beyond_the_expected_and_the_end_is_none():
    stops = [100, 90, 81, 365, 36, 33, 295]  # A tenth of 1,000 at each, but half at level 4.
    paths = [range(1, level + 1) for level, n in enumerate(stops, 1) for _ in range(n)]
    log = walks(*paths)
    found = level_funnel(log, players=but_the_keeper(log)).set_index("level")
    assert list(found.query("wall").index) == [4] and np.isnan(found["chance"][7])
    assert found["cost"][4] == pytest.approx(365 - 73, abs=5)


def test_names_come_as_players_reach_them_whatever_is_skipped_or_replayed():
    log = walks(["wood", "cave", "wood", "boss"], ["wood", "boss"], ["wood", "cave"], ["wood"])
    found = level_funnel(log, players=but_the_keeper(log))
    assert found[["level", "reached"]].to_numpy().tolist() == [
        ["wood", 4],
        ["cave", 3],
        ["boss", 2],
    ]
    given = level_funnel(log, players=but_the_keeper(log), level_order=["wood", "boss"])
    assert list(given["share"]) == [1, 0.5]
    with pytest.raises(InputError, match="level_order has 'Boss'"):
        level_funnel(log, level_order=["wood", "Boss"])


def test_a_player_who_left_last_week_is_not_yet_known_to_have():
    log = as_log([1, 1, 2, *[3] * 41], [0, 0.1, 35, *range(41)], level=[1, 2, 1, *[1] * 41])
    assert level_funnel(log)[["stopped", "playing"]].to_numpy().tolist() == [[0, 2], [1, 0]]
    assert list(level_funnel(log, quiet_days=3)["stopped"]) == [1, 1]


def test_a_log_without_levels_is_told_what_to_set():
    with pytest.raises(InputError, match="progress"):
        level_funnel(as_log([1, 2], [0, 1], event="play"))


@pytest.mark.parametrize("seed", range(3))
def test_step_counts_equal_plain_sql(seed):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "player": rng.integers(300, size=1500),
            "time": START + pd.to_timedelta(rng.integers(60, size=1500), "h"),  # With ties.
            "event": rng.choice(["a", "b", "it's", "d"], 1500),
        }
    )
    steps, counts = ["b", "it's", "a", "d"], []
    with duckdb.connect() as db:
        db.register("log", rows)
        db.execute("CREATE TABLE so_far AS SELECT DISTINCT player, DATE '2000-01-01' t FROM log")
        for step in steps:
            db.execute(
                "CREATE OR REPLACE TABLE so_far AS SELECT player, min(time) t FROM log "
                "JOIN so_far USING (player) WHERE event = ? AND time >= t GROUP BY player",
                [step],
            )
            counts += db.execute("SELECT count(*) FROM so_far").fetchone()
    assert list(step_funnel(read_events(rows), steps=steps)["reached"]) == counts


def test_a_slow_step_is_not_counted_as_lost():
    """Six in ten buy, up to 20 days after they came, in a log of 30 days."""
    rng = np.random.default_rng(0)
    came, buys = rng.uniform(0, 30, 4000), rng.random(4000) < 0.6
    bought = came + rng.uniform(0, 20, 4000)
    seen = np.flatnonzero(buys & (bought < 30))
    events = np.repeat(["open", "buy"], [4000, len(seen)])
    log = as_log(np.append(np.arange(4000), seen), np.append(came, bought[seen]), event=events)
    buy = step_funnel(log, steps=["open", "buy"]).iloc[1]
    assert buy["reached"] / 4000 < 0.45 < buy["low"] < 0.6 < buy["high"] < 0.65


@pytest.mark.parametrize(("steps", "said"), [(["open", "byu"], "'buy'"), ("open", "a list")])
def test_bad_steps_are_named(steps, said):
    with pytest.raises(InputError, match=said):
        step_funnel(as_log([1, 1], [0, 1], event=["open", "buy"]), steps=steps)


def test_a_log_of_2000_levels_gives_each_its_row_and_finds_the_wall():
    chances = np.where(np.arange(1, 2000) == 700, 0.4, 0.001)
    last = (np.random.default_rng(0).random((600, 1999)) < chances).cumsum(axis=1) == 0
    player, level = np.nonzero(np.column_stack([np.ones(600), last]))
    others = np.arange(300 * 40)  # They keep the log running.
    days = np.append(level / 500, others / 300)
    player, level = np.append(player, -1 - others % 300), np.append(level, 0 * others)
    log = as_log(player, days, event="play", level=level + 1)
    found = level_funnel(log, players=np.arange(600).astype(str))
    assert list(found["reached"]) == list(np.bincount(level[player >= 0]))
    assert len(found) == 2000 and list(found.query("wall")["level"]) == [700]
