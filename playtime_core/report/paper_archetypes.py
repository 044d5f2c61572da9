"""Our four archetypes, set beside the four of Sifa et al. (2014)."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from playtime_core.report.intervals import Interval, resampled_interval

BY_PEAK, BY_MEDIAN = "paired by peak", "paired by median"
# The paper's game types, as the Steam store spells them.
PAPER_TYPES = {
    "z1": {"FPS", "Action", "Indie"},
    "z2": {"Free to Play"},
    "z3": {"Adventure", "Point & Click"},
}


def paper_pairings(archetypes: pd.DataFrame) -> dict[str, pd.Series]:
    """Ways to name the archetype that stands for each of z1 to z4, from an `archetype_table`.

    The paper tells z2 by its peak, so z2 is the one that peaks latest (or, with no peak, has the
    greatest shape), and the other three follow by ascending median. A peak inside the first hour
    is none that an hourly histogram would show, so then all four by median is as good a pairing.
    """
    roles, by_median = ["z1", "z2", "z3", "z4"], archetypes.sort_values("median_hours").index
    peaked = archetypes.sort_values(["peak_hours", "shape"]).index[-1]
    pairings = {BY_PEAK: pd.Series(by_median.drop(peaked).insert(1, peaked), roles)}
    if archetypes["peak_hours"].max() <= 1 and peaked != by_median[1]:
        pairings[BY_MEDIAN] = pd.Series(by_median, roles)
    return pairings


def type_lift(
    members: pd.Series, tags: pd.Series, types: Collection[str], *, resamples: int, seed: int
) -> Interval:
    """How many times as common any of `types` is among `members` as among all tagged games."""
    tags = tags.reindex(members.index)
    known = tags.map(len) > 0
    has_type = tags[known].map(lambda found: not set(found).isdisjoint(types)).astype(bool)
    if not (has_type.any() and members[known].any()):
        return Interval(np.nan, np.nan, np.nan)

    def lift(member: np.ndarray, typed: np.ndarray) -> float:
        return typed[member].mean() / typed.mean() if member.any() and typed.any() else np.nan

    return resampled_interval(lift, members[known], has_type, resamples=resamples, seed=seed)
