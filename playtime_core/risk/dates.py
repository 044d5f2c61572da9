"""The day that a list is made on, its window and horizon, and the earlier days to test it on."""

import warnings
from dataclasses import dataclass, replace
from datetime import date
from typing import Self

import numpy as np
import pandas as pd

from playtime_core.errors import InputError, InputWarning
from playtime_core.log import DAY, EventLog, as_day, period_days


def length_of(span: str, option: str = "period") -> pd.DateOffset:
    """Read "month", "week", "14d" or "14"."""
    days = period_days(f"{span}d" if str(span).strip().isdecimal() else span, option)
    return pd.DateOffset(days=days) if days else pd.DateOffset(months=1)


@dataclass(frozen=True)
class Dates:
    """Features come from the `window` that ends with the day `as_of`, and from before it.

    The outcome is absence over the `horizon` that follows. The log begins on `first_day`.
    """

    first_day: pd.Timestamp
    as_of: pd.Timestamp
    window: str
    horizon: str

    @property
    def start(self) -> pd.Timestamp:
        """The window's first day."""
        return self.as_of + DAY - length_of(self.window)

    @property
    def until(self) -> pd.Timestamp:
        """The horizon's last day."""
        return self.as_of + DAY + length_of(self.horizon, "horizon") - DAY

    @property
    def log_days(self) -> int:
        return (self.as_of - self.first_day).days + 1

    @property
    def window_days(self) -> int:
        return (self.as_of - self.start).days + 1

    def shares_in(self, days: np.ndarray) -> tuple[float, float]:
        """The shares of the window and of the horizon that these days make up."""
        window = pd.date_range(self.start, self.as_of)
        horizon = pd.date_range(self.as_of + DAY, self.until)
        return float(window.isin(days).mean()), float(horizon.isin(days).mean())

    def is_covered(self, tolerance: float) -> bool:
        """Whether no more than this share of the window lies before the log begins."""
        return self.log_days >= (1 - tolerance) * self.window_days

    def earlier(self, *, most: int, tolerance: float) -> list[Self]:
        """Step back a horizon at a time, so that each date's outcomes are known by the next."""
        found = [self]
        while len(found) <= most:
            day = found[0].as_of + DAY - length_of(self.horizon, "horizon") - DAY
            if not (before := replace(self, as_of=day)).is_covered(tolerance):
                break
            found.insert(0, before)
        return found[:-1]


def choose_dates(
    log: EventLog,
    *,
    window: str,
    horizon: str | None = None,
    as_of: str | date | None = None,
    latest: pd.Timestamp | None = None,
) -> Dates:
    """By default `as_of` is the log's last whole day, or `latest` if that comes first.

    The horizon is by default as long as the window.
    """
    window, horizon = str(window), str(horizon or window)
    length_of(window), length_of(horizon, "horizon")
    first, whole = (as_day(day) for day in (log.covered.start, log.covered.last))
    last = log.coverage["day"].iloc[-1]
    day = min(whole, latest or whole) if as_of is None else parse_day(as_of)
    if not first <= day <= last:
        raise InputError(
            f"as_of {day:%Y-%m-%d} lies outside the log. Give a day from {first:%Y-%m-%d} "
            f"to {whole:%Y-%m-%d}, its last whole day."
        )
    if day > whole:
        warnings.warn(
            f"The log's last whole day is {whole:%Y-%m-%d}. Players may have been active up to "
            f"as_of {day:%Y-%m-%d} without the log showing it.",
            InputWarning,
            stacklevel=2,
        )
    elif as_of is None and day == whole < last - DAY:
        warnings.warn(
            f"The log is taken to end on {day:%Y-%m-%d}. Its days up to {last:%Y-%m-%d} lack so "
            "many players that logging failed, or clocks may be wrong. If not, set as_of.",
            InputWarning,
            stacklevel=2,
        )
    return Dates(as_day(log.until(day).covered.first), day, window, horizon)


def days_not_whole(log: EventLog) -> np.ndarray:
    """Those after the log's first day."""
    days = log.coverage["day"][~log.coverage["whole"]].to_numpy()
    return days[days > as_day(log.covered.first)]


def parse_day(value: str | date) -> pd.Timestamp:
    """Read `as_of`. A time of day is dropped: the whole day counts."""
    text = str(value).strip()
    day = pd.to_datetime(text, format="ISO8601", errors="coerce")
    if pd.isna(day) or len(text) < len("20210430"):
        raise InputError(f"as_of is {text!r}. Give a day, such as 2021-04-30.")
    return day.tz_localize(None).normalize()
