"""Which days are whole, and that the others count neither way."""

import numpy as np
import pandas as pd
import pytest

from playtime_core import find_changes, read_events, retention_table
from playtime_core.engagement.periods import describe_periods
from playtime_core.log import caveats
from playtime_core.risk.cohorts import window_cohort
from playtime_core.risk.dates import choose_dates
from playtime_core.studies.first_page import FIRST_PAGE
from tests.cells import run_cells
from tests.meaning.games import DAY, GROWTH, OPENS, day_of, simulate, without_installs


def not_whole(rows, **options):
    days = read_events(rows, **options).coverage.query("not whole")["day"]
    return list((days - OPENS).dt.days)


@pytest.fixture(scope="module")
def running():
    return simulate(0, history=150, stays="loyal core").rows


def test_coverage_has_each_calendar_day(running):
    rows = running[day_of(running) != 20]
    table = read_events(rows).coverage
    days = rows.groupby(rows["time"].dt.normalize())["player"].agg(["nunique", "size"])
    expected = days.reindex(pd.date_range(OPENS, periods=60), fill_value=0)
    assert list(table["day"]) == list(expected.index)
    assert table[["players", "events"]].to_numpy().tolist() == expected.to_numpy().tolist()


@pytest.mark.parametrize("growth", GROWTH)
@pytest.mark.parametrize(("history", "daily", "weekend"), [(0, 150, 1), (90, 60, 0.4), (90, 1, 1)])
def test_campaigns_weekends_and_quiet_days_are_no_outage(growth, history, daily, weekend):
    game = simulate(1, history=history, daily=daily, weekend=weekend, growth=growth)
    assert not_whole(game.rows) == []


def test_days_on_which_a_game_is_always_closed_are_no_holes(running):
    day = day_of(running)
    assert not_whole(running[(day % 7 < 5) & (day != 16)]) == [16]


@pytest.mark.parametrize("lost", [[1], [20, 21, 22], [58], list(range(15, 45))])
@pytest.mark.parametrize("late_rows", [0, 0.02])
def test_missing_days_are_found(running, lost, late_rows):
    arrive = np.random.default_rng(0).random(len(running)) < late_rows
    assert not_whole(running[~day_of(running).isin(lost) | arrive]) == lost


@pytest.mark.parametrize("lost", [[56, 57, 58, 59], [30], [10, 11], list(range(50, 60))])
def test_days_on_which_two_players_in_five_go_unlogged_are_found(running, lost):
    rows = running[~day_of(running).isin(lost) | (running["player"] % 5 > 1)]
    assert not_whole(rows) == lost


def test_a_fall_that_lasts_is_the_new_level(running):
    assert not_whole(running[(day_of(running) < 25) | (running["player"] % 5 > 1)]) == []


@pytest.mark.parametrize("hours", [3, 12, 20])
def test_a_partial_first_and_last_day_are_found(running, hours):
    first, last = OPENS + (24 - hours) * DAY / 24, OPENS + (59 + hours / 24) * DAY
    assert not_whole(running[running["time"].between(first, last)]) == [0, 59]


def test_a_day_that_start_or_end_splits_is_not_whole():
    rows = pd.DataFrame({"player": 1, "time": pd.date_range(OPENS, periods=20, freq="6h")})
    assert not_whole(rows, start="2024-01-01 03:00", end="2024-01-04 13:00") == [0, 3]


def test_a_small_log_written_by_hand_is_whole():
    seen = {0: 10, 1: 4, 7: 2, 30: 1}
    rows = [
        (who, OPENS + (day + 0.4 - day / 100) * DAY) for day in seen for who in range(seen[day])
    ]
    table = retention_table(pd.DataFrame(rows, columns=["player", "time"]), cohort=None)
    assert list(table["share"]) == [0.4, 0.2, 0.1]


def test_three_missing_daily_files_count_neither_way(tmp_path):
    rows = without_installs(simulate(2, days=40, stays="loyal core").rows)
    rows = rows.assign(day=day_of(rows)).query("day not in (33, 34, 35)")
    for day, part in rows.groupby("day"):
        part.drop(columns="day").to_csv(tmp_path / f"{day}.csv", index=False)
    played = rows.groupby("player")["day"].agg(set)
    for row in retention_table(read_events(tmp_path, new_from=OPENS), cohort=None).itertuples():
        due = [(min(days) + row.day, days) for days in played]
        known = [day in days for day, days in due if day < 40 and day not in (33, 34, 35)]
        assert (row.players, row.retained) == (len(known), sum(known))


