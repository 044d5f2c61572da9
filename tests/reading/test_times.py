"""Dates and numbers that could be taken for another time."""

import pandas as pd
import pytest

from playtime_core.errors import InputError, InputWarning
from playtime_core.log import read_events
from tests.reading.samples import first_seen

pytestmark = pytest.mark.filterwarnings("error")


def dated(*times):
    return pd.DataFrame({"player": list("abc"[: len(times)]), "time": times})


@pytest.mark.parametrize("year", ["2024", "24"])
def test_a_day_above_12_settles_the_order_of_dotted_dates(year):
    log = read_events(dated(f"01.02.{year}", f"01.17.{year}", f"12.03.{year}"))
    assert list(first_seen(log).values()) == ["2024-01-02", "2024-01-17", "2024-12-03"]


def test_dotted_dates_that_do_not_tell_follow_the_other_files(write, tmp_path):
    write("player,date\na,01.17.2024\n", "a.csv")
    write("player,date\nb,01.02.2024\n", "b.csv")
    with pytest.warns(InputWarning, match="b.csv: date_order mdy"):
        assert first_seen(read_events(tmp_path)) == {"a": "2024-01-17", "b": "2024-01-02"}


def test_one_odd_dotted_date_does_not_turn_the_others():
    rows = dated("01.02.2024", "17.01.2024", "01.13.2024")
    with pytest.raises(InputError, match="different orders"):
        read_events(rows)
    log = read_events(rows, date_order="dmy")
    assert first_seen(log) == {"a": "2024-02-01", "b": "2024-01-17"}


def test_the_year_may_come_before_a_months_name():
    log = read_events(dated("24-Jan-05", "05-Jan-2024"), date_order="ymd")
    assert first_seen(log) == {"a": "2024-01-05", "b": "2024-01-05"}


@pytest.mark.parametrize("clock", ["041500", 41500, 41500.0])
def test_a_bare_number_beside_a_date_is_no_day_number(clock):
    with pytest.raises(InputError, match=r"bare number \(write it as 04:15:00"):
        read_events(dated(clock).assign(date="2024-01-05"))
    log = read_events(dated(type(clock)(1704412800)).assign(date="2024-01-05"))
    assert first_seen(log) == {"a": "2024-01-05"}


@pytest.mark.parametrize(
    ("text", "cause"), [("050124", "unreadable"), ("1.70441E+12", "lost digits")]
)
def test_numbers_that_give_no_time(text, cause):
    with pytest.raises(InputError, match=cause):
        read_events(dated(text))


@pytest.mark.parametrize("time", [638400096000000000, "638400096000000000", "1.7044128E+12"])
def test_ticks_and_exponents_with_all_their_digits(time):
    assert first_seen(read_events(dated(time))) == {"a": "2024-01-05"}


@pytest.mark.parametrize(("number", "year"), [(726105600, 1993), (60124, 2064)])
def test_unlikely_years_are_noted(number, year):
    with pytest.warns(InputWarning, match=f"before 2000 or after 2035.*: {year}-"):
        read_events(dated(number))
