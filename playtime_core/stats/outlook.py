"""Strata of those who had about the same outlook, where too much differs to match on all of it.

The outlook is the log odds of the outcome, by a logistic model of the circumstances. Within its
strata, those circumstances tell no more of the outcome (it is a prognostic score).
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit, logit

ROUNDS = 6
WIDTH = 10  # Of a stratum in log odds, times the root of the rows: bias must shrink as noise does.


def crossed(*columns: ArrayLike) -> np.ndarray:
    """Number the combinations of these columns' values from 0. A blank is a value too."""
    combined = np.zeros(1, np.int64)
    for column in columns:
        codes, values = pd.factorize(np.asarray(column), use_na_sentinel=False)
        combined, kinds = pd.factorize(combined * len(values) + codes)
    return combined.astype(np.min_scalar_type(len(kinds)))


def outlook(
    happened: np.ndarray, factors: Sequence[np.ndarray], rounds: int = ROUNDS
) -> np.ndarray:
    """The log odds of each row, as a sum of the effects of its factors' numbered values.

    Each effect has a standard normal prior. They are fitted a factor at a time, by Newton's steps.
    A library's solver stops on the mean loss, and so leaves a rare value's effect unfitted.
    """
    log_odds = np.full(len(happened), logit((happened.sum() + 1) / (len(happened) + 2)))
    effects = [np.zeros(int(values.max(initial=0)) + 1) for values in factors]
    for _ in range(rounds):
        for values, effect in zip(factors, effects, strict=True):
            values, chance = values.astype(np.intp), expit(log_odds)
            slope = np.bincount(values, happened - chance, len(effect)) - effect
            curvature = np.bincount(values, chance * (1 - chance), len(effect)) + 1
            step = (slope / curvature).clip(-1, 1)
            effect += step
            log_odds += step[values]
    return log_odds


def like_strata(
    happened: np.ndarray, *, exact: Iterable[ArrayLike], factors: Sequence[np.ndarray]
) -> np.ndarray:
    """Number the strata of rows that agree in all that is `exact`, and nearly in their outlook."""
    kind = crossed(*exact)
    log_odds = outlook(happened, [kind, *factors])
    return crossed(kind, np.floor(log_odds * np.sqrt(len(happened)) / WIDTH)).astype(np.int64)
