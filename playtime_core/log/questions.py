"""What a log's rows show to be in doubt: a question that stops the reading, or a note."""

import re
from collections.abc import Iterator, Sequence

import duckdb
import pandas as pd

from playtime_core.errors import InputError
from playtime_core.log.census import KeptRows
from playtime_core.log.event_tables import columns_of
from playtime_core.reading.account import FEW_ROWS, Entry, Note, Reason, alike
from playtime_core.reading.events.event_rows import matching
from playtime_core.reading.layouts import NAMED, Layout, fields_of
from playtime_core.reading.row_checks import null_ids
from playtime_core.reading.source import plain_name

MAX_EVENT_TYPES = 200_000
NEARLY_ALL = 0.9
_NO_EVENT = re.compile(r"start|end$|time|date|duration|length|id$|^Unnamed", re.IGNORECASE)
Connection = duckdb.DuckDBPyConnection


def examine(
    rows: KeptRows, zone: str, excluded: Sequence[str]
) -> tuple[list[Entry], list[str], str | None]:
    """Give the notes, remarks on the kept rows, and the revenue's currency."""
    census, layouts = rows.census, rows.clean.parsed.layouts
    if len(census.events) > MAX_EVENT_TYPES:
        raise InputError(
            f"{rows.clean.parsed.name} has {len(census.events):,} distinct events, and the limit "
            f"is {MAX_EVENT_TYPES:,}. Set event to columns that hold no ids or free text, or set "
            "exclude_events."
        )
    with rows.connect() as db:
        for question in (*_on_rivals(db, rows), *_on_scope(db, rows), *_on_names(db, rows)):
            raise InputError(f"{rows.clean.parsed.name}: {question}")
        notes = [
            null_ids(db, "player_codes", "player"),
            null_ids(db, "event_codes", "event"),
            alike(Note.ALIKE, census.events),
            _unlikely_years(*census.span),
            _unmatched(db, excluded),
            *_on_layouts(layouts, zone),
        ]
        for column in columns_of(rows, "group").values():
            notes.append(alike(Note.ALIKE_GROUPS, _distinct(db, column)))
        currencies = _currencies(db, rows)
        odd = {
            "level": ("level IS NOT NULL", "a level that is a name, and so no progress"),
            "odd_revenue": ("odd_revenue", "a revenue that is not a number, which was left out"),
        }
        remarks = [
            f"some with {words}"
            for column, (condition, words) in odd.items()
            if rows.clean.has(column) and _any(db, condition)
        ]
        levels = "progress NOT NULL" + " OR level NOT NULL" * rows.clean.has("level")
        for role, holds, filled in [
            ("progress", "level", levels),
            ("installed", "time", "installed NOT NULL"),
            ("revenue", "number", "revenue NOT NULL"),
        ]:
            if layouts[0].is_named(role) and not _any(db, filled):
                name = layouts[0].all(role)[0].name
                raise InputError(
                    f"{name!r} holds no {holds} in any row. Set {role} to one that does."
                )
    notes.append((Note.CURRENCIES, 0, currencies if currencies[1:] else []))
    return notes, remarks, currencies[0] if len(currencies) == 1 else None


def _any(db: Connection, condition: str) -> bool:
    return bool(db.execute(f"SELECT 1 FROM rows WHERE {condition} LIMIT 1").fetchall())


def _distinct(db: Connection, value: str) -> list[str]:
    found = db.execute(f"SELECT DISTINCT {value} AS one FROM rows WHERE one NOT NULL ORDER BY 1")
    return [one for (one,) in found.fetchall()]


def _on_rivals(db: Connection, rows: KeptRows) -> Iterator[str]:
    """Another column has a usual name for the time or the player, and would give another log."""
    layouts = rows.clean.parsed.layouts
    for name, other in columns_of(rows, "other_time").items():
        agrees = f"abs(epoch({other} - time)) <= 2 * 86400"
        # A column that never changes for a player, as the time does, is a fact about the player.
        (is_rival,) = db.execute(f"""
            SELECT sum(filled) >= {NEARLY_ALL} * sum(n) AND sum(same) < {NEARLY_ALL} * sum(filled)
                AND (bool_or(moves) OR NOT bool_or(time_moves))
            FROM (
                SELECT count(*) AS n, count({other}) AS filled, count_if({agrees}) AS same,
                    min({other}) < max({other}) AS moves, min(time) < max(time) AS time_moves
                FROM rows GROUP BY player_code)""").fetchall()[0]
        if is_rival:
            yield _either("time", fields_of(layouts, "time")[0].name, name, "give different days")
    for name, other in columns_of(rows, "other_player").items():
        pairs, players, others = db.execute(f"""
            SELECT count(*), count(DISTINCT player_code), count(DISTINCT {other})
            FROM (SELECT DISTINCT player_code, {other} FROM rows WHERE {other} NOT NULL)
        """).fetchall()[0]
        if others > 1 and min(players, others) < NEARLY_ALL * pairs:
            ours = fields_of(layouts, "player")[0].name
            yield _either("player", ours, name, f"hold {players:,} and {others:,} ids")


