"""Random samples of a cohort: the paper's balanced ones, and ones at natural class shares."""

from dataclasses import replace

import numpy as np
import pandas as pd

from playtime_core.engagement.cohorts import Cohort
from playtime_core.engagement.labels import LABELS


def label_counts(cohort: Cohort) -> pd.Series:
    """Count the players of each of the three labels."""
    return cohort.outcomes["label"].value_counts().reindex(list(LABELS), fill_value=0)


def balanced_sample(cohort: Cohort, *, per_class: int, seed: int) -> Cohort:
    """Draw `per_class` players of each label, or as many as the smallest has (Section 4.3)."""
    rng = np.random.default_rng(seed)
    size, labels = min(per_class, label_counts(cohort).min()), cohort.labels
    rows = [rng.choice(np.flatnonzero(labels == label), size, replace=False) for label in LABELS]
    return cohort.take(np.sort(np.concatenate(rows)))


def natural_sample(cohort: Cohort, *, max_players: int, seed: int) -> Cohort:
    """Draw at most `max_players`, without regard to their outcomes."""
    order = np.random.default_rng(seed).permutation(len(cohort))
    return cohort.take(np.sort(order[:max_players]))


def shuffle_outcomes(cohort: Cohort, *, seed: int) -> Cohort:
    """Deal the outcomes out at random, so that nothing is left to learn."""
    order = np.random.default_rng(seed).permutation(len(cohort))
    return replace(cohort, outcomes=cohort.outcomes.iloc[order].set_axis(cohort.outcomes.index))
