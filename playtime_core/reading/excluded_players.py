"""The option `exclude_players`: ids or files of them, and the form that may be stored."""

import re
from collections.abc import Sequence
from pathlib import Path

from playtime_core.cache import digest
from playtime_core.errors import InputError
from playtime_core.reading.formats.files import input_files
from playtime_core.reading.formats.opening import Opening, open_sources, refusing_damage
from playtime_core.reading.layouts import header_names
from playtime_core.reading.source import Field, Source
from playtime_core.reading.sql import Workspace, workspace
from playtime_core.reading.usual_names import USUAL_NAMES
from playtime_core.reading.values import as_text
from playtime_core.sizes import AUTO

_CHECKSUM = re.compile(r"checksum:[0-9a-f]{32}")
_LIKE_A_FILE = re.compile(r".*\.(txt|csv|tsv|xlsx?|json|parquet)", re.IGNORECASE)


def excluded_ids(items: Sequence[str]) -> list[str]:
    """The ids that the items give, sorted. Ask, if they are not those of a stored checksum."""
    checksums = [item for item in items if _CHECKSUM.fullmatch(item)]
    ids: set[str] = set()
    for item in items:
        if is_file(item):
            ids.update(_ids_in(item))
        elif item not in checksums:
            ids.add(item.strip())
    found = sorted(ids - {""})
    if checksums and checksums != [_checksum(found)]:
        files = [item for item in items if is_file(item)]
        why = f"{files[0]} does not hold the same ids now" if files else "their ids were not stored"
        raise InputError(
            f"The earlier run left some players out, and {why}. Set exclude_players to their ids "
            "or a file of them, or to '' to count everyone."
        )
    return found


def without_ids(items: Sequence[str]) -> list[str]:
    """What a manifest or a model keeps: the paths of any files, and a checksum of all the ids."""
    if not any(items) or any(_CHECKSUM.fullmatch(item) for item in items):
        return [item for item in items if item]
    return [*filter(is_file, items), _checksum(excluded_ids(items))]


def is_file(item: str) -> bool:
    """Whether an item names a file, and not a player."""
    try:
        return bool(_LIKE_A_FILE.fullmatch(item)) or Path(item).expanduser().is_file()
    except (OSError, RuntimeError):  # No path can be so long, or begin with that ~name.
        return False


def _checksum(ids: list[str]) -> str:
    return f"checksum:{digest(ids)}"


def _ids_in(path: str) -> list[str]:
    """Those in a table's column of players, or in a list with no header."""
    files, known, ids = input_files(path), header_names("players", {}), []
    with workspace(AUTO) as space, refusing_damage(files[0].name):
        for source in open_sources(files, space, Opening(known)):
            usual = map(source.find, USUAL_NAMES["players"]["player"].split())
            if column := next(filter(None, usual), None):
                ids += _cells(source, column, space)
            elif len(source.fields) < 2:
                (bare,) = open_sources(files, space, Opening(known, column_names=["player"]))
                ids += _cells(bare, bare.fields[0], space)
            elif not _cells(source, source.fields[0], space):  # All are on one line.
                ids += [field.name for field in source.fields]
            else:
                raise InputError(
                    f"{source.name}, which exclude_players names, has no obvious column of ids. "
                    "Name that column player, or write one id on each line."
                )
    return ids


def _cells(source: Source, column: Field, space: Workspace) -> list[str]:
    query = f"SELECT trim({as_text(column)}) AS id FROM {source.relation()} WHERE id NOT NULL"
    return [cell for (cell,) in space.db.execute(query).fetchall()]