def _either(role: str, one: str, other: str, differing: str) -> str:
    return (
        f"{one!r} and {other!r} could each be the {role}, and they {differing}. Set {role} to the "
        "right one."
    )


def _on_scope(db: Connection, rows: KeptRows) -> Iterator[str]:
    found = {name: _distinct(db, column) for name, column in columns_of(rows, "scope").items()}
    if mixed := {name: values for name, values in found.items() if values[1:]}:
        holds = (f"{name} holds {', '.join(map(repr, one[:5]))}" for name, one in mixed.items())
        example = ",".join(f"{name}={values[0]}" for name, values in mixed.items())
        yield (
            f"it has several games or environments: {'; '.join(holds)}. Set only to the one that "
            f"you want, as in {example}. The value * keeps them all."
        )


def _on_names(db: Connection, rows: KeptRows) -> Iterator[str]:
    layout, census = rows.clean.parsed.layouts[0], rows.census
    event = layout.one("event")
    if event and plain_name(event.name) == "name" and not layout.is_named("event"):
        (pairs,) = db.execute("SELECT count(DISTINCT (player_code, event)) FROM rows").fetchall()[0]
        fewer = min(len(census.players), len(census.events))
        if len(census.players) > FEW_ROWS and NEARLY_ALL * pairs <= fewer < census.kept:
            yield (
                f"the column {event.name!r} seems to name players, not events. Set event to '' to "
                f"count each row as a session, or to {event.name!r} to use it."
            )


def _currencies(db: Connection, rows: KeptRows) -> list[str]:
    """Those that the revenue is in, with "" where the log does not say."""
    if not rows.clean.has("revenue"):
        return []
    found = _distinct(db, "CASE WHEN revenue <> 0 THEN coalesce(currency, '') END")
    found = found or [""] * _any(db, "revenue NOT NULL")
    found = [one or "an unstated currency" for one in found] if found[1:] else found
    if found[1:] and (layout := rows.clean.parsed.layouts[0]).is_named("revenue"):
        raise InputError(
            f"{layout.all('revenue')[0].name!r} is in {' and '.join(found[:5])}, which cannot be "
            "added. Set revenue to a column in one currency, or to ''."
        )
    return found


def _on_layouts(layouts: Sequence[Layout], zone: str) -> list[Entry]:
    """Note a column that may be the event, and where a vendor's own reading could differ."""
    first = layouts[0]
    unused = [] if first.one("event") or first.why["event"] == NAMED else first.unused
    repeating = [one.source for one in layouts if one.one("insert_id")]
    assumed = [
        time.name
        for one in layouts
        if one.preset.proof and not one.title and one.why["time"] != NAMED and zone != "UTC"
        for time in one.all("time")
        if re.fullmatch(r"VARCHAR|TIMESTAMP\w*", time.type)
    ]
    return [
        (Note.SESSIONS, 0, [name for name in unused if not _NO_EVENT.search(name)]),
        (Note.APART, 0, repeating if repeating[1:] else []),
        (Note.ASSUMED_UTC, 0, assumed),
    ]


def _unmatched(db: Connection, patterns: Sequence[str]) -> Entry:
    if patterns:
        db.execute(f"""
            CREATE TABLE excluded AS
            SELECT DISTINCT example FROM parsed WHERE reason = {Reason.EXCLUDED.code}""")
    hits = {
        p: db.execute(f"FROM excluded WHERE {matching('example', p)}").fetchone() for p in patterns
    }
    return Note.UNMATCHED, 0, [pattern for pattern in patterns if not hits[pattern]]


def _unlikely_years(first: pd.Timestamp, last: pd.Timestamp) -> Entry:
    """Numbers of an unknown kind, such as seconds since 2001, come out as such times."""
    is_unlikely = first.year < 2000 or last.year > 2035
    return Note.UNLIKELY_YEARS, 0, [f"{first:%Y-%m-%d} to {last:%Y-%m-%d}"] * is_unlikely
