"""Measures of how well scores put the absent players first."""

import numpy as np

TOP_SHARE = 0.1  # Lift is the absence rate of this share, ranked first, over everyone's.


def roc_areas(scores: np.ndarray, absent: np.ndarray) -> np.ndarray:
    """Give the ROC area of each column: the share of pairs in the right order, a tie being half."""
    scores, absent = np.asarray(scores), np.asarray(absent)
    if scores.ndim == 2:
        return np.array([roc_areas(column, absent) for column in scores.T])
    gone, present = np.sort(scores[absent]), np.sort(scores[~absent])
    beaten = sum(np.searchsorted(present, gone, side).sum() for side in ("left", "right"))
    pairs = np.nan if np.isnan(scores).any() else len(gone) * len(present)
    return np.divide(beaten, 2 * pairs)


def measures_by_place(absent: np.ndarray, present: np.ndarray) -> list[float]:
    """Give ROC area, average precision and lift from the players at each place, the first first.

    The areas equal scikit-learn's. Counting by place spares each resample a sort.
    """
    found, reached = np.cumsum(absent), np.cumsum(absent + present)
    roc = present @ (found - absent / 2) / (found[-1] * present.sum())
    precision = absent @ (found / np.maximum(reached, 1)) / found[-1]
    in_top = np.interp(TOP_SHARE * reached[-1], np.r_[0, reached], np.r_[0, found])
    return [roc, precision, in_top / (TOP_SHARE * found[-1])]
