"""The Kullback-Leibler divergence between Weibull distributions, and the kernel built on it."""

import math
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from playtime_core.compiling import kernel
from playtime_core.errors import InputError

LARGEST_W = 100.0


def weibull_kl(
    shape: ArrayLike, scale: ArrayLike, other_shape: ArrayLike, other_scale: ArrayLike
) -> np.ndarray:
    """KL(f, g) in nats, for f = Weibull(shape, scale) and g = Weibull(other_shape, other_scale).

    Equation 12 of Sifa et al. (2014), with the gamma term taken in logarithms. The arguments
    broadcast, and the scales may be in any one unit. Beyond the range of a float it is `inf`.
    """
    arrays = np.broadcast_arrays(
        positive_numbers(shape, "shape"),
        np.log(positive_numbers(scale, "scale")),
        positive_numbers(other_shape, "other_shape"),
        np.log(positive_numbers(other_scale, "other_scale")),
    )
    return _divergences(np.stack(arrays, axis=-1).reshape(-1, 4)).reshape(arrays[0].shape)[()]


def skl_kernel(shape: ArrayLike, scale: ArrayLike, *, v: float = 1.0, w: float = 0.0) -> np.ndarray:
    """The n × n matrix exp(−v (KL(f, g) + KL(g, f)) + w) of n Weibull distributions.

    Equations 13 and 14 of Sifa et al. (2014), who give no values for V and W. A greater `v` makes
    games less alike; `w` only multiplies the matrix by exp(w). It can have negative eigenvalues.
    """
    check_kernel_options(v, w)
    games = weibull_parameters(shape, scale)
    return kernel_between(games, games, v=v, w=w)


def kernel_between(games: np.ndarray, others: np.ndarray, *, v: float, w: float) -> np.ndarray:
    """The kernel between two checked arrays with rows of (shape, scale)."""
    return _similarities(_with_log_scale(games), _with_log_scale(others), float(v), float(w))


def weibull_parameters(shape: ArrayLike, scale: ArrayLike) -> np.ndarray:
    """Check shapes and scales, and put them side by side."""
    shapes, scales = positive_numbers(shape, "shape"), positive_numbers(scale, "scale")
    if shapes.ndim != 1 or shapes.shape != scales.shape:
        raise InputError(
            f"shape has dimensions {shapes.shape} and scale {scales.shape}. "
            "Give two flat lists, with one value for each game."
        )
    return np.column_stack([shapes, scales])


def check_kernel_options(v: float, w: float) -> None:
    """Refuse a V or W that gives no usable kernel."""
    if not (isinstance(v, Real) and 0 < v < math.inf):
        raise InputError(f"v is {v!r}. Give a number above 0, such as 1.")
    if not (isinstance(w, Real) and abs(w) <= LARGEST_W):
        raise InputError(f"w is {w!r}. Give a number from -{LARGEST_W:g} to {LARGEST_W:g}.")


def positive_numbers(values: ArrayLike, name: str) -> np.ndarray:
    """The values as an array, all finite and above 0."""
    try:
        numbers = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers: {error}.") from error
    bad = np.flatnonzero(~(np.isfinite(numbers) & (numbers > 0)))
    if bad.size:
        raise InputError(
            f"{name} is {numbers.flat[bad[0]]} in row {bad[0]}. "
            "Give finite numbers above 0, and leave out anything that has none."
        )
    return numbers


def _with_log_scale(games: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(np.column_stack([games[:, 0], np.log(games[:, 1])]))


@kernel
def _kl_without_log_ratio(shape: float, other_shape: float, log_scale_ratio: float) -> float:
    """Equation 12 less log(shape / other_shape), a term that cancels in the symmetric sum."""
    ratio = other_shape / shape
    shift = other_shape * log_scale_ratio
    return math.exp(shift + math.lgamma(1 + ratio)) - 1 - shift + np.euler_gamma * (ratio - 1)


@kernel
def _divergences(pairs: np.ndarray) -> np.ndarray:
    result = np.empty(len(pairs))
    for i in range(len(pairs)):
        shape, other_shape = pairs[i, 0], pairs[i, 2]
        rest = _kl_without_log_ratio(shape, other_shape, pairs[i, 1] - pairs[i, 3])
        result[i] = max(rest + math.log(shape / other_shape), 0.0)
    return result


@kernel
def _similarities(games: np.ndarray, others: np.ndarray, v: float, w: float) -> np.ndarray:
    result = np.empty((len(games), len(others)))
    for i in range(len(games)):
        for j in range(len(others)):
            log_scale_ratio = games[i, 1] - others[j, 1]
            there = _kl_without_log_ratio(games[i, 0], others[j, 0], log_scale_ratio)
            back = _kl_without_log_ratio(others[j, 0], games[i, 0], -log_scale_ratio)
            exponent = v * max(there + back, 0.0)
            # Cut off at about 1e-87: products of smaller numbers are subnormal, and slow in BLAS.
            result[i, j] = math.exp(w - exponent) if exponent < 200 else 0.0
    return result
