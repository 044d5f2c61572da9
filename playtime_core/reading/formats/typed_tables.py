"""Parquet files and DataFrames, whose columns come with their types."""

from collections.abc import Iterator
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from duckdb.sqltypes import DuckDBPyType

from playtime_core.reading.source import Field, Source
from playtime_core.reading.sql import identifier, path_list

_MICROS = {"s": "* 1000000", "ms": "* 1000", "us": "", "ns": "// 1000"}


def open_parquet(path: Path, db: duckdb.DuckDBPyConnection) -> Source:
    scan = "read_parquet(FILES, hive_partitioning = false, filename = '__file')"
    rows = db.sql("SELECT * EXCLUDE __file FROM " + scan.replace("FILES", path_list([path])))
    # Parquet has no type for durations. Arrow stores them as integers, and the unit beside them.
    units = {f.name: f.type.unit for f in pq.read_schema(path) if pa.types.is_duration(f.type)}
    fields = []
    for name, kind in zip(rows.columns, rows.types, strict=True):
        if name in units:
            micros = f"{identifier(name)} {_MICROS[units[name]]}"
            fields.append(Field(name, f"to_microseconds({micros})", "INTERVAL"))
        else:
            fields += _fields(name, identifier(name), kind)
    return Source(path.name, scan, fields, [path], is_text=False, any_locale=True)


def open_frame(frame: pd.DataFrame, db: duckdb.DuckDBPyConnection) -> Source:
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    columns = {f"c{i}": _arrow(frame.iloc[:, i]) for i in range(frame.shape[1])}
    db.register("frame", pa.table(columns or {"c0": pa.array([], pa.string())}))
    fields = [
        field
        for name, sql, kind in zip(frame.columns, columns, db.table("frame").types, strict=False)
        for field in _fields(str(name), sql, kind)
    ]
    return Source("The DataFrame", "frame", fields, is_text=False, any_locale=True)


def _arrow(column: pd.Series) -> pa.Array:
    try:
        array = pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # Mixed values, such as numbers among text.
        return pa.array(column.astype("string"))
    return array.cast(pa.float32()) if array.type == pa.float16() else array


def _fields(name: str, sql: str, kind: DuckDBPyType) -> Iterator[Field]:
    yield Field(name, sql, str(kind))
    if kind.id == "struct":
        for key, inner in kind.children:
            assert isinstance(inner, DuckDBPyType)
            yield from _fields(f"{name}.{key}", f"({sql}).{identifier(key)}", inner)
