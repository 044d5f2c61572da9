"""A game's levels in order, and the players' ways through them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from playtime_core.errors import InputError
from playtime_core.log import EventLog
from playtime_core.words import plain_number


def ways(
    log: EventLog, who: np.ndarray, order: Sequence[str | float] | None
) -> tuple[pd.Index, pd.DataFrame]:
    """The levels, and a row for each time that one of these players got further than before.

    The rows have the `player`'s position, the level's `place`, `first_seen` and `last_seen`.
    """
    if lacking := log.lacks_levels(order):
        raise InputError(lacking)
    seen = log.levels.assign(player=log.levels["player"].cat.codes.astype(np.int64))
    seen = seen[who[seen["player"]]]
    if order:
        levels = _given(order, pd.Index(log.levels["level"].unique()))
    elif pd.api.types.is_numeric_dtype(seen["level"]):
        levels = pd.Index(np.unique(seen["level"]))
    else:
        levels = _as_reached(seen)
    seen = seen.assign(place=levels.get_indexer(seen["level"])).query("place >= 0")
    further = seen["place"] == seen.groupby("player")["place"].cummax()
    if levels.dtype == float and (levels % 1 == 0).all():
        levels = levels.astype(np.int64)
    return levels.rename("level"), seen[further].drop(columns="level")


def _given(order: Sequence[str | float], known: pd.Index) -> pd.Index:
    spelt = known.map(plain_number) if known.dtype == float else known
    wanted = [one if isinstance(one, str) else plain_number(one) for one in order]
    if wrong := [one for one in wanted if one not in spelt or wanted.count(one) > 1]:
        raise InputError(
            f"level_order has {wrong[0]!r}. Give each level once, as the log spells it, such as "
            f"{spelt[0]!r}."
        )
    return known[spelt.get_indexer(wanted)]


def _as_reached(seen: pd.DataFrame) -> pd.Index:
    """Each name comes after those from which most players come to it. Skips do not move it."""
    codes, names = pd.factorize(seen["level"], sort=True)
    player, time = seen["player"].to_numpy(), seen["first_seen"].to_numpy()
    moves = np.flatnonzero((player[1:] == player[:-1]) & (time[1:] > time[:-1]))
    flow = np.zeros((len(names), len(names)), np.int32)
    np.add.at(flow, (codes[moves], codes[moves + 1]), 1)
    flow, players = (flow - flow.T).clip(0), np.bincount(codes)
    waiting, order = flow.sum(axis=0).astype(float), []
    for _ in names:  # Next is the one that the fewest reach from a level not yet placed.
        order.append(place := np.lexsort((-players, waiting / players))[0])
        waiting -= flow[place]
        waiting[place] = np.inf
    return names[order]
