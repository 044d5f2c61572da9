"""Weibull models of total playtime, after Sifa, Bauckhage and Drachen (2014)."""

from playtime_core.weibull.audiences import two_audiences
from playtime_core.weibull.comparison import compare_families
from playtime_core.weibull.curves import (
    hazard_curve,
    hourly_histogram,
    probability_plot,
    survival_curve,
)
from playtime_core.weibull.filters import as_published, count_filters
from playtime_core.weibull.fitting import WeibullFit, fit_games, fit_weibull
from playtime_core.weibull.goodness import goodness_of_fit
from playtime_core.weibull.mixtures import MixtureFit, fit_mixture, fit_mixtures
from playtime_core.weibull.shares import playtime_shares

__all__ = [
    "MixtureFit",
    "WeibullFit",
    "as_published",
    "compare_families",
    "count_filters",
    "fit_games",
    "fit_mixture",
    "fit_mixtures",
    "fit_weibull",
    "goodness_of_fit",
    "hazard_curve",
    "hourly_histogram",
    "playtime_shares",
    "probability_plot",
    "survival_curve",
    "two_audiences",
]
