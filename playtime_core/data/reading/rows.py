"""The first steps that the rows of playtime tables and of event logs share."""

from dataclasses import replace

from playtime_core.data.reading.account import Check, Reason
from playtime_core.data.reading.layouts import Layout
from playtime_core.data.reading.source import Source
from playtime_core.data.reading.spelling import NUMBER_ROLES
from playtime_core.data.reading.values import Spelling, as_text, is_blank, is_rounded, needs_decimal

MAX_COUNT = 1_000_000_000


def project(source: Source, layout: Layout) -> tuple[str, Layout]:
    """Select the layout's fields under names of our own, and give the layout in those names."""
    columns = [
        f"{source.broken} AS broken",
        f"{source.private} AS private",
        f"{source.file} AS file",
    ]
    roles = {}
    for role, fields in layout.roles.items():
        roles[role] = [replace(one, sql=f"raw_{role}{i}") for i, one in enumerate(fields)]
        columns += [f"{one.sql} AS raw_{role}{i}" for i, one in enumerate(fields)]
    return f"SELECT {', '.join(columns)} FROM {source.relation()}", replace(layout, roles=roles)


def opening_checks(source: Source, layout: Layout, spelling: Spelling) -> list[Check]:
    fields = [one for fields in layout.roles.values() for one in fields]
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
                needs_decimal(one, spelling, semicolons=source.semicolons),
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


def is_count(number: str) -> str:
    return f"coalesce({number} BETWEEN 0 AND {MAX_COUNT} AND {number} = floor({number}), false)"
