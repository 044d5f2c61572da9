"""Maximum likelihood for any of the `families`, by Newton's method on differences."""

from collections.abc import Callable
from functools import cache
from itertools import combinations

import numpy as np

from playtime_core.weibull.bins import Bins, pool, to_spans
from playtime_core.weibull.elementary import expm1, fused, log
from playtime_core.weibull.families import BURR_BEND, NESTED, RIVALS, WEIBULL, Family, Law
from playtime_core.weibull.likelihood import Estimates
from playtime_core.weibull.mixture_likelihood import FORMS
from playtime_core.weibull.mixture_search import STARTS, fit_one, search

# Derivatives are differences over these steps in (location / spread, log spread, bend).
STEP = 1e-3
STENCILS = {
    len(axes): STEP * np.vstack([0 * axes[0], axes, -axes, *map(sum, combinations(axes, 2))]).T
    for axes in map(np.eye, (1, 2, 3))
}
MAX_STEPS = 100
SMALL_GAIN = 1e-3  # in log-likelihood; a gain this small is predicted, rather than taken
SKETCH_BINS = 200
MIXTURES = {"two Weibulls": "weibull", "two lognormals": "lognormal"}

Move = Callable[[np.ndarray, np.ndarray], np.ndarray]  # of (parameters, step)


class Likelihood:
    """The likelihood of `fit_weibull` for one game, under any family."""

    def __init__(self, bins: Bins) -> None:
        lower, upper, players, offset = self.spans = to_spans(bins)
        exact = lower == upper
        self.players = np.append(players[exact], players[~exact])
        self._exact, self._offset = lower[exact], offset[exact]
        self._floored = bins.floor > 0
        # Neighbours share an edge. The first is the floor, and the last is infinite.
        ends = [np.log(bins.floor) if self._floored else -np.inf, np.inf]
        edges = np.concatenate([lower[~exact], upper[~exact], ends])
        _, first, at = np.unique(edges.round(12), return_index=True, return_inverse=True)
        self._edges = edges[first[1 - self._floored : -1]]
        self._lower, self._upper = at[:-2].reshape(2, -1)

    def terms(self, family: Family, points: np.ndarray) -> np.ndarray:
        """What each of `players` adds: a row for each column of parameters in `points`."""
        location, *others = points[:, :, None]
        survival = np.zeros((location.size, self._edges.size + 2 - self._floored))
        survival[:, 1 - self._floored : -1] = family.log_survival(self._edges - location, *others)
        survival[:, -1] = -np.inf
        reached, passed = survival.take(self._lower, axis=1), survival.take(self._upper, axis=1)
        terms = [np.empty(reached.shape)]
        _log_differences(reached.ravel(), passed.ravel(), terms[0].ravel())
        if self._exact.size:
            terms.insert(0, family.log_density(self._exact - location, *others) + self._offset)
        return np.concatenate(terms, axis=1) - survival[:, :1]

    def scores(self, law: Law) -> np.ndarray:
        """What each of `players` adds under a fitted law; NaN if it has no fit."""
        terms = self.terms(law.family, law.points) + np.log(law.shares)[:, None]
        if np.isnan(law.log_likelihood):
            return terms[0] * np.nan
        return np.logaddexp.reduce(np.fmax(terms, -np.inf))  # Far in a component's tail is NaN.


@fused
def _log_differences(first: np.ndarray, second: np.ndarray, result: np.ndarray) -> None:
    """log(exp(first) - exp(second))."""
    for i in range(result.size):
        result[i] = first[i] + log(-expm1(second[i] - first[i]))


