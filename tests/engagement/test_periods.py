import pandas as pd
import pytest

from playtime_core.engagement import prepare_study
from playtime_core.engagement.periods import choose_periods, describe_periods
from playtime_core.errors import InputError
from tests.engagement.conftest import log_of


def steady(first, last, step="6h", **options):
    return log_of(
        [("a", time, "play") for time in pd.date_range(first, last, freq=step)], **options
    )


def months(pair):
    return pair and [start.month for start in pair]


def test_a_log_that_opens_an_hour_late_is_whole_and_a_half_period_is_not():
    periods = describe_periods(steady("2021-01-01 01:00", "2021-03-16 12:00", "1h"))
    assert list(periods["whole"]) == [True, True, False]
    assert list(periods["covered"]) == pytest.approx([1, 1, 16 / 31])


@pytest.mark.parametrize(
    "strays",
    [["2021-04-02"], ["2021-03-31 23:00"], ["2021-04-01", "2021-04-30 23:00"], ["2020-12-30"]],
)
def test_stray_timestamps_make_no_period_whole(strays):
    times = pd.date_range("2021-01-16", "2021-03-16", freq="1h")
    rows = [(number % 300, time, "play") for number, time in enumerate(times)]
    periods = describe_periods(log_of(rows + [(-1, time, "play") for time in strays]))
    assert months(list(periods.query("whole")["period"])) == [2]


@pytest.mark.parametrize("players", [30, 300])
def test_a_clock_that_is_months_ahead_makes_no_period(players):
    days = pd.date_range("2021-01-01", "2021-06-30", freq="1D")
    rows = [(who, day, "play") for who in range(players) for day in days[who % 3 :: 3]]
    rows += [(-1, day + pd.Timedelta(days=92), "play") for day in days]
    assert choose_periods(describe_periods(log_of(rows))).end == pd.Timestamp("2021-07-01")


def test_a_game_that_fades_slowly_keeps_its_periods():
    sizes = dict(enumerate([2000, 200, 20, 8, 3], 1))
    rows = [
        (who, f"2021-0{m}-{d}", "play")
        for m in sizes
        for who in range(sizes[m])
        for d in ("01", 28)
    ]
    assert describe_periods(log_of(rows), tolerance=0.2)["whole"].all()


def test_ten_years_of_days_are_chosen_from():
    days = pd.date_range("2011-01-01", periods=3650)
    periods = pd.DataFrame({"period": days, "end": days + pd.Timedelta(days=1), "whole": True})
    assert choose_periods(periods).starts[1:] == [days[-2], days[-1]]


def test_the_tolerance_decides():
    log = steady("2021-01-03", "2021-02-28 18:00")
    assert describe_periods(log, tolerance=0.1)["whole"][0]
    assert not describe_periods(log, tolerance=0.05)["whole"][0]


def test_bare_dates_cover_their_last_day():
    periods = describe_periods(steady("2021-01-04", "2021-01-17", "1D", period="week"))
    assert list(periods["covered"]) == [1, 1]


def test_retention_and_returns_by_hand():
    seen = {"a": [1, 2, 3], "b": [1, 3], "c": [1], "d": [1, 2], "e": [2]}
    rows = [
        (who, f"2021-0{m}-{day}", "play") for who in seen for m in seen[who] for day in ("01", 28)
    ]
    periods = describe_periods(log_of(rows))
    assert list(periods["active_players"]) == [4, 3, 2]
    assert list(periods["retention"]) == pytest.approx([2 / 4, 1 / 3, float("nan")], nan_ok=True)
    assert periods["returned"][0] == 1 / 2
    assert periods["returned"][1:].isna().all()


@pytest.mark.parametrize(
    ("options", "training", "later", "latest"),
    [
        ({}, [4, 5], [5, 6], 6),
        ({"last_period": "2021-05-20"}, [3, 4], [4, 5], 5),
        ({"training_period": "2021-02-10"}, [2, 3], [3, 4], 6),
        ({"training_period": "2021-05"}, [5, 6], None, 6),
        ({"last_period": "2021-07-02"}, [4, 5], [5, 6], 6),
    ],
)
def test_the_latest_whole_periods_are_the_default(options, training, later, latest):
    plan = choose_periods(describe_periods(steady("2021-01-20", "2021-07-10")), **options)
    assert (months(plan.starts), plan.end.month - 1) == (training + (later or [])[1:], latest)


def test_a_pair_never_spans_a_gap_in_the_log():
    times = pd.date_range("2021-01-01", "2021-04-30 18:00", freq="6h")
    plan = choose_periods(
        describe_periods(log_of([("a", t, "play") for t in times if t.month != 3]))
    )
    assert (months(plan.starts), plan.end.month) == ([1, 2], 5)


def test_two_periods_give_cross_validation_only_and_one_gives_the_reason():
    assert "only cross-validation" in prepare_study(
        steady("2021-01-01", "2021-03-05")
    ).label_obstacle("later")
    short = prepare_study(steady("2021-01-01", "2021-02-05"))
    assert short.training is None
    assert "1 whole period" in short.label_obstacle()


def test_small_classes_give_their_reason():
    study = prepare_study(steady("2021-01-01", "2021-04-05"))
    assert "too few decreasing players (0)" in study.label_obstacle()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"training_period": "2021-01-25"}, "The periods that do: 2021-02-01"),
        ({"last_period": "2022-01-01"}, "lies in no period"),
        ({"last_period": "soon"}, "is not a date"),
    ],
)
def test_an_unusable_date_is_refused_with_the_remedy(options, message):
    with pytest.raises(InputError, match=message):
        prepare_study(steady("2021-01-20", "2021-04-10"), **options)
