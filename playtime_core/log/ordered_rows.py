"""A log's rows as numbers, in order of player and time. They are sorted once, and kept on disk."""

from collections.abc import Iterator

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from playtime_core.log.census import KeptRows
from playtime_core.reading.events.row_folder import Folder

BATCH_ROWS = 1_000_000
_SCHEMA = pa.schema(
    {"player_code": pa.int32(), "time": pa.int64(), "event_code": pa.int32(), "n": pa.int32()}
)
_PACKING = {
    "column_encoding": "DELTA_BINARY_PACKED",
    "use_dictionary": False,
    "compression": "none",
    "write_statistics": False,
}
_FILE = "ordered.parquet"


def in_order(rows: KeptRows, *columns: str) -> Iterator[pd.DataFrame]:
    """These columns of the `counted` rows, in batches that split no player.

    They are among player_code, time (in microseconds), event_code and n.
    """
    folder = rows.query_once(_sorted)
    with pq.ParquetFile(folder.path / _FILE) as file:
        for group in range(file.num_row_groups):
            batch = file.read_row_group(group, columns, use_threads=False)
            yield pd.DataFrame({name: batch[name].to_numpy() for name in columns}, copy=False)


def _sorted(rows: KeptRows) -> Folder:
    folder = Folder()
    query = "SELECT player_code, epoch_us(time) AS time, event_code, n FROM counted ORDER BY 1, 2"
    with rows.connect() as db, pq.ParquetWriter(folder.path / _FILE, _SCHEMA, **_PACKING) as file:
        for batch in whole_players(db, query):
            table = pa.table({name: batch[name].to_numpy() for name in _SCHEMA.names}, _SCHEMA)
            file.write_table(table, row_group_size=len(batch))
    return folder


def whole_players(db: duckdb.DuckDBPyConnection, query: str) -> Iterator[pd.DataFrame]:
    """A query's rows, which are in order of players, in batches that split none."""
    rest = pd.DataFrame()
    for batch in db.sql(query).to_arrow_reader(BATCH_ROWS):
        rows = batch.to_pandas()
        rows = pd.concat([rest, rows], ignore_index=True) if len(rest) else rows
        cut = rows["player_code"].searchsorted(rows["player_code"].iloc[-1])
        if cut:
            yield rows[:cut]
        rest = rows[cut:]
    if len(rest):
        yield rest
