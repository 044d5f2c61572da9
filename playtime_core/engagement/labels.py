"""Labels from the change of activity quartile (Xie et al. 2014, Algorithm 1)."""

import warnings
from numbers import Integral
from typing import Literal

import numpy as np
import pandas as pd

from playtime_core.errors import InputError, InputWarning

LABELS = ("decreasing", "increasing", "stable")  # Sorted, as the estimators' classes are.
Ties = Literal["min", "max"]


def activity_group(totals: pd.Series, groups: int = 4, ties: Ties = "min") -> pd.Series:
    """Rank players from 1 (least active), as 1 + floor(groups × players with fewer events / n).

    The paper does not cover ties. By this formula, equal players get equal groups: that of the
    lowest of their ranks, or with `ties="max"` of the highest.
    """
    fewer = totals.rank(method=ties).astype(int) - 1
    return (1 + groups * fewer // max(len(totals), 1)).rename("group")


def label_engagement(
    first: pd.Series, second: pd.Series, *, groups: int = 4, move: int = 2, ties: Ties = "min"
) -> pd.Series:
    """Label each player "decreasing", "stable" or "increasing" (Algorithm 1).

    `first` and `second` are each player's activity in two periods: in the paper, their number of
    events. Players active in both are ranked into `groups` in each, by `activity_group`, and a
    `move` of so many groups or more is a change. The rest (not listed, missing or zero in either
    period) get no label.
    """
    if not (isinstance(groups, Integral) and isinstance(move, Integral) and 1 <= move < groups):
        raise InputError(
            f"groups is {groups!r} and move is {move!r}. Give whole numbers, with a move from 1 to "
            "one less than the groups."
        )
    if ties not in ("min", "max"):
        raise InputError(f'ties is {ties!r}. Give "min" or "max".')
    first, second = _active(first, "first"), _active(second, "second")
    first = first[second.index.get_indexer(first.index) >= 0]  # `isin` is slow on texts.
    before, after = (activity_group(side[first.index], groups, ties) for side in (first, second))
    for label, ranks, totals in ("decreasing", before, first), ("increasing", after, second):
        if len(first) >= groups and ranks.max() <= move:
            tied = totals[first.index].pipe(lambda some: (some == some.max()).mean())
            message = (
                f"{tied:.0%} of players tie as the most active in a period, so nobody is above "
                f"group {move} of {groups}, and nobody can be {label}. Rank by a measure that "
                "varies more, or use a longer period."
            )
            warnings.warn(message, InputWarning, stacklevel=2)
    changes = [before - after >= move, after - before >= move]
    return pd.Series(np.select(changes, LABELS[:2], "stable"), first.index, name="label")


def _active(totals: pd.Series, name: str) -> pd.Series:
    totals = pd.Series(totals)
    if isinstance(totals.index, pd.CategoricalIndex):
        totals = totals.set_axis(totals.index.astype(totals.index.categories.dtype))
    if totals.index.has_duplicates:
        player = totals.index[totals.index.duplicated()][0]
        raise InputError(
            f"Player {player!r} occurs twice in `{name}`. Give one total a player, "
            "for example with .groupby(level=0).sum()."
        )
    numbers = pd.to_numeric(totals, errors="coerce").astype(float)
    bad = totals.notna() & ~(np.isfinite(numbers) & (numbers >= 0))
    if bad.any():
        raise InputError(
            f"Player {totals.index[bad][0]!r} has the total {totals[bad].iloc[0]} in `{name}`. "
            "Give counts of events: finite numbers, zero or more."
        )
    return numbers[numbers > 0]
