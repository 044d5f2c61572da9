"""Each player's days: their day 0, whether day N was logged and played, and who has stopped.

Days are counted from 1970, and an array of players is in the order of `ids`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from playtime_core.errors import InputError
from playtime_core.log.coverage import Coverage

Players: TypeAlias = Iterable[str] | None
QUIET_DAYS = 14


@dataclass(frozen=True, eq=False)
class Timeline:
    """Who is new, and who played when.

    ids: every player of the log.
    day_0: the day of a new player's install, and otherwise the first day seen.
    new: whether each player is new.
    evidence: what shows who is new, or "" if nothing does.
    since: no new player came before this day.
    visit_player, visit_day: an entry for each day that a player played, in no order.
    coverage: which days are whole.
    last_day: the last day that counts, which by default is the last whole one.
    """

    ids: pd.Index
    day_0: np.ndarray
    new: np.ndarray
    evidence: str
    since: int
    visit_player: np.ndarray
    visit_day: np.ndarray
    coverage: Coverage
    last_day: int
    _find_uninstalled: Callable[[], np.ndarray]

    def chosen(self, players: Players = None) -> np.ndarray:
        """Mark these players: some rows of `log.players`, or their ids.

        By default they are the new players or, if the log does not show who is new, everyone.
        """
        if players is None:
            return self.new if self.evidence else np.ones(len(self.ids), bool)
        wanted = players.index if isinstance(players, pd.DataFrame) else pd.Index(players)
        if wanted.equals(self.ids):
            return np.ones(len(self.ids), bool)
        return wanted.astype(str).unique().get_indexer(self.ids) >= 0  # `isin` is slow on texts.

    @property
    def has_arrived(self) -> np.ndarray:
        """Whether each player's day 0 had come by the last day."""
        return self.day_0 <= self.last_day

    @cached_property
    def visit_age(self) -> np.ndarray:
        """The N of each visit's day N."""
        return self.visit_day - self.day_0.astype(np.int32)[self.visit_player]

    @property
    def holes(self) -> np.ndarray:
        """The days that count neither as played nor as missed."""
        return self.coverage.holes[self.coverage.holes <= self.last_day]

    def ending_on(self, last_day: int) -> Self:
        """The same, with another last day."""
        return replace(self, last_day=last_day)

    def starting_on(self, days: np.ndarray) -> Self:
        """The same, with each player's day 0 put off until their day here, if that is later."""
        return replace(self, day_0=np.maximum(self.day_0, days))

    def played(self, first: int, last: int) -> np.ndarray:
        """On how many of their days `first` to `last` each player played."""
        within = (first <= self.visit_age) & (self.visit_age <= last)
        return np.bincount(self.visit_player[within], minlength=len(self.ids))

    def is_logged(self, first: int, last: int) -> np.ndarray:
        """Whether each player's days `first` to `last` are all whole days of the log."""
        begins, ends = self.day_0 + first, self.day_0 + last
        holes_within = self.holes.searchsorted(ends, "right") - self.holes.searchsorted(begins)
        return (ends <= self.last_day) & (holes_within == 0)

    def retained(self, day: int) -> np.ndarray:
        """1 for each player who played on their day N, 0 if not, and NaN if it was not logged."""
        return np.where(self.is_logged(day, day), self.played(day, day), np.nan)

    def tally(
        self, who: np.ndarray, part: np.ndarray, days: np.ndarray, *, on_or_after: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """The sums of `retained`, for many days at once: the players followed, and those retained.

        `who` marks players who have arrived, and `part` numbers a group for each of those. The
        results have a row for each part, and a column for each of the ascending `days`. With
        `on_or_after`, any later day will do too.
        """
        parts = np.zeros(len(self.ids), np.int32)
        parts[who] = part
        shape = part.max(initial=0) + 1, len(days) + 1

        def counted(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
            return np.bincount(rows * shape[1] + columns, minlength=np.prod(shape)).reshape(shape)

        def reaching(ages: np.ndarray) -> np.ndarray:
            passed = counted(part, np.searchsorted(days, ages, side="right"))
            return passed[:, ::-1].cumsum(axis=1)[:, -2::-1]

        followed = reaching(self.last_day - self.day_0[who])
        if on_or_after:
            latest, in_time = np.zeros(len(self.ids), np.int32), self.visit_day <= self.last_day
            np.maximum.at(latest, self.visit_player[in_time], self.visit_age[in_time])
            return followed, reaching(latest[who])

        hits = np.flatnonzero(np.isin(self.visit_age, days, kind="table"))
        player, day, age = self.visit_player[hits], self.visit_day[hits], self.visit_age[hits]
        counts = who[player] & (day <= self.last_day) & ((age == 0) | ~np.isin(day, self.holes))
        if len(self.holes):
            (rows, firsts), sizes = np.unique([part, self.day_0[who]], axis=1, return_counts=True)
            for hole in self.holes:
                ages = hole - firsts
                lost = (ages > 0) & np.isin(ages, days)
                followed[rows[lost], days.searchsorted(ages[lost])] -= sizes[lost]
        return followed, counted(parts[player[counts]], days.searchsorted(age[counts]))[:, :-1]

    def last_settled_day(self, quiet_days: int = QUIET_DAYS) -> int:
        """The last day that so many whole days follow, or -1 if there is none."""
        whole = self.coverage.start + np.flatnonzero(self.coverage.whole)
        if len(whole) < whole_days("quiet_days", quiet_days):
            return -1
        return int(whole[-quiet_days] - 1)

    @cached_property
    def first_played(self) -> np.ndarray:
        """The first day on which each player played."""
        first = self.last_played.copy()
        np.minimum.at(first, self.visit_player, self.visit_day)
        return first

    @cached_property
    def last_played(self) -> np.ndarray:
        """The last day on which each player played."""
        last = np.full(len(self.ids), -1, self.visit_day.dtype)
        np.maximum.at(last, self.visit_player, self.visit_day)
        return last

    @cached_property
    def has_uninstalled(self) -> np.ndarray:
        """Whether an uninstall follows all of each player's play."""
        return self._find_uninstalled()

    def has_stopped(self, quiet_days: int = QUIET_DAYS) -> np.ndarray:
        """Whether each player has uninstalled, or was not seen in the last so many whole days."""
        return self.has_uninstalled | (self.last_played <= self.last_settled_day(quiet_days))


def whole_days(option: str, value: object, *, least: int = 1) -> int:
    """Check an option that is a number of days."""
    if not isinstance(value, Integral) or value < least:
        raise InputError(f"{option} is {value!r}. Give a whole number of days, from {least} up.")
    return int(value)
