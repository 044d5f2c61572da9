"""DuckDB connections, and the quoting that keeps users' text out of the SQL around it."""

import glob
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pandas as pd

from playtime_core.errors import InputError
from playtime_core.sizes import AUTO, in_bytes


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def select_list(columns: Mapping[str, str]) -> str:
    return ", ".join(f"{sql} AS {name}" for name, sql in columns.items())


def text_list(texts: Iterable[str]) -> str:
    return ", ".join(map(literal, texts))


def path_list(paths: Iterable[Path]) -> str:
    """Quote paths for DuckDB, which would take `*`, `?` and `[` in them for a glob."""
    return "[" + ", ".join(literal(glob.escape(str(path.absolute()))) for path in paths) + "]"


@dataclass(frozen=True)
class Workspace:
    """A connection, and a folder for working copies and for what does not fit in memory."""

    db: duckdb.DuckDBPyConnection
    scratch: Path


@contextmanager
def workspace(memory_limit: str) -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory(prefix="playtime-") as scratch:
        settings: dict = {
            "memory_limit": f"{in_bytes(AUTO):.0f}B" if memory_limit == AUTO else memory_limit,
            "temp_directory": str(Path(scratch) / "spill"),
            "autoinstall_known_extensions": False,
            # Up to so many bits, ids that are dense integers are grouped in an array, unhashed.
            "perfect_ht_threshold": 20 if in_bytes(memory_limit) >= 1e9 else 12,
        }
        with duckdb.connect(config=settings) as db:
            db.execute("SET TimeZone = 'UTC'")
            # DuckDB tracks its progress for our bar. In a kernel with no ipywidgets it refuses.
            with suppress(duckdb.InvalidInputException):
                db.execute("SET enable_progress_bar = true; SET enable_progress_bar_print = false")
            try:
                yield Workspace(db, Path(scratch))
            except RuntimeError as error:
                if str(error) == "Query interrupted":  # DuckDB's word for Ctrl-C.
                    raise KeyboardInterrupt from None
                raise
            except duckdb.OutOfMemoryException as error:
                raise InputError(
                    f"The input cannot be aggregated within {memory_limit} and the free space of "
                    "the temporary folder. Raise memory_limit, or point TMPDIR at a larger disk."
                ) from error


def number_values(db: duckdb.DuckDBPyConnection, table: str, column: str) -> pd.Index:
    """Give a column's distinct values as sorted text, and number them in `<column>_codes`."""
    db.execute(f"""
        CREATE TABLE {column}_codes AS
        SELECT {column}, (row_number() OVER (ORDER BY {column}::VARCHAR) - 1)::INT AS {column}_code
        FROM (SELECT DISTINCT {column} FROM {table})""")
    texts = db.execute(
        f"SELECT {column}::VARCHAR AS text FROM {column}_codes ORDER BY {column}_code"
    )
    return pd.Index(texts.fetchnumpy()["text"])
