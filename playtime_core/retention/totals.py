"""How long new players play in all, when some are still playing."""

import warnings

import numpy as np
import pandas as pd
from scipy.stats import CensoredData, ecdf

from playtime_core.stats import ALPHA, Interval


def observed_median(totals: pd.DataFrame) -> Interval:
    """The `hours` within which half stop, where a `censored` total is still growing.

    It is Kaplan and Meier's, with the limits of Brookmeyer and Crowley (1982) on the log-log scale.
    A figure that lies beyond the hours seen is NaN.
    """
    if totals.empty:
        return Interval(np.nan, np.nan, np.nan)
    curve = ecdf(CensoredData.right_censored(totals["hours"], totals["censored"])).sf
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # A share of 0 or 1 has no such limits.
        band = curve.confidence_interval(1 - ALPHA, method="log-log")

    def halved_at(shares: np.ndarray) -> float:
        shares = np.where(np.isnan(shares), curve.probabilities, shares)
        hours = curve.quantiles[shares <= 0.5 + 1e-9]
        return float(hours[0]) if len(hours) else np.nan

    return Interval(*(halved_at(side.probabilities) for side in (curve, band.low, band.high)))
