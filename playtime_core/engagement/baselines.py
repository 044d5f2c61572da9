"""What a tree has to beat: guessing, the commonest label, and the activity quartile alone."""

import numpy as np
import pandas as pd

from playtime_core.engagement.cohorts import Cohort
from playtime_core.engagement.labels import LABELS

GUESSING = "random guessing"
MAJORITY = "majority class"
QUARTILE = "quartile alone"
FUTURE_QUARTILE = "label's quartile (uses the future)"


def baseline_probabilities(
    training: Cohort, test: Cohort, *, majority: str
) -> dict[str, np.ndarray]:
    """Give each baseline's players × labels probabilities for `test`, learnt from `training`.

    The fair quartile ranks a player among everyone active in the first period. The label's own
    quartile ranks them among those who come back, which nobody can know at the time: it measures
    only how much of the label the definition gives away.
    """
    classes = np.array(LABELS)
    shares = (training.labels[:, None] == classes).mean(axis=0)
    return {
        GUESSING: np.tile(shares, (len(test), 1)),
        MAJORITY: np.tile(classes == majority, (len(test), 1)).astype(float),
        QUARTILE: _look_up(training, training.features["quartile"], test.features["quartile"]),
        FUTURE_QUARTILE: _look_up(training, training.outcomes["first"], test.outcomes["first"]),
    }


def even_guesses(labels: np.ndarray) -> dict[str, np.ndarray]:
    """Give random guessing (Section 5) its expected result: each guess for a third of each label.

    One lucky or unlucky draw would only blur the comparison. Resampling restores the spread.
    """
    return {GUESSING: pd.Series(labels).groupby(labels).cumcount().to_numpy() % len(LABELS)}


def _look_up(training: Cohort, known: pd.Series, asked: pd.Series) -> np.ndarray:
    """Give the labels' shares among the training players of each asked quartile."""
    shares = pd.crosstab(known.to_numpy(), training.labels, normalize="index")
    shares = shares.reindex(columns=list(LABELS), fill_value=0)
    return shares.reindex(asked.to_numpy(), fill_value=1 / len(LABELS)).to_numpy()
