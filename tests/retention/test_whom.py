"""Each figure is of the players whom it names, though cohorts differ."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.survfunc import SurvfuncRight

from playtime_core import fit_retention, read_events, retention_table
from playtime_core.data.running_game import RunningGame
from playtime_core.retention import (
    count_returns,
    describe_sessions,
    newest_retention,
    observed_median,
    project_retention,
)
from playtime_core.retention.chaining import chained_shares
from playtime_core.stats.newest import compare_newest
from playtime_core.words import dates
from tests.cells import run_cells

START = pd.Timestamp("2024-01-01")


def figures(ran):
    (headline,) = ran.headlines.values()
    return {figure["id"]: figure for figure in headline["bars"]}


def test_cohorts_that_differ_by_a_factor_are_chained_to_their_mean():
    curve, factors = 0.4 / np.sqrt(np.arange(1, 21)), np.repeat([2, 0.5], 10)
    players = 10**6 * (np.arange(20) < 20 - np.arange(20)[:, None])
    (shares,) = chained_shares(players, players * np.outer(factors, curve), np.ones((1, 20)))
    assert shares == pytest.approx(factors.mean() * curve, rel=1e-4)

    players[np.arange(11), 11 - np.arange(11)] = 0  # One date was not logged.
    (shares,) = chained_shares(players, players * np.outer(factors, curve), np.ones((1, 20)))
    assert shares == pytest.approx(factors.mean() * curve, rel=0.02)


def test_one_cohort_is_left_as_it_is_even_over_a_week_with_no_play():
    retained = np.array([[9, 4, *[0] * 9, 2]])
    (shares,) = chained_shares(np.full((1, 12), 30), retained, np.ones((1, 1)))
    assert shares == pytest.approx(retained[0] / 30)


def test_a_projection_is_of_all_cohorts_when_the_first_stay_longer():
    rng, came = np.random.default_rng(0), np.arange(6200) % 31
    last_day = rng.geometric(rng.beta(np.where(came < 10, 0.45, 0.9), 1.3).clip(1e-6)) - 1
    plays = (np.arange(181) <= last_day[:, None]) & (rng.random((len(came), 181)) < 0.6)
    plays[:, 0] = True
    player, age = plays.nonzero()
    rows = pd.DataFrame(
        {"player": player, "time": START + pd.to_timedelta(came[player] + age, "D")}
    )
    log = read_events(rows, new_from=START, end="2024-02-01")
    counts = count_returns(log, log.players, seed=0)
    found = project_retention(counts, to_day=180, resamples=10, seed=0)
    days, truth = found.band("days_of_play"), plays.sum(axis=1).mean()
    assert days.low < truth < days.high < 2 * truth

    late, true_late = found.curves.loc[21:27].mean(), plays[:, 21:28].mean()
    assert late["observed"] > 1.8 * true_late
    assert late["adjusted"] == pytest.approx(true_late, rel=0.2)
    curve = fit_retention(retention_table(log, days=range(31)))
    assert curve.predict(24) == pytest.approx(true_late, rel=0.2)


def newest_differs(rng, *, fall=0.0, sizes=300):
    """In six weeks whose dates each have their own luck, which is larger than sampling error."""
    day_0 = np.repeat(np.arange(42), sizes)
    chance = 0.4 + rng.normal(0, 0.04, 42) - fall * (np.arange(42) >= 35)
    values = (rng.random(len(day_0)) < chance[day_0]).astype(float)
    return compare_newest(day_0, [(1, values)]).at[1, "differs"]


def test_a_dates_luck_is_no_difference_and_a_fall_is():
    rng = np.random.default_rng(0)
    assert sum(newest_differs(rng) for _ in range(100)) <= 9
    assert sum(newest_differs(rng, sizes=[5000] + [100] * 41) for _ in range(100)) <= 9
    assert sum(newest_differs(rng, fall=0.09) for _ in range(40)) >= 36


def test_one_large_spender_makes_no_cohort_differ():
    spent = np.zeros(7000)
    spent[::100], spent[-1] = 5, 2000
    assert not compare_newest(np.arange(7000) // 100, [(7, spent)]).at[7, "differs"]


def test_the_page_names_the_dates_and_the_newest_players(tmp_path):
    game = RunningGame.calm(seed=0, days=42, campaign=2, campaign_day=34, installs_per_day=80)
    rows = game.events.query("event in ['first_open', 'session_start']")[
        ["player", "time", "event"]
    ]
    rows.to_parquet(tmp_path / "log.parquet")
    ran = run_cells("retention/02_cohorts", {"events_file": str(tmp_path / "log.parquet")})
    assert "Day 30 is of those who came from 3 to 14 March 2025." in ran.answer
    assert "The newest players differ: of 100 who came from 6 to 12 April 2025" in ran.answer
    newest = game.players.query("34 <= install_day <= 40").index
    back = newest.isin(game.sessions.query("age == 1")["player"])
    assert figures(ran)["newest_day_1"]["value"] == pytest.approx(back.mean())
    assert "newest_day_30" not in figures(ran)


def test_a_day_that_nobody_has_reached_has_no_dates():
    log = read_events(RunningGame.calm(seed=0, days=5, installs_per_day=20).events)
    table = newest_retention(log)
    assert list(table["first_install"].isna()) == [False, True, True]
    assert not table["differs"].any()


@pytest.mark.parametrize(
    ("last", "spelt"),
    [
        ("2024-01-01", "on 1 January 2024"),
        ("2024-03-09", "from 1 January to 9 March 2024"),
        ("2025-01-01", "from 1 January 2024 to 1 January 2025"),
    ],
)
def test_dates_are_spelt(last, spelt):
    assert dates(START, pd.Timestamp(last)) == spelt


def test_the_observed_median_is_that_of_statsmodels():
    rng = np.random.default_rng(0)
    hours, seen_for = rng.lognormal(0, 1.5, (2, 400)) * [[1], [3]]
    totals = pd.DataFrame({"hours": np.minimum(hours, seen_for), "censored": hours > seen_for})
    peer = SurvfuncRight(totals["hours"], ~totals["censored"])
    assert observed_median(totals) == pytest.approx((peer.quantile(0.5), *peer.quantile_ci(0.5)))
    assert np.isnan(observed_median(totals.assign(censored=totals["hours"] > 0.2)).value)


def test_half_stop_within_minutes_when_three_in_five_only_try_the_game(tmp_path):
    rng, size = np.random.default_rng(0), 3000
    is_trying = rng.random(size) < 0.6
    minutes = np.where(is_trying, rng.lognormal(1.8, 0.7, size), rng.lognormal(5.5, 1.2, size))
    a_day = (minutes[:, None] - 40 * np.arange(70)).clip(0, 40)
    player, age = a_day.nonzero()
    time = START + pd.to_timedelta(player % 70 + age, "D") + pd.Timedelta(hours=12)
    rows = pd.DataFrame({"player": player, "time": time, "duration_minutes": a_day[player, age]})
    rows[player % 70 + age < 70].to_parquet(tmp_path / "log.parquet", index=False)
    values = {"events_file": str(tmp_path / "log.parquet"), "new_from": "2024-01-01"}
    ran = run_cells("retention/01_playtime", values | {"resamples": 20})
    median = figures(ran)["median_hours"]
    assert median["low"] < np.median(minutes) / 60 < median["high"] < 0.25
    assert ran.table("total_playtime")["median_hours"][0] > 0.4  # The Weibull's.
    came, days_played = np.arange(size) % 70, np.ceil(minutes / 40)
    assert ran["totals"]["censored"].sum() == ((came < 56) & (came + days_played > 56)).sum()


@pytest.mark.parametrize(("lone_events", "is_doubted"), [(0, False), (10, True)])
def test_time_played_is_doubted_only_if_sessions_count_as_zero(lone_events, is_doubted):
    rows = pd.DataFrame({"player": np.arange(200) // 2, "event": "play"})
    rows["time"] = START + pd.to_timedelta(9 * 60 + np.arange(200), "min")
    rows = rows.drop(range(0, 2 * lone_events, 2))
    doubt = describe_sessions(read_events(rows, session_gap_minutes=30)).doubt
    assert ("10% of them count as zero" in doubt) if is_doubted else doubt == ""
