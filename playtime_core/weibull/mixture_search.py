"""The search for one game's best mixture, from several starts."""

from functools import lru_cache

import numpy as np

from playtime_core.weibull.bins import Bins, Spans, is_first, to_spans
from playtime_core.weibull.families import RIVALS, WEIBULL, Law
from playtime_core.weibull.mixture_likelihood import (
    COLLAPSED,
    FORMS,
    MAX_K,
    NORMAL,
    SOUND,
    UNSETTLED,
    VANISHED,
    Problem,
    climb,
)

COMPONENT_FAMILIES = {"weibull": WEIBULL, **RIVALS}
STATUSES = {SOUND: "ok", COLLAPSED: "collapsed", VANISHED: "vanished", UNSETTLED: "no finite fit"}
STARTS = 24
QUANTILES = (np.arange(200) + 0.5) / 200
SKETCH_SPANS = 40
FINALISTS = 3
SAME = 1e-7  # Maxima are taken as one if their log-likelihoods, per player, are this close.


def search(
    bins: Bins, family: str, components: int, starts: int, random_state: int
) -> tuple[str, list[Law]]:
    """The status of the mixture, and the best laws with at most 1, 2, ... `components`.

    The starts climb on a sketch of the game, and the best of their maxima then climb on the data.
    A law may lie at a limit of its family, such as a power law above a floor.
    """
    spans, players = to_spans(bins), bins.finished + bins.playing
    x = np.interp(QUANTILES, (players.cumsum() - players / 2) / players.sum(), np.log(bins.seen))
    origin = np.log(bins.floor) if bins.floor else x.mean()
    lower, upper = spans.lower - origin, spans.upper - origin
    problem = Problem(lower, upper, spans.players, FORMS[family], bins.floor > 0)
    sketch, offset = _sketch(problem), (spans.players * spans.offset).sum()
    laws, best = list[Law](), -np.inf
    for size in range(1, components + 1):
        points = _starts(problem, x - origin, _windows(size, starts, random_state))
        point, value, verdict = _best(problem, sketch, points)
        if verdict == SOUND and value < best + SAME * players.sum():
            verdict = VANISHED  # Fewer components do as well.
        if size == 1 or (verdict in (SOUND, UNSETTLED) and value > best):
            law, best = _law(family, point, origin, value + offset), value
        laws.append(law)
    if verdict == SOUND and np.abs(law.points).max() > 700:  # No number of hours can state it.
        verdict = UNSETTLED
    return STATUSES[verdict], laws


def fit_one(spans: Spans, family: str, location: float, spread: float) -> Law:
    """The best single law, from a first guess, of a game with no floor. It has but one maximum.

    So a climb that stalls, on the rounding of very narrow bins, has stalled there.
    """
    lower, upper = spans.lower - location, spans.upper - location
    points = np.array([[0, 0, -np.log(spread)]])
    values, _ = climb(Problem(lower, upper, spans.players, FORMS[family], False), points)
    value = values[0] + (spans.players * spans.offset).sum() if values[0] > -np.inf else np.nan
    return _law(family, points[0], location, value)


def _law(family: str, point: np.ndarray, origin: float, log_likelihood: float) -> Law:
    log_shares, alpha, log_k = point.reshape(-1, 3).T
    spread, shares = np.exp(-log_k), np.exp(log_shares)
    columns = np.array([origin - np.sinh(alpha) * spread, spread])
    return Law(COMPONENT_FAMILIES[family], columns, log_likelihood, shares / shares.sum())


def _best(problem: Problem, sketch: Problem, points: np.ndarray) -> tuple[np.ndarray, float, int]:
    """The highest maximum with no unsound component, or failing that the highest of all."""
    values, verdicts = climb(sketch, points)
    if sketch is not problem:
        order = np.argsort(-values, kind="stable")
        lower = values[order[1:]] < values[order[:-1]] - SAME * problem.players.sum()
        distinct = order[np.append(True, lower)]
        sound = verdicts[distinct] == SOUND
        # What is unsound on the sketch may only be narrow for it.
        points = points[np.append(distinct[sound][:FINALISTS], distinct[~sound][:1])]
        values, verdicts = climb(problem, points)
    first = np.lexsort((-values, (verdicts == COLLAPSED) | (verdicts == VANISHED)))[0]
    return points[first], values[first], verdicts[first]


def _sketch(problem: Problem) -> Problem:
    """Merge neighbouring spans, evenly by players and by log time together."""
    lower, upper, players = problem.lower, problem.upper, problem.players
    if players.size <= 1.5 * SKETCH_SPANS:
        return problem
    playing = upper == np.inf
    x = np.where(playing, lower, upper)
    place = players.cumsum() / players.sum() + (x - x.min()) / np.ptp(x)
    at = np.flatnonzero(is_first(np.ceil(place * SKETCH_SPANS / 2), playing))
    merged = np.add.reduceat(players, at)
    seen = np.add.reduceat(players * x, at) / merged
    lower = np.where(playing[at], seen, np.minimum.reduceat(lower, at))
    return problem._replace(lower=lower, upper=np.maximum.reduceat(upper, at), players=merged)


@lru_cache(maxsize=8)
def _windows(components: int, starts: int, random_state: int) -> np.ndarray:
    """Which QUANTILES of the players each component takes, by start and component.

    A third of the starts cut the players into runs. The others set small groups against them all.
    """
    if components == 1:
        return np.ones((1, 1, QUANTILES.size), bool)
    rng = np.random.default_rng(random_state)

    def evenly(count: int) -> np.ndarray:
        strata = rng.permuted(np.tile(np.arange(count), (components - 1, 1)), axis=1).T
        return (strata + rng.random(strata.shape)) / max(count, 1)

    runs = -(-starts // 3)
    cuts = np.pad(np.sort(evenly(runs)), ((0, 0), (1, 1)), constant_values=(0, 1))
    middles, halves = evenly(starts - runs), 0.02 * 15 ** evenly(starts - runs)
    low = np.vstack([cuts[:, :-1], np.pad(middles - halves, ((0, 0), (0, 1)))])
    high = np.vstack([cuts[:, 1:], np.pad(middles + halves, ((0, 0), (0, 1)), constant_values=1)])
    return np.abs(QUANTILES - (low + high)[..., None] / 2) < (high - low)[..., None] / 2 + 0.01


def _starts(problem: Problem, x: np.ndarray, windows: np.ndarray) -> np.ndarray:
    """Points whose components have the mean and the spread of the quantiles `x` in `windows`."""
    sizes = windows.sum(axis=2)
    mean = (windows * x).sum(axis=2) / sizes
    variance = (windows * x**2).sum(axis=2) / sizes - mean**2
    z_mean, z_variance = (0, 1) if problem.form == NORMAL else (-np.euler_gamma, np.pi**2 / 6)
    k = np.sqrt(z_variance / np.maximum(variance, z_variance / (MAX_K / 2) ** 2))
    reach = np.maximum(problem.lower.max() - mean[:, -1], 1e-9)
    k[:, -1] = np.minimum(k[:, -1], 8 / reach)  # The last must give an outlier some chance.
    shares = sizes / sizes.sum(axis=1, keepdims=True)
    columns = [np.log(shares), np.arcsinh(z_mean - k * mean), np.log(k)]
    return np.stack(columns, axis=2).reshape(len(windows), -1)
