"""Compiled Weibull maximum likelihood, Kaplan-Meier and the KS statistic, on `Bins`.

With shape k and scale λ, survival is S(t) = exp(-H(t)) and H(t) = (t / λ)^k. A player adds

    log f(t)                    who stopped at exactly t,
    log (S(lower) - S(upper))   who stopped within a bin,
    log S(t)                    who was still playing at t.

Write log H = k x - a, with x = log t less its mean. Each term is concave in (a, k), so Newton's
method with step halving finds the one maximum, and the unit of time drops out.

A floor takes log S(floor) off every term, which ends that concavity. There the coordinates are
(b, k), with exp(b + k x) the hazard in log time. Exact and censored terms are concave in these, and
the law goes on smoothly through k = 0, a power law. So a likelihood that rises as the shape falls
to 0 shows itself by a maximum at k <= 0, which is no Weibull.
"""

import math
from typing import NamedTuple

import numpy as np

from playtime_core.compiling import kernel
from playtime_core.weibull.bins import Bins
from playtime_core.weibull.elementary import exp, expm1, inlined, log, log1p, summing

FITTED, NO_PLAYTIME, TOO_FEW_FINISHED, NO_SPREAD, NO_MAXIMUM = range(5)
OUTCOMES = np.array(["ok", "no playtime", "too few finished", "no spread", "no finite fit"], object)
MAX_STEPS = 200
TOLERANCE = 1e-14  # on the Newton decrement per finished player; one more step follows


class Estimates(NamedTuple):
    """One value a game. The variances come from the observed information."""

    outcome: np.ndarray
    shape: np.ndarray
    log_scale: np.ndarray
    log_likelihood: np.ndarray
    log_shape_variance: np.ndarray
    log_scale_variance: np.ndarray
    covariance: np.ndarray
    ks: np.ndarray


def estimate(bins: Bins, near: Estimates | None = None) -> Estimates:
    """Fit every game of `bins`. A game whose outcome is not FITTED has NaN throughout.

    Games that were drawn from one fit take fewer steps from there: give it as `near`.
    """
    outcome = np.empty(bins.starts.size - 1, np.int64)
    values = np.full((outcome.size, 7), np.nan)
    logs = np.empty((AT_UPPER + 1, np.diff(bins.starts).max(initial=0)))
    start = (near.shape[0], near.log_scale[0]) if near else (np.nan, np.nan)
    # Numba compiles only the branch in use.
    log_floor = math.log(bins.floor) if bins.floor else None
    _fit_games(bins, log_floor, start, kaplan_meier(bins), logs, outcome, values)
    return Estimates(outcome, *values.T)


def kaplan_meier(bins: Bins) -> np.ndarray:
    """The share of a game's players who outlast each bin.

    Players last seen inside a bin are at risk for the part of it that they were seen to survive,
    as in a life table. On exact values this is the ordinary product-limit estimate.
    """
    survival = np.empty(bins.lower.size)
    _product_limit(bins, survival)
    return survival


@kernel
def _product_limit(bins: Bins, survival: np.ndarray) -> None:
    for game in range(bins.starts.size - 1):
        first, stop = bins.starts[game], bins.starts[game + 1]
        later = 0.0
        for i in range(stop - 1, first - 1, -1):
            width = bins.upper[i] - bins.lower[i]
            exposed = (bins.seen[i] - bins.lower[i]) / width if width > 0 else 1.0
            outlast = later + exposed * bins.playing[i]
            survival[i] = outlast / (outlast + bins.finished[i]) if bins.finished[i] > 0 else 1.0
            later += bins.finished[i] + bins.playing[i]
        for i in range(first + 1, stop):
            survival[i] *= survival[i - 1]


# The rows of `logs`: logarithms of time, less their mean; counts; and fitted survival. A game has
# the first `size` columns. Loops that call only `elementary` functions use vector instructions.
UPPER, WIDTH, SEEN, EXACT, BINNED, PLAYING, AT_LOWER, AT_UPPER = range(8)


