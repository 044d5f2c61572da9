"""Spreadsheets, read by way of a CSV copy of one sheet."""

import csv
import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import python_calamine

from playtime_core.errors import InputError
from playtime_core.reading.account import Note
from playtime_core.reading.formats.delimited import HEADER_WITHIN_ROWS, likeness, open_delimited
from playtime_core.reading.formats.files import open_bytes, scratch_file
from playtime_core.reading.source import Field, Source
from playtime_core.reading.sql import Workspace

# It follows a number cell, whose point is a decimal mark whatever the sheet's text cells use. As a
# number the cell is then read with "e0" after it, which no other convention takes for its own.
_NUMBER_CELL = "\x1f"


def open_workbook(
    path: Path,
    space: Workspace,
    known: frozenset[str],
    sheet: str | None,
    column_names: Sequence[str],
) -> Source | None:
    copy, others = sheet_as_csv(path, sheet, space.scratch, known)
    source = open_delimited(copy, "uncompressed", space, known, ",", column_names)
    if source is None:
        return None
    marked = "replace({}, chr(31), '{}')".format
    fields = [
        Field(f.name, marked(f.sql, ""), number_sql=marked(f.sql, "e0")) for f in source.fields
    ]
    notes = [(Note.SHEET, 0, others)]
    return replace(source, fields=fields, any_locale=True, delimiter=None, notes=list(notes))


def sheet_as_csv(
    path: Path, sheet: str | None, scratch: Path, known: frozenset[str]
) -> tuple[Path, list[str]]:
    """Write out the named sheet, or else the one whose header holds most of the `known` names.

    Also name the other sheets that hold something.
    """
    with open_bytes(path) as file:
        book = python_calamine.load_workbook(io.BytesIO(file.read()))
    if sheet is not None and sheet not in book.sheet_names:
        raise InputError(
            f"{path.name} has no sheet {sheet!r}. Set sheet to one of {book.sheet_names}."
        )
    sheets = {
        name: book.get_sheet_by_name(name) for name in ([sheet] if sheet else book.sheet_names)
    }
    scores = {
        name: max(
            (likeness(row, known) for row in one.to_python(nrows=HEADER_WITHIN_ROWS)),
            default=(0, False),
        )
        for name, one in sheets.items()
    }
    best = [name for name, score in scores.items() if score == max(scores.values())]
    if len(best) > 1 and scores[best[0]][0] > 1:
        raise InputError(f"{path.name} has data on several sheets. Set sheet to one of {best}.")
    copy = scratch_file(scratch, path)
    with copy.open("w", encoding="utf-8", newline="") as out:
        rows = sheets[best[0]].to_python(skip_empty_area=False)
        csv.writer(out).writerows(map(_cell_text, row) for row in rows)
    return copy, [
        f"{path.name}: {name}" for name, one in sheets.items() if name != best[0] and one.height
    ]


def _cell_text(cell: object) -> object:
    if not isinstance(cell, float):
        return cell
    if abs(cell) >= 2**53:  # Shown as a spreadsheet would, since its last digits are lost.
        return f"{cell:.15E}"
    if cell.is_integer():
        return int(cell)
    return cell if "e" in repr(cell) else f"{cell!r}{_NUMBER_CELL}"
