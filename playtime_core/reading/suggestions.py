"""The columns that are likely to fill a role that no column has, by their names and their cells."""

import shlex
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import duckdb

from playtime_core.errors import InputError
from playtime_core.reading import values
from playtime_core.reading.events.event_rows import POSSIBLE
from playtime_core.reading.layouts import NAMED, Layout
from playtime_core.reading.source import Field, Source, words_of

SAMPLE_ROWS, MOST_COLUMNS, MOST_LIKELY = 2000, 60, 3
MOSTLY = 0.8
# The words of a likely column's name, the most telling first.
_WORDS = {
    "player": "player user uid account customer member device client id guid uuid",
    "time": "timestamp datetime time date ts dt day when at",
    "event": "event action activity type kind category name",
    "progress": "level lvl stage mission chapter wave quest checkpoint",
    "revenue": "revenue usd eur paid price amount spend spent",
    "installed": "install installed signup registered registration joined",
}
_GIVES = {
    "event": "names of events",
    "progress": "levels",
    "revenue": "revenue",
    "installed": "install times",
}


class Cells(NamedTuple):
    """Of a column's first cells: the shares that are `filled` and `times`, and the `distinct`."""

    filled: float
    times: float
    numbers: float
    distinct: int


def named_like(role: str, columns: Sequence[str]) -> list[str]:
    """Those whose names suggest the role, the likeliest first."""
    words = _WORDS[role].split()
    ranks = {
        name: min(words.index(word) for word in found)
        for name in columns
        if (found := set(words_of(name)).intersection(words))
    }
    return sorted(ranks, key=ranks.__getitem__)


def optional_columns(layout: Layout, *, besides: Sequence[str] = ()) -> list[str]:
    """A sentence for each thing that no column gives, where an unused column might."""
    unused, lines = [name for name in layout.unused if name not in besides], []
    for role, gives in _GIVES.items():
        is_open = not layout.all(role) and layout.why[role] != NAMED
        if is_open and (likely := named_like(role, unused)):
            lines.append(f"No column gives {gives}. If {_either(likely)} does, set {role} to it.")
    return lines


def advice(source: Source, layout: Layout, db: duckdb.DuckDBPyConnection) -> list[str]:
    """Sentences on all that an event log lacks, with the likely columns and the options to try."""
    taken = [column.name for role in ("player", "time") for column in layout.all(role)]
    cells = _sample(source, [*taken, *layout.unused[:MOST_COLUMNS]], db)
    free = {name: own for name, own in cells.items() if name in layout.unused}
    lines: list[str] = []
    chosen: dict[str, str] = {}
    for role in ("time", "player", "event"):
        column = layout.one(role)
        if column and (column.name not in cells or _suits(role, cells[column.name])):
            continue
        if role == "event" and layout.why[role] == NAMED:
            continue
        suited = [name for name in free if _suits(role, free[name]) and name not in chosen.values()]
        by_cells = [name for name in suited if _looks_like(role, free[name])]
        if role == "player":
            by_cells.sort(key=lambda name: -free[name].distinct)
        if likely := named_like(role, suited) or by_cells:
            chosen[role] = likely[0]
            instead = f"{column.name!r} does not hold the {role}. " if column else ""
            lines.append(f"{instead}The {role} is likely to be in {_either(likely)}.")
    lines += optional_columns(layout, besides=list(chosen.values()))
    if chosen:
        options = [word for role, name in chosen.items() for word in ("-p", role, name)]
        lines.append(f"Try: {shlex.join(options)}")
    return lines


def _suits(role: str, cells: Cells) -> bool:
    if role == "time":
        return cells.times >= MOSTLY
    return cells.filled >= MOSTLY and (role == "player" or cells.numbers < MOSTLY)


def _looks_like(role: str, cells: Cells) -> bool:
    """For a column whose name says nothing."""
    return role == "time" or (cells.distinct > 1 and cells.times < MOSTLY)


def _sample(
    source: Source, names: Sequence[str], db: duckdb.DuckDBPyConnection
) -> dict[str, Cells]:
    fields = {}
    for name in names:
        with suppress(InputError):  # Several columns have the name.
            if not source.has_parts(name) and (found := source.find(name)):
                fields[name] = found
    if not fields:
        return {}
    texts = ", ".join(values.as_text(field) for field in fields.values())
    cell = Field("", "cell")
    time = values.as_time(cell, source.spelling, "UTC", naive_is_utc=False)
    is_time = f"{time} {POSSIBLE} OR {values.needs_date_order(cell, source.spelling)}"
    rows = db.execute(f"""
        SELECT avg((cell NOT NULL)::INT), avg(coalesce({is_time}, false)::INT),
            avg((TRY_CAST(cell AS DOUBLE) NOT NULL)::INT), count(DISTINCT cell)
        FROM (
            SELECT unnest(cells) AS cell, generate_subscripts(cells, 1) AS place
            FROM (SELECT [{texts}] AS cells FROM {source.relation()} LIMIT {SAMPLE_ROWS})
        ) GROUP BY place ORDER BY place""").fetchall()
    return {name: Cells(*row) for name, row in zip(fields, rows, strict=False)}


def _either(names: Sequence[str]) -> str:
    return " or ".join(map(repr, names[:MOST_LIKELY]))
