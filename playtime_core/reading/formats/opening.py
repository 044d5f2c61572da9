"""From files to sources: each file is opened by its format, and like files share a scan."""

import lzma
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self, TypeAlias

import duckdb
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from playtime_core.errors import InputError
from playtime_core.reading.account import Note
from playtime_core.reading.formats import files
from playtime_core.reading.formats.decoding import DUCKDB_COMPRESSIONS, as_utf8, head
from playtime_core.reading.formats.delimited import open_delimited
from playtime_core.reading.formats.json_records import JsonSource, open_json
from playtime_core.reading.formats.typed_tables import open_frame, open_parquet
from playtime_core.reading.formats.workbooks import open_workbook
from playtime_core.reading.options import EventOptions, FileOptions
from playtime_core.reading.source import Field, Source, Spelling, plain_name
from playtime_core.reading.sql import Workspace, literal

Input: TypeAlias = pd.DataFrame | Sequence[Path]

_ARRAY_OF_RECORDS = re.compile(rb"\s*\[\s*\{")
_DAMAGE = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    CalamineError,
    pa.ArrowInvalid,
    duckdb.ConversionException,
    duckdb.InvalidInputException,
    duckdb.IOException,
)


@dataclass(frozen=True)
class Opening:
    """How to open the files. `known` holds the plain names that mark a header.

    `copies` are the places of files to leave unread, and `root` is the folder that holds them all.
    """

    known: frozenset[str] = field(repr=False)
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    column_names: Sequence[str] = ()
    spelling: Spelling = field(default_factory=Spelling)
    copies: frozenset[Path] = frozenset()
    root: Path | None = None

    @classmethod
    def of(cls, options: FileOptions, known: frozenset[str]) -> Self:
        date_order = options.date_order if isinstance(options, EventOptions) else None
        return cls(
            known,
            options.encoding,
            options.delimiter,
            options.sheet,
            options.column_names,
            Spelling(options.decimal, date_order),
        )

    def __post_init__(self) -> None:
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise InputError(f"delimiter is {self.delimiter!r}. Give one character, such as ';'.")


def open_sources(data: Input, space: Workspace, opening: Opening) -> list[Source]:
    """Open a DataFrame, or each file. A file with nothing in it gives no source."""
    if isinstance(data, pd.DataFrame):
        return [replace(open_frame(data, space.db), spelling=opening.spelling)]
    sources = []
    for path in map(Path.absolute, data):
        with refusing_damage(path.name):
            members, others = {path: path}, list[str]()
            if files.file_format(path) == "archive":
                under = _under(space, _partitions(path, path, opening.root))
                members, others = files.unzip(path, under.scratch)
            for place, file in members.items():
                if place not in opening.copies and (source := _open(file, place, space, opening)):
                    source.place, source.spelling = str(place), opening.spelling
                    source.notes.append((Note.FILE, 0, others))
                    sources.append(source)
    return sources


def together(
    sources: Sequence[Source], spellings: Mapping[str, Spelling], known: frozenset[str]
) -> list[Source]:
    """Give each file its settled spelling, if it has one, and join those that one scan can read.

    JSON files need agree only in the fields with `known` names.
    """
    alike: dict[tuple, Source] = {}
    for source in sources:
        spelling, fields = spellings.get(source.place, source.spelling), source.fields
        if isinstance(source, JsonSource):
            fields = [one for one in fields if plain_name(one.name) in known]
        key = (source.scan, spelling, *fields)
        if key not in alike:
            alike[key] = replace(source, spelling=spelling, paths=[], notes=[])
        elif isinstance(source, JsonSource):
            alike[key].fields = list(dict.fromkeys([*alike[key].fields, *source.fields]))
        alike[key].paths += source.paths
        alike[key].notes += source.notes
    return list(alike.values())


def _open(path: Path, place: Path, space: Workspace, opening: Opening) -> Source | None:
    """Open a file, with the columns that it lacks and that folders named `column=value` give."""
    folders = _partitions(place, path, opening.root)
    if source := _open_format(path, _under(space, folders), opening):
        keys = dict.fromkeys(folder.partition("=")[0] for folder in folders)
        own = {plain_name(one.name) for one in source.fields} if keys else set()
        source.fields = [*source.fields, *(_partition(k) for k in keys if plain_name(k) not in own)]
    return source


def _open_format(path: Path, space: Workspace, opening: Opening) -> Source | None:
    kind, known, names = files.file_format(path), opening.known, opening.column_names
    if kind == "parquet":
        return open_parquet(_uncompressed(path, space.scratch), space.db)
    if kind == "workbook":
        return open_workbook(path, space, known, opening.sheet, names)
    path = as_utf8(path, opening.encoding, space.scratch)
    compression = DUCKDB_COMPRESSIONS[files.compression(path)]
    if kind == "delimited":
        return open_delimited(path, compression, space, known, opening.delimiter, names)
    has_lines = kind == "json lines" and not _ARRAY_OF_RECORDS.match(head(path))
    return open_json(path, compression, space.db, lines=has_lines)


def _partitions(place: Path, path: Path, root: Path | None) -> list[str]:
    """The `key=value` folders within the input, and any that lead straight up."""
    names = []
    for folder in place.parents:
        if "=" in folder.name and folder.name in path.parts:
            names.append(folder.name)
        elif root not in folder.parents:
            break
    return names


def _under(space: Workspace, folders: Sequence[str]) -> Workspace:
    """Put working copies under folders named as the original's, so that they give the same."""
    scratch = space.scratch.joinpath(*reversed(folders))
    scratch.mkdir(parents=True, exist_ok=True)
    return replace(space, scratch=scratch)


def _partition(key: str) -> Field:
    folder = literal(rf".*[/\\]{re.escape(key)}=([^/\\]*)[/\\]")
    value = f"url_decode(regexp_extract(__file, {folder}, 1))"
    return Field(key, f"nullif(nullif({value}, '__HIVE_DEFAULT_PARTITION__'), 'NULL')")


def _uncompressed(path: Path, scratch: Path) -> Path:
    with path.open("rb") as file:
        if not files.compression(path) or files.is_plain_parquet(file):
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
    except (*_DAMAGE, duckdb.Error) as error:
        # DuckDB's decoders raise its plain Error. Its other kinds are not the file's fault.
        if not isinstance(error, _DAMAGE) and type(error) is not duckdb.Error:
            raise
        detail = re.sub(r"^[\w ]+ Error: ", "", str(error).partition("\n")[0])
        raise InputError(
            f"{name} cannot be read: {detail.rstrip('.')}. Check that the file is whole, that its "
            "suffix names its format, and that its lines all end the same way."
        ) from error
