"""The SQL that turns one source's rows into the clean rows of an event log."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from playtime_core.cache import digest
from playtime_core.reading import values
from playtime_core.reading.account import Check, Reason, judged
from playtime_core.reading.events import level_columns, money_columns, session_columns
from playtime_core.reading.events.filters import Condition, matching, parse_conditions
from playtime_core.reading.layouts import (
    NUMBER_ROLES,
    TIME_ROLES,
    USUAL,
    Layout,
    Names,
    find_layout,
)
from playtime_core.reading.options import EventOptions
from playtime_core.reading.row_checks import (
    count_checks,
    is_count,
    is_placeholder,
    is_total,
    opening_checks,
    project,
)
from playtime_core.reading.scanning import Plan
from playtime_core.reading.source import Field, Source, plain_name
from playtime_core.reading.sql import literal, select_list
from playtime_core.reading.usual_names import CURRENCY_NAMES, USUAL_NAMES
from playtime_core.reading.values import as_number, as_text, is_blank

SESSION = "session"
SAME_EVENT = "PARTITION BY player, time, event"
POSSIBLE = "BETWEEN TIMESTAMP '1980-01-01' AND TIMESTAMP '2099-12-31 23:59:59.999999'"
TEXT_ROLES = ["attributes", "group", "scope", "other_player"]


def column_of(role: str, field: Field) -> str:
    """The clean column of a field, in a role that several can have."""
    return f"{role}_{digest(plain_name(field.name) if role != 'group' else '')[:8]}"


@dataclass(frozen=True)
class EventRows:
    """The options on which the clean rows depend.

    With `seeks_unseen`, all of a JSON file is searched for the fields that few records have.
    With `has_several_files`, each row has the file that is its `origin`.
    """

    named: Names
    zone: str
    excluded: list[str]
    only: Sequence[Condition]
    duration_unit: str | None
    seeks_unseen: bool = False
    has_several_files: bool = False

    @classmethod
    def of(cls, options: EventOptions) -> Self:
        only, named = parse_conditions(options.only), options.columns()
        if only:
            named["only"] = [condition.column for condition in only]
        excluded = [pattern for pattern in options.exclude_events if pattern]
        unit = session_columns.check_unit(options.duration_unit)
        return cls(named, options.timezone, excluded, only, unit)

    def plan(self, source: Source) -> Plan:
        """Each row's `reason` to be set aside with an `example`, its `player`, `time` and
        `event`, and a column or two for each other role that the source fills."""
        layout, unseen = find_layout(source, "events", self.named), "false"
        if wanted := _names_yet_to_be_seen(source, layout):
            if self.seeks_unseen:
                source.seek_unseen(wanted)
                layout = find_layout(source, "events", self.named)
            else:
                unseen = source.has_unseen(wanted)
        raw, layout = project(source, layout, unseen=unseen)
        first = {
            "player": _player(layout),
            "time": self._time(source, layout, "time"),
            "event": _event(layout),
        }
        if count := layout.one("count"):
            first["n"] = as_number(count, source.spelling)
        for i, one in enumerate(layout.all("counters")):
            first[f"n{i}"] = f"if({is_blank(one)}, 0, {as_number(one, source.spelling)})"
        counts = list(first)[3:]
        measures = _measures(source, layout)
        rows = f"SELECT *, {select_list(first)} FROM ({raw})"
        rows = f"SELECT *, {select_list(measures)} FROM ({rows})" if measures else rows
        origin = ["origin"] if self.has_several_files else []
        columns = {name: name for name in ["reason", "example", *origin, *first, *measures]}
        columns |= {n: f"if(reason IS NULL, {n}, 0)::INT" for n in counts}
        columns |= self._others(source, layout)
        late: Check = (Reason.NEEDS_FIELD, "false" if unseen == "false" else "unseen", "NULL")
        rows = judged(rows, [late, *self._checks(source, layout)])
        rows = f"SELECT {select_list(columns)} FROM ({rows})"
        spelled = [one for role in (*TIME_ROLES, *NUMBER_ROLES) for one in layout.all(role)]
        is_typed = all(one.type != "VARCHAR" for one in spelled)
        is_cheap = is_typed and self.zone == "UTC" and not _repeat_checks(layout)
        return Plan(rows, {}, layout, as_view=is_cheap)

    def _time(self, source: Source, layout: Layout, role: str, zone: str | None = None) -> str:
        utc, zone = layout.preset.times_in_utc, zone or self.zone
        times = [
            values.as_time(one, source.spelling, zone, naive_is_utc=utc) for one in layout.all(role)
        ]
        return f"coalesce({', '.join(times)})" if times[1:] else times[0]

    def _others(self, source: Source, layout: Layout) -> dict[str, str]:
        """The columns by which no row is set aside."""

        def possible(field: Field) -> str:
            time = self._time(source, replace(layout, roles={"": [field]}), "")
            return f"list_filter([{time}], lambda t: t {POSSIBLE})[1]"

        in_utc = self._time(source, layout, "time", "UTC")
        columns = session_columns.columns(
            layout, source.spelling, in_utc, self.zone, self.duration_unit
        )
        for role in TEXT_ROLES:
            columns |= {
                column_of(role, one): f"nullif(trim({as_text(one)}), '')"
                for one in layout.all(role)
            }
        columns |= {column_of("other_time", one): possible(one) for one in layout.all("other_time")}
        if installed := layout.one("installed"):
            columns["installed"] = possible(installed)
        for role in ("account", "alias"):
            if link := layout.one(role):
                columns[role] = as_text(link)
        return columns

    def _checks(self, source: Source, layout: Layout) -> list[Check]:
        written = f"coalesce({', '.join(as_text(one) for one in layout.all('time'))})"
        checks = opening_checks(source, layout)
        for column, condition in zip(layout.all("only"), self.only, strict=True):
            time = self._time(source, replace(layout, roles={"": [column]}), "")
            checks += condition.checks(column, source.spelling, time)
        if record_type := layout.one("record_type"):
            kind = as_text(record_type)
            checks.append((Reason.NOT_AN_EVENT, f"lower(trim({kind})) <> 'event'", kind))
        if layout.one("count"):
            totals = " OR ".join(map(is_total, [layout.one("player"), layout.one("event")]))
            checks.append((Reason.TOTAL, totals, "NULL"))
        no_player = Reason.NOT_A_PLAYER if layout.preset.has_playerless_rows else Reason.NO_PLAYER
        checks += [
            (no_player, "player IS NULL", written),
            *_time_checks(source, layout, written),
            (Reason.NO_EVENT, "event IS NULL", written),
        ]
        if self.excluded:
            matches = " OR ".join(matching("event", pattern) for pattern in self.excluded)
            checks.append((Reason.EXCLUDED, matches, "event"))
        for i, counter in enumerate(layout.all("counters")):
            checks.append((Reason.BAD_COUNT, f"NOT {is_count(f'n{i}')}", as_text(counter)))
        return checks + count_checks(layout) + _repeat_checks(layout)


def _names_yet_to_be_seen(source: Source, layout: Layout) -> list[str]:
    """The usual names of what few rows have, where neither the user nor a vendor settles it."""
    roles = [role for role in ("revenue", "progress", "transaction") if layout.why[role] == USUAL]
    lacking = [role for role in roles if not layout.all(role)]
    names = [name for role in lacking for name in USUAL_NAMES["events"][role].split()]
    if not layout.title:
        names += [name for name in CURRENCY_NAMES if not source.find(name)]
    return names


def _player(layout: Layout) -> str:
    player = layout.one("player")
    if device := layout.one("device"):
        own = as_text(player)
        return f"if({is_placeholder(own)}, coalesce({as_text(device)}, {own}), {own})"
    if entity := layout.one("entity"):
        kind = f"lower(coalesce({as_text(layout.one('entity_type'))}, 'player'))"
        older = f"if({kind} IN ('player', 'master_player_account'), {as_text(entity)}, NULL)"
        return (
            older
            if player and player.name == entity.name
            else f"coalesce({as_text(player)}, {older})"
        )
    return values.as_key(player)


def _event(layout: Layout) -> str:
    """Join parts with " / ". A part's own slashes are escaped, so distinct parts never merge."""
    parts = [as_text(one) for one in layout.all("event")]
    if parts and (older := layout.one("older_event")):
        return f"coalesce({parts[0]}, {as_text(older)})"
    if len(parts) < 2:
        return parts[0] if parts else literal(SESSION)
    escaped = [rf"replace(replace(coalesce({part}, ''), '\', '\\'), '/', '\/')" for part in parts]
    # A separator stands only before a part that is there, or that has one after it.
    pieces = [
        f"if(coalesce({', '.join(parts[i:])}) IS NULL, '', ' / '), {escaped[i]}"
        for i in range(1, len(parts))
    ]
    return f"nullif(concat({escaped[0]}, {', '.join(pieces)}), '')"


