"""Predicting disengagement from an event log, after Xie, Kudenko, Devlin and Cowling (2014)."""

from playtime_core.lazy import names_from

_HOMES = {
    "Cohort": "cohorts",
    "PaperProtocol": "protocol",
    "Trial": "metrics",
    "activity_group": "labels",
    "best_threshold": "baselines",
    "cross_validate_variants": "variants",
    "describe_periods": "periods",
    "label_engagement": "labels",
    "prepare_study": "study",
    "score_trials": "metrics",
}
__all__ = list(_HOMES)
__getattr__ = names_from(__name__, _HOMES)
