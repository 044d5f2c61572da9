"""Which of the ids in a log are one player."""

from collections.abc import Sequence

import duckdb
import pandas as pd
import pyarrow as pa

from playtime_core.reading.events.clean_rows import CleanRows
from playtime_core.reading.row_checks import is_placeholder
from playtime_core.reading.values import plain_id

MOST_IDS = 20  # An account with more is a word for "nobody".
_OWN_NAME = plain_id("player::VARCHAR")


def named_players(clean: CleanRows, players: str, rows: str) -> str:
    """The query that gives each id of the query `players` its player's `name`.

    The query `rows` shows the links. The ids that one account has used take the first of their
    names, and an anonymous id takes that of whoever first signed in from it.
    """
    ids = f"SELECT player, {_OWN_NAME} AS name FROM ({players})"
    if clean.has("alias"):
        anonymous = r"regexp_replace({}, '^\$device:', '')".format
        ids = f"""
            SELECT player, coalesce(known, name) AS name FROM ({ids}) LEFT JOIN (
                SELECT {anonymous("alias")} AS device, arg_min(own, (since, own)) AS known
                FROM (SELECT alias, {_OWN_NAME} AS own, min(time) AS since {rows} GROUP BY ALL)
                WHERE device <> {anonymous("own")} AND NOT {is_placeholder("alias")}
                    AND NOT {is_placeholder("own")}
                GROUP BY 1
            ) ON device = {anonymous("name")}"""
    if clean.has("account"):
        ids = f"""
            SELECT player, if(account IS NULL OR count(*) OVER alike > {MOST_IDS}, name,
                min(name) OVER alike) AS name
            FROM ({ids}) LEFT JOIN (
                SELECT player, min(account) AS account
                FROM (SELECT DISTINCT player, account {rows})
                WHERE NOT {is_placeholder("account")} GROUP BY player
            ) USING (player) WINDOW alike AS (PARTITION BY account)"""
    return ids


def all_ids_of(
    db: duckdb.DuckDBPyConnection, clean: CleanRows, wanted: Sequence[str]
) -> tuple[list[str], int]:
    """All the ids of these players, as the log writes them, and how many it does not have.

    A player may be given by any of their ids, or by their account.
    """
    db.register("given", pa.table({"id": pa.array(wanted, pa.string())}))
    rows = "FROM parsed WHERE player NOT NULL"
    account = "account" if clean.has("account") else "NULL::VARCHAR"
    db.execute(f"""
        CREATE TABLE spellings AS SELECT DISTINCT player, {account} AS account {rows};
        CREATE TABLE named AS {named_players(clean, "SELECT DISTINCT player FROM spellings", rows)};
        CREATE TABLE matched AS
        SELECT id, name FROM (SELECT DISTINCT {plain_id("id")} AS id FROM given) LEFT JOIN (
            SELECT unnest([{_OWN_NAME}, account]) AS id, name
            FROM spellings JOIN named USING (player)
        ) USING (id)""")
    found = db.execute("SELECT player::VARCHAR FROM named SEMI JOIN matched USING (name)")
    ids = sorted(text for (text,) in found.fetchall())
    return ids, db.execute("SELECT count(*) FROM matched WHERE name IS NULL").fetchall()[0][0]


def join_names(db: duckdb.DuckDBPyConnection, pairs: pd.DataFrame) -> None:
    """In the table `names`, give each `earlier` name the last of the `later` ones that follow."""
    following = dict(zip(pairs["earlier"], pairs["later"], strict=True))
    last = pairs["later"]
    while last.isin(following).any():
        last = last.map(following).fillna(last)
    db.register("renamed", pairs.assign(later=last))
    db.execute("UPDATE names SET name = later FROM renamed WHERE name = earlier")
