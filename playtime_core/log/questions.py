"""What a log's rows show to be in doubt: a question that stops the reading, or a note."""

import re
from collections.abc import Iterator, Sequence

import duckdb
import pandas as pd

from playtime_core.errors import InputError
from playtime_core.log.amounts import NONE, fits
from playtime_core.log.attributes import histories
from playtime_core.log.census import KeptRows
from playtime_core.log.event_tables import columns_of
from playtime_core.log.money import amounts_by_event
from playtime_core.reading.account import FEW_ROWS, MAX_EXAMPLES, Entry, Note, Reason, alike
from playtime_core.reading.events.event_rows import EventRows
from playtime_core.reading.events.filters import matching
from playtime_core.reading.layouts import NAMED, USUAL, Layout, fields_of
from playtime_core.reading.row_checks import null_ids
from playtime_core.reading.source import plain_name
from playtime_core.reading.suggestions import named_like

MAX_EVENT_TYPES = 200_000
NEARLY_ALL = 0.9
_NO_EVENT = re.compile(r"start|end$|time|date|duration|length|id$|^Unnamed", re.IGNORECASE)
Connection = duckdb.DuckDBPyConnection


def examine(rows: KeptRows, plan: EventRows) -> tuple[list[Entry], list[str], str | None]:
    """Give the notes, remarks on the kept rows, and the revenue's currency.

    All the questions are asked at once.
    """
    census, layouts, name = rows.census, rows.clean.parsed.layouts, rows.clean.parsed.name
    if len(census.events) > MAX_EVENT_TYPES:
        raise InputError(
            f"{name} has {len(census.events):,} distinct events, and the limit is "
            f"{MAX_EVENT_TYPES:,}. Set event to columns that hold no ids or free text, or set "
            "exclude_events."
        )
    amounts = pd.DataFrame(columns=["event", "currency", "kind", "is_mixed"])
    if rows.clean.has("revenue"):
        amounts = rows.query(amounts_by_event, rows.selection.amounts)
    with rows.connect() as db:
        currencies = _currencies(db, rows, amounts)
        questions = [
            *(_on_rivals(db, rows) or _on_a_fixed_time(db, rows)),
            *_on_scope(db, rows),
            *_on_names(db, rows),
            *_on_named_columns(db, rows, currencies),
        ]
        if questions:
            raise InputError("\n".join(f"{name}: {question}" for question in questions))
        notes = [
            null_ids(db, "player_codes", "player"),
            null_ids(db, "event_codes", "event"),
            alike(Note.ALIKE, census.events),
            _unlikely_years(*census.span),
            _unmatched(db, plan),
            *_on_layouts(layouts, plan.zone),
            *_on_amounts(db, rows, amounts, currencies),
        ]
        remarks = []
        if rows.clean.has("level") and _any(db, "level IS NOT NULL AND progress IS NULL"):
            remarks.append("some with a level that is a name, and so no progress")
    for groups in rows.query(histories, "group").values() if columns_of(rows, "group") else ():
        notes.append(alike(Note.ALIKE_GROUPS, groups["value"].unique()))
    return notes, remarks, currencies[0] if len(currencies) == 1 else None


def _any(db: Connection, condition: str, *, among: str = "rows") -> bool:
    return bool(db.execute(f"SELECT 1 FROM {among} WHERE {condition} LIMIT 1").fetchall())


def _distinct(db: Connection, value: str) -> list[str]:
    found = db.execute(f"SELECT DISTINCT {value} AS one FROM rows WHERE one NOT NULL ORDER BY 1")
    return [one for (one,) in found.fetchall()]


def _on_rivals(db: Connection, rows: KeptRows) -> list[str]:
    """Another column has a usual name for the time or the player, and would give another log."""
    layouts, questions = rows.clean.parsed.layouts, []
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
            ours = fields_of(layouts, "time")[0].name
            questions.append(_either("time", ours, name, "give different days"))
    for name, other in columns_of(rows, "other_player").items():
        pairs, players, others = db.execute(f"""
            SELECT count(*), count(DISTINCT player_code), count(DISTINCT {other})
            FROM (SELECT DISTINCT player_code, {other} FROM rows WHERE {other} NOT NULL)
        """).fetchall()[0]
        if others > 1 and min(players, others) < NEARLY_ALL * pairs:
            ours = fields_of(layouts, "player")[0].name
            questions.append(_either("player", ours, name, f"hold {players:,} and {others:,} ids"))
    return questions


