"""The table of distinct playtimes.

It is made from the tables `playtimes` (game, signed hours, players) and `owners`, whose `n` is each
game's number of rows there with some playtime.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from playtime_core.reading.sql import number_values

BYTES_A_ROW = 100  # With room to spare, since DuckDB cannot spill the lists that it builds.
_GAMES_A_TASK = 64
_ONE, _LAST_BIT = np.uint64(1), np.uint64(63)
_ROWS = "FROM playtimes WHERE signed <> 0"


def histogram_table(
    db: duckdb.DuckDBPyConnection, *, one_player_a_row: bool, memory_bytes: float
) -> pd.DataFrame:
    """A row for each game, hours above 0 and censored, in that order, with its `players`."""
    db.execute("CREATE VIEW sizes AS FROM owners WHERE n > 0")
    games = number_values(db, "sizes", "game")
    if not one_player_a_row:
        table = db.sql(f"""
            SELECT game_code AS game, abs(signed) AS hours, signed < 0 AS censored,
                sum(players)::BIGINT AS players
            FROM ({_ROWS}) JOIN game_codes USING (game)
            GROUP BY game_code, signed ORDER BY 1, 2, 3""").df()
        return table.assign(game=pd.Categorical.from_codes(table["game"], games))
    # Sorting each game's own playtimes is quicker than grouping all and then sorting the groups.
    counted: dict[int, tuple[np.ndarray, np.ndarray]] = {}
    with ThreadPoolExecutor() as threads:
        for batch in _batches_of_games(db, memory_bytes / BYTES_A_ROW):
            shares = (batch.slice(i, _GAMES_A_TASK) for i in range(0, len(batch), _GAMES_A_TASK))
            for some in threads.map(_count, shares):
                counted |= some
    keys, players = zip(*(counted.pop(code) for code in range(len(games))), strict=True)
    codes = np.repeat(np.arange(len(games), dtype=np.int32), list(map(len, keys)))
    key = np.concatenate(keys)
    columns = {
        "game": pd.Categorical.from_codes(codes, games),
        "hours": (key >> _ONE).view(float),
        "censored": (key & _ONE).astype(bool),
        "players": np.concatenate(players),
    }
    return pd.DataFrame(columns, copy=False)


def _count(games: pa.RecordBatch) -> dict[int, tuple[np.ndarray, np.ndarray]]:
    # Positive floats sort as their bits do. With the sign moved last, `censored` breaks ties.
    bits = games["signed"].flatten().to_numpy().view(np.uint64)
    edges = games["signed"].offsets.to_numpy()
    each = np.split(bits << _ONE | bits >> _LAST_BIT, edges[1:-1] - edges[0])
    codes = games["game_code"].to_pylist()
    return {code: np.unique(one, return_counts=True) for code, one in zip(codes, each, strict=True)}


def _batches_of_games(db: duckdb.DuckDBPyConnection, most_rows: float) -> Iterator[pa.RecordBatch]:
    """Each game's code and playtimes, fetched about `most_rows` at a time."""
    db.execute(f"""
        CREATE TABLE slices AS
        SELECT game, game_code, floor(sum(n) OVER (ORDER BY game_code) / {most_rows}) AS slice
        FROM sizes JOIN game_codes USING (game)""")
    slices = db.execute("SELECT DISTINCT slice FROM slices").fetchall()
    for (number,) in slices:
        some = f"AND game IN (SELECT game FROM slices WHERE slice = {number})" if slices[1:] else ""
        found = db.sql(f"""
            SELECT game_code, signed FROM game_codes
            JOIN (SELECT game, list(signed) AS signed {_ROWS} {some} GROUP BY game) USING (game)""")
        yield from found.to_arrow_table().to_batches()
