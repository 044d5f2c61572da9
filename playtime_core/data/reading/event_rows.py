"""The SQL that turns one source's rows into counts by player, period and event."""

from dataclasses import dataclass

import pandas as pd

from playtime_core.data.reading import values
from playtime_core.data.reading.account import Check, Reason, judged
from playtime_core.data.reading.layouts import Layout, Names, find_layout
from playtime_core.data.reading.periods import DAY_MICROS, Calendar
from playtime_core.data.reading.rows import is_count, opening_checks, project
from playtime_core.data.reading.source import Source
from playtime_core.data.reading.sql import literal
from playtime_core.data.reading.values import Spelling, as_number, as_text, is_blank

SESSION = "session"
DAYS_PER_MASK = 63


@dataclass(frozen=True)
class EventRows:
    named: Names
    zone: str
    start: pd.Timestamp | None
    end: pd.Timestamp | None
    spelling: Spelling

    def days(self, source: Source) -> str:
        """Count the usable rows of each day."""
        rows, _ = self._judged(source)
        return f"""
            SELECT reason, example, if(reason IS NULL, epoch_us(time) // {DAY_MICROS}, NULL) AS day,
                count(*) AS n_rows
            FROM ({rows}) GROUP BY ALL"""

    def cells(self, calendar: Calendar, source: Source) -> str:
        """Summarise each player, period and event with sums, extremes and bit masks of days.

        All of them are exact and can be merged, so no order or split of the rows changes them.
        """
        rows, layout = self._judged(source)
        parts = [f"part{i}" for i in range(len(layout.all("event")) or 1)]
        if layout.all("counters"):
            rows = _a_row_per_counter(rows, layout, parts)
        keys = {"player": "player", "period": calendar.number_sql("time")} | {p: p for p in parts}
        kept = ", ".join(
            f"CASE WHEN reason IS NULL THEN {sql} END AS {key}" for key, sql in keys.items()
        )
        slot = f"(epoch_us(time) // {DAY_MICROS} % {DAYS_PER_MASK * len(day_masks(calendar))})"
        masks = ", ".join(
            f"bit_or(if({slot} // {DAYS_PER_MASK} = {i}, 1::BIGINT << ({slot} % {DAYS_PER_MASK}), 0)) AS {mask}"
            for i, mask in enumerate(day_masks(calendar))
        )
        progress = layout.one("progress")
        return f"""
            SELECT * EXCLUDE ({", ".join(parts)}), {_event_name(parts)} AS event FROM (
                SELECT reason, example, {kept},
                    {"count_if(own)::BIGINT" if layout.all("counters") else "count(*)"} AS n_rows,
                    {"sum(n)::BIGINT" if layout.all("counters") or layout.one("count") else "count(*)"} AS count,
                    sum(n * (epoch_us(time) // 1000000))::DECIMAL(38, 0) AS sum_seconds,
                    min(time) AS first_seen, max(time) AS last_seen, {masks},
                    {"max(progress)" if progress else "NULL::DOUBLE"} AS progress,
                    {"bool_or(odd_progress)" if progress else "false"} AS odd_progress
                FROM (
                    SELECT * REPLACE (
                        if(reason IS NULL, time, TIMESTAMP '2000-01-01') AS time,
                        if(reason IS NULL, n, 0)::BIGINT AS n
                    ) FROM ({rows})
                ) GROUP BY ALL
            )"""

    def _judged(self, source: Source) -> tuple[str, Layout]:
        raw, layout = project(source, find_layout(source, "events", self.named))
        utc = layout.preset.times_in_utc
        times = [
            values.as_time(one, self.spelling, self.zone, naive_is_utc=utc)
            for one in layout.all("time")
        ]
        count, progress = layout.one("count"), layout.one("progress")
        parts = [as_text(one) for one in layout.all("event")] or [literal(SESSION)]
        columns = {
            "player": values.as_key(layout.one("player")),
            "time": f"coalesce({', '.join(times)})",
            "n": as_number(count, self.spelling) if count else "1",
            "level": as_number(progress, self.spelling) if progress else "NULL::DOUBLE",
            **{f"part{i}": part for i, part in enumerate(parts)},
            **{
                f"n{i}": f"if({is_blank(one)}, 0, {as_number(one, self.spelling)})"
                for i, one in enumerate(layout.all("counters"))
            },
        }
        rows = f"""
            SELECT *, if(isfinite(level), level, NULL) AS progress,
                progress IS NULL AND NOT {is_blank(progress)} AS odd_progress
            FROM (SELECT *, {", ".join(f"{sql} AS {name}" for name, sql in columns.items())} FROM ({raw}))"""
        return judged(rows, self._checks(source, layout)), layout

    def _checks(self, source: Source, layout: Layout) -> list[Check]:
        time = layout.all("time")[0]
        shown = f"coalesce({', '.join(as_text(one) for one in layout.all('time'))})"
        parts = [f"part{i}" for i in range(len(layout.all("event")) or 1)]
        record_type = f"lower({as_text(layout.one('record_type'))})"
        no_player = Reason.NOT_A_PLAYER if layout.preset.has_playerless_rows else Reason.NO_PLAYER
        checks = [
            *opening_checks(source, layout, self.spelling),
            (
                Reason.NOT_AN_EVENT,
                f"{record_type} <> 'event'" if layout.one("record_type") else "false",
                record_type,
            ),
            (no_player, "player IS NULL", shown),
            (Reason.NO_TIME, f"time IS NULL AND {shown} IS NULL", "NULL"),
            (
                Reason.NEEDS_DATE_ORDER,
                f"CASE WHEN time IS NULL THEN {values.needs_date_order(time, self.spelling)} END",
                "NULL",
            ),
            (Reason.BAD_TIME, "time IS NULL", shown),
            (
                Reason.IMPOSSIBLE_TIME,
                "time < TIMESTAMP '1980-01-01' OR time >= TIMESTAMP '2100-01-01'",
                shown,
            ),
        ]
        if self.start:
            checks.append((Reason.BEFORE_START, f"time < TIMESTAMP '{self.start}'", "time::DATE"))
        if self.end:
            checks.append((Reason.AFTER_END, f"time >= TIMESTAMP '{self.end}'", "time::DATE"))
        checks.append((Reason.NO_EVENT, " AND ".join(f"{part} IS NULL" for part in parts), shown))
        for i, counter in enumerate(layout.all("counters")):
            checks.append((Reason.BAD_COUNT, f"NOT {is_count(f'n{i}')}", as_text(counter)))
        if count := layout.one("count"):
            checks.append((Reason.BAD_COUNT, f"NOT {is_count('n')}", as_text(count)))
            checks.append((Reason.ZERO_COUNT, "n = 0", "NULL"))
        if parameter := layout.one("parameter"):
            # An event repeated within a microsecond repeats its keys: each repeat keeps one row.
            event = f"player, time, {', '.join(parts)}"
            first_key = f"min({as_text(parameter)}) OVER (PARTITION BY {event})"
            checks.append((Reason.PARAMETER, f"{as_text(parameter)} <> {first_key}", "NULL"))
        return checks


