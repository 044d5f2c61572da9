"""The values of the columns that describe a player, such as a platform or the arm of a test."""

import duckdb
import numpy as np
import pandas as pd

from playtime_core.log.census import KeptRows
from playtime_core.log.event_tables import as_players, columns_of
from playtime_core.reading.sql import folded, literal


def histories(rows: KeptRows, role: str) -> dict[str, pd.DataFrame]:
    """For each column in this role: each player's values, in the order of their `first_seen`."""
    tables = {}
    with rows.connect() as db:
        for name, value in _gather(db, rows, role).items():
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
        values = _gather(db, rows, "attributes", "JOIN ends USING (player_code)", "day <= last_day")
        columns = {
            name: db.execute(f"""
                SELECT player_code, arg_max(value, (last, value)) AS value
                FROM (SELECT player_code, last, {value} AS value FROM states)
                WHERE value NOT NULL AND last NOT NULL GROUP BY 1""")
            .df()
            .set_index("player_code")["value"]
            for name, value in values.items()
        }
    return pd.DataFrame(columns, players)


def first_values(history: pd.DataFrame) -> np.ndarray:
    """Each player's first value, or None."""
    first = history.drop_duplicates("player")
    values = np.full(len(history["player"].cat.categories), None, object)
    values[first["player"].cat.codes] = first["value"].to_numpy(object)
    return values


def _gather(
    db: duckdb.DuckDBPyConnection, rows: KeptRows, role: str, join: str = "", when: str = "true"
) -> dict[str, str]:
    """Fill `states` in one pass, with the few combinations of values that each player has had.

    Its times are those of the rows that meet `when`. Give the SQL of each column's value.
    """
    columns = columns_of(rows, role)
    if columns:
        db.execute(f"""
            CREATE TABLE states AS
            SELECT player_code, {", ".join(dict.fromkeys(columns.values()))},
                min(if({when}, time, NULL)) AS first, max(if({when}, time, NULL)) AS last
            FROM rows {join} GROUP BY ALL""")
    return {name: _in_one_spelling(db, column, role) for name, column in columns.items()}


def _in_one_spelling(db: duckdb.DuckDBPyConnection, column: str, role: str) -> str:
    """12 and 12.0 are one value. So are iOS and IOS, but not as the arms of a test.

    The shortest and then commonest form stays.
    """
    key = folded("text") if role == "attributes" else "text"
    others = db.execute(rf"""
        SELECT text, first(text) OVER (
            PARTITION BY regexp_replace({key}, '^(\d+)\.0$', '\1')
            ORDER BY length(text), uses DESC, text) AS usual
        FROM (SELECT {column} AS text, count(*) AS uses FROM states WHERE text NOT NULL GROUP BY 1)
        QUALIFY text <> usual""").fetchall()
    if not others:
        return column
    pairs = ", ".join(f"{literal(text)}: {literal(usual)}" for text, usual in others)
    return f"coalesce(MAP {{{pairs}}}[{column}], {column})"