@kernel
def _fit_games(
    bins: Bins,
    log_floor: float | None,
    start: tuple[float, float],
    survival: np.ndarray,
    logs: np.ndarray,
    outcome: np.ndarray,
    values: np.ndarray,
) -> None:
    for game in range(outcome.size):
        first, stop = bins.starts[game], bins.starts[game + 1]
        outcome[game] = screen(bins, first, stop)
        if outcome[game] != FITTED:
            continue
        size = stop - first
        centre, finished = _take_logarithms(bins, first, logs, size)
        k, a = start[0], start[0] * (start[1] - centre)
        if not k > 0:
            a, k = _first_guess(logs, size, finished)
        if log_floor is None:
            a, k, value, aa, ak, kk = _maximise(logs, size, centre, finished, a, k)
            at_floor = 0.0
        else:
            floor = log_floor - centre
            a, k, value, aa, ak, kk = _maximise_above(logs, size, centre, finished, floor, a, k)
            at_floor = math.exp(k * floor - a)
        determinant = aa * kk - ak * ak
        if not (determinant > 0 and abs(centre + a / k) < 700):
            outcome[game] = NO_MAXIMUM
            continue
        # The delta method, from (a, k) to log shape and log scale = centre + a / k.
        offset, divisor = a / k, determinant * k * k
        values[game, 0] = k
        values[game, 1] = centre + offset
        values[game, 2] = value
        values[game, 3] = aa / divisor
        values[game, 4] = (kk + 2 * offset * ak + offset * offset * aa) / divisor
        values[game, 5] = -(ak + offset * aa) / divisor
        values[game, 6] = _ks(logs, size, survival[first:stop], a, k, at_floor)


@kernel
def screen(bins: Bins, first: int, stop: int) -> int:
    """Find the games whose likelihood has no maximum, or one that rests on a single player."""
    finished = playing = latest_start = 0.0
    earliest_end = np.inf
    for i in range(first, stop):
        if bins.finished[i] > 0:
            finished += bins.finished[i]
            latest_start = max(latest_start, bins.lower[i])
            earliest_end = min(earliest_end, bins.upper[i])
        if bins.playing[i] > 0:
            playing += bins.playing[i]
            latest_start = max(latest_start, bins.seen[i])
    if finished + playing == 0:
        return NO_PLAYTIME
    if playing > 0 and finished < 2:
        return TOO_FEW_FINISHED
    # If one instant could be everybody's playtime, the shape grows without limit.
    return NO_SPREAD if latest_start <= earliest_end * (1 + 1e-12) else FITTED


@kernel
def _take_logarithms(bins: Bins, first: int, logs: np.ndarray, size: int) -> tuple[float, float]:
    """Fill `logs`; return the mean logarithm that was taken off, and the finished players."""
    for i in range(size):
        lower, upper, count = bins.lower[first + i], bins.upper[first + i], bins.finished[first + i]
        logs[UPPER, i], logs[WIDTH, i], logs[SEEN, i] = upper, lower, bins.seen[first + i]
        logs[EXACT, i], logs[BINNED, i] = (count, 0.0) if lower == upper else (0.0, count)
        logs[PLAYING, i] = bins.playing[first + i]
    for i in range(size):
        lower, upper = logs[WIDTH, i], logs[UPPER, i]
        logs[UPPER, i], logs[SEEN, i] = log(upper), log(logs[SEEN, i])
        logs[WIDTH, i] = log1p((upper - lower) / lower)  # infinite from 0
    total = players = finished = 0.0
    for i in range(size):
        stopped = logs[EXACT, i] + logs[BINNED, i]
        total += (stopped + logs[PLAYING, i]) * logs[SEEN, i]
        players, finished = players + (stopped + logs[PLAYING, i]), finished + stopped
    centre = total / players
    for i in range(size):
        logs[UPPER, i] -= centre
        logs[SEEN, i] -= centre
    return centre, finished


@kernel
def _first_guess(logs: np.ndarray, size: int, finished: float) -> tuple[float, float]:
    """The shape from the spread of log time, and the best `a` for it were every value exact."""
    squares = players = greatest = hazard = 0.0
    for i in range(size):
        count = logs[EXACT, i] + logs[BINNED, i] + logs[PLAYING, i]
        squares += count * logs[SEEN, i] ** 2
        players += count
        greatest = max(greatest, logs[SEEN, i])
    k = min(np.pi / math.sqrt(6 * squares / players), 20 / greatest)
    for i in range(size):
        count = logs[EXACT, i] + logs[BINNED, i] + logs[PLAYING, i]
        hazard += count * math.exp(k * logs[SEEN, i])
    return math.log(hazard / finished), k


