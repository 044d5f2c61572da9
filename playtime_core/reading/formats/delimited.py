"""CSV and TSV. Every cell is read as text."""

import csv
import io
import itertools
import re
from collections.abc import Sequence
from pathlib import Path

import duckdb

from playtime_core.errors import InputError
from playtime_core.reading.formats.decoding import head
from playtime_core.reading.formats.lines import unclosed_quote
from playtime_core.reading.source import Field, Source, plain_name
from playtime_core.reading.sql import Workspace, literal, path_list

HEADER_WITHIN_ROWS = 50
MAX_LINE_BYTES = 2_000_000
STEAM_200K_HEADER = ["player", "game", "behavior", "value", "unused"]


def open_delimited(
    path: Path,
    compression: str,
    space: Workspace,
    known: frozenset[str],
    delimiter: str | None,
    column_names: Sequence[str] = (),
) -> Source | None:
    """Open UTF-8 text, whose header is the early row that holds most of the `known` names.

    With `column_names` it has no header.
    """
    text = head(path).decode("utf-8", "replace")
    if not text.strip():
        return None
    if column_names and not delimiter:  # A comma is the last choice, as cells may hold one.
        line = text.strip().splitlines()[0]
        delimiter = next((m for m in "\t;|" if line.count(m) == len(column_names) - 1), None)
    delimiter = delimiter or _sniff_delimiter(text, space, known)
    try:
        reader = csv.reader(
            io.StringIO(text[: csv.field_size_limit()], newline=None), delimiter=delimiter
        )
        rows = list(itertools.islice(reader, HEADER_WITHIN_ROWS))
    except csv.Error as error:
        raise InputError(f"{path.name} is not a table of text ({error}).") from error
    header, skip = _given_header(path, rows, column_names) if column_names else _header(rows, known)
    first = next((row for row in rows if any(row)), []) if column_names else header
    if len(first) > 1 and all(cell.startswith(" ") for cell in first[1:]):
        delimiter += " "
    columns = ", ".join(f"c{i}: 'VARCHAR'" for i in range(len(header)))
    scan = (
        f"read_csv(FILES, auto_detect = false, header = false, skip = {skip}, "
        f"columns = {{{columns}}}, delim = {literal(delimiter)}, quote = '\"', escape = '\"', "
        f"compression = '{compression}', max_line_size = {MAX_LINE_BYTES}, "
        "store_rejects = true, filename = '__file', hive_partitioning = false)"
    )
    fields = [Field(name.strip(), f"c{i}") for i, name in enumerate(header) if name.strip()]
    return Source(
        path.name,
        scan,
        fields,
        [path],
        any_locale=not delimiter.startswith(","),
        delimiter=delimiter,
        width=len(header),
        skipped_rows=skip,
    )


def _sniff_delimiter(text: str, space: Workspace, known: frozenset[str]) -> str:
    """Only the header is shown to the sniffer, which titles and commas in the cells mislead."""
    lines = itertools.islice(io.StringIO(text, newline=None), HEADER_WITHIN_ROWS)
    header = max(lines, key=lambda line: likeness(re.split("[,;|\t]", line), known))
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
    best = max(range(len(rows)), key=lambda i: likeness(rows[i], known))
    return rows[best], best + 1


def _given_header(path: Path, rows: list[list[str]], names: Sequence[str]) -> tuple[list[str], int]:
    """The same for the user's names. A first row that repeats them is a header after all."""
    number, first = next(((i, row) for i, row in enumerate(rows, 1) if any(row)), (0, names))
    if all(len(row) != len(names) for row in rows):
        raise InputError(
            f"{path.name} has {len(first)} columns, and column_names has {len(names)}. Give a name "
            "for each column."
        )
    return list(names), number * ([*map(plain_name, first)] == [*map(plain_name, names)])


def likeness(row: Sequence[object], known: frozenset[str]) -> tuple[int, bool]:
    names = {plain_name(str(cell)) for cell in row} - {""}
    return len(names & known), len(names) > 1


def take_ragged_lines(db: duckdb.DuckDBPyConnection) -> list[tuple[int, list[str]]]:
    """Count and name the lines that the last query's scans could not split into their columns."""
    if not db.execute("FROM duckdb_tables() WHERE table_name = 'reject_errors'").fetchall():
        return []
    db.execute(r"""
        CREATE OR REPLACE TEMP TABLE ragged AS
        SELECT parse_filename(file_path) AS file, line,
            bool_or(error_type = 'UNQUOTED VALUE' AND contains(trim(csv_line, e'\r\n'), e'\n'))
                AS unclosed
        FROM reject_errors JOIN reject_scans USING (scan_id, file_id)
        WHERE regexp_matches(csv_line, '[^\s,;|]') GROUP BY file_path, line;
        DROP TABLE reject_errors; DROP TABLE reject_scans
    """)
    place = "file || ', line ' || line"
    first = f"SELECT {place} FROM ragged WHERE unclosed ORDER BY file, line LIMIT 1"
    for (where,) in db.execute(first).fetchall():
        raise unclosed_quote(where)
    return db.execute(
        f"SELECT count(*), min_by({place}, (file, line), 3) FROM ragged HAVING count(*) > 0"
    ).fetchall()
