"""Which files a path stands for, and their bytes once unpacked."""

import bz2
import glob
import gzip
import lzma
import os
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from playtime_core.errors import InputError

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

FORMATS = {
    **dict.fromkeys([".csv", ".tsv"], "delimited"),
    **dict.fromkeys([".jsonl", ".ndjson"], "json lines"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], "workbook"),
    ".json": "json",
    ".zip": "archive",
}
DECOMPRESSORS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: pa.input_stream(path, compression="zstd"),
}


def input_files(path: Paths) -> list[Path]:
    """List, in sorted order, the files that a file, folder or glob (or a list of them) names.

    A folder gives its data files at any depth, but for those whose names, or whose folders'
    names, start with ".", "_" or "~$": exporters and spreadsheets keep their own notes there.
    """
    paths = [path] if isinstance(path, str | os.PathLike) else path
    files = {file.resolve(): file for one in paths for file in _expand(os.fspath(one))}
    if not files:
        raise InputError("No input file was named. Give a file, a folder or a glob.")
    return sorted(files.values())


def _expand(text: str) -> list[Path]:
    path = Path(os.path.expanduser(text))  # noqa: PTH111 (Path's own raises on an unknown user)
    matches = [str(path)] if path.exists() else glob.glob(str(path), recursive=True)  # noqa: PTH207
    if not text or not matches:
        raise InputError(f"There is no file, folder or match for '{text}'. Check the path.")
    files = [
        file
        for match in map(Path, matches)
        for file in (_data_files(match) if match.is_dir() else [match])
    ]
    if not files:
        raise InputError(f"'{text}' holds no data file. These are read: {', '.join(FORMATS)}.")
    return files


def _data_files(folder: Path) -> Iterator[Path]:
    for file in folder.rglob("*"):
        hidden = any(part.startswith((".", "_", "~$")) for part in file.relative_to(folder).parts)
        if not hidden and file.is_file() and _format_suffix(file) in FORMATS:
            yield file


def _format_suffix(path: Path) -> str:
    return (path.with_suffix("") if compression(path) else path).suffix.lower()


def file_format(path: Path) -> str:
    """Name the format from the suffix; an unknown suffix means delimited text."""
    return FORMATS.get(_format_suffix(path), "delimited")


def compression(path: Path) -> str | None:
    suffix = path.suffix.lower()
    return suffix if suffix in DECOMPRESSORS else None


def open_bytes(path: Path) -> IO[bytes]:
    suffix = compression(path)
    return DECOMPRESSORS[suffix](path) if suffix else path.open("rb")


def scratch_file(scratch: Path, original: Path) -> Path:
    """Make room for an uncompressed working copy, under the name that messages will show."""
    name = original.stem if compression(original) else original.name
    return Path(tempfile.mkdtemp(dir=scratch)) / name


def unzip(path: Path, scratch: Path) -> list[Path]:
    """Unpack an archive and list its data files. Archives within it are not opened."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    with zipfile.ZipFile(path) as archive:
        archive.extractall(folder)
    files = sorted(file for file in _data_files(folder) if file_format(file) != "archive")
    if not files:
        raise InputError(f"{path.name} holds no data file. Unpack it and name the file to read.")
    return files