def day_masks(calendar: Calendar) -> list[str]:
    """Name the columns whose bits stand for days, enough for no two of a period to share a bit."""
    return [f"days{i}" for i in range((calendar.days or 31) // DAYS_PER_MASK + 1)]


def merge_cells(calendar: Calendar) -> str:
    masks = ", ".join(f"bit_or({mask}) AS {mask}" for mask in day_masks(calendar))
    return f"""
        SELECT reason, example, player, period, event, sum(n_rows)::BIGINT AS n_rows,
            sum(count)::BIGINT AS count, sum(sum_seconds) AS sum_seconds,
            min(first_seen) AS first_seen, max(last_seen) AS last_seen, {masks},
            max(progress) AS progress, bool_or(odd_progress) AS odd_progress
        FROM parts GROUP BY ALL"""


def _a_row_per_counter(rows: str, layout: Layout, parts: list[str]) -> str:
    counters = layout.all("counters")
    numbers = ", ".join(["n", *(f"n{i}" for i in range(len(counters)))])
    names = ", ".join(["part0", *(literal(counter.name) for counter in counters)])
    replaced = [f"[{numbers}][k] AS n", f"[{names}][k] AS part0"]
    replaced += [f"if(k = 1, {part}, NULL) AS {part}" for part in parts[1:]]
    return f"""
        FROM (
            SELECT * REPLACE ({", ".join(replaced)}), k = 1 AS own
            FROM (SELECT *, unnest(range(1, {len(counters) + 2})) AS k FROM ({rows}))
        ) WHERE own OR (reason IS NULL AND n > 0)"""


def _event_name(parts: list[str]) -> str:
    """Join parts with " / ". A part's own slashes are escaped, so distinct parts never merge."""
    if len(parts) == 1:
        return parts[0]
    escaped = [rf"replace(replace(coalesce({part}, ''), '\', '\\'), '/', '\/')" for part in parts]
    return f"regexp_replace(concat_ws(' / ', {', '.join(escaped)}), '( / )+$', '')"