def _measures(source: Source, layout: Layout) -> dict[str, str]:
    """The columns of levels and of money."""
    columns = level_columns.columns(layout, source.spelling)
    columns |= money_columns.columns(layout, source.spelling)
    if layout.one("parameter") or layout.one("depth"):  # Any row of the event may hold them.
        return {name: f"max({sql}) OVER ({SAME_EVENT})" for name, sql in columns.items()}
    return columns


def _time_checks(source: Source, layout: Layout, written: str) -> list[Check]:
    fields = layout.all("time")
    unordered = values.needs_date_order(fields[0], source.spelling)
    others = [values.needs_date_order(one, source.spelling) for one in layout.all("installed")]
    bare = values.is_bare_clock(fields[0]) if layout.beside_date else "false"
    return [
        (Reason.NO_TIME, " AND ".join(map(is_blank, fields)), "NULL"),
        (Reason.NEEDS_DATE_ORDER, f"CASE WHEN time IS NULL THEN {unordered} END", "NULL"),
        *((Reason.NEEDS_DATE_ORDER, one, "NULL") for one in others),
        (Reason.ROUNDED_TIME, values.is_rounded_time(fields[0]), written),
        (Reason.BARE_CLOCK, bare, written),
        (Reason.BAD_TIME, "time IS NULL", written),
        (Reason.IMPOSSIBLE_TIME, f"time NOT {POSSIBLE}", written),
    ]