@pytest.mark.parametrize("players", [1, 5, 50])
@pytest.mark.parametrize("wrong", [-270, 270])
def test_a_row_nine_months_off_changes_nothing(players, wrong):
    rows = [
        (f"{first}-{i}", day)
        for first in (0, 5, 9, 20)
        for i in range(players)
        for day in range(first, 32)
    ]
    rows = pd.DataFrame([*rows, ("9-0", wrong)], columns=["player", "day"])
    rows = rows.assign(time=OPENS + rows.pop("day") * DAY)
    table = retention_table(rows)
    assert table.equals(retention_table(rows[:-1])) and table["share"].min() == 1


def test_a_period_with_a_hole_is_not_whole(running):
    log = read_events(running[~day_of(running).isin([15, 16])], period="week")
    assert list(describe_periods(log)["covered"][:4]) == pytest.approx([1, 1, 5 / 7, 1])


def test_the_list_is_as_of_the_day_before_players_went_unlogged(running):
    log = read_events(running[(day_of(running) < 56) | (running["player"] % 5 > 1)])
    with pytest.warns(UserWarning, match="taken to end on 2024-02-25"):
        dates = choose_dates(log, window="week")
    assert dates == choose_dates(read_events(running[day_of(running) < 56]), window="week")


def test_a_hole_is_no_day_away(running):
    log = read_events(running[~day_of(running).isin([57, 58])])
    features = window_cohort(log, choose_dates(log, window="week")).features
    away = features.groupby(features["last_seen"].dt.day)["days_since_last_seen"].max()
    assert dict(away[[25, 26, 29]]) == {25: 2, 26: 1, 29: 0}


def test_an_earlier_day_is_judged_by_its_own_rows(running):
    rows = running[(day_of(running) < 25) | (running["player"] % 5 > 1)]
    earlier = read_events(rows).until(OPENS + 28 * DAY)
    assert earlier.coverage.equals(read_events(rows[day_of(rows) <= 28]).coverage)
    assert list(earlier.coverage["whole"][24:]) == [True, False, False, False, False]


def after_a_bad_update(seed, *, stopped, days=10):
    """In the last days, so many in ten can install and never play again. Logging is perfect."""
    rows = simulate(seed, history=150, days=63, stays="loyal core").rows
    is_hit = (day_of(rows) >= 63 - days) & (rows["player"] % 10 < stopped)
    return rows[~is_hit | (rows["event"] == "first_open")]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("stopped", [5, 10])
def test_a_fall_is_real_if_installs_were_logged_as_usual(seed, stopped):
    log = read_events(after_a_bad_update(seed, stopped=stopped))
    assert log.coverage["whole"].all() and not caveats(log)
    change = find_changes(log).set_index("figure").loc["returning"]
    assert change["after"] < 0.8 * change["before"] and change["since"] == OPENS + 53 * DAY


def test_a_day_with_no_rows_stays_missing_within_a_real_fall():
    rows = after_a_bad_update(0, stopped=5)
    assert not_whole(rows[day_of(rows) != 57]) == [57]


def test_a_column_of_install_dates_does_not_show_that_logging_worked(tmp_path):
    rows = after_a_bad_update(0, stopped=5)
    installs = rows.query("event == 'first_open'").set_index("player")["time"]
    rows = without_installs(rows).assign(install_date=rows["player"].map(installs))
    assert not_whole(rows) == list(range(53, 63))
    rows.to_parquet(path := tmp_path / "log.parquet")
    headlines = run_cells("retention/05_changes", {"events_file": str(path)}).headlines
    first = headlines[min(headlines, key=lambda exhibit: FIRST_PAGE[exhibit].order)]["sentence"]
    assert "On 2024-02-23 to 2024-03-03, the whole log's players fell" in first
    assert "Either they stopped playing, or their play was not logged" in first


@pytest.mark.slow
def test_a_fall_that_late_rows_could_explain_says_both(tmp_path):
    def answer(rows):
        rows.to_parquet(path := tmp_path / f"{len(rows)}.parquet")
        return run_cells("retention/05_changes", {"events_file": str(path)}).answer

    rows = simulate(0, history=20, days=63, daily=3000, stays="short").rows
    late = day_of(rows).map({60: 0.05, 61: 0.12, 62: 0.22})
    said = answer(rows[~(np.random.default_rng(0).random(len(rows)) < late)])
    assert " fell from " in said and "lost or yet to arrive" in said
    said = answer(after_a_bad_update(0, stopped=5, days=7))
    assert " fell from " in said and "lost or yet to arrive" not in said
