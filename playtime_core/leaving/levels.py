"""The players' ways through a game's levels."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from playtime_core.log import EventLog


def ways(
    log: EventLog, who: np.ndarray, order: Sequence[str | float] | None
) -> tuple[pd.Index, pd.DataFrame]:
    """The levels, and a row for each time that one of these players got further than before."""
    return log.level_path(order).ways(who)


def places_at(log: EventLog, moves: pd.DataFrame, player: pd.Series, time: pd.Series) -> np.ndarray:
    """Where each `player` stood at that `time`, by their `moves`; -1 before their first level."""
    first, last = log.span
    second = pd.Timedelta(seconds=1)

    def in_order(players: pd.Series, times: pd.Series) -> np.ndarray:
        seconds = ((times.clip(first, last) - first) // second).to_numpy()
        return players.to_numpy(np.int64) * ((last - first) // second + 1) + seconds

    moved = in_order(moves["player"], moves["first_seen"])
    latest = moved.searchsorted(in_order(player, time), "right") - 1
    is_own = (latest >= 0) & (moves["player"].to_numpy()[latest] == player.to_numpy())
    return np.where(is_own, moves["place"].to_numpy()[latest], -1)
