"""The gamma's survival by its power series, summed for many times at once."""

import math

import numpy as np

from playtime_core.weibull.elementary import exp, fused, log1p

SERIES_END = 16.0  # The time, in units of the gamma's scale, up to which the series is summed.
LEAST_TAIL = 1e-3  # A survival under this would lose digits, as 1 less the series.


def series_log_survival(x: np.ndarray, shape: np.ndarray) -> np.ndarray:
    """At log times `x`, for a gamma of mean 1 and one `shape` in each row.

    It is NaN where the series would not be exact, which is for few players of most games.
    """
    rows = np.ascontiguousarray(np.atleast_2d(x))
    result = np.empty(rows.shape)
    _sum_series(rows, shape.ravel() + np.zeros(len(rows)), result, np.empty(rows.shape[1]))
    return result.reshape(x.shape)


@fused
def _sum_series(x: np.ndarray, shapes: np.ndarray, result: np.ndarray, times: np.ndarray) -> None:
    """With shape a, those who stop by t are t^a exp(-t) / Γ(a + 1) times this series:

    1 + t / (a + 1) × (1 + t / (a + 2) × (1 + ...))
    """
    for row in range(shapes.size):
        shape, longest = shapes[row], 0.0
        for i in range(times.size):
            times[i], result[row, i] = shape * exp(x[row, i]), 1.0
        for i in range(times.size):
            if longest < times[i] < SERIES_END:
                longest = times[i]
        terms, last = 0, 1.0
        while last > 1e-17:
            terms += 2
            last *= longest / (shape + terms - 1) * longest / (shape + terms)
        for n in range(terms, 0, -2):
            inner, outer = 1 / (shape + n), 1 / (shape + n - 1)
            for i in range(times.size):
                result[row, i] = 1 + times[i] * outer * (1 + times[i] * inner * result[row, i])
        log_shape, log_gamma = math.log(shape), math.lgamma(shape + 1)
        for i in range(times.size):
            stopped = result[row, i] * exp(shape * (x[row, i] + log_shape) - times[i] - log_gamma)
            is_exact = times[i] < SERIES_END and stopped < 1 - LEAST_TAIL
            result[row, i] = log1p(-stopped) if is_exact else np.nan
