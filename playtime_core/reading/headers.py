"""Which column of each file plays which part, from the headers alone."""

from playtime_core.reading.formats.files import Paths, input_files
from playtime_core.reading.formats.opening import Opening, open_sources
from playtime_core.reading.layouts import Layout, find_layout, header_names
from playtime_core.reading.options import EventOptions, FileOptions, PlaytimeOptions
from playtime_core.reading.sql import workspace

_DECLARED: dict[str, type[FileOptions]] = {"events": EventOptions, "playtime": PlaytimeOptions}


def layouts_of(path: Paths, kind: str, options: FileOptions, *, memory_limit: str) -> list[Layout]:
    """`kind` is "events", "playtime" or "players". Options for the other kinds are passed over."""
    roles = _DECLARED[kind].model_fields if kind in _DECLARED else ["player", "group"]
    named = {role: names for role, names in options.columns().items() if role in roles}
    opening = Opening.of(options, header_names(kind, named))
    with workspace(memory_limit) as space:
        sources = open_sources(input_files(path), space, opening)
        return [find_layout(source, kind, named) for source in sources]
