"""Where players leave, and what goes with staying."""

from playtime_core.lazy import names_from

_HOMES = {
    "compare_segments": "segment_differences",
    "early_signs": "signs",
    "first_days": "signs",
    "lacks_order": "steps",
    "largest_spenders": "revenue",
    "last_events": "last_sessions",
    "level_funnel": "funnels",
    "newest_revenue": "revenue",
    "revenue_table": "revenue",
    "segment_revenue": "revenue",
    "segments_of": "segments",
    "step_funnel": "steps",
}
__all__ = list(_HOMES)
__getattr__ = names_from(__name__, _HOMES)
