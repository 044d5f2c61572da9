"""A log that has been parsed and checked, as rows on disk."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import duckdb

from playtime_core.errors import InputError
from playtime_core.reading.account import Entry, Reason
from playtime_core.reading.events.event_rows import EventRows
from playtime_core.reading.events.overlaps import files_overlap, without_overlap
from playtime_core.reading.events.row_folder import Folder
from playtime_core.reading.formats.opening import Input, Opening, refusing_damage
from playtime_core.reading.layouts import Layout, compare_layouts
from playtime_core.reading.scanning import Scanner, parquet_rows
from playtime_core.reading.spelling import scan_until_settled
from playtime_core.reading.sql import literal, workspace
from playtime_core.reading.store import Store


@dataclass(frozen=True)
class Parsed:
    """Each row of the input, with the `columns` that `EventRows` gives it.

    They are in `views` of the user's typed Parquet, and in the files of `folder`. `entries` tell of
    what is no row.
    """

    name: str
    views: Sequence[str]
    folder: Folder
    layouts: Sequence[Layout]
    entries: Sequence[Entry]
    columns: Sequence[str] = ()

    def relation(self) -> str:
        files = self.folder.files()
        parts = [*self.views, *([parquet_rows(files)] if files else [])]
        return " UNION ALL BY NAME ".join(f"({part})" for part in parts)


@dataclass(frozen=True)
class CleanRows:
    parsed: Parsed
    store: Store
    memory_limit: str

    def has(self, column: str) -> bool:
        return column in self.parsed.columns

    def _check_unchanged(self) -> None:
        if self.parsed.views and (changed := self.store.changed()):
            raise InputError(
                f"{changed[0].name} has changed or gone since it was read. Read it again."
            )

    @contextmanager
    def connect(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """A connection in which the rows are `parsed`."""
        self._check_unchanged()
        with workspace(self.memory_limit) as space, refusing_damage(self.parsed.name):
            space.db.execute(f"CREATE VIEW parsed AS {self.parsed.relation()}")
            yield space.db
        self._check_unchanged()


def parse(data: Input, opening: Opening, rows: EventRows, memory_limit: str) -> Parsed:
    with workspace(memory_limit) as space:
        db, scanner = space.db, Scanner(data, opening, space, memory_limit)
        rows = replace(rows, has_several_files=scanner.has_several_files)

        def scan() -> list[Entry]:
            nonlocal rows
            found = scanner.keep(rows.plan)
            if any(why is Reason.NEEDS_FIELD for why, _, _ in found):
                rows = replace(rows, seeks_unseen=True)
                found = scanner.keep(rows.plan)
            return found

        entries = scan_until_settled(scan, scanner, "events", rows.named)
        entries += compare_layouts(scanner.layouts, essential="event")
        parsed = Parsed(scanner.name, scanner.views, Folder(), scanner.layouts, entries)
        for path in scanner.kept:
            shutil.move(path, parsed.folder.path)
        with refusing_damage(scanner.name):
            db.execute(f"CREATE VIEW parsed AS {parsed.relation()}")
            columns = db.table("parsed").columns
            if scanner.has_several_files and files_overlap(db, columns):
                once = Folder()
                target = literal(str(once.path / "rows.parquet"))
                db.execute(f"COPY ({without_overlap(columns)}) TO {target}")
                parsed = replace(parsed, views=(), folder=once)
        return replace(parsed, columns=columns)
