"""What a row tells of a session: its length from an end or a duration, and when it began.

A duration on an event such as session_end lies before that event. Rows that each repeat their
session's duration count it once.
"""

from dataclasses import replace
from enum import IntEnum

from playtime_core.errors import InputError
from playtime_core.reading import values
from playtime_core.reading.layouts import NAMED, Layout
from playtime_core.reading.playtimes.playtime_rows import PER_HOUR, unit_named
from playtime_core.reading.source import Spelling
from playtime_core.reading.sql import literal
from playtime_core.reading.usual_names import LENGTH_NAMES

DAY_MICROS = 86_400_000_000
HOUR_MICROS = DAY_MICROS // 24
# The events that are logged as a session ends, so that their duration lies before them.
_ENDING = literal(
    r"(?i)(^|[^a-z]|session|game|app)(end|ended|stop|stopped|close|closed|exit|quit|log.?out)"
    r"($|[^a-z]|session)|^\$ae_session$"
)


class Kind(IntEnum):
    """What a row is to the sessions."""

    TIMED = 0
    DATED = 1  # A duration from midnight, as on a bare date. Those of one date add up.
    CUT = 2  # An event, in a file with no lengths.
    MISSING = 3
    NEGATIVE = 4
    ENDLESS = 5


UNMEASURED = {
    Kind.MISSING: "length is missing or unreadable",
    Kind.NEGATIVE: "length is negative",
    Kind.ENDLESS: "length is over 24 hours",
}


def check_unit(unit: str | None) -> str | None:
    if unit is not None and not unit_named(str(unit)):
        raise InputError(f"duration_unit is {unit!r}. Give one of {', '.join(PER_HOUR)}.")
    return unit and unit_named(unit)


def columns(
    layout: Layout, spelling: Spelling, in_utc: str, zone: str, unit: str | None
) -> dict[str, str]:
    """The clean columns `kind`, `length` in microseconds, and whether it lies `before` the row.

    Outside UTC, `ahead` is the seconds by which the row's wall clock is ahead of one that never
    jumps.
    """
    instant = _instant_micros("time", in_utc, zone)
    found = {"kind": f"{Kind.CUT}::UTINYINT"}
    if zone != "UTC":
        found["ahead"] = f"TRY_CAST((epoch_us(time) - {instant}) // 1000000 AS INT)"
        instant = "(epoch_us(time) - 1000000::BIGINT * ahead)"
    if not any(map(layout.one, LENGTH_NAMES)):
        return found
    is_duration = not layout.one("session_end")
    # Among named events, one with no length is no session.
    blank = "NULL" if layout.one("event") else Kind.MISSING
    kind = f"""CASE WHEN length IS NULL THEN {blank} WHEN length < 0 THEN {Kind.NEGATIVE}
        WHEN length > {DAY_MICROS} THEN {Kind.ENDLESS}
        WHEN {is_duration} AND epoch_us(time) % {DAY_MICROS} = 0 THEN {Kind.DATED}
        ELSE {Kind.TIMED} END::UTINYINT"""
    before = f"CASE WHEN length > 0 THEN {is_duration} AND regexp_matches(event, {_ENDING}) END"
    del found["kind"]  # It must follow the length.
    length = _length_micros(layout, spelling, instant, zone, unit)
    return found | {"length": length, "kind": kind, "before": before}


def _instant_micros(wall: str, as_if_utc: str, zone: str) -> str:
    """A time on a clock that never jumps, given its readings in `zone` and in UTC.

    The two are equal where the time has no offset, and is so taken to be on the zone's clock.
    """
    if zone == "UTC":
        return f"epoch_us({wall})"
    local = f"epoch_us(timezone({literal(zone)}, t.wall))"
    either = f"lambda t: if(t.wall = t.utc, {local}, epoch_us(t.utc))"
    return f"list_transform([{{wall: {wall}, utc: {as_if_utc}}}], {either})[1]"


def _length_micros(
    layout: Layout, spelling: Spelling, starts: str, zone: str, unit: str | None
) -> str:
    if end := layout.one("session_end"):
        utc = layout.preset.times_in_utc
        wall, plain = (
            values.as_time(end, spelling, one, naive_is_utc=utc) for one in (zone, "UTC")
        )
        return f"({_instant_micros(wall, plain, zone)}::DOUBLE - {starts})"
    duration = layout.all("duration")[0]
    is_vendors = "duration" in layout.preset.roles and layout.why["duration"] != NAMED
    if duration.type == "INTERVAL" or is_vendors:
        unit = "seconds"
    unit = unit or unit_named(duration.name)
    hours = f"{values.as_number(duration, spelling)} / {PER_HOUR[unit]}" if unit else "NULL"
    clock = values.clock_hours(replace(duration, sql=values.as_text(duration)), unit)
    return f"nullif(coalesce({hours}, {clock}) * {HOUR_MICROS}, 'NaN'::DOUBLE)"
