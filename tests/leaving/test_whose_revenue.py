"""Revenue by day N names its players, and survives a day that was not logged."""

import numpy as np
import pandas as pd
import pytest

from playtime_core import read_events, revenue_table
from playtime_core.leaving import newest_revenue
from tests.cells import run_cells

START = pd.Timestamp("2024-01-01")


def daily_rows(came, price):
    """Everyone plays on each day of 45 from their first, and pays `price(age)`."""
    player, day = (np.arange(45) >= came[:, None]).nonzero()
    age = day - came[player]
    rows = pd.DataFrame({"player": player, "time": START + pd.to_timedelta(day + 0.5, "D")})
    return rows.assign(event=np.where(age == 0, "first_open", "play"), revenue=price(age))


def without(rows, *days):
    return read_events(rows[~(rows["time"] - START).dt.days.isin(days)])


def test_an_unlogged_day_brings_what_it_did_for_the_rest():
    rows = daily_rows(np.arange(900) % 45, lambda age: 1 / (1 + age))
    log, truth = without(rows, 20), (1 / np.arange(1, 32)).sum()
    row = revenue_table(log, days=[30]).iloc[0]
    assert row["players"] == 15 * 20
    assert row["per_player"] == pytest.approx(truth)
    assert row["low"] < truth < row["high"]
    weeks = revenue_table(log, days=[30], cohort="week").query("players > 0")
    assert list(weeks["per_player"]) == pytest.approx([truth] * 3, rel=0.01)
    assert not newest_revenue(log)["differs"].any()


def test_a_day_that_is_logged_for_nobody_is_like_the_next():
    rows = daily_rows(np.zeros(100, int), lambda age: 1.0 + age)
    table = revenue_table(without(rows, 5), days=[7])
    assert table["per_player"][0] == pytest.approx(1 + 2 + 3 + 4 + 5 + 7 + 7 + 8)


def test_players_whose_days_are_mostly_unlogged_do_not_count():
    rows = daily_rows(np.zeros(100, int), lambda age: 1.0 + age)
    table = revenue_table(without(rows, 2, 3, 4, 5, 6), days=[1, 7, 30])
    assert list(table["players"]) == [100, 0, 100]


def test_the_page_says_that_the_figure_is_of_the_fans(tmp_path):
    rng, came = np.random.default_rng(0), np.arange(9000) % 45
    rows = daily_rows(came, np.zeros_like)
    age, last_day = rows.groupby("player").cumcount(), rng.geometric(rng.beta(0.7, 1.5, 9000)) - 1
    rows = rows[(age == 0) | ((age <= last_day[rows["player"]]) & (rng.random(len(rows)) < 0.6))]
    buys = rng.random(len(rows)) < np.where(came[rows["player"]] < 14, 0.06, 0.015)
    rows = rows.assign(revenue=buys * rng.choice([1, 5, 10], len(rows)))
    rows.to_parquet(tmp_path / "log.parquet", index=False)
    ran = run_cells("leaving/05_revenue", {"events_file": str(tmp_path / "log.parquet")})
    assert "new players who came from 1 to 15 January 2024 have paid" in ran.answer
    assert "The newest players differ: those who came from 1 to 7 February 2024" in ran.answer
    week = rows[(age <= 7)[rows.index] & np.isin(came[rows["player"]], range(31, 38))]
    assert ran["newest"].at[7, "newest"] == pytest.approx(week["revenue"].sum() / 1400)
