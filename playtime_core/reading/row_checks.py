"""The first steps that the rows of playtime tables and of event logs share."""

from dataclasses import replace

import duckdb

from playtime_core.reading.account import Check, Entry, Note, Reason
from playtime_core.reading.layouts import ASIDES, NUMBER_ROLES, Layout
from playtime_core.reading.source import Field, Source
from playtime_core.reading.sql import literal
from playtime_core.reading.values import as_text, is_blank, is_rounded, needs_decimal

MAX_COUNT = 1_000_000_000
# What spreadsheets call the last row of a table, in the commonest languages.
_TOTALS = [
    "Total",
    "Totals",
    "Grand Total",
    "Subtotal",
    "Sum",
    "Total général",
    "Total general",
    "Total Geral",
    "Totale",
    "Gesamt",
    "Gesamtergebnis",
    "Summe",
]
# What databases and programs write for no value.
_NULLS = r"(?i)\s*[(<#]?(null|n/?a|nan|none|nil|undefined|not set|\\N|)[)>]?\s*"


def project(source: Source, layout: Layout, *, unseen: str = "false") -> tuple[str, Layout]:
    """Select the layout's fields under names of our own, and give the layout in those names."""
    columns = [
        f"{source.broken} AS broken",
        f"{source.private} AS private",
        f"{unseen} AS unseen",
        f"{source.file} AS file",
        f"{'__file' if source.paths else 'NULL::VARCHAR'} AS origin",
    ]
    roles = {}
    for role, fields in layout.roles.items():
        roles[role] = [replace(one, sql=f"raw_{role}{i}") for i, one in enumerate(fields)]
        columns += [f"{one.sql} AS raw_{role}{i}" for i, one in enumerate(fields)]
    return f"SELECT {', '.join(columns)} FROM {source.relation()}", replace(layout, roles=roles)


def opening_checks(source: Source, layout: Layout) -> list[Check]:
    fields = [one for role in layout.roles if role not in ASIDES for one in layout.all(role)]
    # A JSON record that has none of the fields is not empty, but of another layout.
    empty = " AND ".join(map(is_blank, fields)) if source.broken == "false" else "false"
    return [
        (Reason.BROKEN, "broken", "file"),
        (Reason.PRIVATE, "private", "NULL"),
        (Reason.EMPTY, empty, "NULL"),
        (Reason.ROUNDED_ID, is_rounded(layout.one("player")), "NULL"),
        *(
            (
                Reason.NEEDS_DECIMAL,
                needs_decimal(one, source.spelling, any_locale=source.any_locale),
                "NULL",
            )
            for role in NUMBER_ROLES
            for one in layout.all(role)
        ),
    ]


def count_checks(layout: Layout) -> list[Check]:
    """Check `n`, the number of events or players that a row stands for."""
    if not (count := layout.one("count")):
        return []
    return [
        (Reason.BAD_COUNT, f"NOT {is_count('n')}", as_text(count)),
        (Reason.ZERO_COUNT, "n = 0", "NULL"),
    ]


def is_total(field: Field | None) -> str:
    """The condition that a name is a spreadsheet's for a total."""
    if field is None or field.type != "VARCHAR":
        return "false"
    pattern = literal(f"(?i)[ :]*({'|'.join(_TOTALS)})[ :]*")
    return f"if(strlen({field.sql}) < 17, regexp_full_match({field.sql}, {pattern}), false)"


def is_null_marker(column: str) -> str:
    marker = f"regexp_full_match({column}::VARCHAR, {literal(_NULLS)})"
    return f"(typeof({column}) = 'VARCHAR' AND {marker})"


def is_placeholder(text: str) -> str:
    """The condition that an account's id is what programs write for one who has not logged in."""
    words = "anon|anonymous|guest|unknown|default|-1|[0-]+"
    return f"regexp_full_match({text}, {literal(f'{_NULLS}|{words}')})"


def null_ids(db: duckdb.DuckDBPyConnection, table: str, column: str) -> Entry:
    """Note ids such as NULL. They stay text, since a player may be called Nan."""
    ids = db.execute(f"SELECT DISTINCT {column} FROM {table} WHERE {is_null_marker(column)}")
    return Note.NULL_ID, 0, [f"'{one}'" for (one,) in ids.fetchall()]


def is_count(number: str) -> str:
    return f"coalesce({number} BETWEEN 0 AND {MAX_COUNT} AND {number} = floor({number}), false)"
