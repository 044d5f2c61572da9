"""Who plays on day N after their first day."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from numbers import Integral
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from playtime_core.data.reading.event_log import EventLog, day_numbers, days_played
from playtime_core.data.reading.events import NoEvents, read_events
from playtime_core.data.reading.files import Paths
from playtime_core.errors import InputError, InputWarning
from playtime_core.risk.coverage import last_whole_day

EVERYONE = "everyone"
MOST_DAYS = 36_500
MOST_ROWS = 5_000_000
MANY_PLAYERS = 20  # With fewer a day, a partial day cannot be told from a quiet one.
Z = ndtri(0.975)
_COHORTS = {"day": "D", "week": "W-SUN", "month": "M"}


@dataclass(frozen=True)
class Visits:
    """Each day that a player was active, up to `last_day`. Days are counted from 1970.

    `player` and `age` have an entry for each visit: a position in `names` and `first_day`, and the
    days since that player's first.
    """

    names: pd.Index
    first_day: np.ndarray
    player: np.ndarray
    age: np.ndarray
    last_day: int

    @classmethod
    def of(cls, played: pd.DataFrame, *, last_day: pd.Timestamp) -> Self:
        """From `days_played`."""
        player, day = played["player"].cat.codes.to_numpy(), day_numbers(played["period"])
        names, last = played["player"].cat.categories, (last_day - pd.Timestamp(0)).days
        first = np.full(len(names), np.iinfo(np.int32).max, np.int32)
        np.minimum.at(first, player, day)
        seen = day <= last
        return cls(names, first, player[seen], (day - first[player])[seen], last).only(
            first <= last
        )

    def only(self, wanted: np.ndarray) -> Self:
        """The visits of the players who are marked."""
        if wanted.all():
            return self
        theirs, position = wanted[self.player], np.cumsum(wanted, dtype=np.int32) - 1
        visits = position[self.player[theirs]], self.age[theirs]
        return type(self)(self.names[wanted], self.first_day[wanted], *visits, self.last_day)

    def since(self, days: np.ndarray) -> Self:
        """The visits as if each player's first day were the given one, where that is later."""
        wait = np.maximum(days - self.first_day, 0)
        age = self.age - wait[self.player]
        later = self.first_day + wait, self.player[age >= 0], age[age >= 0]
        return type(self)(self.names, *later, self.last_day).only(later[0] <= self.last_day)

    @property
    def followed_days(self) -> np.ndarray:
        """Each player's last day N that lies within the log."""
        return self.last_day - self.first_day

    def counts(
        self, part: np.ndarray, days: np.ndarray, *, on_or_after: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """The players followed, and those retained, by their `part` and by ascending `days`."""
        shape = part.max(initial=0) + 1, len(days) + 1

        def tally(parts: np.ndarray, columns: np.ndarray) -> np.ndarray:
            return np.bincount(parts * shape[1] + columns, minlength=np.prod(shape)).reshape(shape)

        def reaching(ages: np.ndarray) -> np.ndarray:
            passed = tally(part, np.searchsorted(days, ages, side="right"))
            return passed[:, ::-1].cumsum(axis=1)[:, -2::-1]

        if on_or_after:
            latest = np.zeros(len(part), np.int32)
            np.maximum.at(latest, self.player, self.age)
            return reaching(self.followed_days), reaching(latest)
        column = np.full(max(days[-1], self.age.max(initial=0)) + 1, -1, np.int32)
        column[days] = np.arange(len(days))
        hits = np.flatnonzero(column.take(self.age) >= 0)
        retained = tally(part[self.player[hits]], column[self.age[hits]])
        return reaching(self.followed_days), retained[:, :-1]


def retention_table(
    log: EventLog | Paths | pd.DataFrame,
    *,
    days: Iterable[int] = (1, 7, 30),
    cohort: str | None = "week",
    on_or_after: bool = False,
    last_day: str | date | None = None,
) -> pd.DataFrame:
    """Day-N retention. Day 0 is the player's first calendar day in the log's zone.

    Args:
        log: The result of `read_events`, with any period; or what it takes, which is read sooner.
        days: The values of N.
        cohort: "day", "week" (from Monday) or "month" of day 0, or None for everyone together.
        on_or_after: Count a player who is active on day N or any later one. This is too low near
            the log's end, where some have yet to come back.
        last_day: The last day that the log covers. By default, that of its last row.

    Returns:
        A row for each `cohort` (its first date, or "everyone") and `day`. `players` counts those
        whose day N lies within the log, and `retained` those of them who were active on it.
        `share` has Wilson's 95 % interval from `low` to `high`; with no players, they are blank.
    """
    if not isinstance(log, EventLog):
        log = read_events(log, progress="", session_end="", duration="", _edges=NoEvents())
    played = days_played(log)
    visits = Visits.of(played, last_day=_last_day(played, last_day))
    return tabulate(visits, days=days, cohort=cohort, on_or_after=on_or_after)


def tabulate(
    visits: Visits, *, days: Iterable[int], cohort: str | None, on_or_after: bool = False
) -> pd.DataFrame:
    """The table of `retention_table`."""
    wanted = checked_days(days)
    if cohort is None:
        part, names = np.zeros(len(visits.names), int), pd.Index([EVERYONE])
    elif isinstance(cohort, str) and cohort in _COHORTS:
        first = pd.DatetimeIndex(visits.first_day.astype("datetime64[D]"))
        part, periods = first.to_period(_COHORTS[cohort]).factorize(sort=True)
        names = periods.start_time
    else:
        raise InputError(f"cohort is {cohort!r}. Give day, week, month, or None for everyone.")
    if len(names) * len(wanted) > MOST_ROWS:
        raise InputError(f"The table would pass {MOST_ROWS:,} rows. Give fewer days or cohorts.")
    players, retained = (
        one.ravel() for one in visits.counts(part, wanted, on_or_after=on_or_after)
    )
    table = pd.DataFrame({"cohort": names.repeat(len(wanted)), "day": np.tile(wanted, len(names))})
    return table.assign(players=players, retained=retained, **wilson(retained, players))


def wilson(hits: np.ndarray, trials: np.ndarray) -> dict[str, np.ndarray]:
    """The `share` of hits, from `low` to `high`."""
    trials = np.where(trials > 0, trials, np.nan)
    centre, half = hits + Z**2 / 2, Z * np.sqrt(hits * (trials - hits) / trials + Z**2 / 4)
    share = hits / trials
    low, high = ((centre + side * half) / (trials + Z**2) for side in (-1, 1))
    return {"share": share, "low": low.clip(0, share), "high": high.clip(share, 1)}


def checked_days(days: Iterable[int]) -> np.ndarray:
    """Each of them once, in ascending order."""
    given = list(days) if isinstance(days, Iterable) else [days]
    if not given or not all(isinstance(n, Integral) and 0 <= n <= MOST_DAYS for n in given):
        raise InputError(
            f"days is {days!r}. Give whole numbers to {MOST_DAYS:,}, as in (1, 7, 30)."
        )
    return np.unique(np.array(given, int))


def _last_day(played: pd.DataFrame, given: str | date | None) -> pd.Timestamp:
    first, last = played["period"].min(), played["period"].max()
    if given is not None:
        day = pd.to_datetime(str(given), format="ISO8601", errors="coerce")
        if pd.isna(day) or day.tz_localize(None) < first:
            raise InputError(f"last_day is {given!r}. Give a day from {first:%Y-%m-%d} on.")
        return day.tz_localize(None).normalize()
    is_busy = len(played) >= MANY_PLAYERS * played["period"].nunique()
    if is_busy and first <= (whole := last_whole_day(played)) < last:
        warnings.warn(
            f"The log runs to {last:%Y-%m-%d}, but seems whole only to {whole:%Y-%m-%d}, which "
            "would make retention too low. Set last_day to one or the other.",
            InputWarning,
            stacklevel=3,
        )
    return last
