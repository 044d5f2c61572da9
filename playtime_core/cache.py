"""The one cache, of parsed inputs, costly steps and pages. A fault in it costs only time."""

import gzip
import hashlib
import os
import pickle
import secrets
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import diskcache
import platformdirs
from filelock import FileLock

LIMIT_BYTES = 2 * 10**9
DECISIVE_PACKAGES = (
    "duckdb", "matplotlib", "numba", "numpy", "pandas", "papermill", "pyarrow", "scikit-learn",
    "scipy", "seaborn",
)  # fmt: skip
PACKAGE = Path(__file__).parent
_FRESH = "PLAYTIME_FRESH_RUN"
_SHELF = "playtime-results"
_room_bytes = 0
Result = TypeVar("Result")


def cache_folder() -> Path:
    """PLAYTIME_CACHE, or else a folder in the user's cache. It is safe to delete."""
    default = Path(platformdirs.user_cache_dir("playtime-core")) / "aggregates"
    return Path(os.environ.get("PLAYTIME_CACHE") or default)


def digest(value: object) -> str:
    """A checksum of plain values."""
    return hashlib.sha256(repr(value).encode()).hexdigest()[:32]


def sha256_of(path: Path) -> str:
    """The checksum of a file, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def state_of(path: Path) -> object:
    """What any edit of a file changes, even one that keeps its time. None if it has gone."""
    stat = path.stat() if path.exists() else None
    return stat and (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)


# The package's code, tables and templates, each with its state.
_KINDS = (".py", ".csv", ".j2", ".css", ".js")
_CODE = {path: state_of(path) for path in sorted(PACKAGE.rglob("*.*")) if path.suffix in _KINDS}
# What every entry depends on, as this process loaded it.
SOFTWARE = {
    "playtime-core's code": digest([hashlib.sha256(one.read_bytes()).digest() for one in _CODE]),
    "Python": sys.version,
} | {name: version(name) for name in DECISIVE_PACKAGES}


@contextmanager
def afresh() -> Iterator[None]:
    """Make this process, and those that it starts, see only what they store from now on."""
    os.environ[_FRESH] = secrets.token_hex()
    try:
        yield
    finally:
        del os.environ[_FRESH]


def is_afresh() -> bool:
    return _FRESH in os.environ


def load(folder: Path, key: object) -> Any:
    """What was stored under `key`, or None if it is missing or damaged."""
    with suppress(Exception), _shelf(folder) as shelf:
        file, run = shelf.get(digest((key, SOFTWARE)), read=True, tag=True)
        with file, gzip.open(file) as packed:
            if run == os.environ.get(_FRESH, run):
                packed.seek(sys.maxsize)  # At its end gzip finds any damage, before pickle can act.
                _note_use(packed.tell())
                packed.seek(0)
                return pickle.load(packed)
    return None


def store(folder: Path, key: object, value: object) -> None:
    """Keep a value, unless the package has been edited since this process loaded it."""
    if any(state_of(path) != then for path, then in _CODE.items()):
        return
    with suppress(OSError, sqlite3.Error, diskcache.Timeout), _shelf(folder) as shelf:
        if shelf.volume() > LIMIT_BYTES + _room_bytes:
            shelf.cull()
        with tempfile.TemporaryFile(dir=shelf.directory) as file:
            with gzip.open(file, "wb", compresslevel=0) as packed:
                pickler = pickle.Pickler(packed, protocol=5)
                pickler.fast = True  # Its memo would hold all of a log's clean rows in memory.
                pickler.dump(value)
            _note_use(file.tell())
            file.seek(0)
            shelf.set(digest((key, SOFTWARE)), file, read=True, tag=os.environ.get(_FRESH))


def _note_use(size_bytes: int) -> None:
    """An entry that fills most of the cache gets room of its own while this process uses it.

    Otherwise the next entry would push it out, and each page would parse a large log again.
    """
    if size_bytes > LIMIT_BYTES / 2:
        make_room(size_bytes)


def make_room(size_bytes: int) -> None:
    """Let the cache exceed its limit by so much, for as long as this process runs."""
    global _room_bytes
    _room_bytes = max(_room_bytes, size_bytes)


def keep(
    folder: Path,
    key: object,
    compute: Callable[[], Result],
    *,
    is_valid: Callable[[], bool] = lambda: True,
) -> Result:
    """Give what `compute` gives, once for each `key`. Whoever else needs it meanwhile waits."""
    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):  # Unlike the library's, it ends with a kill.
            lock = _private_shelf(folder) / f"{digest(key)}.lock"
            stack.enter_context(FileLock(lock))
        if (result := load(folder, key)) is None:
            result = compute()
            if is_valid():
                store(folder, key, result)
        return result


def _private_shelf(folder: Path) -> Path:
    """Make it, and close it to other users. A `folder` that holds other things is left as it is."""
    path = folder.absolute() / _SHELF
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.chmod(0o700)  # This fails on another user's, which is then not used.
    if all(other == path for other in path.parent.iterdir()):
        with suppress(OSError):  # It may be the system's, as a mounted volume is.
            path.parent.chmod(0o700)
    return path


@contextmanager
def _shelf(folder: Path) -> Iterator[diskcache.Cache]:
    path = _private_shelf(folder)
    try:
        with _set_up(path) as shelf:
            yield shelf
    except sqlite3.DatabaseError as error:
        _set_up.cache_clear()  # The folder may have been deleted.
        if not isinstance(error, sqlite3.OperationalError):  # Its index is damaged, not just busy.
            shutil.rmtree(path, ignore_errors=True)
        raise


@lru_cache(8)
def _set_up(path: Path) -> diskcache.Cache:
    """This takes several times as long as a look-up."""
    limits = {"size_limit": LIMIT_BYTES, "eviction_policy": "least-recently-used", "cull_limit": 0}
    return diskcache.Cache(path, timeout=10, **limits)
