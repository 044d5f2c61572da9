"""What the absence models see: features that any log gives, none from the future."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from playtime_core.errors import InputError
from playtime_core.risk.cohorts import Cohort

EVENTS_KEPT = 20  # By count, and as many again by share.
_GENERAL = (
    "days_since_last_seen",
    "active_days",
    "total_events",
    "event_types",
    "days_since_first_seen",
    "trend",
    "progress",
    "hours_played",
    "active_days_in_the_window_before",
    "recent_activity",
    "long_term_activity",
    "usual_gap_in_days",
    "usual_gaps_since_last_seen",
)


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
    if unknown := cohort.features.columns.difference([*_GENERAL, "last_seen"]).to_list():
        raise InputError(
            f"The models cannot use {unknown[0]!r}: a kept model must find each of its features in "
            "a newer log. You can drop features, or add the fact to the log as an event."
        )
    general = cohort.features.filter(_GENERAL).fillna(0).round({"trend": 2})
    general = general.rename(columns=lambda name: name.replace("_", " "))
    total = general["total events"]
    general["events per active day"] = (total / general["active days"]).round(1)
    counts = pd.DataFrame(cohort.counts_of(events).toarray(), general.index, events)
    shares = counts.div(total, axis="index").round(4)
    return pd.concat(
        [
            general,
            counts.rename(columns="count of '{}'".format),
            shares.rename(columns="share of '{}'".format),
        ],
        axis="columns",
    ).astype(float)


def feature_names(events: Sequence[str]) -> list[str]:
    """Name every column that `absence_features` can give with these events."""
    general = [name.replace("_", " ") for name in _GENERAL] + ["events per active day"]
    return general + [f"{kind} of '{event}'" for kind in ("count", "share") for event in events]


def is_whole_number(feature: str) -> bool:
    """Tell whether a column of `absence_features` counts days or events."""
    return feature.startswith(
        ("count of ", "days since ", "active days", "total events", "event types")
    )
