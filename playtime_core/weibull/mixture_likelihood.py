"""Compiled maximum likelihood for a mixture of Weibulls, lognormals or log-logistics, on `Spans`.

Here x is log time less an origin, which is the floor if there is one. A component reads it as
z = sinh(α) + k x, and its survival is exp(-exp(z)) for a Weibull of shape k, the normal tail
for a lognormal of sigma 1 / k, or 1 / (1 + exp(z)) for a log-logistic. A point holds (log share, α,
log k) for each component: the long ridges of the likelihood are nearly straight in these.

Under a floor each component is divided by its own S(floor), so its share is of the players who
pass it. The shares are left free, and the likelihood pays for their sum, which brings it to 1.
"""

from math import cosh, sinh, sqrt
from typing import NamedTuple

import numpy as np

from playtime_core.compiling import kernel
from playtime_core.weibull.elementary import exp, expm1, fused, inlined, log, scaled_tail, summing

SOUND, COLLAPSED, VANISHED, UNSETTLED = range(4)
FORMS = {"weibull": 0, "lognormal": 1, "log-logistic": 2}
EXTREME_VALUE, NORMAL, LOGISTIC = FORMS.values()  # The law of z.
MAX_K = 20.0  # A component that is any steeper lies within a few per cent of one value.
MIN_PLAYERS = 3.0  # who stopped, in a component: one for each of its parameters
MIN_ELSEWHERE = 2.0  # of those, outside its fullest value, or its fullest two adjoining bins
PATIENCE = 6  # steps in a row with an unsound component
MAX_STEPS = 300
TOLERANCE = 1e-11  # on the gain in sight, per player
NORMAL_PEAK = 1 / sqrt(2 * np.pi)
LANES = 4  # numbers in a vector instruction

# The rows of `table`, which has a column for each span. Its chance is exp(GREATEST) × TOTAL.
LOWER, UPPER, PLAYERS, GREATEST, TOTAL = range(5)
# The rows of each component's table in `parts`: its chance of a span, as a logarithm and a factor,
# and the derivatives of that chance over it. They are in z at the origin, and in v = log k.
LOG, CHANCE, DZ, DV, DZZ, DZV, DVV = range(7)


class Problem(NamedTuple):
    """One game's `Spans`, in x, and the model to fit."""

    lower: np.ndarray
    upper: np.ndarray
    players: np.ndarray
    form: int
    floored: bool


