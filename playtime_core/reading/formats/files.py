"""Which files a path stands for, and their bytes once unpacked."""

import bz2
import glob
import gzip
import lzma
import os
import re
import tempfile
import zipfile
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path, PurePath
from typing import IO, Any

import pyarrow as pa

from playtime_core.errors import InputError
from playtime_core.reading.formats.bystanders import bystanders

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

FORMATS = {
    **dict.fromkeys([".csv", ".tsv"], "delimited"),
    **dict.fromkeys([".jsonl", ".ndjson"], "json lines"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], "workbook"),
    ".json": "json",
    ".zip": "archive",
}
DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda file: pa.CompressedInputStream(file, "zstd"),
    ".br": lambda file: pa.CompressedInputStream(file, "brotli"),
    ".lz4": lambda file: pa.CompressedInputStream(file, "lz4"),
}
_PARQUET_MARK = b"PAR1"
# What exporters, spreadsheets and file managers leave beside the data.
_HOUSEKEEPING = re.compile(
    r"(\.|~\$|__MACOSX|_(SUCCESS|committed|started|(common_|spark_)?metadata|delta_log)).*"
    r"|Thumbs\.db|desktop\.ini|playtime-results"
)


def input_files(path: Paths) -> list[Path]:
    """List, in sorted order, the files that a file, folder or glob (or a list of them) names.

    A folder gives its data files at any depth, but for those whose names, or whose folders'
    names, start with ".", "_" or "~$": exporters and spreadsheets keep their own notes there.
    Reports and lists that we have written into the folder are left out too.
    """
    paths = [path] if isinstance(path, str | os.PathLike) else path
    files = {file.resolve(): file for one in paths for file in _expand(os.fspath(one))}
    if not files:
        raise InputError("No input file was named. Give a file, a folder or a glob.")
    return sorted(files.values())


def passed_over(path: Paths) -> list[str]:
    """The files in the folders that `path` names which `input_files` leaves out."""
    paths, read = [path] if isinstance(path, str | os.PathLike) else path, set(input_files(path))
    folders = [match for one in paths for match in _matches(os.fspath(one)) if match.is_dir()]
    return [name for folder in folders for name in _others(folder, read)]


def _matches(text: str) -> list[Path]:
    path = Path(os.path.expanduser(text))  # noqa: PTH111 (Path's own raises on an unknown user)
    matches = [str(path)] if path.exists() else glob.glob(str(path), recursive=True)  # noqa: PTH207
    if not text or not matches:
        raise InputError(f"There is no file, folder or match for '{text}'{_advice(path)}")
    return list(map(Path, matches))


def _advice(path: Path) -> str:
    """A notebook runs in its own folder, while JupyterLab shows paths from one further up."""
    if path.is_absolute():
        return ". Check the path."
    above = (Path(*[".."] * steps, path) for steps in range(1, len(Path.cwd().parts)))
    found = next((one.as_posix() for one in above if path.name and one.exists()), None)
    hint = f"Did you mean '{found}'?" if found else "Give its path from there, or its whole path."
    return f" in {Path.cwd()}, the folder that this runs in. {hint}"


def _expand(text: str) -> list[Path]:
    files = [
        file
        for match in _matches(text)
        for file in (_data_files(match) if match.is_dir() else [match])
    ]
    if not files:
        raise InputError(f"'{text}' holds no data file. These are read: {', '.join(FORMATS)}.")
    return files


def is_data(name: PurePath, *, in_archive: bool = False) -> bool:
    """Whether a file is read, by its name within its folder or archive."""
    hidden = any(part.startswith((".", "_", "~$")) for part in name.parts)
    suffix = _format_suffix(name)
    return not hidden and suffix in FORMATS and not (in_archive and suffix == ".zip")


def _contents(folder: Path) -> list[Path]:
    """All that is under a folder, but for reports and lists of files."""
    every = list(folder.rglob("*"))
    left_out = bystanders(every)
    return [path for path in every if path not in left_out]


def _data_files(folder: Path, *, in_archive: bool = False) -> Iterator[Path]:
    for file in _contents(folder):
        if is_data(file.relative_to(folder), in_archive=in_archive) and file.is_file():
            yield file


def _others(folder: Path, read: Container[Path]) -> Iterator[str]:
    """What else in a folder could hold rows. Linked folders are not followed, so they count."""
    for file in _contents(folder):
        name = file.relative_to(folder)
        if file in read or any(_HOUSEKEEPING.fullmatch(part) for part in name.parts):
            continue
        if file.is_symlink() or (file.is_file() and file.stat().st_size):
            yield name.as_posix()


def _format_suffix(path: PurePath) -> str:
    if path.name.lower().endswith(".parquet.sz"):  # Snappy is only ever the codec inside the file.
        return ".parquet"
    return (path.with_suffix("") if compression(path) else path).suffix.lower()


def file_format(path: Path) -> str:
    """Name the format from the suffix; an unknown suffix means delimited text."""
    return FORMATS.get(_format_suffix(path), "delimited")


def compression(path: PurePath) -> str | None:
    suffix = path.suffix.lower()
    return suffix if suffix in DECOMPRESSORS else None


def open_bytes(path: Path) -> AbstractContextManager[IO[bytes]]:
    return unpacked(path.open("rb"), path)


@contextmanager
def unpacked(file: IO[bytes], name: PurePath) -> Iterator[IO[bytes]]:
    """The bytes of an open file, decompressed if its name says so. It is closed afterwards."""
    with file:
        suffix = None if is_plain_parquet(file) else compression(name)
        with DECOMPRESSORS[suffix](file) if suffix else file as plain:
            yield plain


def is_plain_parquet(file: IO[bytes]) -> bool:
    """Whatever its name says: PostHog's .parquet.zst is named for the codec inside it."""
    start = file.read(len(_PARQUET_MARK))
    file.seek(0)
    return start == _PARQUET_MARK


def scratch_file(scratch: Path, original: Path) -> Path:
    """Make room for an uncompressed working copy, under the name that messages will show."""
    name = original.stem if compression(original) else original.name
    return Path(tempfile.mkdtemp(dir=scratch)) / name


def unzip(path: Path, scratch: Path) -> tuple[dict[Path, Path], list[str]]:
    """Unpack an archive. Give its data files by their places under its path, and the others' names.

    Archives within it are not opened.
    """
    folder = Path(tempfile.mkdtemp(dir=scratch))
    with zipfile.ZipFile(path) as archive:
        archive.extractall(folder)
    files = sorted(_data_files(folder, in_archive=True))
    if not files:
        raise InputError(f"{path.name} holds no data file. Unpack it and name the file to read.")
    others = [f"{path.name}/{name}" for name in _others(folder, set(files))]
    return {path / file.relative_to(folder): file for file in files}, others
