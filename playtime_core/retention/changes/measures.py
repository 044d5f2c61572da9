"""The figures that are watched: a row for each player and day, with what like players do."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from playtime_core.log import BY_INSTALL, EventLog, Timeline
from playtime_core.retention.changes.groups import EVERYONE, Groups
from playtime_core.stats import FEWEST_PLAYERS
from playtime_core.stats.luck import WEEK_DAYS
from playtime_core.stats.steps import daily_luck

NEW_PLAYERS, DAY_1, RETURNING, REVENUE = "new_players", "day_1", "returning", "revenue"
EVENT, LEVEL = "event:", "level:"
AUDIENCE, BEHAVIOUR = "audience", "behaviour"
HISTORY_DAYS = 84
FEWEST_DAYS = 14
AGES = 9  # A player's days 0 to 7 each, and all later ones.
MANY_PLAYERS = 50  # A count above this varies more by the day's luck than by sampling.
ANSCOMBE = 3 / 8  # Added to a count, it makes its root's variance nearly constant.
PRIOR_PLAYERS = 5  # A group is taken to be ordinary until it has more evidence than this.


class Totals(NamedTuple):
    """Sums by day, in the last axis. For a count of players, one is `expected` each day."""

    observed: np.ndarray
    expected: np.ndarray


@dataclass(frozen=True, eq=False)
class Measure:
    """A figure, as the mean `value` of its rows on each of its `days`, or as their number.

    place: a row's place in `days`.
    tested: the value, but with the largest payments capped.
    expected: what is usual for players like the row's.
    dispersion: the variance of a sum of tested values, as a multiple of its mean.
    """

    name: str
    kind: str
    days: np.ndarray
    player: np.ndarray
    place: np.ndarray
    value: np.ndarray
    tested: np.ndarray
    expected: np.ndarray
    dispersion: float

    @property
    def is_count(self) -> bool:
        return self.name == NEW_PLAYERS

    @property
    def is_main(self) -> bool:
        """The others are picked from among many: the events and the levels."""
        return not self.name.startswith((EVENT, LEVEL))

    @cached_property
    def _rows_by_player(self) -> np.ndarray:
        return np.bincount(self.player).astype(np.uint8)  # At most one for each of HISTORY_DAYS.

    def count_rows(self, players: np.ndarray) -> int:
        """How many rows the marked players have."""
        return int(self._rows_by_player.sum(where=players[: len(self._rows_by_player)], dtype=int))

    def by_day(self, amounts: np.ndarray | None, players: np.ndarray) -> np.ndarray:
        """The sums of these amounts over the marked players' rows, or else the rows' number."""
        own = slice(None) if players.all() else np.flatnonzero(players.take(self.player))
        weights = None if amounts is None else amounts[own]
        return np.bincount(self.place[own], weights, len(self.days)).astype(float)

    def exposure(self, players: np.ndarray) -> np.ndarray:
        """What each day's sum is divided by to give the figure."""
        return np.ones(len(self.days)) if self.is_count else self.by_day(None, players)

    def totals(self, players: np.ndarray) -> Totals:
        observed = self.by_day(self.tested, players)
        if self.is_count:
            return Totals(observed, np.ones_like(observed))
        return Totals(observed, self.by_day(self.expected, players))

    def totals_of_groups(self, groups: Groups) -> Totals:
        shape = len(groups.names), len(self.days)
        cells = [group[self.player] * shape[1] + self.place for group in groups.of_player]

        def summed(amounts: np.ndarray) -> np.ndarray:
            sums = np.zeros(shape)
            for cell in cells:
                sums += np.bincount(cell, amounts, sums.size).reshape(shape)
            sums[EVERYONE] = np.bincount(self.place, amounts, shape[1])
            return sums

        observed = summed(self.tested)
        return Totals(observed, np.ones_like(observed) if self.is_count else summed(self.expected))

    def scaled(self, totals: Totals) -> tuple[np.ndarray, np.ndarray]:
        """Values that vary alike at any level, and their variances by sampling."""
        if not self.is_count:
            return root_of_ratio(totals, self.dispersion)
        values, variances = _scaled_counts(totals.observed)
        # A group that has only just come cannot show its own luck, but it shares everyone's.
        luck = daily_luck(*_scaled_counts(np.bincount(self.place, minlength=len(self.days))))
        return values, variances + luck * totals.observed * variances

    def unscaled(self, values: np.ndarray) -> np.ndarray:
        """The ratios of observed to expected that such values stand for."""
        values = np.maximum(values, 0.01)
        return MANY_PLAYERS * np.sinh(values / 2) ** 2 if self.is_count else values**2