@kernel
def _maximise(
    logs: np.ndarray, size: int, centre: float, finished: float, a: float, k: float
) -> tuple[float, ...]:
    """Return a, k, the log-likelihood and the information there; NaN if there is no maximum."""
    best, step_a, step_k = -np.inf, 0.0, 0.0
    for _ in range(MAX_STEPS):
        value, da, dk, aa, ak, kk = _derivatives(logs, size, centre, a + step_a, k + step_k)
        if not value >= best - 1e-11 * (abs(best) + finished):
            step_a, step_k = step_a / 2, step_k / 2
            continue
        a, k, best = a + step_a, k + step_k, value
        determinant = aa * kk - ak * ak
        step_a, step_k = (kk * da - ak * dk) / determinant, (aa * dk - ak * da) / determinant
        if abs(step_a * da + step_k * dk) < TOLERANCE * finished and abs(step_k) < 1e-3 * k:
            return a + step_a, k + step_k, value, aa, ak, kk
        if step_k < -0.75 * k:  # Keep the shape positive.
            step_a, step_k = step_a * -0.75 * k / step_k, -0.75 * k
    return np.nan, np.nan, np.nan, np.nan, np.nan, np.nan


@summing
def _derivatives(
    logs: np.ndarray, size: int, centre: float, a: float, k: float
) -> tuple[float, ...]:
    """The log-likelihood, its gradient (da, dk) and its negated Hessian (aa, ak, kk)."""
    value = da = dk = aa = ak = kk = exact = exact_x = binned = 0.0
    for i in range(size):  # Everybody pays -H at the last time that they are known to have reached.
        count, x = logs[EXACT, i] + logs[PLAYING, i], logs[SEEN, i]
        exact, exact_x = exact + logs[EXACT, i], exact_x + logs[EXACT, i] * x
        binned += logs[BINNED, i]
        h = count * exp(k * x - a) if count > 0 else 0.0
        value, da, dk = value - h, da + h, dk - h * x
        aa, ak, kk = aa + h, ak - h * x, kk + h * x * x
    for i in range(size if binned else 0):
        count = logs[BINNED, i]
        term = _bin_term(logs[UPPER, i], logs[WIDTH, i], a, k)
        if not count > 0:
            term = 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
        value, da, dk = value + count * term[0], da + count * term[1], dk + count * term[2]
        aa, ak, kk = aa + count * term[3], ak + count * term[4], kk + count * term[5]
    value += exact * (math.log(k) - a - centre) + (k - 1) * exact_x
    return value, da - exact, dk + exact / k + exact_x, aa, ak, kk + exact / (k * k)


@inlined
def _bin_term(x: float, width: float, a: float, k: float) -> tuple[float, ...]:
    """As `_derivatives`, for one player: log(1 - exp(-d)) - H(lower), with d = H(upper) - H(lower).

    It works in ratios to d, so that neither a narrow bin nor a far tail loses its digits.
    """
    below = 1 / expm1(k * width)  # H(lower) / d
    width = width if below > 0 else 0.0
    slope = x + width * below  # d log d / dk
    bend = width * width * below * (1 + below)  # -d² log d / dk²
    d = exp(k * x - a) / (1 + below)
    h, low, d = d * below if below > 0 else 0.0, x - width, min(d, 700.0)
    chance = -expm1(-d)
    q = d * (1 - chance) / chance if d > 1e-100 else 1.0
    value = log(chance if d > 1e-100 else 1 / (1 + below)) + (0.0 if d > 1e-100 else k * x - a)
    curve = q * (q + d - 1)
    kk = curve * slope * slope + q * bend + h * low * low
    return value - h, h - q, q * slope - h * low, curve + h, -curve * slope - h * low, kk


