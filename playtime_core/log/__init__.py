"""What a log's clean rows mean. The studies reach a log only through the names here."""

from playtime_core.log.caveats import (
    SLIGHT_SHARE,
    caveats,
    may_be_unlogged,
    missing_days,
    slight_caveats,
    unexplained_fall,
)
from playtime_core.log.cohorts import checked_days, cohorts_of
from playtime_core.log.event_log import EventLog
from playtime_core.log.newcomers import BY_DATE, BY_GAPS, BY_INSTALL
from playtime_core.log.periods import (
    DAY,
    as_day,
    as_days,
    day_number,
    day_numbers,
    period_days,
    wall_time,
)
from playtime_core.log.reader import Log, as_log, read_events
from playtime_core.log.timeline import QUIET_DAYS, Players, Timeline, whole_days
from playtime_core.reading.events.session_columns import UNMEASURED, Kind

__all__ = [
    "BY_DATE",
    "BY_GAPS",
    "BY_INSTALL",
    "DAY",
    "QUIET_DAYS",
    "SLIGHT_SHARE",
    "UNMEASURED",
    "EventLog",
    "Kind",
    "Log",
    "Players",
    "Timeline",
    "as_day",
    "as_days",
    "as_log",
    "caveats",
    "checked_days",
    "cohorts_of",
    "day_number",
    "day_numbers",
    "may_be_unlogged",
    "missing_days",
    "period_days",
    "read_events",
    "slight_caveats",
    "unexplained_fall",
    "wall_time",
    "whole_days",
]
