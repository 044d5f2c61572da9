"""Which column of each file plays which part, from its header and its first rows alone."""

from collections.abc import Iterator
from contextlib import contextmanager

from playtime_core.reading.account import UnusableRowsError
from playtime_core.reading.formats.opening import Input, Opening, open_sources, refusing_damage
from playtime_core.reading.layouts import (
    Layout,
    Names,
    NoColumnError,
    find_layout,
    header_names,
    layout_so_far,
)
from playtime_core.reading.options import EventOptions, FileOptions, PlaytimeOptions
from playtime_core.reading.sql import workspace
from playtime_core.reading.suggestions import advice

_DECLARED: dict[str, type[FileOptions]] = {"events": EventOptions, "playtime": PlaytimeOptions}


def layouts_of(data: Input, kind: str, options: FileOptions, *, memory_limit: str) -> list[Layout]:
    """`kind` is "events", "playtime" or "players". Options for the other kinds are passed over."""
    named = _named(kind, options)
    with advising(data, kind, options, memory_limit), workspace(memory_limit) as space:
        sources = open_sources(data, space, Opening.of(options, header_names(kind, named)))
        return [find_layout(source, kind, named) for source in sources]


@contextmanager
def advising(data: Input, kind: str, options: FileOptions, memory_limit: str) -> Iterator[None]:
    """Where an event log lacks a column or usable rows, add the likely columns to the error."""
    try:
        yield
    except (NoColumnError, UnusableRowsError) as error:
        if kind != "events":
            raise
        named = _named(kind, options)
        with workspace(memory_limit) as space:
            for source in open_sources(data, space, Opening.of(options, header_names(kind, named))):
                with refusing_damage(source.name):
                    lines = advice(source, layout_so_far(source, kind, named), space.db)
                if lines:
                    raise type(error)("\n  ".join([str(error), *lines])) from None
        raise


def _named(kind: str, options: FileOptions) -> Names:
    roles = _DECLARED[kind].model_fields if kind in _DECLARED else ["player", "group"]
    return {role: names for role, names in options.columns().items() if role in roles}
