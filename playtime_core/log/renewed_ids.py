"""Installs that are no new players, as when an update gives players new ids and keeps their saves.

Such ids begin in mid-game, at all sorts of levels, and many come within a few days. A game that
lets some skip its first levels does so every day, and a change of its first level moves all alike.
"""

import numpy as np
import pandas as pd

from playtime_core.log.handovers import CROWDED, FEWEST_IDS

LEAST_SCORE = 4  # The z of a day's share of installs that begin in mid-game.
TIMES_USUAL = 3


def find_renewed(installs: pd.DataFrame) -> np.ndarray:
    """Mark them, in the table of `newcomers.installs`."""
    known = installs.dropna(subset=["logged", "least_level"])
    nobody = np.zeros(len(installs), bool)
    if known.empty:
        return nobody
    level, day = known["least_level"], known["logged"].dt.normalize()
    is_late = level > level.mode().iloc[0]
    days = is_late.groupby(day).agg(["sum", "size", "mean"])
    usual = days["mean"].median() * days["size"]
    is_burst = days["sum"] > np.maximum(
        usual + LEAST_SCORE * np.sqrt(usual + 1), TIMES_USUAL * usual
    )
    found = level[is_late & day.map(is_burst)]
    if len(found) < FEWEST_IDS or found.value_counts().iloc[0] > CROWDED * len(found):
        return nobody
    return installs.index.isin(found.index)


def renewed_sentences(installed: pd.Series) -> list[str]:
    """From the times of those installs."""
    if installed.empty:
        return []
    return [
        f"From {installed.min():%Y-%m-%d} to {installed.max():%Y-%m-%d}, {len(installed):,} ids "
        "have an install but begin in mid-game, and are not counted as new players. If players "
        "were given new ids, their old ids seem to stop, and retention is too low."
    ]
