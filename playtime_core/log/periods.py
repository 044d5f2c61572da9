"""Cutting time into numbered periods, on the wall clock of one zone."""

import re
import zoneinfo
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import duckdb
import numpy as np
import pandas as pd

from playtime_core.errors import InputError
from playtime_core.reading.events.session_columns import DAY_MICROS

MAX_PERIOD_DAYS = 366
MAX_PERIODS = 15_000
DAY = pd.Timedelta(days=1)
A_MONDAY = pd.Timestamp("1970-01-05")


def period_days(period: str, option: str = "period") -> int | None:
    """Give the length of a period in days, or None for calendar months."""
    text = str(period).strip().lower()
    if text == "month":
        return None
    match = re.fullmatch(r"(\d{0,4}) ?(d|days?|w|weeks?)", text)
    days = int(match[1] or 1) * (7 if match[2][0] == "w" else 1) if match else 0
    if not 1 <= days <= MAX_PERIOD_DAYS:
        raise InputError(
            f"{option} is {period!r}. Give month, week, or 1 to {MAX_PERIOD_DAYS} days, as in 14d."
        )
    return days


def check_zone(zone: str) -> None:
    try:
        if zoneinfo.ZoneInfo(zone).key != "UTC":
            with duckdb.connect() as db:
                db.execute("SELECT timezone(?, now())", [zone])
    except (KeyError, ValueError, OSError, TypeError, duckdb.Error):
        raise InputError(
            f"timezone is {zone!r}. Give a name such as UTC or Europe/Paris."
        ) from None


def wall_time(option: str, value: str | date | None, zone: str) -> pd.Timestamp | None:
    """Read an option's date. Only the year-first spelling is taken, being the unambiguous one."""
    if value is None:
        return None
    text = str(value).strip()
    time = pd.to_datetime(text, format="ISO8601", errors="coerce")
    if pd.isna(time) or not 1970 <= time.year <= 2100:
        raise InputError(f"{option} is {text!r}. Give a date such as 2021-04-01.")
    return time.tz_convert(zone).tz_localize(None) if time.tzinfo else time


@dataclass(frozen=True)
class Calendar:
    """Periods of `days` days, or calendar months, one of which begins at `origin`."""

    days: int | None
    origin: pd.Timestamp

    def __post_init__(self) -> None:
        if self.days is None and self.origin.day > 28:
            raise InputError(
                f"Not every month has a day {self.origin.day}. Set start to a day up to the 28th, "
                "or period to a number of days."
            )

    @property
    def _into_month(self) -> pd.Timedelta:
        return self.origin - self.origin.normalize().replace(day=1)

    def number_sql(self, time: str) -> str:
        """Number the period of a time that is not before the origin."""
        if self.days:
            length = self.days * DAY_MICROS
            return f"((epoch_us({time}) - {self.origin.value // 1000}) // {length})::INT"
        if shift := self._into_month.value // 1000:
            time = f"({time} - to_microseconds({shift}))"
        return f"(12 * (year({time}) - 1970) + month({time}) - 1)::INT"

    def starts(self, numbers: np.ndarray) -> np.ndarray:
        first = int(numbers.min()) if len(numbers) else 0
        each = np.arange(first, numbers.max(initial=first) + 1)
        if self.days:
            starts = self.origin.to_datetime64() + each * np.timedelta64(self.days, "D")
        else:
            starts = each.astype("datetime64[M]") + self._into_month.to_timedelta64()
        return starts.astype("datetime64[ns]")[numbers - first]

    def edges(self, first: pd.Timestamp, last: pd.Timestamp) -> np.ndarray:
        """The starts of the periods that hold these times and those between, and the last end."""
        if self.days:
            low, high = ((one - self.origin) // (self.days * DAY) for one in (first, last))
        else:
            low, high = ((one - self._into_month).to_period("M").ordinal for one in (first, last))
        return self.starts(np.arange(low, high + 2))


def calendar_of(period: str, start: pd.Timestamp | None, first_day: Callable[[], int]) -> Calendar:
    """With no `start`, weeks begin on Monday, and other periods of days on the log's first day."""
    days = period_days(period)
    if start is None and str(period).strip().lower() == "week":
        start = A_MONDAY
    elif start is None and days:  # Long before it, so that wrong clocks too fall in periods.
        start = pd.Timestamp(first_day() % days, unit="D")
    return Calendar(days, start or pd.Timestamp(0))


def day_number(time: pd.Timestamp) -> int:
    return (time - pd.Timestamp(0)).days


def day_numbers(times: pd.Series) -> np.ndarray:
    """Days since 1970."""
    return times.to_numpy().astype("datetime64[D]").astype(np.int32)


def as_days(numbers: np.ndarray | pd.Series) -> np.ndarray:
    return (np.asarray(numbers, np.int64) * DAY.value).view("datetime64[ns]")


def as_day(number: int) -> pd.Timestamp:
    return pd.Timestamp(int(number) * DAY.value)
