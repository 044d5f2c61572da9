"""Which segments each player belongs to."""

import numpy as np
import pandas as pd

from playtime_core.errors import InputError
from playtime_core.log import (
    EventLog,
    Log,
    Players,
    as_log,
    whole_days,
)
from playtime_core.words import listing

UNSET = "not set"
SEGMENT = ["attribute", "on_day", "value"]


def segments_of(log: Log, *, day: int = 3, players: Players = None) -> pd.DataFrame:
    """player, attribute, on_day, value: what each attribute was at the end of a player's day 0.

    One that changes is also taken on this `day`, for those who played on it. A later value would
    tell that the player had stayed. `players` is as in `retention_table`.
    """
    log, tables = as_log(log), []
    who, day = log.timeline.chosen(players), whole_days("day", day, least=0)
    values = {on_day: log.attributes_on(on_day).fillna(UNSET) for on_day in (0, day)}
    counted = {day: who & (log.timeline.played(day, day) > 0), 0: who}
    for name in values[0]:
        changes = (values[0][name] != values[day][name])[counted[day]].any()
        for on_day in [0, day] if changes else [0]:
            rows = counted[on_day]
            table = pd.DataFrame({"player": log.player_ids[rows], "attribute": name})
            tables.append(table.assign(on_day=on_day, value=values[on_day][name].to_numpy()[rows]))
    return pd.concat(tables or [pd.DataFrame(columns=["player", *SEGMENT])], ignore_index=True)


def first_values(log: EventLog, attribute: str) -> np.ndarray:
    """Each player's segment of day 0 in this attribute."""
    values = log.attributes_on(0)
    if attribute not in values:
        known = listing(values.columns) if len(values.columns) else "none"
        raise InputError(
            f"{attribute!r} is not among the log's attributes, which are {known}. Name its column "
            "in attributes when you read the log."
        )
    return values[attribute].fillna(UNSET).to_numpy()
