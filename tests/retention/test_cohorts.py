"""Day-N retention, against published counts, SciPy and a naive twin."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from playtime_core import InputError, read_events, retention_table
from playtime_core.data.launches import LAUNCH_FILE, load_launch
from playtime_core.data.simulated_launch import planted_retention, simulate_launch
from tests.retention.logs import ZONES, around_clock_changes

pytestmark = pytest.mark.filterwarnings("ignore:No event column")
DAYS = [0, 1, 2, 7, 30, 400]
STARTS = {
    "day": lambda date: date,
    "week": lambda date: date - pd.Timedelta(days=date.weekday()),
    "month": lambda date: date.replace(day=1),
}


def naive(rows, zone, cohort, on_or_after):
    dates = rows["time"].dt.tz_convert(zone).dt.date
    counts, days = {}, read_events(rows, timezone=zone).coverage
    lost = set(days.query("not whole")["day"].dt.date) - {min(dates)}
    last = max(set(days["day"].dt.date) - lost)
    dates = dates[dates <= last]
    for _, own in dates.groupby(rows["player"]):
        ages = {(date - min(own)).days for date in own}
        for day in DAYS:
            tally = counts.setdefault((pd.Timestamp(STARTS[cohort](min(own))), day), [0, 0])
            due = min(own) + pd.Timedelta(days=day)
            if due <= last and (on_or_after or not day or due not in lost):
                tally[0] += 1
                tally[1] += max(ages) >= day if on_or_after else day in ages
    return [[*key, *counts[key]] for key in sorted(counts)]


def counted(table):
    return table[["cohort", "day", "players", "retained"]].to_numpy().tolist()


@pytest.mark.parametrize(
    ("seed", "zone", "period"),
    [
        (i, *pair)
        for i, pair in enumerate(zip(ZONES, ["month", "week", "1d", "100d", "9d"], strict=True))
    ],
)
def test_it_equals_a_naive_twin_across_zones_and_clock_changes(seed, zone, period):
    rows = around_clock_changes(seed, zone)
    log = read_events(rows, timezone=zone, period=period)
    for cohort in STARTS:
        for later in (False, True):
            table = retention_table(log, days=DAYS, cohort=cohort, on_or_after=later)
            assert counted(table) == naive(rows, zone, cohort, later)


def test_a_file_gives_what_its_log_gives(tmp_path):
    rows = around_clock_changes(0, "UTC").assign(event="a")
    rows.loc[::50, "event"] = None
    rows.loc[1::70, "player"] = None
    rows.to_parquet(tmp_path / "log.parquet")
    rows.to_csv(tmp_path / "log.csv", index=False)
    expected = naive(rows.dropna(), "UTC", "week", False)
    for source in (tmp_path / "log.parquet", tmp_path / "log.csv", rows, read_events(rows)):
        assert counted(retention_table(source, days=DAYS)) == expected


def test_periods_that_begin_at_noon_split_no_day():
    rows = around_clock_changes(0, "UTC")
    log = read_events(rows, period="3d", start="2020-12-01 12:00")
    assert counted(retention_table(log, days=DAYS)) == naive(rows, "UTC", "week", False)


def test_the_counts_of_the_r_package_cohorts(real_file):
    real_file(LAUNCH_FILE)
    # Of the 3,971 with the event newPlayer, four were seen on an earlier day.
    assert load_launch().players["new"].sum() == 3967
    log = load_launch(installed="")
    everyone = retention_table(log, cohort=None)
    assert everyone[["retained", "players"]].to_numpy().tolist() == [
        [2222, 3917], [1077, 3683], [16, 96]
    ]  # fmt: skip
    daily = retention_table(log, days=range(5), cohort="day")["retained"].tolist()
    assert daily[:9] == [96, 65, 55, 46, 46, 200, 117, 96, 84]


def test_intervals_are_scipys_wilson_and_a_day_to_come_is_blank():
    table = retention_table(around_clock_changes(1, "UTC"), days=DAYS)
    reached = table["players"] > 0
    assert table.loc[~reached, ["share", "low", "high"]].isna().all(axis=None) and not reached.all()
    for row in table[reached].itertuples():
        expected = binomtest(row.retained, row.players).proportion_ci(method="wilson")
        assert (row.low, row.high) == pytest.approx(tuple(expected), abs=1e-12)


@pytest.fixture(scope="module")
def launch():
    return simulate_launch(seed=1)


def test_the_planted_curve_is_found(launch):
    table = retention_table(launch, cohort=None, last_day="2024-04-29")
    planted = planted_retention(table["day"].to_numpy())
    errors = np.sqrt(planted * (1 - planted) / table["players"])
    assert (abs(table["share"] - planted) < 3 * errors).all()


def test_a_partial_last_day_counts_only_if_asked_for(launch):
    cut = read_events(launch[launch["session_start"] < "2024-02-10 06:00"])
    whole = retention_table(launch[launch["session_start"] < "2024-02-10"])
    pd.testing.assert_frame_equal(retention_table(cut), whole)
    assert retention_table(cut, last_day="2024-02-10")["players"].sum() > whole["players"].sum()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"days": []}, "days is"),
        ({"days": [-1]}, "days is"),
        ({"days": [1.5]}, "days is"),
        ({"days": "1,7"}, "days is"),
        ({"cohort": "year"}, "cohort is 'year'"),
        ({"last_day": "soon"}, "last_day is 'soon'"),
        ({"last_day": "1999-01-01"}, "Give a day from 2021"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        retention_table(around_clock_changes(0, "UTC"), **options)
