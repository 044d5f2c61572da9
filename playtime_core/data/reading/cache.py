"""Aggregated tables, kept under the checksums of the input and of the code that read it."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import duckdb
import joblib
import pandas as pd
import pyarrow as pa

from playtime_core.data.reading.opening import Input, refusing_damage

Tables = dict[str, pd.DataFrame]
LOCK_WAIT_SECONDS = 7 * 86_400


def cached(
    aggregate: Callable[[], Tables],
    folder: str | os.PathLike[str] | None,
    data: Input,
    options: object,
) -> Tables:
    """Give what `aggregate` gives for these files and options, computing it at most once."""
    if folder is None or isinstance(data, pd.DataFrame):
        return aggregate()
    before = _states(data)
    entry = Path(folder) / _key(data, options)
    with _sole_use(entry):
        if (tables := _load(entry)) is not None:
            return tables
        tables = aggregate()
        if _states(data) == before:
            with suppress(OSError):  # A cache that cannot be written costs only time.
                _store(entry, tables)
        return tables


def _states(paths: Sequence[Path]) -> list[tuple[int, int, int]]:
    return [(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in map(Path.stat, paths)]


def _key(paths: Sequence[Path], options: object) -> str:
    paths = [path.absolute() for path in paths]
    contents = joblib.Parallel(prefer="threads")(joblib.delayed(_checksum)(path) for path in paths)
    code = [_checksum(path) for path in sorted(Path(__file__).parent.glob("*.py"))]
    identity = repr((paths, contents, options, code, duckdb.__version__, pd.__version__))
    return hashlib.sha256(identity.encode()).hexdigest()[:32]


def _checksum(path: Path) -> str:
    with refusing_damage(path.name), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _sole_use(entry: Path) -> Iterator[None]:
    """Make other processes wait. SQLite's lock works everywhere and ends with its holder."""
    with ExitStack() as stack:
        with suppress(OSError, sqlite3.Error):
            entry.mkdir(parents=True, exist_ok=True)
            lock = sqlite3.connect(entry / "lock", timeout=LOCK_WAIT_SECONDS)
            stack.enter_context(closing(lock)).execute("BEGIN EXCLUSIVE")
        yield


def _load(entry: Path) -> Tables | None:
    try:
        names = (entry / "complete").read_text(encoding="utf-8").split()
        return {name: _read_table(entry / f"{name}.arrow") for name in names} or None
    except (OSError, pa.ArrowException):
        return None


def _read_table(path: Path) -> pd.DataFrame:
    with pa.OSFile(str(path)) as file:
        table = pa.ipc.open_file(file).read_pandas()
    pa.default_memory_pool().release_unused()
    return table


def _store(entry: Path, tables: Tables) -> None:
    (entry / "complete").unlink(missing_ok=True)
    for name, table in tables.items():
        _write_table(entry / f"{name}.arrow", pa.Table.from_pandas(table))
    (entry / "complete").write_text(" ".join(tables), encoding="utf-8")


def _write_table(path: Path, table: pa.Table) -> None:
    options = pa.ipc.IpcWriteOptions(compression="lz4")
    with (
        pa.OSFile(str(path), "wb") as file,
        pa.ipc.new_file(file, table.schema, options=options) as writer,
    ):
        writer.write_table(table)
