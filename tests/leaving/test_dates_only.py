"""A log with dates and no times has no order within a day."""

import numpy as np
import pandas as pd
import pytest

from playtime_core import InputError, read_events, step_funnel


def rows_on_dates():
    """Two events on each day of play, over the spring's change of clocks."""
    days = pd.date_range("2024-03-01", "2024-04-20")
    plays = [(n, day) for n in range(40) for day in days[n % 5 : 12 + n]]
    rows = [(n, day, event) for n, day in plays for event in ("open", "buy")]
    return pd.DataFrame(rows, columns=["player", "time", "event"])


@pytest.mark.parametrize("read_in", ["UTC", "America/New_York", "Asia/Kathmandu"])
@pytest.mark.parametrize("midnight_in", [None, "UTC", "Europe/London"])
def test_midnight_in_any_zone_is_a_date(midnight_in, read_in):
    rows = rows_on_dates()
    rows["time"] = rows["time"].dt.tz_localize(midnight_in)
    assert not read_events(rows, timezone=read_in).has_times


def test_a_few_rows_with_times_give_the_rest_no_order():
    rows = rows_on_dates()
    rows.loc[::50, "time"] += pd.Timedelta(minutes=611)
    assert not read_events(rows).has_times


@pytest.mark.parametrize(("unit", "most"), [("s", 86_400), ("h", 24)])
def test_one_row_a_day_may_have_a_time(unit, most):
    rows = rows_on_dates().query("event == 'open'")
    clock = pd.to_timedelta(np.random.default_rng(0).integers(most, size=len(rows)), unit)
    assert read_events(rows.assign(time=rows["time"] + clock)).has_times


def test_steps_are_declined_since_they_could_be_done_backwards():
    log = read_events(rows_on_dates())
    with pytest.raises(InputError, match="dates and no times"):
        step_funnel(log, steps=["buy", "open"])
    assert list(step_funnel(log, steps=["buy"])["reached"]) == [40]
