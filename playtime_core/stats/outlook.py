"""Strata of those who had about the same outlook, where too much differs to match on all of it.

The outlook is the log odds of the outcome, by a logistic model of the circumstances. Within its
strata, those circumstances tell no more of the outcome (it is a prognostic score).
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

ROUNDS = 6
WIDTH = 10  # Of a stratum in log odds, times the root of the rows: bias must shrink as noise does.


def crossed(*columns: ArrayLike) -> np.ndarray:
    """Number the combinations of these columns' values from 0. A blank is a value too."""
    combined = np.zeros(1, np.int64)
    for column in columns:
        codes = np.asarray(column)
        if not np.can_cast(codes.dtype, np.int32):  # Small whole numbers serve as they are.
            codes = pd.factorize(codes, use_na_sentinel=False)[0]
        width = int(codes.max(initial=0)) - int(codes.min(initial=0)) + 1
        combined, kinds = pd.factorize(combined * width + codes)
    return combined.astype(np.min_scalar_type(len(kinds)))


def outlook(
    happened: np.ndarray, factors: Sequence[np.ndarray], rounds: int = ROUNDS
) -> np.ndarray:
    """The log odds of each row, as a sum of the effects of its factors' numbered values.

    Each effect has a standard normal prior. They are fitted a factor at a time, by Newton's steps.
    A library's solver stops on the mean loss, and so leaves a rare value's effect unfitted.
    """
    odds = np.full(len(happened), (happened.sum() + 1) / (len(happened) - happened.sum() + 1))
    hits = [np.bincount(values, happened, 1) for values in factors]
    effects = [np.zeros(len(own)) for own in hits]
    for _ in range(rounds):
        for values, seen, effect in zip(factors, hits, effects, strict=True):
            values, miss = values.astype(np.intp), 1 / (1 + odds)
            chance = odds * miss
            slope = seen - np.bincount(values, chance, len(effect)) - effect
            curvature = np.bincount(values, chance * miss, len(effect)) + 1
            step = (slope / curvature).clip(-1, 1)
            effect += step
            odds *= np.exp(step).take(values)
    return np.log(odds)


def like_strata(
    happened: np.ndarray, *, exact: Iterable[ArrayLike], factors: Sequence[np.ndarray]
) -> np.ndarray:
    """Number the strata of rows that agree in all that is `exact`, and nearly in their outlook."""
    kind = crossed(*exact)
    log_odds = outlook(happened, [kind, *factors])
    return crossed(kind, np.floor(log_odds * np.sqrt(len(happened)) / WIDTH)).astype(np.int64)
