"""From files to sources: each file is opened by its format, and like files share a scan."""

import lzma
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import duckdb
import pandas as pd
from python_calamine import CalamineError

from playtime_core.data.reading import files
from playtime_core.data.reading.decoding import DUCKDB_COMPRESSIONS, as_utf8
from playtime_core.data.reading.delimited import open_delimited, sheet_as_csv
from playtime_core.data.reading.json_records import open_json
from playtime_core.data.reading.source import Source
from playtime_core.data.reading.sql import Workspace
from playtime_core.data.reading.typed import open_frame, open_parquet
from playtime_core.errors import InputError

Input: TypeAlias = pd.DataFrame | Sequence[Path]

_DAMAGE = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    CalamineError,
    duckdb.InvalidInputException,
    duckdb.IOException,
)


@dataclass(frozen=True)
class Opening:
    """How to open text and spreadsheets. `known` holds the plain names that mark a header."""

    known: frozenset[str]
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise InputError(f"delimiter is {self.delimiter!r}. Give one character, such as ';'.")


def open_sources(data: Input, space: Workspace, opening: Opening) -> list[Source]:
    """Open a DataFrame or files. A file with nothing in it gives no source."""
    if isinstance(data, pd.DataFrame):
        return [open_frame(data, space.db)]
    alike: dict[tuple, Source] = {}
    for path in data:
        with refusing_damage(path.name):
            zipped = files.file_format(path) == "archive"
            for member in files.unzip(path, space.scratch) if zipped else [path]:
                if source := _open(member, space, opening):
                    first = alike.setdefault((source.scan, *source.fields), source)
                    if first is not source:
                        first.paths.extend(source.paths)
    return list(alike.values())


def _open(path: Path, space: Workspace, opening: Opening) -> Source | None:
    kind = files.file_format(path)
    if kind == "parquet":
        return open_parquet(_uncompressed(path, space.scratch), space.db)
    if kind == "workbook":
        copy = sheet_as_csv(path, opening.sheet, space.scratch, opening.known)
        return open_delimited(copy, "uncompressed", space, opening.known, ",")
    path = as_utf8(path, opening.encoding, space.scratch)
    compression = DUCKDB_COMPRESSIONS[files.compression(path)]
    if kind == "delimited":
        return open_delimited(path, compression, space, opening.known, opening.delimiter)
    return open_json(path, compression, space.db, lines=kind == "json lines")


def _uncompressed(path: Path, scratch: Path) -> Path:
    if not files.compression(path):
        return path
    copy = files.scratch_file(scratch, path)
    with files.open_bytes(path) as packed, copy.open("wb") as out:
        shutil.copyfileobj(packed, out)
    return copy


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    """Turn the libraries' complaints about a file into an InputError that names it."""
    try:
        yield
    except _DAMAGE as error:
        detail = re.sub(r"^[\w ]+ Error: ", "", str(error).partition("\n")[0])
        raise InputError(
            f"{name} cannot be read: {detail.rstrip('.')}. Check that the file is whole, that its "
            "suffix names its format, and that its lines all end the same way."
        ) from error
