"""A few of a log's rows, in which to look for what would call for a pass over them all.

A sample has player (a number), time (in microseconds), event, progress and day, in order of player
and time. `is_first` marks an id's first time in the log, and `in_sitting` the rows of a sitting.
The functions read the table `tally`, and take the condition that a row is `kept`.
"""

import duckdb
import numpy as np
import pandas as pd

from playtime_core.log.periods import DAY_MICROS
from playtime_core.reading.values import plain_id

FEWEST_ROWS, MOST_ROWS = 50_000, 500_000
PLAYERS_SAMPLED, PLAYERS_IN_STRETCH = 1_000, 200  # So many players' worth of rows.
LEAST_STRETCHES = 4  # A log of fewer is sampled as quickly by its players.
MOST_WIDENING = 10  # Of a stretch that proves too short.
SECOND = 1_000_000
# A sitting has rows of several events, with no longer pause, and lasts longer than an instant.
LONGEST_PAUSE, INSTANT = 300 * SECOND, 5 * SECOND


def of_some_players(db: duckdb.DuckDBPyConnection, kept: str, progress: str) -> pd.DataFrame:
    """All the rows of some players. It takes a scan of the log."""
    rows, wanted = _size(db, PLAYERS_SAMPLED)
    is_chosen = f"hash({plain_id('player::VARCHAR')}) % {max(rows // wanted, 1)} = 0"
    return _sample(db, f"FROM parsed WHERE {kept}", is_chosen, progress)


def of_a_stretch(db: duckdb.DuckDBPyConnection, kept: str, progress: str) -> pd.DataFrame | None:
    """All the rows of a short time late in the log, which take a fraction of a scan.

    It is None if the log is small, or if two tries find no time with about the right number.
    """
    rows, wanted = _size(db, PLAYERS_IN_STRETCH)
    if rows < LEAST_STRETCHES * wanted:
        return None
    span = "SELECT min(first), max(last) FROM tally"
    first, last = db.execute(span).fetchall()[0]
    start, length = last - (last - first) / 3, (last - first) * (wanted / rows)
    for _ in range(2):
        (count,) = db.execute(f"""
            CREATE OR REPLACE TABLE stretch AS
            SELECT player, time, event, {progress} AS progress FROM parsed
            WHERE {kept} AND time >= '{start}' AND time < '{start + length}'""").fetchall()[0]
        if wanted / 2 <= count <= 2 * wanted:
            return _sample(db, "FROM stretch", "player IN (SELECT player FROM stretch)", "progress")
        length *= min(wanted / max(count, 1), MOST_WIDENING)
    return None


def _size(db: duckdb.DuckDBPyConnection, players_wanted: int) -> tuple[int, int]:
    """The rows that the log has, and those to take."""
    counts = "SELECT sum(n_rows), count(DISTINCT player) FROM tally"
    rows, players = db.execute(counts).fetchall()[0]
    return rows, min(max(players_wanted * rows // players, FEWEST_ROWS), MOST_ROWS)


def _sample(
    db: duckdb.DuckDBPyConnection, rows: str, is_chosen: str, progress: str
) -> pd.DataFrame:
    found = db.sql(f"""
        WITH chosen AS MATERIALIZED (
            SELECT player, min(first) AS first, row_number() OVER (ORDER BY player)::INT AS number
            FROM tally WHERE {is_chosen} GROUP BY player)
        SELECT number AS player, epoch_us(time) AS time, event::VARCHAR AS event,
            {progress} AS progress, time = first AS is_first
        FROM ({rows}) JOIN chosen USING (player) ORDER BY 1, 2, 3""")
    sample = found.to_arrow_table().to_pandas(strings_to_categorical=True)
    return sample.assign(day=sample["time"] // DAY_MICROS, in_sitting=_in_sitting(sample))


def begins_burst(sample: pd.DataFrame) -> np.ndarray:
    """Mark each player's first row, and those that follow a pause."""
    return ((sample["player"].diff() != 0) | (sample["time"].diff() > LONGEST_PAUSE)).to_numpy()


def _in_sitting(sample: pd.DataFrame) -> np.ndarray:
    begins = begins_burst(sample)
    burst = begins.cumsum() - 1
    is_varied = np.bincount(burst, ~begins & (sample["event"].cat.codes.diff() != 0)) > 0
    length = np.bincount(burst, np.where(begins, 0, sample["time"].diff()))
    return (is_varied & (length > INSTANT))[burst]