def _scaled_counts(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A root where players are few, and a logarithm where they are many."""
    counts = counts + ANSCOMBE
    return 2 * np.arcsinh(np.sqrt(counts / MANY_PLAYERS)), 1 / (counts + MANY_PLAYERS)


def root_of_ratio(totals: Totals, dispersion: float | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """About the root of observed over expected, and its variance: infinite if none is expected."""
    observed, expected = totals.observed / dispersion, totals.expected / dispersion
    is_known = expected > 1e-3
    expected = np.where(is_known, expected, 1)
    excess = (np.sqrt(observed + ANSCOMBE) - np.sqrt(expected + ANSCOMBE)) / np.sqrt(expected)
    return 1 + excess * is_known, np.where(is_known, 0.25 / expected, np.inf)


def share_dispersion(squares: np.ndarray, total: np.ndarray) -> np.ndarray:
    """From the sum of some chances, and of their squares. What nearly all do still varies."""
    return np.maximum(1 - squares / np.maximum(total, 1e-9), 0.1)


def whole_days_of(log: EventLog) -> np.ndarray:
    return log.covered.start + np.flatnonzero(log.covered.whole)


def watched_days(log: EventLog) -> np.ndarray:
    days = whole_days_of(log)
    return days[days > log.covered.last - HISTORY_DAYS]


def ages(timeline: Timeline, player: np.ndarray, day: np.ndarray) -> np.ndarray:
    """Which of the AGES each player was on each day."""
    day_0 = timeline.day_0
    if timeline.evidence == BY_INSTALL:
        day_0 = np.where(timeline.new, day_0, day_0 - AGES)
    return (day - day_0[player]).clip(0, AGES - 1)


class Visits(NamedTuple):
    """The days that each player played, among the watched `days`, in order of player and day.

    `keys` has one ascending number for each.
    """

    days: np.ndarray
    player: np.ndarray
    day: np.ndarray
    age: np.ndarray
    keys: np.ndarray

    def spread(self, player: np.ndarray, day: np.ndarray, amounts: np.ndarray) -> np.ndarray:
        """Give each visit the amount of its player and day, or 0."""
        places = self.places_of(player, day)
        return np.bincount(places[places >= 0], amounts[places >= 0], len(self.day)).astype(float)

    def places_of(self, player: np.ndarray, day: np.ndarray) -> np.ndarray:
        """Which visit each player and day is, or -1."""
        wanted = _keys(player, day)
        places = self.keys.searchsorted(wanted).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == wanted, places, -1)


def _keys(player: np.ndarray, day: np.ndarray) -> np.ndarray:
    return (player.astype(np.int64) << 32) + day


def find_visits(log: EventLog) -> Visits:
    timeline, days = log.timeline, watched_days(log)
    kept = np.flatnonzero(np.isin(timeline.visit_day, days))
    kept = kept[np.argsort(_keys(timeline.visit_player[kept], timeline.visit_day[kept]))]
    player, day = timeline.visit_player[kept].astype(np.intp), timeline.visit_day[kept]
    return Visits(days, player, day, ages(timeline, player, day), _keys(player, day))


def main_measures(log: EventLog, groups: Groups, visits: Visits) -> list[Measure]:
    """Those that the log has, but for events. Day 1 is there twice: of like players, and of all."""
    found = [_returning(log, groups)]
    if log.timeline.evidence:
        found += _of_newcomers(log, groups)
    if log.currency is not None and len(visits.day):
        found.append(_revenue(log, groups, visits))
    return [measure for measure in found if len(measure.days) >= FEWEST_DAYS]


def share_measure(
    name: str,
    days: np.ndarray,
    player: np.ndarray,
    place: np.ndarray,
    value: np.ndarray,
    likenesses: list[np.ndarray],
) -> Measure:
    """The share of rows whose value is true. Each of `likenesses` numbers the rows that are alike.

    A large log has many such measures of many rows, so each keeps only five bytes a row of its own.
    """
    expected = _usual(value.astype(float), place, likenesses, PRIOR_PLAYERS)
    dispersion = float(share_dispersion(expected @ expected, expected.sum()))
    value, expected = value.astype(bool, copy=False), expected.astype(np.float32)
    return Measure(name, BEHAVIOUR, days, player, place, value, value, expected, dispersion)


def places_in(days: np.ndarray, day: np.ndarray) -> np.ndarray:
    """Where each `day` is among the ascending `days`. A table is quicker than a search for each."""
    return days.searchsorted(np.arange(day.max(initial=0) + 1)).take(day)


def likenesses_of(groups: Groups, player: np.ndarray) -> list[np.ndarray]:
    return [group[player] for group in groups.of_player]


def _of_newcomers(log: EventLog, groups: Groups) -> list[Measure]:
    timeline, days = log.timeline, watched_days(log)
    days = days[days >= timeline.since]
    if timeline.evidence != BY_INSTALL:  # Those who came on a missing day are first seen after it.
        days = days[~np.isin(days, timeline.holes[:, None] + np.arange(WEEK_DAYS + 1))]
    player = np.flatnonzero(timeline.new & np.isin(timeline.day_0, days))
    place, ones = days.searchsorted(timeline.day_0[player]), np.ones(len(player))
    installs = Measure(NEW_PLAYERS, AUDIENCE, days, player, place, ones, ones, ones, 1)

    days = days[np.isin(days + 1, days)]
    player = player[np.isin(timeline.day_0[player], days)]
    rows = days, player, places_in(days, timeline.day_0[player]), timeline.retained(1)[player]
    of_like_players = share_measure(DAY_1, *rows, likenesses_of(groups, player))
    return [installs, of_like_players, replace(share_measure(DAY_1, *rows, []), kind=AUDIENCE)]


def _returning(log: EventLog, groups: Groups) -> Measure:
    whole, days = whole_days_of(log), watched_days(log)
    days = days[np.isin(days[:, None] - WEEK_DAYS - np.arange(WEEK_DAYS), whole).all(axis=1)]
    player, place, came, habit = _regulars(log.timeline, whole, days)
    likenesses = [habit, *likenesses_of(groups, player)]
    return share_measure(RETURNING, days, player, place, came, likenesses)


def _regulars(timeline: Timeline, whole: np.ndarray, days: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each day's regulars: the player, the day's place, whether they came, and their habit.

    They played on two or more of the seven days up to a week before it.
    """
    is_whole = np.isin(timeline.visit_day, whole)
    cells = timeline.visit_player[is_whole], whole.searchsorted(timeline.visit_day[is_whole])
    played = sparse.csr_array(
        (np.ones(len(cells[0]), np.int8), cells), (len(timeline.ids), len(whole))
    )
    weeks = sparse.csr_array((days - whole[:, None]) // WEEK_DAYS == 1, dtype=np.int8)
    # One product gives both: twice the days played in that week, and 1 for playing on the day.
    both = (played @ (2 * weeks + sparse.csr_array(whole[:, None] == days, dtype=np.int8))).tocoo()
    is_regular = both.data >= 4
    player, day = both.row[is_regular], days[both.col[is_regular]]
    days_played, came = np.divmod(both.data[is_regular], 2)
    weeks_old = np.where(timeline.new[player], (day - timeline.day_0[player]) // WEEK_DAYS, 3)
    habit = 4 * days_played + weeks_old.clip(0, 3)
    return player, places_in(days, day), came, habit


def _revenue(log: EventLog, groups: Groups, visits: Visits) -> Measure:
    """A day's revenue for each active player. No one purchase can make a change, nor hide one."""
    paid = log.money.payments
    value = visits.spread(*(paid[name].to_numpy() for name in ("player", "day", "revenue")))
    purchases = paid["purchases"][paid["purchases"] > 0]
    cap = purchases.quantile(0.9) if len(purchases) >= FEWEST_PLAYERS else np.inf
    tested = value.clip(0, cap)
    dispersion = float(tested @ tested / tested.sum()) if tested.any() else 1.0
    place = places_in(visits.days, visits.day)
    likenesses = [visits.age, *likenesses_of(groups, visits.player)]
    expected = _usual(tested, place, likenesses, PRIOR_PLAYERS * dispersion)
    return Measure(
        REVENUE, BEHAVIOUR, visits.days, visits.player, place, value, tested, expected, dispersion
    )


def _usual(
    value: np.ndarray, place: np.ndarray, likenesses: list[np.ndarray], prior: float
) -> np.ndarray:
    """Each row's mean as a product of a factor for each likeness, by proportional fitting.

    The days have factors too, which are then left out. So a group is judged beside those who played
    on the same days, and does not take up a change that came with it.
    """
    if not value.any():
        return value
    kinds = [*likenesses, place]
    observed = [np.bincount(kind, value) for kind in kinds]
    factors = [np.ones(len(sums)) for sums in observed]
    fitted = np.full(len(value), value.mean())
    for _ in range(4):
        for kind, sums, factor in zip(kinds, observed, factors, strict=True):
            better = (sums + prior) / (np.bincount(kind, fitted) / factor + prior)
            fitted *= (better / factor).take(kind)
            factor[:] = better
    fitted /= factors[-1][place]
    return fitted * value.sum() / fitted.sum()
