"""Whom a figure by day N is of, and whether the newest of those players differ from the rest."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import stdtr

from playtime_core.stats.intervals import FEWEST_PLAYERS
from playtime_core.stats.multiplicity import ALPHA, holm

COHORT_DAYS = 7  # A week holds each weekday once.
DATES = ["first_install", "last_install", "newest_from"]
COLUMNS = ["day", *DATES, "newest_players", "newest", "earlier", "p_value"]


def compare_newest(day_0: np.ndarray, figures: Iterable[tuple[int, np.ndarray]]) -> pd.DataFrame:
    """By `day` N, from each player's day 0 (counted from 1970) and their value, or NaN, on each N.

    The players with a value came from `first_install` to `last_install`. The `newest_players` came
    in the last week of those dates, which begins at `newest_from`. Their mean is `newest`, and that
    of the rest `earlier`. The `p_value` allows for the number of days, and says if it `differs`.
    """
    rows = [{"day": day} | _compared(day_0, values) for day, values in figures]
    table = pd.DataFrame(rows, columns=COLUMNS).set_index("day").astype(float)
    for name in DATES:
        table[name] = pd.to_datetime(table[name], unit="D")
    table["p_value"] = holm(table["p_value"])
    return table.assign(differs=table["p_value"] <= ALPHA)


def _compared(day_0: np.ndarray, values: np.ndarray) -> dict[str, float]:
    is_known = ~np.isnan(values)
    day_0, values = day_0[is_known], values[is_known]
    if not len(values):
        return {}
    first, last = day_0.min(), day_0.max()
    found = {"first_install": first, "last_install": last}
    is_newest = day_0 > last - COHORT_DAYS
    sides = [is_newest, ~is_newest]
    if min(side.sum() for side in sides) < FEWEST_PLAYERS:
        return found
    newest, earlier = (values[side].mean() for side in sides)
    found |= {
        "newest_from": day_0[is_newest].min(),
        "newest_players": is_newest.sum(),
        "newest": newest,
        "earlier": earlier,
    }

    # One large spender misleads a pooled variance, and a cohort with none misleads its own.
    sampling = max(
        sum(values.var() / side.sum() for side in sides),
        sum(values[side].var() / side.sum() for side in sides),
    )
    sizes = np.bincount(day_0 - first)
    dates = np.flatnonzero(sizes)
    if len(dates) < COHORT_DAYS or not sampling:
        return found
    means = np.bincount(day_0 - first, values)[dates] / sizes[dates]
    weights = sizes[dates] / np.where(
        dates + first > last - COHORT_DAYS, is_newest.sum(), (~is_newest).sum()
    )
    luck = _daily_luck(means, sizes[dates], values.var()) * (weights**2).sum()
    freedom = 2 / 3 * (len(dates) - 1)  # That of a variance from successive differences.
    distance = abs(newest - earlier) / np.sqrt(sampling + luck)
    return found | {"p_value": 2 * stdtr(freedom, -distance)}


def _daily_luck(means: np.ndarray, sizes: np.ndarray, variance: float) -> float:
    """The variance of a date's mean beyond that of sampling its players.

    It is taken from the steps between neighbouring dates (von Neumann 1941), so that a lasting
    change does not pass for luck.
    """
    precision = 1 / (1 / sizes[1:] + 1 / sizes[:-1])
    excess = (precision * np.diff(means) ** 2 - variance).sum()
    return max(excess / (2 * precision.sum()), 0)
