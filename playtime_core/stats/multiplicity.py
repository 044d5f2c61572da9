"""The allowance for many comparisons. A result is clear if its adjusted p-value is at most ALPHA.

A p-value of NaN is no comparison, and stays NaN. Where more comparisons were made than there are
p-values, `comparisons` gives their number, and the rest count as 1.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

ALPHA = 0.05  # The accepted rate of false findings. Intervals miss as often.


def holm(p_values: ArrayLike, *, comparisons: int = 0) -> np.ndarray:
    """P-values adjusted by Holm (1979), which bounds the chance of any false finding."""
    return _adjusted(_step_down, p_values, comparisons)


def benjamini_hochberg(p_values: ArrayLike, *, comparisons: int = 0) -> np.ndarray:
    """Q-values by Benjamini and Hochberg (1995), which bound the share of false findings."""
    from scipy.stats import false_discovery_control  # Only now: it is slow to load.

    return _adjusted(false_discovery_control, p_values, comparisons)


def _step_down(p_values: np.ndarray) -> np.ndarray:
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def _adjusted(
    method: Callable[[np.ndarray], np.ndarray], p_values: ArrayLike, comparisons: int
) -> np.ndarray:
    adjusted = np.array(p_values, dtype=float)
    is_known = ~np.isnan(adjusted)
    known = adjusted[is_known]
    unlisted = np.ones(max(comparisons - len(known), 0))
    adjusted[is_known] = method(np.append(known, unlisted))[: len(known)]
    return adjusted
