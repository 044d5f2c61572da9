"""Who will be absent after a given day: features, rolling tests, and a model that can be kept.

Scoring needs no scikit-learn.
"""

from playtime_core.lazy import names_from

_HOMES = {
    "backtest": "rolling",
    "by_date": "forecast_quality",
    "calibration": "forecast_quality",
    "count_absent": "cohorts",
    "detectable_effect": "holding_out",
    "hold_out": "holding_out",
    "judge": "forecast_quality",
    "known_cohorts": "earlier_cohorts",
    "left_out": "earlier_cohorts",
    "obstacle": "earlier_cohorts",
    "rank_players": "listing",
    "ranking_curves": "forecast_quality",
    "risk_bands": "holding_out",
    "roc_areas": "ranking",
    "rule_rates": "forecast_quality",
}
__all__ = list(_HOMES)
__getattr__ = names_from(__name__, _HOMES)
