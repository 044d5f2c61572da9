"""Who will be absent after a given day: features, rolling tests, and a model that can be kept.

Scoring needs no scikit-learn.
"""

from playtime_core.lazy import names_from

_HOMES = {
    "backtest": "rolling",
    "by_date": "judging",
    "calibration": "judging",
    "judge": "judging",
    "known_cohorts": "known",
    "left_out": "known",
    "obstacle": "known",
    "rank_players": "listing",
    "ranking_curves": "judging",
    "roc_areas": "ranking",
    "rule_rates": "judging",
}
__all__ = list(_HOMES)
__getattr__ = names_from(__name__, _HOMES)
