"""The SQL that finds sessions: from their ends or durations, or between gaps in the events."""

from dataclasses import replace
from enum import IntEnum
from numbers import Real

import numpy as np

from playtime_core.data.reading import values
from playtime_core.data.reading.layouts import LENGTH_NAMES, Layout
from playtime_core.data.reading.periods import DAY_MICROS
from playtime_core.data.reading.playtime_rows import PER_HOUR, unit_named
from playtime_core.data.reading.source import Spelling
from playtime_core.data.reading.sql import literal
from playtime_core.errors import InputError

HOUR_MICROS = DAY_MICROS // 24


class Kind(IntEnum):
    """What a row of the table `sessions` is."""

    TIMED = 0
    DATED = 1  # A duration from midnight, as on a bare date. Those of one date add up.
    CUT = 2  # Events that are less than a gap apart.
    MISSING = 3
    NEGATIVE = 4
    ENDLESS = 5


def check_unit(unit: str | None) -> str | None:
    if unit is not None and not unit_named(str(unit)):
        raise InputError(f"duration_unit is {unit!r}. Give one of {', '.join(PER_HOUR)}.")
    return unit and unit_named(unit)


def gap_micros(minutes: float | None) -> int | None:
    if minutes is None:
        return None
    if isinstance(minutes, bool) or not (isinstance(minutes, Real) and 0 < minutes <= 1440):
        raise InputError(f"session_gap_minutes is {minutes!r}. Give up to 1440, such as 30.")
    return max(round(60e6 * minutes), 1)


def has_lengths(layout: Layout) -> bool:
    return any(map(layout.one, LENGTH_NAMES))


def instant_micros(wall: str, as_if_utc: str, zone: str) -> str:
    """A time on a clock that never jumps, given its readings in `zone` and in UTC.

    The two are equal where the time has no offset, and is so taken to be on the zone's clock.
    """
    if zone == "UTC":
        return f"epoch_us({wall})"
    local = f"epoch_us(timezone({literal(zone)}, t.wall))"
    either = f"lambda t: if(t.wall = t.utc, {local}, epoch_us(t.utc))"
    return f"list_transform([{{wall: {wall}, utc: {as_if_utc}}}], {either})[1]"


def length_micros(layout: Layout, spelling: Spelling, zone: str, unit: str | None) -> str:
    """The length of the session of a row that `starts`, or NULL if it is unreadable."""
    if end := layout.one("session_end"):
        utc = layout.preset.times_in_utc
        wall, plain = (
            values.as_time(end, spelling, one, naive_is_utc=utc) for one in (zone, "UTC")
        )
        return f"({instant_micros(wall, plain, zone)}::DOUBLE - starts)"
    if duration := layout.one("duration"):
        unit = "seconds" if duration.type == "INTERVAL" else unit or unit_named(duration.name)
        hours = f"{values.as_number(duration, spelling)} / {PER_HOUR[unit]}" if unit else "NULL"
        clock = values.clock_hours(replace(duration, sql=values.as_text(duration)), unit)
        return f"nullif(coalesce({hours}, {clock}) * {HOUR_MICROS}, 'NaN'::DOUBLE)"
    return "NULL::DOUBLE"


def summary(layout: Layout, period: str, gap: int | None) -> str:
    """A row a session, or with no lengths, a row an event.

    `ahead` is the seconds by which the wall clock is ahead of `starts`. Events are not grouped
    here: a sort spills to disk well, and a hash table nearly as large as the log does not.
    """
    ahead = "((epoch_us(time) - starts) // 1000000)::INT"
    if gap and not has_lengths(layout):
        return f"""
            SELECT player, {period} AS period, starts, {ahead} AS ahead, 0::BIGINT AS length,
                {Kind.CUT}::UTINYINT AS kind
            FROM rows WHERE reason IS NULL"""
    is_dated = f"{bool(layout.one('duration'))} AND epoch_us(time) % {DAY_MICROS} = 0"
    # Among named events, one with no length is no session.
    is_session = "length IS NOT NULL" if layout.one("event") else "true"
    return f"""
        SELECT player, {period} AS period, starts, {ahead} AS ahead,
            if(length BETWEEN 0 AND {DAY_MICROS}, length, 0)::BIGINT AS length,
            (CASE WHEN length IS NULL THEN {Kind.MISSING} WHEN length < 0 THEN {Kind.NEGATIVE}
                WHEN length > {DAY_MICROS} THEN {Kind.ENDLESS} WHEN {is_dated} THEN {Kind.DATED}
                ELSE {Kind.TIMED} END)::UTINYINT AS kind
        FROM rows WHERE {has_lengths(layout)} AND reason IS NULL AND {is_session}"""


MEASURED = f"FROM sessions WHERE kind IN ({Kind.TIMED}, {Kind.DATED})"


def hours_played(edges: np.ndarray, first: int) -> str:
    """Hours by player and period. Overlaps count once, and a session stops at its period's end.

    So a period's hours owe nothing to what came after it.
    """
    closes = edges[1:].astype("datetime64[us]").astype(np.int64).tolist()
    earlier = "PARTITION BY player, period ORDER BY starts, ends ROWS UNBOUNDED PRECEDING"
    length = f"if(kind = {Kind.DATED}, least(sum(length), {DAY_MICROS}), max(length))::BIGINT"
    return f"""
        SELECT player, period, sum(greatest(ends - greatest(starts, reached), 0)) / {HOUR_MICROS}
            AS hours
        FROM (
            SELECT *, max(ends) OVER ({earlier} EXCLUDE CURRENT ROW) AS reached
            FROM (
                SELECT player, period, starts,
                    least(starts + {length}, closes - 1000000::BIGINT * ahead) AS ends
                FROM ({MEASURED}) JOIN (
                    SELECT unnest({closes}) AS closes, unnest(range({first}, {first + len(closes)}))
                        AS period
                ) USING (period)
                GROUP BY player, period, starts, kind, closes, ahead
            )
        ) GROUP BY ALL"""
