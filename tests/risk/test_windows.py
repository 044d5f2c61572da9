import warnings

import numpy as np
import pandas as pd
import pytest

from playtime_core import InputError, read_events
from playtime_core.errors import InputWarning
from playtime_core.risk.cohorts import count_gone, window_cohort
from playtime_core.risk.dates import Dates, choose_dates
from playtime_core.risk.earlier_cohorts import known_cohorts, left_out, obstacle
from tests.risk.conftest import MONDAY, by_days, simulated_sessions

DAY = pd.Timedelta(days=1)
LAST = MONDAY + 41 * DAY


def naive(rows, as_of, window, horizon):
    """One player's features and outcome, from their rows."""
    ages = [(as_of - time.normalize()).days for time in rows["time"]]
    inside = rows[[0 <= age < window for age in ages]]
    played = sorted({age for age in ages if age >= 0})
    gap = np.diff(played).mean() if played[1:] else window
    days = range((as_of - MONDAY).days + 1)
    return {
        "total_events": len(inside),
        "event_types": inside["event"].nunique(),
        "active_days": sum(age < window for age in played),
        "active_days_in_the_window_before": sum(window <= age < 2 * window for age in played),
        "days_since_last_seen": played[0],
        "days_since_first_seen": played[-1],
        "progress": inside["level"].max(),
        "trend": np.mean([1 - (2 * age + 1) / window for age in ages if 0 <= age < window]),
        "usual_gap_in_days": round(gap, 1),
        "usual_gaps_since_last_seen": np.round(played[0] / gap, 1),
        "recent_activity": sum(2 ** (-a / 7) for a in played) / sum(2 ** (-a / 7) for a in days),
        "absent": not any(-horizon <= age < 0 for age in ages),
        "wins": (inside["event"] == "win").sum(),
    }


@pytest.mark.parametrize(("window", "horizon"), [(7, 7), (10, 3)])
def test_features_and_outcomes_equal_a_naive_twins(window, horizon):
    rows, as_of = simulated_sessions(players=80, seed=window), MONDAY + 27 * DAY
    log, dates = by_days(rows), Dates(MONDAY, as_of, f"{window}d", str(horizon))
    cohort = window_cohort(log, dates, outcomes=True)
    past = rows[rows["time"] < as_of + DAY]
    players = sorted(set(past.loc[past["time"] >= as_of - (window - 1) * DAY, "player"]))
    assert list(cohort.features.index) == players
    assert count_gone(log, dates) == past["player"].nunique() - len(players) > 0
    found = cohort.features.assign(absent=cohort.absent, wins=cohort.counts_of(["win"]).toarray())
    for player in players:
        expected = naive(rows[rows["player"] == player], as_of, window, horizon)
        assert dict(found.loc[player, list(expected)]) == pytest.approx(expected, abs=6e-4)


@pytest.mark.parametrize("period", ["month", "9d"])
def test_the_period_that_a_log_is_read_with_changes_no_cohort(sessions, period):
    log, daily = read_events(sessions, period=period), by_days(sessions)
    dates = choose_dates(log, window="10d", as_of="2024-02-01")
    found, expected = window_cohort(log, dates), window_cohort(daily, dates)
    assert found.features.equals(expected.features) and (found.counts != expected.counts).nnz == 0


def test_as_of_is_the_last_whole_day(sessions):
    def as_of(rows):
        return choose_dates(by_days(rows), window="week").as_of

    assert as_of(sessions) == LAST
    assert as_of(sessions[sessions["time"] < LAST + DAY / 2]) == LAST - DAY
    assert as_of(sessions.assign(time=sessions["time"].dt.date)) == LAST


@pytest.mark.filterwarnings("ignore:The log is taken to end")
@pytest.mark.parametrize("players", [40, 400])
@pytest.mark.parametrize("days", [-92, 30, 92])
def test_a_wrong_clock_moves_no_date(players, days):
    rows = simulated_sessions(players).assign(time=lambda rows: rows["time"].dt.normalize())
    wrong = pd.DataFrame({"player": "x", "time": pd.date_range(MONDAY + days * DAY, periods=42)})
    both = pd.concat([rows, wrong.assign(event="win")])
    assert choose_dates(by_days(both), window="7d") == choose_dates(by_days(rows), window="7d")


