"""Steps in a daily series, beyond its weekdays, its drift and each day's luck.

A series is a sum of steps, of single odd days, of weekdays, of noise, and of a background: a trend,
spells of luck, a random walk, a slow bend or a launch's decay. The evidence for a step is the
deviance that it saves, when the models with and without it each take the background and the noise
that suit them best. A background is a Gaussian process, so its likelihood pays for its freedom.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dtrtri
from scipy.ndimage import uniform_filter1d
from scipy.special import ndtri

from playtime_core.stats.luck import WEEK_DAYS

ODD_DAY = 0
# The days that a step takes to reach its size, as a release does, and the deviance each must save.
RAMP_COSTS = {1: 0, 3: 4, 7: 6, ODD_DAY: 3}
LEAST_EVIDENCE = 9  # To stay in the model.
MOST_TERMS = 10
POWER = 0.8  # A fall could have been seen, if it would be found this often.
QUARTILE = ndtri(0.75)


class Term(NamedTuple):
    """A step that begins on this day and takes `ramp_days`, or else an ODD_DAY."""

    day: int
    ramp_days: int


class Fit(NamedTuple):
    """Each term's size, and their covariance."""

    sizes: np.ndarray
    covariance: np.ndarray


class StepModel:
    """The `values` of some ascending `days`, with the `variances` that sampling gives them."""

    def __init__(self, days: np.ndarray, values: np.ndarray, variances: np.ndarray) -> None:
        self.days, self.values = days, values
        self._noise = variances + daily_luck(values, variances)
        self._least_scale = float(np.mean(variances / self._noise))
        unit = float(np.median(self._noise))
        weekdays = (days[:, None] - days) % WEEK_DAYS == 0
        shared = np.diag(self._noise) + (values.var() + unit) * (weekdays + 100)
        backgrounds, costs = _backgrounds(days - days[0])
        self._roots = np.linalg.cholesky(shared + unit * backgrounds)
        spreads = np.log(self._roots.diagonal(axis1=1, axis2=2))
        self._costs_so_far = costs[:, None] + 2 * spreads.cumsum(axis=1)
        self._whiten = np.array([dtrtri(root, lower=True)[0] for root in self._roots])
        self._white_values = self._whiten @ (values - values.mean())

    def shapes(self, terms: Sequence[Term]) -> np.ndarray:
        """A column for each term: how much of it each day has."""
        day, ramp_days = np.array(terms, int).reshape(-1, 2).T
        age = self.days[:, None] - day
        return np.where(ramp_days == ODD_DAY, age == 0, ((age + 1) / ramp_days.clip(1)).clip(0, 1))

    def find_terms(self) -> list[Term]:
        """Add the best term while one is clear, and each time place the earlier ones again."""
        choices = [Term(day, ramp) for ramp in RAMP_COSTS for day in self.days[1:].tolist()]
        costs = np.array([RAMP_COSTS[term.ramp_days] for term in choices])
        white = self._whiten @ self.shapes(choices)
        squares = np.einsum("bdc,bdc->bc", white, white)

        def best_beside(terms: list[Term]) -> list[Term]:
            basis, left = self._without(terms, self._white_values)
            own_squares = squares - ((basis.transpose(0, 2, 1) @ white) ** 2).sum(axis=1)
            saved = (left[:, None] @ white)[:, 0] ** 2 / np.maximum(own_squares, 1e-9 * squares)
            total = (left**2).sum(axis=1, keepdims=True)
            gains = self._deviance(total) - self._deviance(total - saved) - costs
            return [choices[gains.argmax()]] if gains.max() >= LEAST_EVIDENCE else []

        terms: list[Term] = []
        for _ in range(min(MOST_TERMS, len(self.days) // 5)):
            if not (added := best_beside(terms)):
                break
            earlier, terms = terms, terms + added
            for term in earlier:
                others = [other for other in terms if other != term]
                terms = others + best_beside(others)
        return sorted(set(terms))

    def evidence(self, terms: Sequence[Term], beside: Sequence[Term]) -> float:
        """The deviance that these terms save. For one term, chance makes it chi-squared at most.

        The model without them may also drop another term, which was only there to offset them.
        """
        saved = [self._saved(terms, beside, self._white_values)]
        for dropped in beside:
            kept = [term for term in beside if term != dropped]
            saved.append(self._saved([*terms, dropped], kept, self._white_values) - LEAST_EVIDENCE)
        return min(saved)

    def fit(self, terms: Sequence[Term]) -> Fit:
        """By generalised least squares, with the background that suits these terms best."""
        _, left = self._without(terms, self._white_values)
        total = (left**2).sum(axis=1, keepdims=True)
        best = self._deviances(total, len(self.days)).argmin()
        inverse = np.linalg.pinv(self._whiten[best] @ self.shapes(terms))
        scale = self._scale(total[best], len(self.days))
        return Fit(inverse @ self._white_values[best], scale * inverse @ inverse.T)

    def forecast(self, day: int, terms: Sequence[Term]) -> np.ndarray:
        """The series without its noise before this day, and from it on what those days foretell."""
        known, terms = int(self.days.searchsorted(day)), [t for t in terms if t.day < day]
        _, left = self._without(terms, self._white_values[:, :known])
        best = self._deviances((left**2).sum(axis=1, keepdims=True), known).argmin()
        whiten, shapes = self._whiten[best, :known, :known], self.shapes(terms)
        sizes = np.linalg.pinv(whiten @ shapes[:known]) @ self._white_values[best, :known]
        expected = self.values.mean() + shapes @ sizes + self._roots[best, :, :known] @ left[best]
        expected[:known] -= self._noise[:known] * (whiten.T @ left[best])
        return expected

    def least_fall(self, term: Term, beside: Sequence[Term], threshold: float) -> float:
        """The least size of a fall, in place of this term, that has such evidence at POWER."""
        fit = self.fit([term, *beside])
        error = np.sqrt(fit.covariance[0, 0])
        white = self._whiten @ self.shapes([term])[:, 0]
        for size in error * np.geomspace(2, 50, 50):
            planted = self._white_values - (size + fit.sizes[0]) * white
            if self._saved([term], beside, planted) >= threshold:
                return float(size + ndtri(POWER) * error)
        return np.inf

    def _saved(self, terms: Sequence[Term], beside: Sequence[Term], white: np.ndarray) -> float:
        def deviance(model: Sequence[Term]) -> float:
            _, left = self._without(model, white)
            return float(self._deviance((left**2).sum(axis=1, keepdims=True))[0])

        return deviance(beside) - deviance([*beside, *terms])

    def _without(self, terms: Sequence[Term], white: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each background, a basis of the terms, and what they leave of these first values."""
        basis = np.linalg.qr(self._whiten[:, : white.shape[1]] @ self.shapes(terms)).Q
        explained = basis @ (basis.transpose(0, 2, 1) @ white[..., None])
        return basis, white - explained[..., 0]

    def _scale(self, squares: np.ndarray, days: int) -> np.ndarray:
        """The noise is estimated afresh for each model, and is never less than sampling's."""
        return np.maximum(squares / _freedom(days), self._least_scale)

    def _deviances(self, squares: np.ndarray, days: int) -> np.ndarray:
        """Of each background, from the squares that are left on the first so many days."""
        scale = self._scale(squares, days)
        costs = self._costs_so_far[:, days - 1, None]
        return costs + _freedom(days) * np.log(scale) + squares / scale

    def _deviance(self, squares: np.ndarray) -> np.ndarray:
        return self._deviances(squares, len(self.days)).min(axis=0)


def _freedom(days: int) -> int:
    return max(days - WEEK_DAYS - 1, 1)


def rough_scores(
    days: np.ndarray, values: np.ndarray, variances: np.ndarray, *, first: int
) -> np.ndarray:
    """For each row, roughly the largest z of a step from the day `first` on.

    It is quick, and picks the series that are worth a `StepModel`. A day that a series lacks has an
    infinite variance.
    """
    swings = values - uniform_filter1d(values, WEEK_DAYS, axis=1, mode="mirror")
    same_weekday = (days[:, None] - days) % WEEK_DAYS == 0
    values = values - swings @ (same_weekday / same_weekday.sum(axis=0))
    jumps = np.diff(values) ** 2 / (variances[:, 1:] + variances[:, :-1])
    scale = np.maximum(np.median(jumps, axis=1) / QUARTILE**2, 1)

    age = days[:, None] - days[days >= first]
    before = ((age < 0) & (age >= -3 * WEEK_DAYS)).astype(float)
    weights = 1 / variances
    weighted = weights * values
    weight_before = weights @ before + 1e-12
    mean_before = weighted @ before / weight_before
    largest = np.zeros(len(values))
    for after in (age >= 0, (age >= 0) & (age < WEEK_DAYS)):
        weight_after = weights @ after + 1e-12
        gaps = weighted @ after / weight_after - mean_before
        squares = gaps**2 / (1 / weight_after + 1 / weight_before)
        largest = np.maximum(largest, squares.max(axis=1, initial=0))
    return np.sqrt(largest / scale)


def daily_luck(values: np.ndarray, variances: np.ndarray) -> float:
    """Roughly a day's variance beyond sampling, which steps and weekdays hardly move."""
    jumps = np.diff(values[WEEK_DAYS:] - values[:-WEEK_DAYS])
    return max(float(np.median(jumps**2) / (4 * QUARTILE**2) - np.median(variances)), 0)


def _backgrounds(age: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Covariances in units of a day's noise, and the deviance that each must save to be taken."""
    line = age / age[-1] - 0.5
    curves = np.column_stack([line, np.log1p(age) / 4, (1 + age) ** -0.5, np.exp(-age / 7)])
    trend, launch, walk = np.outer(line, line), curves @ curves.T, np.minimum.outer(age, age)
    bends, spells = walk @ walk / age[-1] ** 3, np.exp(-abs(age[:, None] - age) / 4)
    choices = [(size * trend, 0) for size in (0, 10, 1000)]
    choices += [(size * (spells + 10 * trend), 0) for size in (0.3, 1, 4)]
    choices += [(size * (walk + 100 * trend), 0) for size in (0.02, 0.08, 0.3, 1.5, 10)]
    choices += [(size * (bends + trend), 2) for size in (300, 10_000)]
    choices += [(size * launch, 2) for size in (30, 1000, 30_000)]
    choices += [(size * walk + 3000 * launch, 3) for size in (0.1, 1)]
    covariances, costs = zip(*choices, strict=True)
    return np.array(covariances), np.array(costs)
