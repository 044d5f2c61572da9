"""DuckDB connections, and the quoting that keeps users' text out of the SQL around it."""

import glob
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pandas as pd

from playtime_core.errors import InputError
from playtime_core.scratch import scratch_folder
from playtime_core.sizes import AUTO, in_bytes

BRIEF_SECONDS = 0.25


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


_IDLE: dict[int, duckdb.DuckDBPyConnection] = {}  # By process, since a fork must start its own.


@contextmanager
def _empty_database(memory_limit: str, spill: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """Starting DuckDB takes longer than a small log's queries, so an engine serves again.

    It holds on to the memory that it has used, and so is closed after any work that was not brief.
    """
    started = time.monotonic()
    size = f"{in_bytes(AUTO):.0f}B" if memory_limit == AUTO else memory_limit
    engine = _IDLE.pop(os.getpid(), None) or duckdb.connect(
        config={"autoinstall_known_extensions": False, "enable_external_file_cache": False}
    )
    with ExitStack() as closing:
        closing.enter_context(engine)
        with engine.cursor() as db:
            db.execute(f"""
                SET memory_limit = {literal(size)}; SET temp_directory = {literal(str(spill))};
                RESET preserve_insertion_order; ATTACH ':memory:' AS work; USE work""")
            yield db
        engine.execute("DETACH work")
        # One that has spilled cannot move to another folder.
        if time.monotonic() - started < BRIEF_SECONDS and not spill.exists():
            _IDLE[os.getpid()] = engine
            closing.pop_all()


@contextmanager
def workspace(memory_limit: str) -> Iterator[Workspace]:
    with scratch_folder() as scratch:
        # Up to so many bits, ids that are dense integers are grouped in an array, unhashed.
        bits = 20 if in_bytes(memory_limit) >= 1e9 else 12
        with _empty_database(memory_limit, Path(scratch) / "spill") as db:
            db.execute(f"SET TimeZone = 'UTC'; SET perfect_ht_threshold = {bits}")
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


def folded(text: str) -> str:
    """The same for texts that differ only in case, or in how their accents are stored."""
    return f"lower(nfc_normalize({text}))"