class Rivals:
    """Fits the families of one game, given its Weibull fit, each at most once.

    For a part of a game, Newton's method saves steps by starting at the fits of the `whole`.
    Mixtures never do: which of their many maxima is found must not depend on held-out players.
    """

    def __init__(
        self, bins: Bins, weibull: Estimates, random_state: int, whole: "Rivals | None" = None
    ) -> None:
        self._random_state, self._whole = random_state, whole
        self._bins, self._stages = bins, [Likelihood(bins)]
        if bins.upper.size > 5 * SKETCH_BINS:
            edges = np.geomspace(bins.upper.min(), bins.upper.max(), SKETCH_BINS)
            self._stages.insert(0, Likelihood(pool(bins, edges)))
        point = np.array([weibull.log_scale, 1 / weibull.shape])
        self._laws = {"Weibull": Law(WEIBULL, point, weibull.log_likelihood[0])}

    def fit(self, name: str) -> Law:
        """The best law of a family. Its likelihood is NaN if no maximum was found."""
        if name in self._laws:
            return self._laws[name]
        if name in MIXTURES:
            law = search(self._bins, MIXTURES[name], 2, STARTS, self._random_state)[1][-1]
        elif name in FORMS and not self._bins.floor:
            law = fit_one(self._stages[-1].spans, name, *self._start(name))
        elif name == "lognormal":  # Above a floor, `search` follows its long, curved ridge.
            law = search(self._bins, "lognormal", 1, 1, 0)[1][-1]
        elif name in NESTED:
            law = self._best_around(name)
        else:
            move = _moved_by_rate if name == "gamma" and self._bins.floor else _moved
            law = self._climb(RIVALS[name], self._start(name), move)
        self._laws[name] = law
        return law

    def _best_around(self, name: str) -> Law:
        """Climb from each nested law that is better than any found so far."""
        best = Law(RIVALS[name], np.full((3, 1), np.nan), np.nan)
        near = self._whole.fit(name).points[:, 0] if self._whole else np.zeros(0)
        if near.size == 3 and (name != "Burr XII" or abs(near[2]) > BURR_BEND):
            best = self._climb(RIVALS[name], near, _moved)
        for inner, embed in NESTED[name].items():
            law = self.fit(inner)
            if law.log_likelihood > np.fmax(best.log_likelihood, -np.inf):
                climbed = self._climb(RIVALS[name], np.array(embed(*law.points[:, 0])), _moved)
                best = climbed if climbed.log_likelihood > law.log_likelihood else law
        return best

    def _start(self, name: str) -> np.ndarray:
        if self._whole:
            return self._whole.fit(name).points[:, 0]
        bins, (location, spread) = self._bins, self._laws["Weibull"].points[:, 0]
        players, location = bins.finished + bins.playing, location - spread / 2
        if bins.floor:  # The Weibull's own centre may lie far below the data.
            location = np.average(np.log(bins.seen), weights=players)
            spread = np.sqrt(np.average((np.log(bins.seen) - location) ** 2, weights=players))
        if name == "exponential" or (name == "gamma" and spread >= 1):  # A long tail rules these.
            location = np.log(players @ (bins.seen - bins.floor) / bins.finished.sum())
        return np.array([location, spread])[: RIVALS[name].parameters]

    def _climb(self, family: Family, point: np.ndarray, move: Move) -> Law:
        for likelihood in self._stages:
            point, value = _maximise(likelihood, family, point, move)
        return Law(family, point[:, None], value)


@np.errstate(all="ignore")
def _maximise(
    likelihood: Likelihood, family: Family, point: np.ndarray, move: Move
) -> tuple[np.ndarray, float]:
    """Newton's method from `point`. The maximum is NaN if none was found."""
    best, step = -np.inf, np.zeros(point.size)
    for _ in range(MAX_STEPS):
        trial = move(point, step)
        terms = likelihood.terms(family, move(trial, STENCILS[point.size]))
        values = (terms * likelihood.players).sum(axis=1)
        if not (np.isfinite(values).all() and values[0] >= best):
            step /= 2
            continue
        point, best = trial, values[0]
        step, gain = _newton_step(values, point.size)
        if gain < SMALL_GAIN + 1e-11 * abs(best):
            return point, best + gain
    return point, best if point.size == 3 else np.nan  # A bend may head for a limit without end.


def _moved(point: np.ndarray, step: np.ndarray) -> np.ndarray:
    if point.size == 1:
        return point + step
    bend = [point[2] + step[2]] if point.size == 3 else []
    return np.array([point[0] + point[1] * step[0], point[1] * np.exp(step[1]), *bend])


def _moved_by_rate(point: np.ndarray, step: np.ndarray) -> np.ndarray:
    """Above a floor, the gamma's shape may fall to 0 at a fixed rate. Make that path straight."""
    location, spread = point
    wider = spread * np.exp(step[1])
    shift = step[0] * spread / np.hypot(1, spread) + np.log1p(spread**2) - np.log1p(wider**2)
    return np.array([location + shift, wider])


def _newton_step(values: np.ndarray, size: int) -> tuple[np.ndarray, float]:
    """An uphill step of bounded length from the values on the stencil, and the gain in sight."""
    slopes = _differences(size) @ (values[1:] - values[0])
    gradient, (sizes, axes) = slopes[0], np.linalg.eigh(slopes[1:])
    step = axes @ (gradient @ axes / np.maximum(np.abs(sizes), 1e-9))
    return step / max(1.0, np.abs(step).max() / 2), gradient @ step / 2


@cache
def _differences(size: int) -> np.ndarray:
    """What turns the rises on the stencil into the gradient, and then the rows of the curvature."""
    ahead, behind, corners = np.split(np.eye(STENCILS[size].shape[1] - 1), [size, 2 * size])
    curvature = np.eye(size)[:, :, None] * (-ahead - behind)
    for (i, j), corner in zip(combinations(range(size), 2), corners, strict=True):
        curvature[i, j] = curvature[j, i] = ahead[i] + ahead[j] - corner
    return np.array([(ahead - behind) / (2 * STEP), *curvature / STEP**2])
