"""Weibull models of total playtime, after Sifa, Bauckhage and Drachen (2014)."""

from playtime_core.weibull.filters import as_published, count_filters
from playtime_core.weibull.fitting import WeibullFit, fit_games, fit_weibull

__all__ = ["WeibullFit", "as_published", "count_filters", "fit_games", "fit_weibull"]
