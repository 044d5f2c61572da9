"""Sessions, retention by cohort, its projection, and differences between groups of players."""

from playtime_core.lazy import names_from

_HOMES = {
    "count_returns": "projecting",
    "describe_sessions": "sessions",
    "fit_sessions": "sessions",
    "group_sizes": "trials",
    "last_changes": "changes",
    "may_be_lost_rows": "changes",
    "newest_retention": "cohorts",
    "observed_median": "totals",
    "project_retention": "projecting",
    "results_of": "results",
    "weekly_figures": "changes",
    "who_is_new": "arrivals",
}
__all__ = list(_HOMES)
__getattr__ = names_from(__name__, _HOMES)
