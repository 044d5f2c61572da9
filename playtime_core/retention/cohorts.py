"""Who plays on day N after their first day."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from typing import Self

import numpy as np
import pandas as pd

from playtime_core.errors import InputError
from playtime_core.intervals import wilson
from playtime_core.log import EventLog, read_events
from playtime_core.log.cohorts import checked_days, cohorts_of, is_among
from playtime_core.log.periods import as_day, day_number
from playtime_core.reading.formats.files import Paths

MOST_ROWS = 5_000_000


@dataclass(frozen=True)
class Visits:
    """Each day that a player was active, up to `last_day`. Days are counted from 1970.

    `player` and `age` have an entry for each visit: a position in `names` and `first_day`, and the
    days since that player's first. The `holes` are days that count neither way.
    """

    names: pd.Index
    first_day: np.ndarray
    player: np.ndarray
    age: np.ndarray
    last_day: int
    holes: np.ndarray

    @classmethod
    def of(cls, log: EventLog, *, last_day: int | None = None) -> Self:
        """Everyone's, from their install if they are new by it, and else from their first day."""
        player, day = (log.visits[one].to_numpy() for one in ("player", "day"))
        first, last = log.settled.day_0, log.covered.last if last_day is None else last_day
        age = day - first[player]
        seen = (day <= last) & (age >= 0)
        holes = log.covered.holes[log.covered.holes <= last]
        return cls(log.player_ids, first, player[seen], age[seen], last, holes).only(first <= last)

    def only(self, wanted: np.ndarray) -> Self:
        """The visits of the players who are marked."""
        if wanted.all():
            return self
        theirs, position = wanted[self.player], np.cumsum(wanted, dtype=np.int32) - 1
        players = {"names": self.names[wanted], "first_day": self.first_day[wanted]}
        return replace(self, **players, player=position[self.player[theirs]], age=self.age[theirs])

    def new(self, log: EventLog) -> Self:
        """The visits of those whom the log marks as new."""
        return self.only(log.newcomers.new[log.player_ids.get_indexer(self.names)])

    def among(self, players: Iterable[str]) -> Self:
        """The visits of those who have these ids."""
        return self.only(is_among(self.names, players))

    def since(self, days: np.ndarray) -> Self:
        """The visits as if each player's first day were the given one, where that is later."""
        wait = np.maximum(days - self.first_day, 0)
        first, age = self.first_day + wait, self.age - wait[self.player]
        later = replace(self, first_day=first, player=self.player[age >= 0], age=age[age >= 0])
        return later.only(first <= self.last_day)

    def knows(self, day: int) -> np.ndarray:
        """For each player, whether their day N is a whole day of the log."""
        return (self.followed_days >= day) & ~(
            np.isin(self.first_day + day, self.holes) & (day > 0)
        )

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
        player, age = self.player[hits], self.age[hits]
        counts = (age == 0) | ~np.isin(self.first_day[player] + age, self.holes)
        followed = reaching(self.followed_days)
        if len(self.holes):
            (parts, firsts), sizes = np.unique([part, self.first_day], axis=1, return_counts=True)
            for hole in self.holes:
                ages = hole - firsts
                lost = (ages > 0) & np.isin(ages, days)
                followed[parts[lost], column[ages[lost]]] -= sizes[lost]
        return followed, tally(part[player[counts]], column[age[counts]])[:, :-1]


def retention_table(
    log: EventLog | Paths | pd.DataFrame,
    *,
    days: Iterable[int] = (1, 7, 30),
    cohort: str | None = "week",
    on_or_after: bool = False,
    last_day: str | date | None = None,
    players: Iterable[str] | None = None,
) -> pd.DataFrame:
    """Day-N retention, by calendar days in the log's zone.

    If installs or `new_from` tell who is new, it is that of the new players, from their install.
    Otherwise it is everyone's, from their first day seen.

    Args:
        log: The result of `read_events`, with any period; or what it takes.
        days: The values of N.
        cohort: "day", "week" (from Monday) or "month" of day 0, or None for everyone together.
        on_or_after: Count a player who is active on day N or any later one. This is too low near
            the log's end, where some have yet to come back.
        last_day: The last day that the log covers. By default, its last whole day.
        players: Those to count instead: some rows of `log.players`, or their ids.

    Returns:
        A row for each `cohort` (its first date, or "everyone") and `day`. `players` counts those
        whose day N is a whole day of the log, and `retained` those of them who were active on it.
        `share` has Wilson's 95 % interval from `low` to `high`; with no players, they are blank.
    """
    if not isinstance(log, EventLog):
        log = read_events(log, progress="", session_end="", duration="", revenue="", attributes=[])
    visits = Visits.of(log, last_day=None if last_day is None else _last_day(last_day, log))
    if players is not None:
        visits = visits.among(players)
    elif log.settled.evidence:
        visits = visits.new(log)
    return tabulate(visits, days=days, cohort=cohort, on_or_after=on_or_after)


def tabulate(
    visits: Visits, *, days: Iterable[int], cohort: str | None, on_or_after: bool = False
) -> pd.DataFrame:
    """The table of `retention_table`."""
    wanted = checked_days(days)
    part, names = cohorts_of(visits.first_day, cohort)
    if len(names) * len(wanted) > MOST_ROWS:
        raise InputError(f"The table would pass {MOST_ROWS:,} rows. Give fewer days or cohorts.")
    players, retained = (
        one.ravel() for one in visits.counts(part, wanted, on_or_after=on_or_after)
    )
    table = pd.DataFrame({"cohort": names.repeat(len(wanted)), "day": np.tile(wanted, len(names))})
    return table.assign(players=players, retained=retained, **wilson(retained, players))


def _last_day(given: str | date, log: EventLog) -> int:
    day, first = (
        pd.to_datetime(str(given), format="ISO8601", errors="coerce"),
        as_day(log.covered.first),
    )
    if pd.isna(day) or day.tz_localize(None) < first:
        raise InputError(f"last_day is {given!r}. Give a day from {first:%Y-%m-%d} on.")
    return day_number(day.tz_localize(None))
