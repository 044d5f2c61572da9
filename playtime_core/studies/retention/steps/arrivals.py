"""The retention of a log's new players, or of everyone where none is known to be new."""

from dataclasses import dataclass

import pandas as pd

from playtime_core.data.reading import EventLog
from playtime_core.data.reading.periods import as_day, as_days
from playtime_core.retention.cohorts import Visits, tabulate


@dataclass(frozen=True)
class Followed:
    """A log's players up to its `last_day` that is whole.

    `evidence` is what shows who is `new`, if anything does; they came from `new_from` on.
    `passed_over` are the days with rows, or between such days, that are not whole.
    """

    everyone: Visits
    new: Visits
    evidence: str
    new_from: pd.Timestamp
    last_day: pd.Timestamp
    passed_over: pd.DatetimeIndex

    @property
    def are_new(self) -> bool:
        return bool(self.evidence)

    @property
    def counted(self) -> Visits:
        return self.new if self.are_new else self.everyone

    @property
    def days(self) -> int:
        """The days on which the counted players arrived and were followed."""
        return max((self.last_day - self.new_from).days + 1, 0)


def follow(log: EventLog) -> Followed:
    everyone, found, covered = Visits.of(log), log.newcomers, log.covered
    # A partial last day is usual, and needs no word.
    later = log.coverage["day"][log.coverage["players"] > 0]
    later = later[later > as_day(covered.last + 1)]
    passed_over = pd.DatetimeIndex([*as_days(covered.holes), *later])
    dates = as_day(found.since), as_day(covered.last)
    return Followed(everyone, everyone.new(log), found.evidence, *dates, passed_over)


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
    """Retention on these days, with that `on_or_after` them beside it."""
    table = tabulate(game.counted, days=days, cohort=None).drop(columns="cohort")
    later = tabulate(game.counted, days=days, cohort=None, on_or_after=True)
    table[["on_or_after", "on_or_after_low", "on_or_after_high"]] = later[["share", "low", "high"]]
    return table.assign(are_new=game.are_new)


def triangle(visits: Visits, *, cohort: str, days: list[int], most: int = 36) -> pd.DataFrame:
    """The latest cohorts, on `days` and on round numbers of days that any of them has reached."""
    table = tabulate(visits, days=[0, 1, 2, 3, 7, 14, 21, 30, 60, 90, *days], cohort=cohort)
    table = table[table["cohort"].isin(table["cohort"].unique()[-most:])]
    reached = table.groupby("day")["players"].transform("any")
    return table[reached | table["day"].isin(days)].reset_index(drop=True)
