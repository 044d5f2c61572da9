"""The values of the columns that describe a player, such as a platform or the arm of a test."""

import duckdb
import numpy as np
import pandas as pd

from playtime_core.log.census import KeptRows
from playtime_core.log.event_tables import as_players, columns_of


def histories(rows: KeptRows, role: str) -> dict[str, pd.DataFrame]:
    """For each column in this role: each player's values, in the order of their `first_seen`."""
    tables = {}
    with rows.connect() as db:
        for name, value in _gather(db, rows, role, "rows").items():
            table = db.execute(f"""
                SELECT player_code AS player, {value} AS value,
                    min(first)::TIMESTAMP_NS AS first_seen, max(last)::TIMESTAMP_NS AS last_seen
                FROM states WHERE value NOT NULL GROUP BY ALL ORDER BY 1, 3, 2""").df()
            tables[name] = table.assign(player=as_players(rows, table["player"]))
    return tables


def latest(rows: KeptRows, last_days: np.ndarray) -> pd.DataFrame:
    """A column for each attribute: each player's last value up to their own day, or None."""
    players = pd.RangeIndex(len(last_days))
    with rows.connect() as db:
        db.register("ends", pd.DataFrame({"player_code": players, "last_day": last_days}))
        in_time = "rows JOIN ends USING (player_code) WHERE day <= last_day"
        columns = {
            name: db.execute(f"""
                SELECT player_code, arg_max(value, (last, value)) AS value
                FROM (SELECT player_code, last, {value} AS value FROM states)
                WHERE value NOT NULL GROUP BY 1""")
            .df()
            .set_index("player_code")["value"]
            for name, value in _gather(db, rows, "attributes", in_time).items()
        }
    return pd.DataFrame(columns, players)


def first_values(history: pd.DataFrame) -> np.ndarray:
    """Each player's first value, or None."""
    first = history.drop_duplicates("player")
    values = np.full(len(history["player"].cat.categories), None, object)
    values[first["player"].cat.codes] = first["value"].to_numpy(object)
    return values


def _gather(db: duckdb.DuckDBPyConnection, rows: KeptRows, role: str, kept: str) -> dict[str, str]:
    """Fill `states` in one pass, with the few combinations of values that each player has had.

    Give the SQL of each column's value. A build written both as 12 and as 12.0 is one.
    """
    columns = columns_of(rows, role)
    if columns:
        db.execute(f"""
            CREATE TABLE states AS
            SELECT player_code, {", ".join(dict.fromkeys(columns.values()))},
                min(time) AS first, max(time) AS last
            FROM {kept} GROUP BY ALL""")
    values = {}
    for name, column in columns.items():
        twins = db.execute(rf"""
            WITH written AS (SELECT DISTINCT {column} AS text FROM states)
            FROM written WHERE regexp_full_match(text, '\d+\.0') AND text[:-3] IN (FROM written)
        """).fetchall()
        is_twin = f"{column} IN {[text for (text,) in twins]}"
        values[name] = f"if({is_twin}, {column}[:-3], {column})" if twins else column
    return values
