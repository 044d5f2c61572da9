"""What the absence models see: features that any log gives, none from the future."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from playtime_core.errors import InputError
from playtime_core.risk.cohorts import Cohort

EVENTS_KEPT = 20  # By count, and as many again by share.
# The name of each feature that is a column of a cohort. Stored models go by these names.
_OF_COHORT = {
    "days_since_last_seen": "days since last seen",
    "active_days": "active days",
    "total_events": "total events",
    "event_types": "event types",
    "days_since_first_seen": "days since first seen",
    "trend": "trend",
    "progress": "progress",
    "hours_played": "hours played",
    "active_days_in_the_window_before": "active days in the window before",
    "recent_activity": "recent activity",
    "long_term_activity": "long term activity",
    "usual_gap_in_days": "usual gap in days",
    "usual_gaps_since_last_seen": "usual gaps since last seen",
}
_GENERAL = _OF_COHORT | {"events_per_active_day": "events per active day"}
_OF_EVENT = {"count": "count of '{}'", "share": "share of '{}'"}
_WHOLE_NUMBERS = {
    "days_since_last_seen",
    "days_since_first_seen",
    "active_days",
    "active_days_in_the_window_before",
    "total_events",
    "event_types",
    "count",
}


class Feature(NamedTuple):
    """Its `kind` is a general one, such as "active_days", or the "count" or "share" of `event`."""

    kind: str
    event: str | None = None

    @property
    def name(self) -> str:
        """What tables and stored models call it. Look a name up in `features_by_name`."""
        if self.event is None:
            return _GENERAL[self.kind]
        return _OF_EVENT[self.kind].format(self.event)

    @property
    def is_whole_number(self) -> bool:
        return self.kind in _WHOLE_NUMBERS


def features_by_name(events: Sequence[str]) -> dict[str, Feature]:
    """Every column that `absence_features` can give with these events."""
    features = [Feature(kind) for kind in _GENERAL]
    features += [Feature(kind, event) for kind in _OF_EVENT for event in events]
    return {feature.name: feature for feature in features}


def screen_events(cohort: Cohort) -> list[str]:
    """Name the events whose count or share differs most between absent and present players.

    Screening (by the F statistic, on the sparse counts) keeps the models' table narrow, so that
    a log with thousands of event types is never made dense. A log with few keeps them all.
    """
    from sklearn.feature_selection import f_classif  # Only now: scoring needs none of it.

    totals = cohort.features["total_events"].to_numpy()
    kept: set[int] = set()
    places = cohort.nameable()
    for values in (cohort.counts, sparse.diags(1 / totals) @ cohort.counts):
        with warnings.catch_warnings(action="ignore"):  # A constant column has no F statistic.
            strength = np.nan_to_num(f_classif(values.sqrt(), cohort.absent)[0])
        kept.update(places[np.argsort(-strength[places], kind="stable")[:EVENTS_KEPT]])
    return list(cohort.events[sorted(kept)])


def absence_features(cohort: Cohort, events: Sequence[str]) -> pd.DataFrame:
    """Give a column a feature, named in plain words, with the count and share of each of `events`.

    `trend` runs from -1 (all activity at the start of the period) to 1 (all at its end). Unknown
    progress counts as 0, so that every player meets exactly one rule. Ratios are rounded, so that
    the rules' thresholds are short.
    """
    if unknown := cohort.features.columns.difference([*_OF_COHORT, "last_seen"]).to_list():
        raise InputError(
            f"The models cannot use {unknown[0]!r}: a kept model must find each of its features in "
            "a newer log. You can drop features, or add the fact to the log as an event."
        )
    general = cohort.features.filter(list(_OF_COHORT)).fillna(0).round({"trend": 2})
    total = general["total_events"]
    general["events_per_active_day"] = (total / general["active_days"]).round(1)
    counts = pd.DataFrame(cohort.counts_of(events).toarray(), general.index, events)
    shares = counts.div(total, axis="index").round(4)
    return pd.concat(
        [
            general.rename(columns=_GENERAL),
            counts.rename(columns=lambda event: Feature("count", event).name),
            shares.rename(columns=lambda event: Feature("share", event).name),
        ],
        axis="columns",
    ).astype(float)
