"""Files of one input that hold the same rows, such as an archive and what was unpacked from it."""

import hashlib
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any, TypeVar

from playtime_core.reading.account import Entry, Note
from playtime_core.reading.formats import files
from playtime_core.reading.formats.opening import refusing_damage

HEAD_BYTES = 1 << 16
Item = TypeVar("Item")
Member = tuple[Path, Callable[[], Any]]  # A file's place, and how to open it.


class _Archives:
    """Keeps one archive open at a time: an input may have more of them than a process may open."""

    def __init__(self) -> None:
        self._archive: zipfile.ZipFile | None = None

    def opened(self, path: Path) -> zipfile.ZipFile:
        if not self._archive or self._archive.filename != str(path):
            self.close()
            self._archive = zipfile.ZipFile(path)
        return self._archive

    def open_member(self, path: Path, name: str) -> IO[bytes]:
        return self.opened(path).open(name)

    def close(self) -> None:
        if self._archive:
            self._archive.close()


def find_copies(paths: Sequence[Path], *, rows_recur: bool) -> tuple[frozenset[Path], list[Entry]]:
    """The files, or members of archives, to leave unread, and the notes that say so.

    Where `rows_recur`, two players' files can be the same, so a copy must also be named as one.
    """
    with closing(_Archives()) as archives:
        members = list(_members(paths, archives))
        alike = _equal(members, lambda file: file.read(HEAD_BYTES))
        same = [[place for place, _ in found] for some in alike for found in _equal(some, _digest)]
    copies: dict[Path, Path] = {}
    doubts = []
    for group in same:
        for original, *others in _groups(group, _stem if rows_recur else lambda _: None):
            copies |= dict.fromkeys(others, original)
        # Steam's replies are JSON, and those of all private profiles are the same.
        if files.file_format(group[0]) != "json":
            doubts.append([place for place in group if place not in copies])
    kept = (place for place, _ in members if place not in copies)
    doubts += _groups(kept, lambda place: (place.parent, _without_suffixes(place)))
    return frozenset(copies), [
        (Note.COPY, 0, [f"{_shown(copy)} = {_shown(first)}" for copy, first in copies.items()]),
        (Note.NAMESAKE, 0, [" and ".join(map(_shown, some[:2])) for some in doubts if some[1:]]),
    ]


def _members(paths: Sequence[Path], archives: _Archives) -> Iterator[Member]:
    """Each file, and under its archive's path each member."""
    for path in map(Path.absolute, paths):
        if files.file_format(path) != "archive":
            yield path, partial(path.open, "rb")
            continue
        with refusing_damage(path.name):
            names = archives.opened(path).namelist()
        for name in sorted(names):
            if files.is_data(PurePath(name), in_archive=True):
                yield path / name, partial(archives.open_member, path, name)


def _equal(members: Sequence[Member], read: Callable[[Any], bytes]) -> list[list[Member]]:
    """The sets of files, in one format and partition, from which the same is read."""

    def key(member: Member) -> Hashable:
        place, opener = member
        with refusing_damage(place.name), files.unpacked(opener(), place) as file:
            content = read(file)
        is_text = files.file_format(place) == "delimited"
        if not content.strip() or (is_text and b"\n" not in content.strip()):
            return place  # It holds no rows.
        partitions = tuple(part for part in place.parent.parts if "=" in part)
        return hashlib.sha256(content).digest(), files.file_format(place), partitions

    return [group for group in _groups(members, key) if group[1:]] if members[1:] else []


def _digest(file: Any) -> bytes:
    return file.read(HEAD_BYTES) + hashlib.file_digest(file, "sha256").digest()


def _groups(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def _without_suffixes(place: Path) -> str:
    return (place.with_suffix("") if files.compression(place) else place).stem


def _stem(place: Path) -> str:
    """The name without what a browser or a file manager adds to that of a copy."""
    return re.sub(r"([ _-]+copy)?( ?\(\d+\))?$", "", _without_suffixes(place).lower())


def _shown(place: Path) -> str:
    return f"{place.parent.name}/{place.name}"