def climb(problem: Problem, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Move each row of `points` to a maximum. Return its log-likelihood in x, and its verdict."""
    values, verdicts = np.empty(len(points)), np.empty(len(points), np.int64)
    size, spans = points.shape[1], problem.players.size
    # An empty span of all who are recorded comes first, for S(floor), and fills the last vector.
    table = np.zeros((TOTAL + 1, LANES * (spans // LANES + 1)))
    table[LOWER], table[UPPER] = 0 if problem.floored else -np.inf, np.inf
    table[: PLAYERS + 1, 1 : spans + 1] = problem.lower, problem.upper, problem.players
    work = np.empty((2, size + 1, size)), np.empty((size // 3, DVV + 1, table.shape[1]))
    total, form = float(problem.players.sum()), problem.form
    for i, point in enumerate(points):
        values[i], verdicts[i] = _climb(table, total, form, point, point.copy(), *work)
    return values, verdicts


@kernel
def _climb(
    table: np.ndarray,
    total: float,
    form: int,
    point: np.ndarray,
    trial: np.ndarray,
    systems: np.ndarray,
    parts: np.ndarray,
) -> tuple[float, int]:
    """Levenberg and Marquardt's method. A system is a negated Hessian over a gradient."""
    here, solved, size = systems[0], systems[1], point.size
    # Above a floor, k may head for 0. This near, a component is as good as the power law there.
    least = np.log(1e-2 if form == NORMAL else 1e-3)
    best, verdict, unsound, damping, gain = -np.inf, UNSETTLED, 0, 0.3, np.inf
    for _ in range(MAX_STEPS):
        value = _log_likelihood(table, total, form, trial, parts)
        if value > -np.inf and value >= best - 1e-13 * total:
            _derivatives(table, total, trial, parts, here)
            damping *= 0.15 if value - best > 0.7 * gain else 1.0
            best, verdict = value, _judge(table, trial, parts)
            for i in range(size):
                point[i] = trial[i]
            unsound = 0 if verdict == SOUND else unsound + 1
            if unsound == PATIENCE:
                return best, verdict
            for i in range(2, size, 3):
                if point[i] <= least and here[size, i] < 0:
                    here[i, i] = 1e30
        elif best == -np.inf:
            break
        else:
            damping = max(5 * damping, 1e-6)
        while damping < 1e12 and not _solve(here, point, damping * total, solved):
            damping = max(3 * damping, 1e-6)
        if damping >= 1e12:
            break
        gain, longest = 0.0, 1.0
        for i in range(size):
            gain += here[size, i] * solved[size, i] / 2
            longest = max(longest, abs(solved[size, i]))
        if gain < TOLERANCE * total and damping < 1e-2:
            return best, verdict
        for i in range(size):
            trial[i] = point[i] + solved[size, i] / longest
            trial[i] = max(trial[i], least) if i % 3 == 2 else trial[i]
        gain /= longest
    return best, UNSETTLED if verdict == SOUND else verdict


@kernel
def _solve(system: np.ndarray, point: np.ndarray, damping: float, solved: np.ndarray) -> bool:
    """Put the damped step in the last row of `solved`, by Cholesky. False if not definite."""
    size = point.size
    for i in range(size + 1):
        for j in range(min(i + 1, size)):
            rest = system[i, j] + (damping * np.exp(point[i - i % 3]) if i == j else 0.0)
            for m in range(j):
                rest -= solved[i, m] * solved[j, m]
            if i == j and not rest > 0:
                return False
            solved[i, j] = sqrt(rest) if i == j else rest / solved[j, j]
    for i in range(size - 1, -1, -1):
        for m in range(i + 1, size):
            solved[size, i] -= solved[m, i] * solved[size, m]
        solved[size, i] /= solved[i, i]
    return True


@kernel
def _judge(table: np.ndarray, point: np.ndarray, parts: np.ndarray) -> int:
    verdict = SOUND
    for j in range(len(parts) if len(parts) > 1 else 0):
        stopped = fullest = previous = 0.0
        for i in range(1, table.shape[1]):
            lower, upper = table[LOWER, i], table[UPPER, i]
            if upper == np.inf or (stopped >= MIN_PLAYERS and stopped - fullest >= MIN_ELSEWHERE):
                break  # No later span can change the verdict.
            own = table[PLAYERS, i] * parts[j, CHANCE, i]
            adjoins = lower < upper and lower < table[UPPER, i - 1] + 1e-9
            stopped, fullest, previous = stopped + own, max(fullest, own + adjoins * previous), own
        if stopped < MIN_PLAYERS:
            verdict = VANISHED
        elif np.exp(point[3 * j + 2]) > MAX_K or stopped - fullest < MIN_ELSEWHERE:
            return COLLAPSED
    return verdict


@summing
def _log_likelihood(
    table: np.ndarray, total: float, form: int, point: np.ndarray, parts: np.ndarray
) -> float:
    """It also fills `parts`, and the last rows of `table`.

    Here and below, a loop over the spans has no call left in it, so it uses vector instructions.
    """
    spans, value = table.shape[1], total
    for j in range(len(parts)):
        _fill_part(table, form, sinh(point[3 * j + 1]), np.exp(point[3 * j + 2]), parts[j])
        weight = point[3 * j] - parts[j, LOG, 0] - np.log(parts[j, CHANCE, 0])
        for i in range(spans):
            own = parts[j, LOG, i] = parts[j, LOG, i] + weight
            table[GREATEST, i] = own if j == 0 else max(own, table[GREATEST, i])
            table[TOTAL, i] = 0.0
    for j in range(len(parts)):
        _add_chances(table, parts[j])
        value -= total * np.exp(point[3 * j])
    for i in range(spans):
        value += table[PLAYERS, i] * (table[GREATEST, i] + log(table[TOTAL, i]))
    return value


@summing
def _derivatives(
    table: np.ndarray, total: float, point: np.ndarray, parts: np.ndarray, system: np.ndarray
) -> None:
    """After `_log_likelihood`, fill the gradient and the negated Hessian's lower triangle."""
    size, spans = point.size, table.shape[1]
    for j in range(len(parts)):
        at, expected = 3 * j, total * np.exp(point[3 * j])
        own, dz, dv, dzz, dzv, dvv = _own_sums(table, parts[j])
        system[size, at], system[size, at + 1], system[size, at + 2] = own - expected, dz, dv
        for other in range(j + 1):
            for a in range(3):
                by_share = by_z = by_v = 0.0
                for i in range(spans):
                    scaled = table[PLAYERS, i] * parts[j, CHANCE + a, i]
                    by_share += scaled * parts[other, CHANCE, i]
                    by_z += scaled * parts[other, DZ, i]
                    by_v += scaled * parts[other, DV, i]
                system[at + a, 3 * other] = by_share
                system[at + a, 3 * other + 1] = by_z
                system[at + a, 3 * other + 2] = by_v
        system[at, at] += expected - own
        system[at + 1, at] -= dz
        system[at + 2, at] -= dv
        system[at + 1, at + 1] -= dzz
        system[at + 2, at + 1] -= dzv
        system[at + 2, at + 2] -= dvv
    for at in range(1, size, 3):  # From z at the origin to α.
        stretch, bend = cosh(point[at]), system[size, at] * sinh(point[at])
        for other in range(at + 1):
            system[at, other] *= stretch
        for other in range(at, size + 1):
            system[other, at] *= stretch
        system[at, at] -= bend


@fused
def _add_chances(table: np.ndarray, part: np.ndarray) -> None:
    """Put a component's chances in units of exp(GREATEST), and add them to TOTAL."""
    for i in range(table.shape[1]):
        part[CHANCE, i] *= exp(part[LOG, i] - table[GREATEST, i])
        table[TOTAL, i] += part[CHANCE, i]


@summing
def _own_sums(table: np.ndarray, part: np.ndarray) -> tuple[float, ...]:
    """A component's players, and its five derivatives summed over them, allowing for the floor.

    The rows CHANCE, DZ and DV become the gradient of each span's log chance, whose square joins
    the system. So CHANCE is then the component's share of the span.
    """
    hazard, floor_bend = -part[DZ, 0], 2 * part[DZ, 0] ** 2 - part[DZZ, 0]
    players = sum_z = sum_v = sum_zz = sum_zv = sum_vv = 0.0
    for i in range(table.shape[1]):
        share = part[CHANCE, i] / table[TOTAL, i]
        dz, dv = part[DZ, i] + hazard, part[DV, i]
        dzz = part[DZZ, i] + 2 * hazard * part[DZ, i] + floor_bend
        dzv, dvv = part[DZV, i] + hazard * dv, part[DVV, i]
        if not share > 1e-30:  # So far out, the derivatives may have overflowed.
            share = dz = dv = dzz = dzv = dvv = 0.0
        own = table[PLAYERS, i] * share
        players, sum_z, sum_v = players + own, sum_z + own * dz, sum_v + own * dv
        sum_zz, sum_zv, sum_vv = sum_zz + own * dzz, sum_zv + own * dzv, sum_vv + own * dvv
        part[CHANCE, i], part[DZ, i], part[DV, i] = share, share * dz, share * dv
    return players, sum_z, sum_v, sum_zz, sum_zv, sum_vv


@fused
def _fill_part(table: np.ndarray, form: int, origin: float, k: float, part: np.ndarray) -> None:
    if form == NORMAL:
        for i in range(table.shape[1]):
            low, high = k * table[LOWER, i], k * table[UPPER, i]
            _fill_span(_normal_span(origin + low, origin + high), low, high, k, part, i)
    elif form == LOGISTIC:
        for i in range(table.shape[1]):
            low, high = k * table[LOWER, i], k * table[UPPER, i]
            _fill_span(_logistic_span(origin + low, origin + high), low, high, k, part, i)
    else:
        for i in range(table.shape[1]):
            low, high = k * table[LOWER, i], k * table[UPPER, i]
            _fill_span(_weibull_span(origin + low, origin + high), low, high, k, part, i)


@inlined
def _fill_span(
    terms: tuple[float, ...], low: float, high: float, k: float, part: np.ndarray, i: int
) -> None:
    """Fill column i, for the span from k x = `low` to `high`."""
    logarithm, chance, entering, leaving, low_slope, high_slope, log_density, bend = terms
    exact = low == high
    low, high = low if low > -np.inf else 0.0, high if high < np.inf else 0.0
    if exact:
        logarithm, chance, dz, dv = log_density, k, low_slope, low_slope * low + 1
        dzz, dzv, dvv = bend + dz * dz, bend * low + dz * dv, (bend * low + dz) * low + dv * dv
    elif chance > 1e-200:
        entering, leaving = entering * (1 / chance), leaving * (1 / chance)
        up, down = leaving * high_slope, entering * low_slope
        dz, dv = leaving - entering, leaving * high - entering * low
        dzz, dzv, dvv = up - down, up * high - down * low, up * high * high - down * low * low + dv
    else:
        logarithm = -np.inf
        chance = dz = dv = dzz = dzv = dvv = 0.0
    part[LOG, i], part[CHANCE, i], part[DZ, i], part[DV, i] = logarithm, chance, dz, dv
    part[DZZ, i], part[DZV, i], part[DVV, i] = dzz, dzv, dvv


@inlined
def _weibull_span(low: float, high: float) -> tuple[float, ...]:
    """What `_fill_span` needs of the law between two values of z.

    That is a logarithm; in units of its exponential, the chance and the density at either end; the
    slope of the log density at either end; and the log density at `low`, with its second slope.
    """
    before, after = exp(min(low, 200.0)), exp(min(high, 200.0))
    chance = -expm1(before - after) if high < np.inf else 1.0
    leaving = after * (1 - chance)
    return -before, chance, before, leaving, 1 - before, 1 - after, low - before, -before


@inlined
def _normal_span(low: float, high: float) -> tuple[float, ...]:
    """As `_weibull_span`. The unit is the greatest density in the span, so no tail underflows."""
    low, high = max(low, -1e100), min(high, 1e100)
    nearest = max(low, -high, 0.0)
    entering = exp((nearest - low) * (nearest + low) / 2)
    leaving = exp((nearest - high) * (nearest + high) / 2)
    chance = _between(low, high, entering * scaled_tail(abs(low)), leaving * scaled_tail(abs(high)))
    entering, leaving = NORMAL_PEAK * entering, NORMAL_PEAK * leaving
    log_density = np.log(NORMAL_PEAK) - low * low / 2
    return -nearest * nearest / 2, chance, entering, leaving, -low, -high, log_density, -1.0


@inlined
def _logistic_span(low: float, high: float) -> tuple[float, ...]:
    """As `_normal_span`."""
    nearest = max(low, -high, 0.0)
    low_odds, high_odds, unit = exp(nearest - abs(low)), exp(nearest - abs(high)), exp(-nearest)
    low_rest, high_rest = 1 / (1 + low_odds * unit), 1 / (1 + high_odds * unit)  # 1 less the tail
    chance = _between(low, high, low_odds * low_rest, high_odds * high_rest)
    entering, leaving = low_odds * low_rest**2, high_odds * high_rest**2
    low_slope = np.copysign(2 * low_rest - 1, -low)
    high_slope = np.copysign(2 * high_rest - 1, -high)
    log_density, bend = 2 * log(low_rest) - nearest, -2 * entering * unit
    return -nearest, chance, entering, leaving, low_slope, high_slope, log_density, bend


@inlined
def _between(low: float, high: float, low_tail: float, high_tail: float) -> float:
    """A symmetric law's chance of a span, from the lesser tail at either end."""
    holds_middle = np.copysign(0.5, high) - np.copysign(0.5, low)
    return np.copysign(low_tail, low) - np.copysign(high_tail, high) + holds_middle
