"""Elementary functions in plain arithmetic, so that a loop over them uses vector instructions.

Numba calls the C library for `math.exp` and its kin, one value at a time. These are inlined
instead, and agree with it to within rounding. Numba's cache does not see through the
inlining: after an edit here, delete the `__pycache__` beside this file.
"""

import math
from functools import partial

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy.special import erfcx

from playtime_core.compiling import kernel

# A multiplication may be fused with an addition, but nothing is reordered.
fused = partial(kernel, fastmath={"contract"})
inlined = partial(fused, forceinline=True)
# For loops that add up: vector instructions need leave to add in another order.
summing = partial(kernel, fastmath={"contract", "reassoc"})

LOG_2_HIGH, LOG_2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # The first has 32 bits.
EXPONENT_BIAS, FRACTION_BITS = 1023, 52
ROOT_HALF_BITS = np.float64(math.sqrt(0.5)).view(np.int64)
TAIL_MIDDLE = 5.0


def _tail_series() -> tuple[float, ...]:
    """(z + 5) times `scaled_tail`, in powers of (z - 5) / (z + 5), where it is nearly straight."""

    def straightened(t: np.ndarray) -> np.ndarray:
        z = TAIL_MIDDLE * (1 + t) / (1 - t)
        return (z + TAIL_MIDDLE) * erfcx(z / math.sqrt(2)) / 2

    return tuple(Chebyshev.interpolate(straightened, 21).convert(kind=Polynomial).coef)


EXP_SERIES = tuple(1 / math.factorial(n) for n in range(2, 14))  # (exp(r) - 1 - r) / r²
ATANH_SERIES = tuple(1 / n for n in range(1, 21, 2))  # atanh(s) / s, in powers of s²
TAIL_SERIES = _tail_series()


@inlined
def exp(x: float) -> float:
    """As `math.exp`, but 0 under -708 and infinite over 709."""
    power, rest = _exp_parts(x)
    return 0.0 if x < -708 else np.inf if x > 709 else power * rest + power


@inlined
def expm1(x: float) -> float:
    """As `math.expm1`, but infinite over 709."""
    power, rest = _exp_parts(x)
    return np.inf if x > 709 else power * rest + (power - 1)


@inlined
def log(x: float) -> float:
    """As `math.log`, but -inf for any x <= 0."""
    scaling = 64 if x < 1e-300 else 0  # Subnormal numbers keep no exponent.
    bits = np.float64(x * 2.0**64 if scaling else x).view(np.int64)
    exponent = (bits - ROOT_HALF_BITS) >> FRACTION_BITS
    near_1 = np.int64(bits - (exponent << FRACTION_BITS)).view(np.float64)
    s = (near_1 - 1) / (near_1 + 1)
    result = np.int32(exponent - scaling) * math.log(2) + 2 * s * _series(ATANH_SERIES, s * s)
    return -np.inf if x <= 0 else result if x < np.inf else x


@inlined
def log1p(x: float) -> float:
    """As `math.log1p`. The second term restores what rounding took from 1 + x."""
    rounded = 1 + x
    return log(rounded) + ((x - (rounded - 1)) / rounded if 0 < rounded < np.inf else 0.0)


@inlined
def scaled_tail(z: float) -> float:
    """The normal tail beyond a finite z >= 0, times exp(z² / 2)."""
    inverse = 1 / (z + TAIL_MIDDLE)
    return inverse * _series(TAIL_SERIES, (z - TAIL_MIDDLE) * inverse)


@inlined
def _exp_parts(x: float) -> tuple[float, float]:
    """A power of 2 and a small rest, such that exp(x) = power × (1 + rest)."""
    x = -708.0 if x < -708 else x
    exponent = np.rint((x if x < 709 else 709.0) * (1 / math.log(2)))
    r = x - exponent * LOG_2_HIGH - exponent * LOG_2_LOW
    power = np.int64((np.int32(exponent) + EXPONENT_BIAS) << FRACTION_BITS).view(np.float64)
    return power, r + r * r * _series(EXP_SERIES, r)


@inlined
def _series(coefficients: tuple[float, ...], x: float) -> float:
    """A polynomial with an even number of terms. Its even and odd halves are summed abreast."""
    even, odd = coefficients[-2], coefficients[-1]
    for i in range(len(coefficients) - 4, -1, -2):
        even, odd = even * (x * x) + coefficients[i], odd * (x * x) + coefficients[i + 1]
    return even + x * odd
