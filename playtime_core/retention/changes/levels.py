"""Among a game's levels, the few that may have become harder or easier."""

import numpy as np
import pandas as pd

from playtime_core.log import EventLog, day_numbers
from playtime_core.retention.changes.events import FEWEST_TIMES, LEAST_SCORE
from playtime_core.retention.changes.groups import Groups
from playtime_core.retention.changes.measures import (
    FEWEST_DAYS,
    LEVEL,
    Measure,
    Totals,
    likenesses_of,
    root_of_ratio,
    share_dispersion,
    share_measure,
    watched_days,
)
from playtime_core.stats.steps import rough_scores
from playtime_core.words import plain_number

MOST_LEVELS = 5


def level_measures(log: EventLog, groups: Groups, first: int) -> tuple[list[Measure], int]:
    """The share who win at their first try, by that try's day, for the levels worth a test.

    It also gives the number of series seen.
    """
    days = watched_days(log)
    if len(days) < FEWEST_DAYS or not all(log.attempt_ends()):
        return [], 0
    tries = log.attempts.dropna(subset="level")
    tries = tries[np.isin(day_numbers(tries["first_tried"]), days)]
    tries = tries[tries.groupby("level")["won_first"].transform("sum") >= FEWEST_TIMES]
    level, names = pd.factorize(tries["level"], sort=True)
    player, won = tries["player"].to_numpy(), tries["won_first"].to_numpy(bool)
    place = days.searchsorted(day_numbers(tries["first_tried"]))

    scores = _scores(level, place, won, days, first) if len(names) else np.empty(0)
    best = np.argsort(-scores, kind="stable")[:MOST_LEVELS]
    measures = []
    for number in best[scores[best] >= LEAST_SCORE]:
        name, own = names[number], level == number
        title = f"{LEVEL}{name if isinstance(name, str) else plain_number(name)}"
        likenesses = likenesses_of(groups, player[own])
        measures.append(share_measure(title, days, player[own], place[own], won[own], likenesses))
    return measures, len(names) * len(groups.names)


def _scores(
    level: np.ndarray, place: np.ndarray, won: np.ndarray, days: np.ndarray, first: int
) -> np.ndarray:
    """A rough score for each level, among everyone."""
    cell, size = level * len(days) + place, (level.max() + 1) * len(days)
    wins, tries = (
        np.bincount(cell, amounts, size).reshape(-1, len(days)) for amounts in (won, None)
    )
    rates = wins.sum(axis=1, keepdims=True) / tries.sum(axis=1, keepdims=True)
    scaled = root_of_ratio(Totals(wins, rates * tries), share_dispersion(rates**2, rates))
    return rough_scores(days, *scaled, first=first)
