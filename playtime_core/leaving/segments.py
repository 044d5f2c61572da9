"""Which segments each player belongs to."""

import numpy as np
import pandas as pd

from playtime_core.log import (
    Log,
    Players,
    as_log,
    day_numbers,
    whole_days,
)

UNSET = "not set"
SEGMENT = ["attribute", "on_day", "value"]


def segments_of(log: Log, *, day: int = 3, players: Players = None) -> pd.DataFrame:
    """player, attribute, on_day, value: what each attribute was at the end of a player's day 0.

    One that changes is also taken on this `day`, for those who played on it. A later value would
    tell that the player had stayed. `players` is as in `retention_table`.
    """
    log, tables = as_log(log), []
    who, day = log.timeline.chosen(players), whole_days("day", day, least=0)
    for name, values in log.attributes.groupby("attribute", sort=False):
        player = values["player"].cat.codes.to_numpy()
        age = day_numbers(values["first_seen"]) - log.timeline.day_0[player]
        changes = (who[player] & (age > 0) & (age <= day)).any()
        for on_day in [0, day] if changes else [0]:
            latest = values["value"][age <= on_day].groupby(player[age <= on_day]).last()
            rows = np.flatnonzero(who & ((log.timeline.played(on_day, on_day) > 0) | (on_day == 0)))
            table = pd.DataFrame({"player": log.player_ids[rows], "attribute": name})
            tables.append(
                table.assign(on_day=on_day, value=latest.reindex(rows).fillna(UNSET).values)
            )
    return pd.concat(tables or [pd.DataFrame(columns=["player", *SEGMENT])], ignore_index=True)
