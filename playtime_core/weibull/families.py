"""The Weibull's rivals, as functions of log time.

Each takes a location (in log hours) and a spread, so that one optimiser serves them all and the
unit of time drops out. Densities are those of log time. A third parameter, the bend, may be any
number, and passes through the families that it nests.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from playtime_core.weibull.gamma_series import series_log_survival

Curve = Callable[..., np.ndarray]  # of log time less the location, and any other parameters


class Family(NamedTuple):
    """A kind of law. With one parameter, it has only a location."""

    parameters: int
    log_density: Curve
    log_survival: Curve


class Law(NamedTuple):
    """A fitted member of a family, or a mixture of members."""

    family: Family
    points: np.ndarray  # a column of parameters for each member
    log_likelihood: float
    shares: np.ndarray = np.ones(1)  # of the players who pass the floor


def _gamma_log_density(x: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """The location is the log of the mean, and the shape is 1 / spread²."""
    shape = spread**-2
    return shape * (x - np.expm1(x)) + (shape * (np.log(shape) - 1) - special.gammaln(shape))


def _gamma_log_survival(x: np.ndarray, spread: np.ndarray) -> np.ndarray:
    return _completed(series_log_survival(x, spread**-2), _any_gamma_log_survival, x, spread)


def _completed(result: np.ndarray, slower: Curve, *arguments: np.ndarray) -> np.ndarray:
    """Fill what the gamma's series left as NaN, by a `slower` function that holds everywhere."""
    if (left := np.isnan(result)).any():
        result[left] = slower(*(np.broadcast_to(values, left.shape)[left] for values in arguments))
    return result


def _any_gamma_log_survival(x: np.ndarray, spread: np.ndarray) -> np.ndarray:
    shape, time = spread**-2, np.exp(x) * spread**-2
    result = np.empty(time.shape)
    # Each side has the function that keeps its digits.
    early = (time < np.maximum(shape, 1.1)) & (shape > 1e-3)
    result[early] = np.log1p(-special.gammainc(shape[early], time[early]))
    result[~early] = np.log(special.gammaincc(shape[~early], time[~early]))
    far = result < -700  # Where that underflows, the continued fraction's first term is enough.
    if far.any():
        result[far] = _gamma_log_density(x, spread)[far] - np.log(time[far] + 1 - shape[far])
    return result


def _burr_log_survival(x: np.ndarray, spread: np.ndarray, bend: np.ndarray) -> np.ndarray:
    """S = (1 + τ exp(x / spread))^(-1 / τ), with τ = sinh(bend)²: 0 is Weibull, 1 log-logistic."""
    tail = np.sinh(bend) ** 2 + 1e-100
    return -np.logaddexp(0, x / spread + np.log(tail)) / tail


def _burr_log_density(x: np.ndarray, spread: np.ndarray, bend: np.ndarray) -> np.ndarray:
    return x / spread - np.log(spread) + np.cosh(bend) ** 2 * _burr_log_survival(x, spread, bend)


def _prentice(x: np.ndarray, spread: np.ndarray, bend: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The generalised gamma's Q, and Q (log t - μ) / σ, whose exponential is a gamma of mean 1.

    That gamma's shape is 1 / Q². Q is 0 for a lognormal, 1 for a Weibull and σ for a gamma.
    """
    q = np.where(np.abs(bend) < 1e-6, 1e-6, np.sinh(bend))
    return q, x * (q / np.cosh(bend) / spread) + np.log1p(q**2)


def _from_prentice(mu: float, sigma: float, q: float) -> list[float]:
    """The generalised gamma's parameters here, in which the path to an infinite Q is straight."""
    return [mu + sigma * np.log1p(q**2) / (q or 1), sigma / np.hypot(1, q), np.arcsinh(q)]


def _generalised_log_density(x: np.ndarray, spread: np.ndarray, bend: np.ndarray) -> np.ndarray:
    q, y = _prentice(x, spread, bend)
    shape = q**-2
    stirling = special.gammaln(shape) - (shape - 0.5) * np.log(shape) + shape
    stirling = np.where(shape > 1000, np.log(2 * np.pi) / 2 + 1 / (12 * shape), stirling)
    return shape * (y - np.expm1(y)) - (stirling + np.log(spread * np.cosh(bend)))


def _generalised_log_survival(x: np.ndarray, spread: np.ndarray, bend: np.ndarray) -> np.ndarray:
    q, y = _prentice(x, spread, bend)
    result = series_log_survival(y, q**-2)
    if (q < 0).any():  # The gamma's time then runs backwards.
        result = np.where(q < 0, np.log(-np.expm1(result)), result)
    return _completed(result, _any_generalised_log_survival, q, y)


def _any_generalised_log_survival(q: np.ndarray, y: np.ndarray) -> np.ndarray:
    shape = q**-2
    time, tail = shape * np.exp(y), np.empty(y.shape)
    early, normal, tiny = time < np.maximum(shape, 1.1), shape > 4e6, y < -600
    for side, function in ((early, special.gammainc), (~early, special.gammaincc)):
        tail[side & ~normal] = function(shape[side & ~normal], time[side & ~normal])
    if tiny.any():  # The time underflows, though its power does not.
        tail[tiny] = np.exp(shape * (y + np.log(shape)) - special.gammaln(shape + 1))[tiny]
    result = np.where(early == (q > 0), np.log1p(-tail), np.log(tail))
    if normal.any():  # Wilson and Hilferty's cube root.
        result[normal] = special.log_ndtr(-3 * np.expm1(y / 3) / q - q / 3)[normal]
    return result


WEIBULL = Family(
    2,
    lambda x, spread: x / spread - np.exp(x / spread) - np.log(spread),
    lambda x, spread: -np.exp(x / spread),
)
RIVALS = {
    "lognormal": Family(
        2,
        lambda x, spread: -((x / spread) ** 2) / 2 - np.log(spread * np.sqrt(2 * np.pi)),
        lambda x, spread: special.log_ndtr(-x / spread),
    ),
    "gamma": Family(2, _gamma_log_density, _gamma_log_survival),
    "log-logistic": Family(
        2,
        lambda x, spread: 2 * special.log_expit(-x / spread) + x / spread - np.log(spread),
        lambda x, spread: special.log_expit(-x / spread),
    ),
    "exponential": Family(1, lambda x: x - np.exp(x), lambda x: -np.exp(x)),
    "generalised gamma": Family(3, _generalised_log_density, _generalised_log_survival),
    "Burr XII": Family(3, _burr_log_density, _burr_log_survival),
}
BURR_BEND = 0.2  # A search cannot start at the Weibull's 0, where every likelihood is level.
# The families that each one nests, and where a search from their (location, spread) begins.
NESTED: dict[str, dict[str, Callable[[float, float], list[float]]]] = {
    "generalised gamma": {
        "lognormal": lambda mu, sigma: _from_prentice(mu, sigma, 0),
        "Weibull": lambda mu, sigma: _from_prentice(mu, sigma, 1),
        "gamma": lambda mu, sigma: _from_prentice(mu, sigma, sigma),
    },
    "Burr XII": {
        "log-logistic": lambda *point: [*point, np.arcsinh(1)],
        "Weibull": lambda *point: [*point, BURR_BEND],
    },
}
