"""What a log's clean rows mean. The studies reach a log only through the names here."""

from playtime_core.log.event_log import EventLog
from playtime_core.log.reader import read_events

__all__ = ["EventLog", "read_events"]