def _on_a_fixed_time(db: Connection, rows: KeptRows) -> list[str]:
    """A time that never changes for a player is a fact about the player, such as their sign-up."""
    layout, census = rows.clean.parsed.layouts[0], rows.census
    rivals = columns_of(rows, "other_time")  # Those have been compared with it.
    others = [name for name in named_like("time", layout.unused) if name not in rivals]
    has_repeats = census.kept > len(census.players) + FEW_ROWS
    on_one_day_each = len(census.visits) == len(census.players)
    if layout.why["time"] != USUAL or not (others and has_repeats and on_one_day_each):
        return []
    if db.execute("SELECT 1 FROM rows GROUP BY player HAVING min(time) < max(time)").fetchone():
        return []
    return [
        f"{layout.all('time')[0].name!r} never changes for a player, so it may be when they signed "
        f"up. Set time to the column of the events' times, such as {others[0]!r}."
    ]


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


def _on_named_columns(db: Connection, rows: KeptRows, currencies: list[str]) -> Iterator[str]:
    """The user named a column that cannot serve."""
    layout = rows.clean.parsed.layouts[0]
    levels = (
        "progress NOT NULL OR level NOT NULL" if rows.clean.has("level") else "progress NOT NULL"
    )
    for role, holds, filled in [
        ("progress", "level", levels),
        ("installed", "time", "installed NOT NULL"),
        ("revenue", "number", "revenue NOT NULL"),
    ]:
        if layout.is_named(role) and not _any(db, filled, among="parsed"):
            name = layout.all(role)[0].name
            yield f"{name!r} holds no {holds} in any row. Set {role} to one that does."
    if currencies[1:] and layout.is_named("revenue"):
        yield (
            f"{layout.all('revenue')[0].name!r} is in {' and '.join(currencies[:5])}, which cannot "
            "be added. Set revenue to a column in one currency, or to ''."
        )


def _currencies(db: Connection, rows: KeptRows, amounts: pd.DataFrame) -> list[str]:
    """Those that the money is in, with "" where the log does not say."""
    if amounts.empty:  # Nobody has paid yet, or the log does not tell.
        return [""] if rows.clean.has("revenue") and _any(db, "revenue NOT NULL") else []
    found = sorted(set(amounts["currency"][amounts["kind"] != NONE]))
    return [code or "an unstated currency" for code in found] if found[1:] else found


def _on_amounts(
    db: Connection, rows: KeptRows, amounts: pd.DataFrame, currencies: list[str]
) -> Iterator[Entry]:
    if currencies[1:]:
        yield Note.CURRENCIES, 0, currencies
    if not currencies:
        yield Note.NO_MONEY, 0, list(amounts["event"])
    yield Note.MIXED_AMOUNTS, 0, list(amounts["event"][amounts["is_mixed"]])
    if rows.clean.has("odd_revenue"):
        examples = db.execute(f"""
            SELECT DISTINCT left(odd_revenue, 20) FROM parsed
            WHERE odd_revenue NOT NULL AND {rows.census.with_idle_rows}
            ORDER BY 1 LIMIT {MAX_EXAMPLES}""").fetchall()
        yield Note.ODD_AMOUNTS, 0, [repr(text) for (text,) in examples]
    for pattern in rows.selection.amounts:
        if not any(fits(event, pattern) for event in amounts["event"]):
            yield Note.NO_AMOUNTS, 0, [pattern]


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


def _unmatched(db: Connection, plan: EventRows) -> Entry:
    """The patterns of `exclude_events`, and the conditions with !=, that left no row out."""
    sought = {name: (Reason.EXCLUDED, matching("example", name)) for name in plan.excluded}
    for condition in plan.only:
        if condition.operator == "!=":
            sought[str(condition)] = (Reason.FILTERED, condition.equals("example"))
    if sought:
        db.execute("CREATE TABLE aside AS SELECT DISTINCT reason, example FROM parsed")
    unmatched = [
        name
        for name, (why, fits_it) in sought.items()
        if not _any(db, f"reason = {why.code} AND {fits_it}", among="aside")
    ]
    return Note.UNMATCHED, 0, unmatched


def _unlikely_years(first: pd.Timestamp, last: pd.Timestamp) -> Entry:
    """Numbers of an unknown kind, such as seconds since 2001, come out as such times."""
    is_unlikely = first.year < 2000 or last.year > 2035
    return Note.UNLIKELY_YEARS, 0, [f"{first:%Y-%m-%d} to {last:%Y-%m-%d}"] * is_unlikely