def _repeat_checks(layout: Layout) -> list[Check]:
    """Find the rows by which an export tells of one event more than once.

    A flat Firebase table has a row for each parameter, Mixpanel repeats a row with its $insert_id,
    and a Unity row with an EVENT_LEVEL above 0 is a part of its main event.
    """
    checks = []
    if parameter := layout.one("parameter"):
        # Only an event's first key counts. Two events in one microsecond so stay two.
        key = as_text(parameter)
        checks.append((Reason.PARAMETER, f"{key} <> min({key}) OVER ({SAME_EVENT})", "NULL"))
    if insert_id := layout.one("insert_id"):
        order = "ORDER BY progress DESC" if layout.one("progress") else ""
        copy = f"row_number() OVER ({SAME_EVENT}, {as_text(insert_id)} {order})"
        checks.append((Reason.REPEAT, f"{as_text(insert_id)} IS NOT NULL AND {copy} > 1", "NULL"))
    if depth := layout.one("depth"):
        level, main = f"TRY_CAST({depth.sql} AS INT)", as_text(layout.one("main_event"))
        # One upload's events can share the id. Where the main row is lacking, a part stands for it.
        later = f"row_number() OVER (PARTITION BY player, event, {main} ORDER BY {level}, time) > 1"
        part = f"if({main} IS NULL, min({level}) OVER ({SAME_EVENT}) = 0, {later})"
        checks.append((Reason.PART, f"{level} > 0 AND {part}", "event"))
    return checks
