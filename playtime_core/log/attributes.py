"""The values of the columns that describe a player, such as a platform or the arm of a test."""

from collections.abc import Mapping

import duckdb
import numpy as np
import pandas as pd

from playtime_core.log.census import KeptRows
from playtime_core.log.event_tables import as_players, columns_of
from playtime_core.log.periods import day_numbers
from playtime_core.reading.sql import folded, literal


def histories(rows: KeptRows, role: str) -> dict[str, pd.DataFrame]:
    """For each column in this role: each player's values, in the order of their `first_seen`."""
    if not (columns := columns_of(rows, role)):
        return {}
    tables = {}
    with rows.connect() as db:
        _gather(db, columns, "rows")
        for name, column in columns.items():
            table = db.execute(f"""
                SELECT player_code AS player, {_in_one_spelling(db, column, role)} AS value,
                    min(first)::TIMESTAMP_NS AS first_seen, max(last)::TIMESTAMP_NS AS last_seen
                FROM states WHERE value NOT NULL GROUP BY ALL ORDER BY 1, 3, 2""").df()
            tables[name] = table.assign(player=as_players(rows, table["player"]))
    return tables


def latest(
    rows: KeptRows, attributes: Mapping[str, pd.DataFrame], last_days: np.ndarray
) -> pd.DataFrame:
    """A column for each of these `histories`: each player's last value up to their own day.

    It is their newest by then, unless they may have gone back to an older one. Only the rows of
    such players are read.
    """
    values, in_doubt = {}, np.zeros(len(last_days), bool)
    for name, history in attributes.items():
        begun = history.set_axis(history["player"].cat.codes.to_numpy(np.int64))
        begun = begun[day_numbers(begun["first_seen"]) <= last_days[begun.index]]
        is_older = begun.index.duplicated(keep="last")
        newest, older = begun[~is_older], begun[is_older]
        values[name] = newest["value"].copy()
        went_on = older["last_seen"].to_numpy() >= newest["first_seen"][older.index].to_numpy()
        in_doubt[older.index[went_on]] = True
    if len(players := np.flatnonzero(in_doubt)):
        ends = pd.DataFrame({"player_code": players, "last_day": last_days[players]})
        for name, found in _last_values(rows, attributes, ends).items():
            values[name].loc[found.index] = found
    return pd.DataFrame(values, pd.RangeIndex(len(last_days)))


def _last_values(
    rows: KeptRows, attributes: Mapping[str, pd.DataFrame], ends: pd.DataFrame
) -> dict[str, pd.Series]:
    """The values up to the `last_day` of each `player_code` in `ends`, spelt as in `attributes`."""
    values, columns = {}, columns_of(rows, "attributes")
    with rows.connect() as db:
        db.register("ends", ends)
        _gather(db, columns, "rows JOIN ends USING (player_code) WHERE day <= last_day")
        for name, history in attributes.items():
            db.register("usual", history[["value"]].drop_duplicates())
            found = db.execute(f"""
                SELECT player_code, arg_max(value, (last, value)) AS value FROM states JOIN usual
                    ON {_plain(columns[name], "attributes")} = {_plain("value", "attributes")}
                GROUP BY 1""").df()
            values[name] = found.set_index("player_code")["value"]
    return values


def first_values(history: pd.DataFrame) -> np.ndarray:
    """Each player's first value, or None."""
    first = history.drop_duplicates("player")
    values = np.full(len(history["player"].cat.categories), None, object)
    values[first["player"].cat.codes] = first["value"].to_numpy(object)
    return values


def _gather(db: duckdb.DuckDBPyConnection, columns: Mapping[str, str], rows: str) -> None:
    """Fill `states` in one pass, with the few combinations of values that each player has had."""
    db.execute(f"""
        CREATE TABLE states AS
        SELECT player_code, {", ".join(dict.fromkeys(columns.values()))},
            min(time) AS first, max(time) AS last
        FROM {rows} GROUP BY ALL""")


def _plain(text: str, role: str) -> str:
    """12 and 12.0 are one value. So are iOS and IOS, but not as the arms of a test."""
    key = folded(text) if role == "attributes" else text
    return rf"regexp_replace({key}, '^(\d+)\.0$', '\1')"


def _in_one_spelling(db: duckdb.DuckDBPyConnection, column: str, role: str) -> str:
    """The SQL of a column of `states`, with each value in its shortest and then commonest form."""
    others = db.execute(f"""
        SELECT text, first(text) OVER (
            PARTITION BY {_plain("text", role)} ORDER BY length(text), uses DESC, text) AS usual
        FROM (SELECT {column} AS text, count(*) AS uses FROM states WHERE text NOT NULL GROUP BY 1)
        QUALIFY text <> usual""").fetchall()
    if not others:
        return column
    pairs = ", ".join(f"{literal(text)}: {literal(usual)}" for text, usual in others)
    return f"coalesce(MAP {{{pairs}}}[{column}], {column})"
