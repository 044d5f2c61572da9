"""The playtime principle against rival families, under one likelihood."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from playtime_core.weibull.bins import Bins, pool, to_bins
from playtime_core.weibull.families import RIVALS, Family
from playtime_core.weibull.fitting import chosen_games
from playtime_core.weibull.likelihood import FITTED, NO_MAXIMUM, OUTCOMES, estimate
from playtime_core.weibull.rows import Playtimes, each_game

FAMILIES = ("Weibull", *RIVALS)
PARAMETERS = np.array([2, *(family.parameters for family in RIVALS.values())])

# Derivatives are differences over these steps in (location / spread, log spread).
STEP = 1e-3
STENCIL = STEP * np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1), (1, 1)])
MAX_STEPS = 100
SMALL_GAIN = 1e-3  # in log-likelihood; a gain this small is predicted, rather than taken
SKETCH_BINS = 200
NARROW = 1e-6  # A bin this narrow for its place has the chance density × width, to more digits.


def compare_families(
    data: Playtimes, *, games: Iterable | None = None, resolution_hours: float | None = None
) -> pd.DataFrame:
    """Compare the Weibull with the lognormal, gamma, log-logistic and exponential by AIC.

    The paper assumes its family. Here all five maximise the likelihood of `fit_weibull`, with the
    same weights, bins and censoring. The cost follows a game's distinct values, not its players;
    a game with many is first fitted on 200 pooled bins, which leaves a step or two on them all.

    Args:
        data, resolution_hours: As in `fit_games`.
        games: Names, or a table from `fit_games` for its fitted games. By default, the games that
            `fit_games(data)` fits.

    Returns:
        A row for each game and family: `game`, `family`, `log_likelihood`, `aic`, `delta_aic`
        (above the game's lowest), `best` (True for one family a game) and `status` ("ok", or why
        the row has no figures).
    """
    names = chosen_games(data, games)
    results = Parallel(prefer="threads")(
        delayed(_compare)(to_bins(rows, resolution_hours=resolution_hours))
        for rows in each_game(data, names)
    )
    outcome = np.array([outcome for outcome, _ in results], int)[:, None]
    log_likelihood = np.reshape([values for _, values in results], (-1, len(FAMILIES)))
    fitted = np.isfinite(log_likelihood)
    aic = 2 * PARAMETERS - 2 * log_likelihood
    ranked = np.where(fitted, aic, np.inf)
    columns = {
        "log_likelihood": log_likelihood,
        "aic": aic,
        "delta_aic": aic - ranked.min(axis=1, keepdims=True),
        "best": fitted & (np.arange(len(FAMILIES)) == ranked.argmin(axis=1, keepdims=True)),
        "status": OUTCOMES[np.where(~fitted & (outcome == FITTED), NO_MAXIMUM, outcome)],
    }
    index = pd.MultiIndex.from_product([names, FAMILIES], names=["game", "family"])
    return pd.DataFrame({name: x.ravel() for name, x in columns.items()}, index).reset_index()


def _compare(bins: Bins) -> tuple[int, list[float]]:
    """The outcome of the Weibull fit, and the greatest log-likelihood of each family."""
    weibull = estimate(bins)
    if weibull.outcome[0] != FITTED:
        return weibull.outcome[0], [np.nan] * len(FAMILIES)
    stages = [_likelihood(bins)]
    if bins.upper.size > 5 * SKETCH_BINS:
        edges = np.geomspace(bins.upper.min(), bins.upper.max(), SKETCH_BINS)
        stages.insert(0, _likelihood(pool(bins, edges)))
    log_mean = np.log((bins.finished + bins.playing) @ bins.seen / bins.finished.sum())
    values = [weibull.log_likelihood[0]]
    for name, family in RIVALS.items():
        spread = 1 / weibull.shape[0] if family.parameters == 2 else 1.0
        by_mean = name in ("gamma", "exponential") and spread >= 1  # A long tail rules these two.
        point = np.array([log_mean if by_mean else weibull.log_scale[0] - spread / 2, spread])
        for likelihood in stages:
            point, value = _maximise(likelihood, family, point)
        values.append(value)
    return FITTED, values


Likelihood = Callable[[Family, np.ndarray, np.ndarray], np.ndarray]


def _likelihood(bins: Bins) -> Likelihood:
    """The log-likelihood of one game, as a function of a family and columns of its parameters."""
    width = bins.upper - bins.lower
    exact = (bins.finished > 0) & (width < NARROW * bins.upper)
    log_widths = (bins.finished * np.log(np.where(width > 0, width, 1)))[exact].sum()
    binned, playing = (bins.finished > 0) & ~exact, bins.playing > 0
    needed = [bins.lower[binned], bins.upper[binned], bins.seen[playing]]
    times, at = np.unique(np.concatenate(needed), return_inverse=True)  # Neighbours share an edge.
    at_lower, at_upper, at_seen = np.split(at, [binned.sum(), 2 * binned.sum()])
    with np.errstate(divide="ignore"):
        log_times, log_exact = np.log(times), np.log(bins.seen[exact])
    n_exact, n_binned, n_playing = (
        bins.finished[exact],
        bins.finished[binned],
        bins.playing[playing],
    )

    def evaluate(family: Family, location: np.ndarray, spread: np.ndarray) -> np.ndarray:
        density = family.log_density(log_exact - location, spread) - log_exact
        total = (density * n_exact).sum(axis=1) + log_widths
        if times.size:
            survival = family.log_survival(log_times - location, spread)
            reached = survival[:, at_lower]
            stopped = reached + np.log(-np.expm1(survival[:, at_upper] - reached))
            total += (stopped * n_binned).sum(axis=1)
            total += (survival[:, at_seen] * n_playing).sum(axis=1)
        return total

    return evaluate


def _maximise(
    likelihood: Likelihood, family: Family, point: np.ndarray
) -> tuple[np.ndarray, float]:
    """Newton's method from (location, spread). The maximum is NaN if none was found."""
    stencil = STENCIL[: 3 * family.parameters]
    best, step = -np.inf, np.zeros(2)
    with np.errstate(all="ignore"):
        for _ in range(MAX_STEPS):
            trial = _moved(point, step)
            values = likelihood(family, *_moved(trial, stencil.T[:, :, None]))
            if not (np.isfinite(values).all() and values[0] >= best):
                step /= 2
                continue
            point, best = trial, values[0]
            step, gain = _newton_step(values)
            if gain < SMALL_GAIN + 1e-11 * abs(best):
                return point, best + gain
    return point, np.nan


def _moved(point: np.ndarray, step: np.ndarray) -> np.ndarray:
    return np.array([point[0] + point[1] * step[0], point[1] * np.exp(step[1])])


def _newton_step(values: np.ndarray) -> tuple[np.ndarray, float]:
    """An uphill step of bounded length from the values on the stencil, and the gain in sight."""
    centre, right, left, *others = values
    gradient = np.array([right - left, 0]) / (2 * STEP)
    curvature = np.diag([2 * centre - right - left, 1.0])
    if others:
        up, down, corner = others
        gradient[1] = (up - down) / (2 * STEP)
        curvature[1, 1] = 2 * centre - up - down
        curvature[0, 1] = curvature[1, 0] = right + up - corner - centre
    sizes, axes = np.linalg.eigh(curvature / STEP**2)
    step = axes @ (gradient @ axes / np.maximum(np.abs(sizes), 1e-9))
    return step / max(1.0, np.abs(step).max() / 2), gradient @ step / 2
