"""The exercises of the disengagement notebooks, in their order."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import entropy

from playtime_core import C45Classifier, CFSSelector
from playtime_core.course.exercises import exercise
from playtime_core.engagement import activity_group, best_threshold, label_engagement
from playtime_core.risk import ranking_curves, roc_areas

FIRST = pd.Series([2, 5, 9, 14, 20, 31, 48, 90], index=list("ABCDEFGH"))
SECOND = pd.Series([30, 4, 12, 60, 10, 3, 25, 41], index=list("ABCDEFGH"))
TINY = pd.DataFrame({"relegated": list("yyynnnnn"), "declined": list("nnyynnnn")})
TINY_LABELS = np.repeat(["decreasing", "stable"], 4)


@exercise(
    "a list of eight labels, from A to H",
    "rank each period on its own. A move of one quartile is no change, whatever the counts do.",
)
def eight_labels() -> list[str]:
    return list(label_engagement(FIRST, SECOND))


@exercise(
    "a list of players' letters",
    "only six players are ranked now, in the first period too. Those who left have no label.",
)
def relabelled() -> set[str]:
    after = label_engagement(FIRST, SECOND.drop(["G", "H"]))
    return set(after.index[after != label_engagement(FIRST, SECOND)[after.index]])


@exercise(
    "a share, from 0 to 1",
    "keep the rows of the training pair, and divide by all its players, the absent included.",
)
def share_unlabelled(counts: pd.DataFrame) -> float:
    players = counts[counts["pair"] == "training"].groupby("label")["players"].sum()
    return float(players["absent"] / players.sum())


@exercise(
    "a quartile for each total, in their order",
    "count the players with strictly fewer events, so that equal players share a quartile.",
    cases=[(np.array([7, 1, 30, 4, 12]),), (np.array([3, 3, 3, 9, 1, 9, 20, 3]),)],
)
def my_quartiles(totals: np.ndarray) -> pd.Series:
    return activity_group(pd.Series(totals))


@exercise(
    "a number",
    "take every logarithm to base 2, and divide the gain by H(X).",
)
def gain_ratio() -> float:
    feature, label, both = (entropy(groups, base=2) for groups in ([3, 5], [4, 4], [3, 1, 4]))
    return (feature + label - both) / feature


@exercise("a number", "you need three values of U: each feature with the label, and the two.")
def merit_of_both() -> float:
    return CFSSelector().fit(TINY, TINY_LABELS).merit_


@exercise("a number", "what is U between a feature and its own copy?")
def merit_of_copies() -> float:
    return my_uncertainty(TINY["relegated"].to_numpy(), TINY_LABELS)


@exercise("a count of nodes", "fit the new tree to that sample, and count all its nodes.")
def nodes_at_25(samples: list[Any], p: Any) -> int:
    sample = samples[0]
    tree = C45Classifier(confidence=p.tree_confidence, min_leaf=25)
    return int(tree.fit(sample.counts, sample.labels).n_nodes_)


@exercise(
    "a number",
    "count each value of x, of y, and of the pairs. Divide by the sum of the two entropies.",
    cases=[
        (np.array(list("aaabbb")), np.array(list("uuvvvv"))),
        (np.array(list("aabbccdd")), np.array(list("uuuuvvvu"))),
    ],
)
def my_uncertainty(x: np.ndarray, y: np.ndarray) -> float:
    return CFSSelector().fit(pd.DataFrame({"x": x}), y).merit_


@exercise(
    "a list of recall, precision, F and accuracy, each from 0 to 1",
    "a player who is not decreasing, and is not called so, is a true negative.",
)
def four_measures() -> list[float]:
    return [2 / 2, 2 / 4, 4 / 6, 4 / 6]


@exercise(
    "a share, from 0 to 1",
    "score Decreasing against the other two. Calling a stable player increasing is no error there.",
)
def accuracy_of_halves() -> float:
    return 5 / 6


@exercise("a share, from 0 to 1", "of 100 players, count who is called decreasing, and who is.")
def precision_of_halves() -> float:
    return 10 / (10 + 80 / 2)


@exercise(
    "a number",
    "try the middle of every gap. Each side scores as many as its commonest label has.",
    cases=[
        (
            np.array([1, 2, 4, 8, 16, 32]),
            np.repeat(["increasing", "stable", "decreasing"], [2, 0, 4]),
        ),
        (
            np.array([40, 5, 90, 20, 10, 70, 30]),
            np.array(["stable", "increasing", "decreasing"])[[0, 1, 2, 0, 0, 2, 0]],
        ),
    ],
)
def my_threshold(activity: np.ndarray, labels: np.ndarray) -> float:
    return best_threshold(activity, labels)


@exercise("a number from 0 to 1", "pair each absent player with each present one. A tie is half.")
def roc_area() -> float:
    return 5.5 / 6


@exercise("a number", "square each player's error, and take the mean over all five.")
def halved_brier() -> float:
    return float(np.mean((np.array([9, 4, 4, 2, 0]) / 20 - [1, 1, 0, 0, 0]) ** 2))


@exercise(
    "a share, from 0 to 1", "count the recruits of each kind. Only recruits are in the study's log."
)
def absent_among_recruits() -> float:
    return 0.25 * 400 / (0.25 * 400 + 0.9 * 600)


@exercise(
    "a list of two shares: the tree's, and the rule's",
    "the share of the absent who are reached is the `recall`. Look where a fifth are contacted.",
)
def absent_reached(test: Any) -> list[float]:
    curves = ranking_curves(test.forecasts, points=5)
    return list(curves.groupby("model")["recall"].first()[["tree", "one-line rule"]])


@exercise(
    "a number from 0 to 1",
    "compare every absent player's score with every present one's. A tie is half.",
    cases=[
        (np.array([0.9, 0.2, 0.6, 0.4]), np.array([True, True, False, True])),
        (np.array([3, 3, 1, 7, 3, 0]), np.array([True, False, False, True, False, True])),
    ],
)
def my_roc_area(scores: np.ndarray, absent: np.ndarray) -> float:
    return float(roc_areas(scores, absent))


@exercise(
    "a list of two differences in days: for everyone, and for those who came back",
    "divide each group's days by its players, and then by those who came back. Take offer less "
    "control.",
)
def days_gained() -> list[float]:
    return [0.9 - 0.8, 3.0 - 4.0]


@exercise("a number of players", "most who came back would have anyway. Use the `difference`.")
def won_back(by_band: pd.DataFrame) -> float:
    rows = by_band.query("risk_band == 'middle' and outcome == 'came_back' and group == 'offer'")
    return float((rows["difference"] * rows["players"]).iloc[0])


@exercise("a number above 1", "both groups change in size. The list's length cancels.")
def factor_at_twentieth() -> float:
    return float(np.sqrt(0.2 * 0.8 / (0.05 * 0.95)))
