"""Text files as UTF-8, which is all that DuckDB reads."""

import codecs
import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import webencodings

from playtime_core.errors import InputError
from playtime_core.reading.formats.files import compression, open_bytes, scratch_file

SAMPLE_BYTES = 1 << 18
DUCKDB_COMPRESSIONS = {None: "uncompressed", ".gz": "gzip", ".zst": "zstd"}
_USUAL = (
    "cp1252 (Western European), cp1250 (Central European), cp1251 (Cyrillic), cp932 (Japanese), "
    "gbk or big5 (Chinese), cp949 (Korean), or utf-16-le"
)


def as_utf8(path: Path, encoding: str | None, scratch: Path) -> Path:
    """Give the file itself if DuckDB can read it as it is, and otherwise a working copy.

    Either way all of it is decoded, since DuckDB reads a compressed file that was cut short, and
    passes over JSON that is not UTF-8, without a word.
    """
    sample = head(path)
    ends = [sample.count(end) for end in (b"\r", b"\n", b"\r\n")]
    one_line_end = ends[0] == 0 or len(set(ends)) == 1
    is_marked = sample.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not (encoding or is_marked) and b"\0" in sample[:2]:  # Unmarked UTF-16 is valid UTF-8.
        raise _wrong_encoding(path, "utf-8")
    if not (encoding or is_marked) and one_line_end and compression(path) in DUCKDB_COMPRESSIONS:
        for _ in _decoded(path, "utf-8"):
            pass
        return path
    copy, newlines = scratch_file(scratch, path), io.IncrementalNewlineDecoder(None, translate=True)
    with copy.open("w", encoding="utf-8", newline="\n") as out:
        out.writelines(map(newlines.decode, _decoded(path, encoding or "utf-8")))
    return copy


def head(path: Path) -> bytes:
    with open_bytes(path) as file:
        return file.read(SAMPLE_BYTES).removesuffix(b"\r")


def _decoded(path: Path, encoding: str) -> Iterator[str]:
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f"encoding is {encoding!r}. Give one such as {_USUAL}.") from None
    codec = webencodings.Encoding(encoding, codecs.lookup(encoding))
    with open_bytes(path) as file:
        try:
            chunks = iter(partial(file.read, SAMPLE_BYTES), b"")
            yield from webencodings.iter_decode(chunks, codec, errors="strict")[0]
        except UnicodeError as error:
            raise _wrong_encoding(path, encoding) from error


def _wrong_encoding(path: Path, tried: str) -> InputError:
    return InputError(
        f"{path.name} is not {tried} text. Save it as UTF-8, or set encoding: {_USUAL}."
    )
