"""Sessions, retention by cohort, its projection, and differences between groups of players."""

from playtime_core.lazy import names_from

_HOMES = {
    "count_returns": "projecting",
    "daily_figures": "daily",
    "describe_sessions": "sessions",
    "effects_by_band": "offers",
    "fit_sessions": "sessions",
    "group_sizes": "trials",
    "horizon_outcomes": "offers",
    "newest_retention": "cohorts",
    "observed_median": "totals",
    "project_retention": "projecting",
    "results_of": "results",
    "search_changes": "changes.search",
    "who_is_new": "arrivals",
}
__all__ = list(_HOMES)
__getattr__ = names_from(__name__, _HOMES)
