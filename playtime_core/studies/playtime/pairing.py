"""Our four archetypes, set beside the four of Sifa et al. (2014)."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from statsmodels.stats.proportion import confint_proportions_2indep

from playtime_core.archetypes import KernelArchetypes, archetype_table, membership_table
from playtime_core.stats import Interval, resampled_interval, share_interval
from playtime_core.studies.playtime import STUDY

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


def type_share(members: pd.Series, tags: pd.Series, types: Collection[str]) -> dict[str, float]:
    """The share of tagged `members` that are `typed` as any of `types`, and that of all games.

    Its `lead` is over the greater of a half and the other games' share: types that most games have
    are in the majority in any group.
    """
    tags = tags.reindex(members.index)
    typed = tags[tags.map(len) > 0].map(lambda found: not set(found).isdisjoint(types)).astype(bool)
    own, others = typed[members], typed[~members]
    share, ahead = share_interval(own if typed.any() else []), [np.nan] * 3
    if len(own) and len(others):
        limits = confint_proportions_2indep(own.sum(), len(own), others.sum(), len(others))
        ahead = [own.mean() - others.mean(), *limits]
    lead = np.minimum(np.subtract(share, 0.5), ahead)
    names = ("typed", "typed_low", "typed_high", "typed_overall", "lead", "lead_low", "lead_high")
    return dict(zip(names, (*share, typed.mean(), *lead), strict=True))


def pair_with_paper(
    model: KernelArchetypes, tags: pd.Series, *, resamples: int, seed: int
) -> pd.DataFrame:
    """By `pairing` and the paper's `archetype`: `ours`, both shares, `type_lift`, `type_share`.

    It is empty unless the model has as many archetypes as the paper.
    """
    theirs, ours = STUDY.published("archetypes").set_index("archetype"), archetype_table(model)
    if len(ours) != len(theirs):
        return pd.DataFrame()
    labels, paired = membership_table(model)["archetype"], {}
    for pairing, roles in paper_pairings(ours).items():
        lifts = {
            role: type_lift(labels == roles[role], tags, types, resamples=resamples, seed=seed)
            for role, types in PAPER_TYPES.items()
        }
        paired[pairing] = theirs[["share"]].assign(ours=roles, our_share=roles.map(ours["share"]))
        paired[pairing][["lift", "lift_low", "lift_high"]] = pd.DataFrame(lifts).T
        typed = {role: type_share(labels == roles[role], tags, PAPER_TYPES[role]) for role in lifts}
        paired[pairing] = paired[pairing].join(pd.DataFrame(typed).T)
    return pd.concat(paired, names=["pairing"])
