"""The SQL that turns one source's rows into event counts and activity by player and period."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from playtime_core.data.reading import sessions, values
from playtime_core.data.reading.account import Check, Reason, judged
from playtime_core.data.reading.event_log import DAYS_PER_MASK
from playtime_core.data.reading.layouts import Layout, Names, find_layout
from playtime_core.data.reading.periods import DAY_MICROS, Calendar
from playtime_core.data.reading.rows import (
    count_checks,
    is_count,
    is_total,
    opening_checks,
    project,
)
from playtime_core.data.reading.scanning import Plan, Table
from playtime_core.data.reading.source import Source
from playtime_core.data.reading.sql import literal, select_list
from playtime_core.data.reading.values import as_number, as_text, is_blank

SESSION = "session"
DAY = f"(epoch_us(time) // {DAY_MICROS})"
SAME_EVENT = "PARTITION BY player, time, event"


@dataclass(frozen=True)
class EventRows:
    named: Names
    zone: str
    start: pd.Timestamp | None
    end: pd.Timestamp | None
    excluded: list[str]
    duration_unit: str | None = None
    gap: int | None = None  # In microseconds.

    def days(self, source: Source) -> Plan:
        """Count the rows of each day."""
        days = f"SELECT reason, example, {DAY} AS day, count(*) AS n_rows FROM rows GROUP BY ALL"
        rows, layout = self._judged(source)
        return Plan(rows, {"days": days}, layout)

    def summaries(
        self, calendar: Calendar, tables: Sequence[Table], edges: Sequence[int], source: Source
    ) -> Plan:
        """Summarise for these tables, with whole-number sums, extremes and bit masks of days.

        All of them are exact and can be merged, so no order or split of the rows changes them.
        Given `edges`, events are counted from one of these periods to the next, and nowhere else.
        """
        rows, layout = self._judged(source)
        counters = {one.name: f"n{i}" for i, one in enumerate(layout.all("counters"))}
        numbers = ", ".join(
            f"if(reason IS NULL, {n}, 0)::INT AS {n}" for n in ["n", *counters.values()]
        )
        length = sessions.length_micros(layout, source.spelling, self.zone, self.duration_unit)
        starts = "NULL::BIGINT"
        if self.gap or sessions.has_lengths(layout):
            starts = sessions.instant_micros("time", _time(source, layout, "UTC"), self.zone)
        # A text's rows are stored, so even an empty column of groups would cost time.
        group = layout.one("group")
        stored, name = (f"trim({as_text(group)}) AS name,", "name") if group else ("", "''")
        rows = f"""
            SELECT reason, example, player, account, event, progress, odd_progress, {numbers},
                starts, {length} AS length, {stored}
                if(reason IS NULL, time, TIMESTAMP '2100-01-01') AS time
            FROM (SELECT *, {starts} AS starts FROM ({rows}))"""
        period = calendar.number_sql("time")
        weight = " + ".join(f"{n}::BIGINT" for n in ["n", *counters.values()])
        is_weighted, has_progress = layout.one("count") or counters, layout.one("progress")
        weight = weight if is_weighted else "1"
        activity = {
            "period": period,
            "n_rows": "count(*)",
            "count": f"sum({weight})::BIGINT" if is_weighted else "count(*)",
            "sum_seconds": f"sum(({weight}) * (epoch_us(time) // 1000000))::DECIMAL(38, 0)",
            "first_seen": "min(time)",
            "last_seen": "max(time)",
            "progress": "max(progress)" if has_progress else "NULL::DOUBLE",
            "odd_progress": "bool_or(odd_progress)" if has_progress else "false",
            **day_masks(calendar),
        }
        keys = "reason, example, player"
        summaries = {
            "accounts": "SELECT DISTINCT player, account FROM rows WHERE "
            + ("reason IS NULL AND account IS NOT NULL" if layout.one("account") else "false"),
            "events": _event_counts(period, edges, counters, weighted=bool(layout.one("count"))),
            "activity": f"SELECT {keys}, {select_list(activity)} FROM rows GROUP BY ALL",
            "sessions": sessions.summary(layout, period, self.gap),
            "groups": f"""
                SELECT player, {name} AS name, min(time) AS since, max(time) AS until
                FROM rows WHERE reason IS NULL AND {name} <> '' GROUP BY ALL""",
        }
        return Plan(rows, {table.name: summaries[table.name] for table in tables}, layout)

    def _judged(self, source: Source) -> tuple[str, Layout]:
        raw, layout = project(source, find_layout(source, "events", self.named))
        count, progress = layout.one("count"), layout.one("progress")
        columns = {
            "player": values.as_key(layout.one("player")),
            "account": as_text(layout.one("account")),
            "time": _time(source, layout, self.zone),
            "event": _event_name([as_text(one) for one in layout.all("event")]),
            "n": as_number(count, source.spelling) if count else "1",
            "level": as_number(progress, source.spelling) if progress else "NULL::DOUBLE",
        }
        for i, one in enumerate(layout.all("counters")):
            columns[f"n{i}"] = f"if({is_blank(one)}, 0, {as_number(one, source.spelling)})"
        level = "if(isfinite(level), level, NULL)"
        in_parts = progress and (layout.one("parameter") or layout.one("depth"))
        rows = f"""
            SELECT *, {f"max({level}) OVER ({SAME_EVENT})" if in_parts else level} AS progress,
                {level} IS NULL AND NOT {is_blank(progress)} AS odd_progress
            FROM (SELECT *, {select_list(columns)} FROM ({raw}))"""
        return judged(rows, self._checks(source, layout)), layout

    def _checks(self, source: Source, layout: Layout) -> list[Check]:
        written = f"coalesce({', '.join(as_text(one) for one in layout.all('time'))})"
        checks = opening_checks(source, layout)
        if record_type := layout.one("record_type"):
            kind = as_text(record_type)
            checks.append((Reason.NOT_AN_EVENT, f"lower(trim({kind})) <> 'event'", kind))
        if layout.one("count"):
            totals = " OR ".join(map(is_total, [layout.one("player"), layout.one("event")]))
            checks.append((Reason.TOTAL, totals, "NULL"))
        no_player = Reason.NOT_A_PLAYER if layout.preset.has_playerless_rows else Reason.NO_PLAYER
        checks += [
            (no_player, "player IS NULL", written),
            *self._time_checks(source, layout, written),
            (Reason.NO_EVENT, "event IS NULL", written),
        ]
        if self.excluded:
            matches = " OR ".join(matching("event", pattern) for pattern in self.excluded)
            checks.append((Reason.EXCLUDED, matches, "event"))
        for i, counter in enumerate(layout.all("counters")):
            checks.append((Reason.BAD_COUNT, f"NOT {is_count(f'n{i}')}", as_text(counter)))
        return checks + count_checks(layout) + _repeat_checks(layout)

    def _time_checks(self, source: Source, layout: Layout, written: str) -> list[Check]:
        fields = layout.all("time")
        unordered = values.needs_date_order(fields[0], source.spelling)
        bare = values.is_bare_clock(fields[0]) if layout.beside_date else "false"
        impossible = "time < TIMESTAMP '1980-01-01' OR time >= TIMESTAMP '2100-01-01'"
        checks = [
            (Reason.NO_TIME, " AND ".join(map(is_blank, fields)), "NULL"),
            (Reason.NEEDS_DATE_ORDER, f"CASE WHEN time IS NULL THEN {unordered} END", "NULL"),
            (Reason.ROUNDED_TIME, values.is_rounded_time(fields[0]), written),
            (Reason.BARE_CLOCK, bare, written),
            (Reason.BAD_TIME, "time IS NULL", written),
            (Reason.IMPOSSIBLE_TIME, impossible, written),
        ]
        if self.start:
            checks.append((Reason.BEFORE_START, f"time < TIMESTAMP '{self.start}'", "time::DATE"))
        if self.end:
            checks.append((Reason.AFTER_END, f"time >= TIMESTAMP '{self.end}'", "time::DATE"))
        return checks


def _time(source: Source, layout: Layout, zone: str) -> str:
    utc, fields = layout.preset.times_in_utc, layout.all("time")
    times = [values.as_time(one, source.spelling, zone, naive_is_utc=utc) for one in fields]
    return f"coalesce({', '.join(times)})"


def matching(name: str, pattern: str) -> str:
    """The condition that a name is the pattern, or fits it. Brackets are text, but for [0-9]."""
    text = re.sub(r"\[(?!(\w-\w)+\])", "[[]", pattern)
    return f"({name} = {literal(pattern)} OR {name} GLOB {literal(text)})"


def _repeat_checks(layout: Layout) -> list[Check]:
    """Find the rows by which an export tells of one event more than once."""
    checks = []
    if parameter := layout.one("parameter"):
        # Only an event's first key counts. Two events in one microsecond so stay two.
        key = as_text(parameter)
        checks.append((Reason.PARAMETER, f"{key} <> min({key}) OVER ({SAME_EVENT})", "NULL"))
    if insert_id := layout.one("insert_id"):
        copy = f"row_number() OVER ({SAME_EVENT}, {as_text(insert_id)} ORDER BY progress DESC)"
        checks.append((Reason.REPEAT, f"{as_text(insert_id)} IS NOT NULL AND {copy} > 1", "NULL"))
    if depth := layout.one("depth"):
        level, main = f"TRY_CAST({depth.sql} AS INT)", as_text(layout.one("main_event"))
        # One upload's events can share the id. Where the main row is lacking, a part stands for it.
        later = f"row_number() OVER (PARTITION BY player, event, {main} ORDER BY {level}, time) > 1"
        part = f"if({main} IS NULL, min({level}) OVER ({SAME_EVENT}) = 0, {later})"
        checks.append((Reason.PART, f"{level} > 0 AND {part}", "event"))
    return checks


def day_masks(calendar: Calendar) -> dict[str, str]:
    """Give columns whose bits stand for days, enough for no two of a period to share a bit."""
    masks = (calendar.days or 31) // DAYS_PER_MASK + 1
    bit = f"1::BIGINT << ({DAY} % {DAYS_PER_MASK})"
    if masks == 1:
        return {"days0": f"bit_or({bit})"}
    return {
        f"days{i}": f"bit_or(if({DAY} // {DAYS_PER_MASK} % {masks} = {i}, {bit}, 0))"
        for i in range(masks)
    }


_MERGE_EVENTS = "SELECT player, period, event, sum(count)::BIGINT AS count FROM parts GROUP BY ALL"
EVENTS, ACCOUNTS = Table("events", _MERGE_EVENTS), Table("accounts")


def _event_counts(
    period: str, edges: Sequence[int], counters: dict[str, str], *, weighted: bool
) -> str:
    kept = "FROM rows WHERE reason IS NULL"
    if edges:
        kept += f" AND {period} BETWEEN {edges[0]} AND {edges[-1] - 1}"
        period = f"CASE {' '.join(f'WHEN {period} >= {one} THEN {one}' for one in edges[::-1])} END"
    keys = f"player, {period} AS period"
    count = "sum(n)::BIGINT" if weighted else "count(*)"
    own = f"SELECT {keys}, event, {count} AS count {kept} GROUP BY ALL"
    counted = "".join(
        f" UNION ALL SELECT {keys}, {literal(name)}, sum({n}) {kept} AND {n} > 0 GROUP BY ALL"
        for name, n in counters.items()
    )
    return f"WITH parts AS ({own}{counted}) {_MERGE_EVENTS}" if counters else own


def summary_tables(calendar: Calendar) -> list[Table]:
    masks = select_list({mask: f"bit_or({mask})" for mask in day_masks(calendar)})
    merge_activity = f"""
        SELECT reason, example, player, period, sum(n_rows)::BIGINT AS n_rows,
            sum(count)::BIGINT AS count, sum(sum_seconds) AS sum_seconds,
            min(first_seen) AS first_seen, max(last_seen) AS last_seen,
            max(progress) AS progress, bool_or(odd_progress) AS odd_progress, {masks}
        FROM parts GROUP BY ALL"""
    return [Table("activity", merge_activity), EVENTS, Table("sessions"), Table("groups"), ACCOUNTS]


def _event_name(parts: list[str]) -> str:
    """Join parts with " / ". A part's own slashes are escaped, so distinct parts never merge."""
    if len(parts) < 2:
        return parts[0] if parts else literal(SESSION)
    escaped = [rf"replace(replace(coalesce({part}, ''), '\', '\\'), '/', '\/')" for part in parts]
    # A separator stands only before a part that is there, or that has one after it.
    pieces = [
        f"if(coalesce({', '.join(parts[i:])}) IS NULL, '', ' / '), {escaped[i]}"
        for i in range(1, len(parts))
    ]
    return f"nullif(concat({escaped[0]}, {', '.join(pieces)}), '')"
