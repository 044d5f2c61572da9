"""Each player's group, from the groups that their rows name."""

import duckdb
import numpy as np
import pandas as pd

from playtime_core.data.reading.account import Entry, Note, alike


def player_groups(
    db: duckdb.DuckDBPyConnection, players: pd.Index, opens: np.datetime64
) -> tuple[pd.DataFrame, Entry]:
    """That of the first row that has one; of several then, the least. And a note of alike names."""
    table = db.execute(f"""
        SELECT arg_min(name, (since, name)) AS "group", min(since)::TIMESTAMP_NS AS in_group_since,
            count(DISTINCT name) > 1 AS in_several_groups
        FROM player_codes LEFT JOIN (FROM groups WHERE until >= '{opens}') USING (player)
        GROUP BY player_code ORDER BY player_code""").df()
    names = db.execute("SELECT DISTINCT name FROM groups").df()["name"]
    return table.assign(player=pd.Categorical(players, players)), alike(Note.ALIKE_GROUPS, names)
