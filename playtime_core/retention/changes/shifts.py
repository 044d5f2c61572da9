"""The lasting shifts of one figure among some players, and how large each is."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from playtime_core.retention.changes.measures import FEWEST_DAYS, REVENUE, Measure, Totals
from playtime_core.stats import FEWEST_PLAYERS, Z
from playtime_core.stats.luck import WEEK_DAYS
from playtime_core.stats.steps import ODD_DAY, RAMP_COSTS, Fit, StepModel, Term

FEWEST_DAYS_BEFORE = 10
DAYS_COMPARED = 21  # At most so many days before a shift give the level that it left.
NEAR_DAYS = 5  # Steps that are so close may be the same one.


class Size(NamedTuple):
    """The figure `after` a shift, and what the days `before` lead one to expect in its place.

    `low` to `high` is the interval of the difference. It touched about so many `players`. Those
    days' own figure is `earlier`. Trend and a change of audience set it apart from `before`.
    """

    before: float
    after: float
    low: float
    high: float
    players: int
    earlier: float


class Series:
    """A measure among the marked players. It has a `model` if they have enough days and rows."""

    def __init__(self, measure: Measure, players: np.ndarray, totals: Totals | None = None) -> None:
        self.measure, self.players = measure, players
        self.totals = totals or measure.totals(players)
        values, variances = measure.scaled(self.totals)
        self.known = np.isfinite(variances)
        self.days = measure.days[self.known]
        self.is_testable = (
            len(self.days) >= FEWEST_DAYS and measure.count_rows(players) >= FEWEST_PLAYERS
        )
        self._scaled = values[self.known], variances[self.known]

    @cached_property
    def model(self) -> StepModel:
        return StepModel(self.days, *self._scaled)

    @cached_property
    def terms(self) -> list[Term]:
        return self.model.find_terms() if self.is_testable else []

    @cached_property
    def shifts(self) -> list["Shift"]:
        """In order of date. Steps the same way within a week of each other are one."""
        if not self.terms:
            return []
        runs: list[list[Term]] = []
        last_size = 0.0
        for term, size in zip(self.terms, self.model.fit(self.terms).sizes, strict=True):
            if term.ramp_days == ODD_DAY:
                continue
            if size * last_size > 0 and term.day - runs[-1][-1].day < WEEK_DAYS:
                runs[-1].append(term)
            else:
                runs.append([term])
            last_size = size
        return [Shift(self, run, [term for term in self.terms if term not in run]) for run in runs]

    def shift_at(self, term: Term) -> "Shift | None":
        """The shift at a date that something else suggests, if the series reaches it."""
        if not self.is_testable or not self.days[0] < term.day <= self.days[-1]:
            return None
        near = [other for other in self.terms if abs(other.day - term.day) <= NEAR_DAYS]
        if near:  # Of a short incident, the end is near too.
            signs = dict(zip(self.terms, np.sign(self.model.fit(self.terms).sizes), strict=True))
            nearest = min(near, key=lambda other: abs(other.day - term.day))
            near = [other for other in near if signs[other] == signs[nearest]]
        return Shift(self, [term], [other for other in self.terms if other not in near])


@dataclass(frozen=True, eq=False)
class Shift:
    """Some `terms` of a series' model, beside its `others`."""

    series: Series
    terms: list[Term]
    others: list[Term]

    @property
    def day(self) -> int:
        return self.terms[0].day

    @property
    def has_history(self) -> bool:
        return bool((self.series.days < self.day).sum() >= FEWEST_DAYS_BEFORE)

    @cached_property
    def evidence(self) -> float:
        return self.series.model.evidence(self.terms, self.others)

    @property
    def searched_evidence(self) -> float:
        """The evidence, less what the choice of its shape accounts for."""
        return self.evidence - sum(RAMP_COSTS[term.ramp_days] for term in self.terms)

    @cached_property
    def step(self) -> float:
        """Its size on the model's scale."""
        return sum(self._sizes[term] for term in self.terms)

    @cached_property
    def end(self) -> int | None:
        """The day of a later step by which over half of it is undone."""
        left = self.step
        for term in self._other_steps:
            if term.day > self.day:
                left += self._sizes[term]
                if left / self.step < 0.5:
                    return term.day
        return None

    @cached_property
    def is_after(self) -> np.ndarray:
        """Which of the measure's days it lasts for."""
        days = self.series.measure.days
        return self.series.known & (days >= self.day) & (days < (self.end or days[-1] + 1))

    @cached_property
    def is_before(self) -> np.ndarray:
        """Which of the measure's days it is set against."""
        days = self.series.measure.days
        odd = [term.day for term in self.others if term.ramp_days == ODD_DAY]
        places = np.flatnonzero(self.series.known & (days < self.day) & ~np.isin(days, odd))
        places = places[-DAYS_COMPARED:]
        settled = [term.day + term.ramp_days - 1 for term in self._other_steps]
        since = max((day for day in settled if day <= days[places[-1]]), default=days[0])
        return np.isin(np.arange(len(days)), places) & (days >= since)

    @cached_property
    def drift(self) -> float:
        """By what factor trend and weekdays alone would have moved the figure."""
        series = self.series
        levels = series.measure.unscaled(series.model.forecast(self.day, self.others))
        weights = series.totals.expected[series.known]
        after, before = (
            np.average(levels, weights=weights * days[series.known])
            for days in (self.is_after, self.is_before)
        )
        return float(after / before)

    @cached_property
    def size(self) -> Size:
        measure, players = self.series.measure, self.series.players
        sums, expected = measure.by_day(measure.value, players), self.series.totals.expected
        exposures = measure.exposure(players)
        exposure = exposures[self.is_after].sum()
        earlier = sums[self.is_before].sum() / exposures[self.is_before].sum()
        usual = sums[self.is_before].sum() / expected[self.is_before].sum() * self.drift
        before = usual * expected[self.is_after].sum() / exposure
        if not measure.is_count and measure.name != REVENUE:
            before = min(before, 1)
        after = sums[self.is_after].sum() / exposure
        gap = abs(after - before)
        error = np.sqrt(self._fit.covariance[: len(self.terms), : len(self.terms)].sum())
        roots = np.sqrt(np.abs([before, after])) + 1e-12  # The larger figure varies more.
        margin = Z * error / max(abs(self.step), 1e-12) * gap * roots.max() / roots.mean()
        if measure.is_count:
            touched = gap * exposure
        elif measure.name == REVENUE:  # As so many usual payments.
            touched = gap * exposure / measure.dispersion
        else:
            rows = players.take(measure.player) & self.is_after.take(measure.place)
            touched = gap * np.count_nonzero(np.bincount(measure.player[rows]))
        low = max(after - before - margin, min(after, 0) - before)
        return Size(before, after, low, after - before + margin, round(touched), earlier)

    @property
    def relative_size(self) -> float:
        """The difference as a share of the larger figure, and 0 if it is not the step's way."""
        before, after = self.size.before, self.size.after
        if (after - before) * self.step <= 0:
            return 0.0
        return abs(after - before) / max(abs(before), abs(after))

    def score_by_players(self) -> float:
        """Its z, the step's way, if each player is one piece of evidence however often they play.

        A few players who do something daily, and then leave, make a step but no such score.
        """
        measure = self.series.measure
        if measure.is_count:
            return np.inf
        rows = self.series.players[measure.player] & (self.is_before | self.is_after)[measure.place]
        is_after, tested = self.is_after[measure.place[rows]], measure.tested[rows]
        expected = measure.expected[rows] * np.where(is_after, self.drift, 1)
        residuals = tested - expected * tested.sum() / expected.sum()
        contrast = is_after - expected[is_after].sum() / expected.sum()
        scores = np.bincount(measure.player[rows], residuals * contrast)
        return float(np.sign(self.step) * scores.sum() / max(np.linalg.norm(scores), 1e-12))

    @cached_property
    def _fit(self) -> Fit:
        return self.series.model.fit(self.terms + self.others)

    @cached_property
    def _sizes(self) -> dict[Term, float]:
        return dict(zip(self.terms + self.others, self._fit.sizes.tolist(), strict=True))

    @property
    def _other_steps(self) -> list[Term]:
        return [term for term in self.others if term.ramp_days != ODD_DAY]


def saved_by_step(
    observed: np.ndarray,
    expected: np.ndarray,
    is_before: np.ndarray,
    is_after: np.ndarray,
    drift: float = 1,
) -> float:
    """The Poisson deviance that a step between these two sets of days saves."""
    seen = np.array([observed[is_before].sum(), observed[is_after].sum()])
    usual = np.array([expected[is_before].sum(), expected[is_after].sum() * drift]) + 1e-9
    pooled = usual * (seen.sum() + 1e-9) / usual.sum()
    return float(2 * xlogy(seen, seen / pooled).sum())