@kernel
def _maximise_above(
    logs: np.ndarray, size: int, centre: float, finished: float, floor: float, a: float, k: float
) -> tuple[float, ...]:
    """As `_maximise`, for players who all passed x = `floor`."""
    b, best, step_b, step_k = math.log(k) - a, -np.inf, 0.0, 0.0
    for _ in range(MAX_STEPS):
        terms = _derivatives_above(logs, size, floor, b + step_b, k + step_k)
        value, db, dk, bb, bk, kk, convex = terms
        if not value >= best - 1e-11 * (abs(best) + finished):
            step_b, step_k = step_b / 2, step_k / 2
            continue
        b, k, best = b + step_b, k + step_k, value
        concave = bb * (kk - convex) > bk * bk
        if concave:  # Elsewhere, leaving out the convex part keeps the step uphill.
            kk -= convex
        determinant = bb * kk - bk * bk
        step_b, step_k = (kk * db - bk * dk) / determinant, (bb * dk - bk * db) / determinant
        if abs(step_b * db + step_k * dk) < TOLERANCE * finished and abs(step_k) < 1e-3 * abs(k):
            if not (concave and k > 0):
                break
            b, k = b + step_b, k + step_k
            for i in range(size):  # From densities of log time to those of hours.
                value -= logs[EXACT, i] * (logs[SEEN, i] + centre)
            return math.log(k) - b, k, value, bb, -bb / k - bk, kk + (2 * bk + bb / k) / k
    return np.nan, np.nan, np.nan, np.nan, np.nan, np.nan


@kernel
def _derivatives_above(
    logs: np.ndarray, size: int, floor: float, b: float, k: float
) -> tuple[float, ...]:
    """As `_derivatives`, in (b, k). The last value is the bins' convex part, to take off kk."""
    value = db = dk = bb = bk = kk = convex = 0.0
    for i in range(size):
        count, x = logs[EXACT, i], logs[SEEN, i]
        value, db, dk = value + count * (b + k * x), db + count, dk + count * x
        for count, x in (
            (logs[EXACT, i] + logs[PLAYING, i], logs[SEEN, i]),
            (logs[BINNED, i], logs[UPPER, i] - logs[WIDTH, i]),
        ):
            if count > 0 and x > floor:
                log_d, mean, variance = _hazard_over(x, x - floor, b, k)
                h = count * math.exp(log_d)
                value, db, dk = value - h, db - h, dk - h * mean
                bb, bk, kk = bb + h, bk + h * mean, kk + h * (mean * mean + variance)
        count = logs[BINNED, i]
        if count > 0:
            log_d, mean, variance = _hazard_over(logs[UPPER, i], logs[WIDTH, i], b, k)
            d = min(max(math.exp(log_d), 1e-100), 700.0)
            q = d / math.expm1(d)
            value += count * (math.log(-math.expm1(-d)) if d > 1e-100 else log_d)
            db, dk, convex = db + count * q, dk + count * q * mean, convex + count * q * variance
            curve = count * q * (q + d - 1)
            bb, bk, kk = bb + curve, bk + curve * mean, kk + curve * mean * mean
    return value, db, dk, bb, bk, kk, convex


@kernel
def _hazard_over(x: float, width: float, b: float, k: float) -> tuple[float, float, float]:
    """The log of the hazard summed from x - width to x, and its two derivatives in k."""
    u = k * width
    if abs(u) < 1e-2:  # The series of the lines below, which lose their digits here.
        mean, back, variance = math.exp(u * (u / 24 - 0.5)), 0.5 - u / 12, 1 / 12 - u * u / 240
    else:
        below = 1 / math.expm1(u)
        mean, back, variance = -math.expm1(-u) / u, 1 / u - below, 1 / (u * u) - below * (1 + below)
    return b + k * x + math.log(width * mean), x - width * back, width * width * variance


@kernel
def _ks(
    logs: np.ndarray, size: int, survival: np.ndarray, a: float, k: float, at_floor: float
) -> float:
    """The greatest gap between observed and fitted survival, at both edges of every bin.

    `at_floor` is H(floor).
    """
    for i in range(size):
        at_upper = exp(at_floor - exp(k * logs[UPPER, i] - a))
        at_lower = exp(at_floor - exp(k * (logs[UPPER, i] - logs[WIDTH, i]) - a))
        logs[AT_LOWER, i], logs[AT_UPPER, i] = at_lower, at_upper
    distance, before = 0.0, 1.0
    for i in range(size):
        if logs[EXACT, i] + logs[BINNED, i] + logs[PLAYING, i] > 0:
            distance = max(distance, abs(before - logs[AT_LOWER, i]))
            distance, before = max(distance, abs(survival[i] - logs[AT_UPPER, i])), survival[i]
    return distance
