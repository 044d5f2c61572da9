"""Reconcile the lines of delimited text with the rows that were read from it.

A stray quotation mark makes one cell of every line up to the next mark, which is valid CSV.
"""

import io
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from playtime_core.errors import InputError
from playtime_core.reading.account import Entry, Note
from playtime_core.reading.formats.files import open_bytes
from playtime_core.reading.source import Source

CHUNK_BYTES = 1 << 18
_NUMBER = re.compile(r"\d[\d.,]*")
_WORD = re.compile(r"[^\W\d]+")


def reconcile(source: Source, rows: int) -> list[Entry]:
    """Stop unless `rows`, kept or not, account for all the lines of the source's files.

    Note the lines within a quoted cell that have as many cells as a row, and a number.
    """
    if source.delimiter is None:
        return []
    quoted, lines = zip(*map(_count_lines, source.paths), strict=True)
    if not any(quoted) or rows == sum(lines) - source.skipped_rows * len(lines):
        return []
    doubts: list[str] = []
    records = sum(_count_records(path, source, source.delimiter, doubts) for path in source.paths)
    if rows < records:
        raise InputError(
            f"{source.name} holds {records:,} rows, but only {rows:,} can be told apart. Look for "
            "a quotation mark out of place, or save it as Parquet."
        )
    return [(Note.IN_CELL, 0, doubts)]


def unclosed_quote(where: str) -> InputError:
    return InputError(
        f"{where} opens a quotation mark that is not closed, so the rows after it cannot be told "
        "apart. Close it or remove it."
    )


def _count_lines(path: Path) -> tuple[bool, int]:
    """Whether a file has any quotation mark, and its number of lines."""
    quoted, lines, last = False, 0, b"\n"
    with open_bytes(path) as file:
        while chunk := file.read(CHUNK_BYTES):
            quoted, last = quoted or b'"' in chunk, chunk[-1:]
            lines += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
    return quoted, lines + (last != b"\n")


def _count_records(path: Path, source: Source, delimiter: str, doubts: list[str]) -> int:
    with open_bytes(path) as file, io.TextIOWrapper(file, "utf-8", "replace") as text:
        lines = _records(text, path.name, delimiter, source.width, doubts)
        records = itertools.islice(lines, source.skipped_rows, None)
        return sum(bool(line.strip(f" \t\n,;|{delimiter}")) for line in records)


def _records(
    text: Iterator[str], name: str, delimiter: str, width: int, doubts: list[str]
) -> Iterator[str]:
    """The first line of each record. A cell may span lines, unless those look like rows."""
    # No possessive quantifiers: Python before 3.11.5 gets them wrong.
    mark, quoted = re.escape(delimiter[0]), ' *"[^"]*(?:""[^"]*)*'
    ends_inside = re.compile(rf'(?:(?:{quoted}"(?!")|(?! *"))[^{mark}]*{mark})*{quoted}').fullmatch
    lines = enumerate(text, 1)
    for number, first in lines:
        if '"' in first and ends_inside(first):
            for _, line in lines:
                if _is_like(line.split(delimiter), first.split(delimiter), width):
                    raise unclosed_quote(f"{name}, line {number}")
                if '"' in line and not ends_inside(f'"{line}'):
                    break
                if 1 < width == line.count(delimiter) + 1 and _NUMBER.search(line):
                    doubts.append(f"{name}, after line {number}")
            else:
                raise unclosed_quote(f"{name}, line {number}")
        yield first


def _is_like(cells: list[str], row: list[str], width: int) -> bool:
    """Whether the cells would fill a row, with a number or a date where `row` has one.

    The quoted cell of `row` may hold delimiters, so places are counted from either end.
    """
    if len(cells) < 2 or len(cells) not in (min(width, len(row)), len(row)):
        return False
    ours, its = ([_form(cell) for cell in one] for one in (cells, row))
    pairs = zip(ours * 2, its[: len(ours)] + its[-len(ours) :], strict=True)
    return any(a == b and "0" in a for a, b in pairs)


def _form(cell: str) -> str:
    """What 01-Feb-2024 and 31-Jan-2024 have in common."""
    return _WORD.sub("a", _NUMBER.sub("0", cell.strip(' "\n')))
