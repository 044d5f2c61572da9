"""The exercises of the leaving notebooks, in their order."""

import numpy as np

from playtime_core.course.exercises import exercise

_SHARE = "a share, from 0 to 1"


@exercise(_SHARE, "the two who are still playing count neither way at level 2.")
def share_at_3() -> float:
    return my_share(np.array([2, 3]), np.array([8, 3]))


@exercise(_SHARE, "it divides by everyone who began.")
def share_so_far() -> float:
    return 0.3


@exercise(
    _SHARE,
    "at each level, divide those who passed by those who passed or stopped. Then multiply.",
    cases=[(np.array([1, 4, 0]), np.array([9, 4, 3])), (np.array([5]), np.array([15]))],
)
def my_share(stopped: np.ndarray, passed: np.ndarray) -> float:
    return float(np.prod(1 - stopped / (stopped + passed)))


@exercise("a ratio", "compare the two shares, and not the two counts.")
def crash_ratio() -> float:
    return 4.0


@exercise("a number of players", "first find how many of the 50 would crash at the others' rate.")
def extra_crashes() -> float:
    return 7.5


@exercise(
    "a ratio",
    "divide the event's share of the first list by its share of the second.",
    cases=[("a", list("aab"), list("abbbbb")), ("b", list("ab"), list("abb"))],
)
def my_ratio(event: str, of_leavers: list[str], of_others: list[str]) -> float:
    return of_leavers.count(event) * len(of_others) / (of_others.count(event) * len(of_leavers))


@exercise("a difference of shares, such as 0.1 for ten points", "add up the two rows first.")
def plain_gap() -> float:
    return 0.24


@exercise("a number of players", "two points are a difference of 0.02.")
def players_an_arm() -> float:
    return 8242.5


@exercise(
    "a difference of shares",
    "a row in which nearly everyone did the same says little, and gets little weight.",
    cases=[(np.array([[50, 30, 50, 20], [2, 2, 98, 10]]),), (np.array([[10, 5, 30, 6]]),)],
)
def my_gap(rows: np.ndarray) -> float:
    did, did_stay, rest, rest_stay = rows.T
    return ((did_stay * rest - rest_stay * did) / (did + rest)).sum() / (
        did * rest / (did + rest)
    ).sum()


@exercise(
    "a list of two shares, from 0 to 1: of the payers, and of the others",
    "the others include the 800 who left before day 3.",
)
def payers_and_others() -> list[float]:
    return [0.4, 60 / 950]


@exercise(_SHARE, "first find the chance that none of them does.")
def any_false_alarm() -> float:
    return 1 - 0.95**20


@exercise(
    "a count",
    "once one fails, no later one is clear, whatever its own limit.",
    cases=[(np.array([0.04, 0.01, 0.03]),), (np.array([0.02, 0.001, 0.045]),)],
)
def my_clear(p_values: np.ndarray) -> int:
    adjusted = np.maximum.accumulate(np.sort(p_values) * np.arange(len(p_values), 0, -1))
    return int((adjusted <= 0.05).sum())


@exercise(
    "a list of two numbers: the payers, and the revenue for each new player",
    "the refund undoes one payment, and all 100 players count.",
)
def payers_and_revenue() -> list[float]:
    return [3, 0.95]


@exercise("an amount", "the refund still counts, and there are 99 players now.")
def without_largest() -> float:
    return 7 / 99


@exercise(
    "an amount",
    "include the day itself, and leave out the players who have not reached it.",
    cases=[(np.array([[0, 4, 1], [2, 0, np.nan], [9, np.nan, np.nan]]), day) for day in (0, 1)],
)
def my_revenue(paid: np.ndarray, day: int) -> float:
    return float(paid[~np.isnan(paid[:, day]), : day + 1].sum(axis=1).mean())
