"""Which days a log covers, and which of its players are new."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from playtime_core.data.reading.event_log import EventLog, days_played
from playtime_core.data.reading.periods import wall_time
from playtime_core.retention.cohorts import MANY_PLAYERS, Visits, tabulate
from playtime_core.risk import coverage

WAIT_DAYS = 14
DAYS_TO_TELL = 14  # In a shorter log, existing players often pass for new ones.
DAY = pd.Timedelta(days=1)


@dataclass(frozen=True)
class Followed:
    """A log's players, from its first day to its last whole one.

    Those first seen before `new_from` are not taken to be new. `vouched` is whether the user gave
    that day, and `holes` are days on which the log seems to have failed.
    """

    everyone: Visits
    first_day: pd.Timestamp
    last_day: pd.Timestamp
    new_from: pd.Timestamp
    looks_existing: bool
    vouched: bool
    holes: pd.DatetimeIndex

    @cached_property
    def new(self) -> Visits:
        return self.everyone.only(self.everyone.first_day >= _number(self.new_from))

    @property
    def are_new(self) -> bool:
        """Whether the user, or a log that is long enough, shows that `new` holds no old players."""
        return self.vouched or (not self.looks_existing and self.days >= DAYS_TO_TELL)

    @property
    def days(self) -> int:
        """The days on which new players arrived and were followed."""
        return max((self.last_day - self.new_from).days + 1, 0)


def follow(log: EventLog, *, new_from: str | None = None) -> Followed:
    """By default a log's players are all new, unless its first ones look like existing players."""
    played = days_played(log)
    first = coverage.first_day(played)
    last = max(coverage.last_whole_day(played), first)
    everyone = Visits.of(played, last_day=last)
    opens = log.activity["first_seen"][lambda times: times >= first].min()
    existing = looks_existing(everyone, _number(first) + (opens - first > DAY / 4))
    wait = min(WAIT_DAYS, ((last - first).days + 1) // 2) * existing
    given = wall_time("new_from", new_from, "UTC")
    start = max(given.normalize(), first) if given else first + wait * DAY
    holes = coverage.holes(played, first, last)
    return Followed(everyone, first, last, start, existing, bool(given), holes)


def looks_existing(visits: Visits, opening_day: int) -> bool:
    """Whether the players seen by the log's first whole day look like those of a running game.

    They are far more than arrive on a later day; they fill the game as it stays filled; and they
    either come back more than later arrivals do, or hardly fade. A launch's rush fades.
    """
    days, opening = visits.last_day - opening_day, visits.first_day <= opening_day
    if days < 4 or opening.sum() < MANY_PLAYERS:
        return False

    def by_day(day: np.ndarray) -> np.ndarray:
        return np.bincount(day[day >= opening_day] - opening_day, minlength=days + 1)

    arriving, active = (
        by_day(visits.first_day),
        by_day(visits.first_day[visits.player] + visits.age),
    )
    is_crowd = arriving[0] >= 1.5 * np.median(arriving[days // 2 :])
    is_full = active[0] >= 0.6 * np.median(active[1:8])
    late = min(7, days // 2)
    players, retained = visits.counts(opening.astype(int), np.arange(1, late + 1))
    others, first = retained / np.maximum(players, 1)
    half = slice(late // 2, None)
    lasts = first[half].mean() >= min(1.25 * others[half].mean(), 0.85 * first[0])
    return bool(is_crowd and is_full and lasts and first.any())


def daily_curves(visits: Visits, *, most_days: int = 365) -> pd.DataFrame:
    """Everyone's retention on each day after the first, by both of its `definition`s."""
    days = range(1, min(visits.followed_days.max(initial=1), most_days) + 1)
    tables = {
        name: tabulate(visits, days=days or [1], cohort=None, on_or_after=later)
        for name, later in {"on day N": False, "on or after day N": True}.items()
    }
    table = pd.concat(tables, names=["definition", None]).reset_index(0)
    return table.drop(columns="cohort").reset_index(drop=True)


def overall(game: Followed, *, days: list[int]) -> pd.DataFrame:
    """New players' retention on these days, with that `on_or_after` them beside it."""
    table = tabulate(game.new, days=days, cohort=None).drop(columns="cohort")
    later = tabulate(game.new, days=days, cohort=None, on_or_after=True)
    table[["on_or_after", "on_or_after_low", "on_or_after_high"]] = later[["share", "low", "high"]]
    return table.assign(are_new=game.are_new)


def triangle(visits: Visits, *, cohort: str, days: list[int], most: int = 36) -> pd.DataFrame:
    """The latest cohorts, on `days` and on round numbers of days that any of them has reached."""
    table = tabulate(visits, days=[0, 1, 2, 3, 7, 14, 21, 30, 60, 90, *days], cohort=cohort)
    table = table[table["cohort"].isin(table["cohort"].unique()[-most:])]
    reached = table.groupby("day")["players"].transform("any")
    return table[reached | table["day"].isin(days)].reset_index(drop=True)


def _number(day: pd.Timestamp) -> int:
    return (day - pd.Timestamp(0)).days
