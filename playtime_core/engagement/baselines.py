"""What a tree has to beat: guessing, the commonest label, and rules on activity alone."""

import numpy as np
import pandas as pd

from playtime_core.engagement.cohorts import Cohort

GUESSING = "random guessing"
MAJORITY = "majority class"
QUARTILE = "quartile alone"
THRESHOLD = "one threshold"
FUTURE_QUARTILE = "label's quartile (uses the future)"


def baseline_probabilities(
    training: Cohort, test: Cohort, *, majority: str
) -> dict[str, np.ndarray]:
    """Give each baseline's players × labels probabilities for `test`, learnt from `training`.

    The fair quartile and the threshold rank a player among everyone active in the first period.
    The label's own quartile ranks them among those who come back, which nobody can know at the
    time: it measures only how much of the label the definition gives away.
    """
    labels, classes = pd.factorize(training.players["label"], sort=True)
    known, asked = training.players, test.players
    cut = best_threshold(known["percentile"].to_numpy(), labels)
    return {
        GUESSING: np.tile(np.bincount(labels) / len(labels), (len(test), 1)),
        MAJORITY: np.tile(classes == majority, (len(test), 1)).astype(float),
        QUARTILE: _look_up(labels, known["quartile"], asked["quartile"]),
        THRESHOLD: _look_up(labels, known["percentile"] > cut, asked["percentile"] > cut),
        FUTURE_QUARTILE: _look_up(labels, known["own_group"], asked["own_group"]),
    }


def best_threshold(values: np.ndarray, labels: np.ndarray) -> float:
    """The cut at which one label for each side gets the most players right, midway in its gap."""
    distinct, place = np.unique(values, return_inverse=True)
    counts = [np.bincount(place, labels == label) for label in np.unique(labels)]
    below = np.column_stack(counts).cumsum(axis=0)
    best = (below.max(axis=1) + (below[-1] - below).max(axis=1)).argmax()
    return float(distinct[best : best + 2].mean())


def even_guesses(labels: np.ndarray) -> dict[str, np.ndarray]:
    """Give random guessing (Section 5) its expected result: each guess as often for each label.

    One lucky or unlucky draw would only blur the comparison. Resampling restores the spread.
    """
    classes, guesses = np.unique(labels), np.empty(len(labels), np.int64)
    for label in classes:
        players = np.flatnonzero(labels == label)
        guesses[players] = np.arange(len(players)) % len(classes)
    return {GUESSING: guesses}


def _look_up(labels: np.ndarray, known: pd.Series, asked: pd.Series) -> np.ndarray:
    """Give the numbered labels' shares among the training players of each asked group."""
    group, groups = pd.factorize(known)
    counts = np.zeros((len(groups) + 1, labels.max() + 1))
    np.add.at(counts, (group, labels), 1)
    counts[-1] = 1  # For a group that no training player is in.
    return (counts / counts.sum(axis=1, keepdims=True))[groups.get_indexer(asked)]
