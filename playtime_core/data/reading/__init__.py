"""Readers for playtime tables and event logs, as they are exported."""

from playtime_core.data.reading.events import EventLog, read_events
from playtime_core.data.reading.files import input_files
from playtime_core.data.reading.playtime import PlaytimeData, read_playtime

__all__ = ["EventLog", "PlaytimeData", "input_files", "read_events", "read_playtime"]
