"""CSV, TSV and spreadsheets. Every cell is read as text."""

import csv
import io
import itertools
import re
from collections.abc import Sequence
from pathlib import Path

import duckdb
import python_calamine

from playtime_core.data.reading.decoding import head, wrong_encoding
from playtime_core.data.reading.files import open_bytes, scratch_file
from playtime_core.data.reading.source import Field, Source, plain_name
from playtime_core.data.reading.sql import Workspace, literal, path_list
from playtime_core.errors import InputError

HEADER_WITHIN_ROWS = 50
MAX_LINE_BYTES = 2_000_000
STEAM_200K_HEADER = ["player", "game", "behavior", "value", "unused"]


def open_delimited(
    path: Path, compression: str, space: Workspace, known: frozenset[str], delimiter: str | None
) -> Source | None:
    """Open UTF-8 text, whose header is the early row that holds most of the `known` names."""
    text = head(path).decode("utf-8", "replace")
    if not text.strip():
        return None
    delimiter = delimiter or _sniff_delimiter(text, space, known)
    try:
        reader = csv.reader(
            io.StringIO(text[: csv.field_size_limit()], newline=None), delimiter=delimiter
        )
        rows = list(itertools.islice(reader, HEADER_WITHIN_ROWS))
    except csv.Error as error:
        raise InputError(f"{path.name} is not a table of text ({error}).") from error
    header, skip = _header(rows, known)
    if len(header) > 1 and all(name.startswith(" ") for name in header[1:]):
        delimiter += " "
    columns = ", ".join(f"c{i}: 'VARCHAR'" for i in range(len(header)))
    scan = (
        f"read_csv(FILES, auto_detect = false, header = false, skip = {skip}, "
        f"columns = {{{columns}}}, delim = {literal(delimiter)}, quote = '\"', escape = '\"', "
        f"compression = '{compression}', max_line_size = {MAX_LINE_BYTES}, "
        "store_rejects = true, hive_partitioning = false)"
    )
    fields = [Field(name.strip(), f"c{i}") for i, name in enumerate(header) if name.strip()]
    return Source(path.name, scan, fields, [path], semicolons=delimiter.startswith(";"))


def _sniff_delimiter(text: str, space: Workspace, known: frozenset[str]) -> str:
    """Only the header is shown to the sniffer, which titles and commas in the cells mislead."""
    lines = itertools.islice(io.StringIO(text, newline=None), HEADER_WITHIN_ROWS)
    header = max(lines, key=lambda line: _likeness(re.split("[,;|\t]", line), known))
    sample = space.scratch / "header.csv"
    sample.write_text(header, encoding="utf-8", newline="\n")
    query = (
        f"SELECT Delimiter FROM sniff_csv({path_list([sample])}[1], all_varchar = true, "
        "quote = '\"', escape = '\"', comment = '', null_padding = true, strict_mode = false)"
    )
    try:
        return space.db.execute(query).fetchall()[0][0]
    except duckdb.InvalidInputException:
        return ","


def _header(rows: list[list[str]], known: frozenset[str]) -> tuple[list[str], int]:
    """Give the columns' names, and the number of rows that come before the data."""
    first = next((row for row in rows if any(row)), [])
    if len(first) in (4, 5) and first[2].strip() in ("purchase", "play"):
        return STEAM_200K_HEADER[: len(first)], 0
    best = max(range(len(rows)), key=lambda i: _likeness(rows[i], known))
    return rows[best], best + 1


def _likeness(row: Sequence[object], known: frozenset[str]) -> tuple[int, bool]:
    names = {plain_name(str(cell)) for cell in row} - {""}
    return len(names & known), len(names) > 1


def sheet_as_csv(path: Path, sheet: str | None, scratch: Path, known: frozenset[str]) -> Path:
    """Write out the named sheet, or else the one whose header holds most of the `known` names."""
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
            (_likeness(row, known) for row in one.to_python(nrows=HEADER_WITHIN_ROWS)),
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
    return copy


def _cell_text(cell: object) -> object:
    if not isinstance(cell, float):
        return cell
    if abs(cell) >= 2**53:  # Shown as a spreadsheet would, since its last digits are lost.
        return f"{cell:.15E}"
    return int(cell) if cell.is_integer() else cell


def take_ragged_lines(db: duckdb.DuckDBPyConnection) -> list[tuple[int, list[str]]]:
    """Count and name the lines that the last query's scans could not split into their columns."""
    if not db.execute("FROM duckdb_tables() WHERE table_name = 'reject_errors'").fetchall():
        return []
    db.execute(r"""
        CREATE OR REPLACE TEMP TABLE ragged AS
        SELECT parse_filename(file_path) AS file, line,
            bool_or(error_type = 'INVALID ENCODING') AS undecoded,
            bool_or(error_type = 'UNQUOTED VALUE' AND contains(trim(csv_line, e'\r\n'), e'\n'))
                AS unclosed
        FROM reject_errors JOIN reject_scans USING (scan_id, file_id)
        WHERE regexp_matches(csv_line, '[^\s,;|]') GROUP BY file_path, line;
        DROP TABLE reject_errors; DROP TABLE reject_scans
    """)
    place = "file || ', line ' || line"
    fatal = f"SELECT {place}, undecoded FROM ragged WHERE undecoded OR unclosed ORDER BY file, line"
    for where, undecoded in db.execute(f"{fatal} LIMIT 1").fetchall():
        if undecoded:
            raise wrong_encoding(where, "UTF-8")
        raise InputError(
            f"{where} opens a quotation mark that is not closed, so the rows after it cannot be "
            "told apart. Close it or remove it."
        )
    return db.execute(
        f"SELECT count(*), min_by({place}, (file, line), 3) FROM ragged HAVING count(*) > 0"
    ).fetchall()
