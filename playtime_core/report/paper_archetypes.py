"""Our four archetypes, set beside the four of Sifa et al. (2014)."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from playtime_core.report.intervals import Interval, resampled_interval

# The paper's game types, as the Steam store spells them.
PAPER_TYPES = {
    "z1": {"FPS", "Action", "Indie"},
    "z2": {"Free to Play"},
    "z3": {"Adventure", "Point & Click"},
}


def paper_roles(archetypes: pd.DataFrame) -> pd.Series:
    """The name of the archetype that stands for each of z1 to z4, from an `archetype_table`.

    The paper tells z2 by its peak, so z2 is the one that peaks latest (or, with no peak, has the
    greatest shape). The other three are z1, z3 and z4 by ascending median.
    """
    peaked = archetypes.sort_values(["peak_hours", "shape"]).index[-1]
    short, middle, long = archetypes.drop(peaked).sort_values("median_hours").index
    return pd.Series({"z1": short, "z2": peaked, "z3": middle, "z4": long})


def type_lift(
    members: pd.Series, tags: pd.Series, types: Collection[str], *, rounds: int, seed: int
) -> Interval:
    """How many times as common any of `types` is among `members` as among all tagged games."""
    tags = tags.reindex(members.index)
    known = tags.map(len) > 0
    has_type = tags[known].map(lambda found: not set(found).isdisjoint(types)).astype(bool)
    if not (has_type.any() and members[known].any()):
        return Interval(np.nan, np.nan, np.nan)

    def lift(member: np.ndarray, typed: np.ndarray) -> float:
        return typed[member].mean() / typed.mean() if member.any() and typed.any() else np.nan

    return resampled_interval(lift, members[known], has_type, rounds=rounds, seed=seed)