def strays(time, players):
    names = [f"x{number}" for number in range(players)]
    return pd.DataFrame({"player": names, "time": time, "event": "win"})


@pytest.mark.parametrize(("hours", "players"), [(23, 1), (27, 3), (75, 3), (750, 3)])
def test_a_few_wrong_clocks_do_not_make_a_partial_day_whole(sessions, hours, players):
    cut = sessions[sessions["time"] < LAST + DAY * 0.7]
    log = by_days(pd.concat([cut, strays(LAST + hours * DAY / 24, players)]))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert choose_dates(log, window="week").as_of == LAST - DAY
    assert any("clocks may be wrong" in str(one.message) for one in caught) == (hours > 24)


def test_a_log_of_bare_dates_whose_last_day_is_thin_ends_the_day_before(sessions):
    cut = sessions[sessions["time"] < LAST + DAY / 8]
    assert (
        choose_dates(by_days(cut.assign(time=cut["time"].dt.date)), window="7d").as_of == LAST - DAY
    )


@pytest.mark.parametrize("day", [0, 20, 38])
def test_a_spike_does_not_shorten_the_log(sessions, day):
    log = by_days(pd.concat([sessions, strays(MONDAY + day * DAY, 20_000)]))
    assert choose_dates(log, window="7d") == Dates(MONDAY, LAST, "7d", "7d")


def test_activity_stays_a_share_when_early_days_are_passed_over(sessions):
    cohort = window_cohort(by_days(sessions), Dates(LAST - 7 * DAY, LAST, "7d", "7d"))
    assert cohort.features["long_term_activity"].max() == 1


def test_months_are_calendar_months_and_no_horizon_passes_the_next_date():
    march = Dates(MONDAY, pd.Timestamp("2024-03-31"), "month", "month")
    assert (march.start, march.until) == (pd.Timestamp("2024-03-01"), pd.Timestamp("2024-04-30"))
    assert [one.start.month for one in march.earlier(most=9, tolerance=0.1)] == [1, 2]
    for day in pd.date_range("2024-07-27", "2024-08-01"):
        dates = Dates(MONDAY, day, "month", "month")
        rolling = [*dates.earlier(most=9, tolerance=0.1), dates]
        assert len(rolling) > 5
        assert all(one.until <= rolling[i + 1].as_of for i, one in enumerate(rolling[:-1]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"as_of": "03/04/2024"}, "Give a day, such as"),
        ({"as_of": "2024-02"}, "Give a day, such as"),
        ({"as_of": "2024-03-01"}, "from 2024-01-01 to 2024-02-11"),
        ({"as_of": "2023-12-31"}, "outside the log"),
        ({"horizon": "soon"}, "horizon is 'soon'"),
        ({"horizon": "0"}, "horizon is '0"),
    ],
)
def test_bad_dates_are_refused(sessions, options, message):
    with pytest.raises(InputError, match=message):
        choose_dates(by_days(sessions), window="week", **options)


def test_a_partial_day_is_warned_of(sessions):
    with pytest.warns(InputWarning, match="last whole day is 2024-02-10"):
        choose_dates(by_days(sessions, end=LAST + DAY / 2), window="week", as_of=LAST)


def test_a_hole_in_the_log_is_not_learnt_as_absence(sessions):
    log = by_days(sessions[~sessions["time"].between("2024-01-15", "2024-01-18")])
    dates = choose_dates(log, window="week")
    assert [f"{one.as_of:%d}" for one in left_out(known_cohorts(log, dates), dates)] == ["14", "21"]


def test_two_months_less_a_day_still_have_a_date_to_learn_from():
    log = by_days(simulated_sessions(days=59))
    dates = choose_dates(log, window="month", as_of="2024-02-27")
    assert [one.as_of for one in known_cohorts(log, dates)] == [pd.Timestamp("2024-01-27")]


def test_a_short_log_gives_the_reason(sessions):
    log = by_days(sessions)
    dates = choose_dates(log, window="month")
    assert "The 42 days up to 2024-02-11 hold no" in obstacle(known_cohorts(log, dates), dates)
