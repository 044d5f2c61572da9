"""Hours played, from sessions' ends or durations."""

import numpy as np
import pandas as pd
import pytest

from playtime_core import InputError, read_events


def hours(source, **options):
    return list(read_events(source, **options).activity.get("hours", []))


@pytest.mark.parametrize("seed", range(3))
def test_hours_equal_the_minutes_that_sessions_cover_on_their_first_day(seed):
    rng = np.random.default_rng(seed)
    player, start, length = rng.integers([0, 0, -60], [4, 5 * 1440, 1600], (60, 3)).T
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(start, "min")
    rows = pd.DataFrame({"player": player, "time": times})
    covered = {(who, first // 1440): set() for who, first in zip(player, start, strict=True)}
    for who, first, minutes in zip(player, start, length, strict=True):
        span = range(first, first + minutes * (minutes <= 1440))
        covered[who, first // 1440] |= {one for one in span if one // 1440 == first // 1440}
    expected = pytest.approx([len(covered[key]) / 60 for key in sorted(covered)])
    assert (
        hours(rows.assign(session_end=times + pd.to_timedelta(length, "min")), period="1d")
        == expected
    )
    assert hours(rows.assign(duration=pd.to_timedelta(length, "min")), period="1d") == expected
    assert hours(rows.assign(x=length), period="1d", duration="x", duration_unit="min") == expected


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("Session End", "2024-01-05 11:30"),
        ("end_time", "1704454200"),
        ("session_length_seconds", "5400"),
        ("Duration (min)", "90"),
        ("duration", "1:30:00"),
        ("hours", '"1,5"'),
    ],
)
def test_usual_names_and_spellings(write, column, value):
    assert hours(write(f"player,time,{column}\na,2024-01-05 10:00,{value}\n")) == [1.5]


@pytest.mark.filterwarnings("ignore:No event column")
@pytest.mark.parametrize("column", ["session_end", "duration", "minutes", "duration,duration"])
@pytest.mark.parametrize("value", ["", "soon", "1e999", "-5", "03/04/05", "1,25", "9" * 30])
def test_a_column_found_by_its_name_changes_nothing_else(write, column, value):
    def read(header):
        cells = ",".join([f'"{value}"'] * len(column.split(",")))
        return read_events(write(f"player,time,{header}\na,2024-01-05,{cells}\n,,{cells}\n"))

    found, plain = read(column), read(column.replace("n", "x"))
    assert found.table.equals(plain.table)
    assert found.account.query("rows > 0").equals(plain.account.query("rows > 0"))


def test_durations_on_bare_dates_add_up(write):
    rows = "".join(f"a,2024-01-05,{minutes}\n" for minutes in (60, 60, 30))
    assert hours(write(f"player,date,minutes\n{rows}")) == [2.5]


def test_an_events_own_duration_is_not_taken_for_a_session(write):
    log = write("player,time,event,duration_ms\na,2024-01-05,load,1800000\n")
    assert hours(log) == [] and hours(log, duration="duration_ms") == [0.5]


def test_a_named_column_that_gives_no_hours_is_refused(write):
    log = write("player,time,x\na,2024-01-05,90\n")
    with pytest.raises(InputError, match="'x' gives no session a length"):
        read_events(log, duration="x")
    with pytest.raises(InputError, match="duration_unit is 'ticks'"):
        read_events(log, duration="x", duration_unit="ticks")


def test_sessions_that_overlap_across_files_count_once(tmp_path):
    (tmp_path / "a.csv").write_text("player,time,minutes\na,2024-01-05 10:00,60\n")
    (tmp_path / "b.jsonl").write_text('{"player": "a", "time": "2024-01-05 10:30", "hours": 1}\n')
    (tmp_path / "c.csv").write_text("player,time\nb,2024-01-05 10:00\n")
    assert hours(tmp_path) == [1.5, 0]
