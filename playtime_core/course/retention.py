"""The exercises of the retention notebooks, in their order."""

import numpy as np
import pandas as pd

from playtime_core import compare_groups, fit_games, fit_retention, read_events, retention_table
from playtime_core.course.exercises import exercise
from playtime_core.retention.curves import RetentionCurve

START = pd.Timestamp("2024-03-01")
CLOCK = np.array([540, 550, 575, 660, 665, 1200])  # Minutes after midnight.
YEARS = [1, 0.869, 0.743, 0.653, 0.593, 0.551, 0.517, 0.491]


@exercise(
    "a list of two counts: sessions, and minutes",
    "a session lasts from its first event to its last, and a lone event is a session too.",
)
def sessions_and_minutes() -> list[int]:
    return [3, 40]


@exercise("a number of minutes", "a pause that ends no session counts as play.")
def minutes_at_two_hours() -> int:
    return round(my_minutes(CLOCK, 120))


@exercise(
    "a list of two medians in hours: knowing who is still playing, and not",
    "take the fitted `median_hours`, with the column `censored` and then without it.",
)
def two_medians() -> list[float]:
    forty = pd.DataFrame({"game": "G", "hours": range(1, 41), "censored": [True, False] * 20})
    return [fit_games(one).at["G", "median_hours"] for one in (forty, forty[["game", "hours"]])]


@exercise(
    "a number of minutes",
    "add up the pauses that end no session. Only one that is longer than the gap does.",
    cases=[(np.array([0, 5, 12, 100, 104]), 30), (np.array([0, 20, 41, 50, 300]), 20)],
)
def my_minutes(times: np.ndarray, gap: float) -> float:
    events = pd.DataFrame({"player": "A", "time": START + pd.to_timedelta(times, unit="min")})
    return 60 * read_events(events, session_gap_minutes=gap).players.at["A", "hours"]


@exercise(
    "a list of two counts: the retained, and the players who count",
    "find the date of each player's day 2. Has it come, and did they play on that very date?",
)
def on_day_2() -> list[int]:
    return [2, 3]


@exercise(
    "a list of two counts: the retained, and the players who count",
    "any later day will do now, but a player's day 2 must still have come.",
)
def on_or_after_day_2() -> list[int]:
    return [3, 3]


@exercise("a share, from 0 to 1", "she also divides by D, and by the six newcomers.")
def careless_share() -> float:
    return 2 / (4 + 6)


@exercise(
    "a share, from 0 to 1",
    "count play on exactly the first date plus `day`, among those for whom that date has come.",
    cases=[
        ([[1, 2], [1, 3], [2, 3, 4], [4]], 1),
        ([[1, 4], [1, 2, 9], [3, 6], [6, 9], [7, 8], [2]], 3),
    ],
)
def my_retention(players: list[list[int]], day: int) -> float:
    dates = pd.Series(players).explode().map(lambda date: f"2024-03-{date:02}")
    rows = dates.rename("date").rename_axis("player").reset_index()
    return retention_table(rows, days=[day], cohort=None)["share"].iloc[0]


@exercise("a share, from 0 to 1", "work out the fraction for each night, and multiply all four.")
def left_after_four() -> float:
    return my_survival(1, 1, 4)


@exercise("a share, from 0 to 1", "fit the model `sbg` to all eight shares, the first included.")
def left_after_twelve() -> float:
    return float(fit_retention(YEARS, model="sbg").predict(12))


@exercise("a share, from 0 to 1", "each year keeps the same share of those who are left.")
def left_if_steady() -> float:
    return YEARS[1] ** 12


@exercise(
    "a share, from 0 to 1",
    "multiply one fraction for each night, from t = 1 up to and including the last.",
    cases=[(0.7, 3.8, 12), (2.0, 0.5, 1), (1.5, 2.0, 0)],
)
def my_survival(alpha: float, beta: float, nights: int) -> float:
    return float(RetentionCurve("sbg", {"alpha": alpha, "beta": beta}).predict(nights))


@exercise(
    "a difference of shares, such as 0.1 for ten points",
    "add both groups' terms under the root, and remember the factor for 95%.",
)
def margin() -> float:
    return 1.96 * np.sqrt((0.20 * 0.80 + 0.23 * 0.77) / 1000)


@exercise(
    "a difference of shares, such as 0.1 for ten points", "the players stand under a square root."
)
def margin_of_larger() -> float:
    return margin() / 2


@exercise(
    "a list of two counts: intervals that miss zero, and clear differences",
    "an interval can miss zero on either side. The column `differs` says what is clear.",
)
def false_alarms() -> list[int]:
    tosses = pd.DataFrame(np.random.default_rng(0).random((2000, 100)) < 0.5)
    noise = compare_groups(tosses.assign(group=np.repeat(["old", "new"], 1000)))
    return [((noise["low"] > 0) | (noise["high"] < 0)).sum(), noise["differs"].sum()]


@exercise(
    "a list of the interval's low and high ends",
    "each group grows by two players, in its share and under the root. Take new less old.",
    cases=[(2, 10, 9, 12), (0, 20, 3, 15)],
)
def my_interval(old_back: int, old_players: int, new_back: int, new_players: int) -> list[float]:
    back = np.r_[np.arange(old_players) < old_back, np.arange(new_players) < new_back]
    group = np.repeat(["old", "new"], [old_players, new_players])
    found = compare_groups(pd.DataFrame({"group": group, "back": back}), control="old")
    return list(found.iloc[1][["low", "high"]])


@exercise("a number", "the mean is 10,200. Divide the shortfall by its square root.")
def sampling_errors() -> float:
    return 300 / 10_200**0.5


@exercise("a number", "the days lie 200, 400, 400 and 200 from their mean.")
def daily_errors() -> float:
    return 300 / (400_000 / 3) ** 0.5


@exercise(
    "a position",
    "a side's sum of squares is its length times its variance. The new level has its first day.",
    cases=[(np.array([9, 8, 10, 4, 5]),), (np.array([1, 2, 1, 2, 1, 4, 3, 9]),)],
)
def my_step(days: np.ndarray) -> int:
    before = np.arange(1, len(days))
    excess = (days - days.mean()).cumsum()[:-1]
    return int(before[np.argmax(excess**2 / (before * (len(days) - before)))])
