"""Predicting disengagement from an event log, after Xie, Kudenko, Devlin and Cowling (2014)."""

from playtime_core.engagement.absence import cross_validate_absence, fit_absence_models
from playtime_core.engagement.absence_scores import (
    calibration_table,
    ranking_curves,
    score_forecast,
)
from playtime_core.engagement.cohorts import build_cohort
from playtime_core.engagement.labels import label_engagement
from playtime_core.engagement.metrics import score_trials
from playtime_core.engagement.protocol import PaperProtocol
from playtime_core.engagement.rules import absence_rules, players_at_risk
from playtime_core.engagement.study import prepare_study
from playtime_core.engagement.variants import cross_validate_variants

__all__ = [
    "PaperProtocol",
    "absence_rules",
    "build_cohort",
    "calibration_table",
    "cross_validate_absence",
    "cross_validate_variants",
    "fit_absence_models",
    "label_engagement",
    "players_at_risk",
    "prepare_study",
    "ranking_curves",
    "score_forecast",
    "score_trials",
]
