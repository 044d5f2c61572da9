"""One pass over an input, in this process or file by file on a cluster's workers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import joblib
import pandas as pd

from playtime_core.data.reading.account import REASONS, Entry, Reason, tally_query
from playtime_core.data.reading.delimited import take_ragged_lines
from playtime_core.data.reading.opening import Input, Opening, open_sources, refusing_damage
from playtime_core.data.reading.source import Source
from playtime_core.data.reading.sql import Workspace, literal, path_list, workspace
from playtime_core.errors import InputError

MAX_TASKS = 256

Summarise = Callable[[Source], str]
Ragged = list[tuple[int, list[str]]]


@dataclass
class Scanner:
    data: Input
    opening: Opening
    space: Workspace
    memory_limit: str
    ragged: Ragged = field(default_factory=list)

    @property
    def name(self) -> str:
        if isinstance(self.data, pd.DataFrame):
            return "The DataFrame"
        others = len(self.data) - 1
        return self.data[0].name + (f" (with {others:,} more)" if others else "")

    @cached_property
    def sources(self) -> list[Source]:
        return open_sources(self.data, self.space, self.opening)

    def scan(
        self, table: str, summarise: Summarise, merge: str, finish: str = "FROM summary"
    ) -> None:
        """Create `table` from the query `finish` over the summary of the whole input.

        `summarise` gives the query that summarises one source. Where there are several, the
        query `merge` makes one summary of the relation `parts`, which holds all of theirs.
        """
        self.ragged = []
        if not self._on_cluster() and len(self.sources) == 1:
            with refusing_damage(self.name):
                summary = summarise(self.sources[0])
                self._create(table, f"WITH summary AS ({summary}) {finish}")
            self.ragged += take_ragged_lines(self.space.db)
            return
        parts = list(self._write_parts(table, summarise))
        if not parts:
            raise InputError(f"{self.name} is empty. Check that the export finished.")
        union = f"FROM read_parquet({path_list(parts)}, union_by_name = true, hive_partitioning = false)"
        self._create(table, f"WITH parts AS ({union}), summary AS ({merge}) {finish}")
        for part in parts:
            part.unlink()

    def set_aside(self, table: str) -> list[Entry]:
        """List what the last scan, which made `table`, set aside."""
        tally = self.space.db.execute(tally_query(table)).fetchall()
        return [(Reason.RAGGED, *entry) for entry in sorted(self.ragged, key=lambda e: e[1])] + [
            (REASONS[code], rows, examples or []) for code, rows, examples in tally
        ]

    def _create(self, table: str, query: str) -> None:
        self.space.db.execute(f"CREATE OR REPLACE TABLE {table} AS {query}")

    def _on_cluster(self) -> bool:
        """Threads would gain nothing, since DuckDB already uses every core of this machine."""
        backend, _ = joblib.parallel.get_active_backend(prefer="threads")
        several_files = not isinstance(self.data, pd.DataFrame) and len(self.data) > 1
        return several_files and not getattr(backend, "uses_threads", False)

    def _write_parts(self, table: str, summarise: Summarise) -> Iterator[Path]:
        if not self._on_cluster():
            for i, source in enumerate(self.sources):
                part = self.space.scratch / f"{table}-{i}.parquet"
                self.ragged += _write_summary(source, summarise, self.space, part)
                yield part
            return
        paths = [path.absolute() for path in self.data]
        tasks = (
            joblib.delayed(_summarise_files)(
                paths[i::MAX_TASKS], self.opening, summarise, self.memory_limit
            )
            for i in range(min(len(paths), MAX_TASKS))
        )
        for i, results in enumerate(joblib.Parallel(batch_size=1, return_as="generator")(tasks)):
            for j, (parquet, ragged) in enumerate(results):
                part = self.space.scratch / f"{table}-{i}-{j}.parquet"
                part.write_bytes(parquet)
                self.ragged += ragged
                yield part


def _write_summary(source: Source, summarise: Summarise, space: Workspace, part: Path) -> Ragged:
    with refusing_damage(source.name):
        space.db.execute(f"COPY ({summarise(source)}) TO {literal(str(part))} (FORMAT parquet)")
    return take_ragged_lines(space.db)


def _summarise_files(
    paths: Sequence[Path], opening: Opening, summarise: Summarise, memory_limit: str
) -> list[tuple[bytes, Ragged]]:
    """A worker's task. It leaves nothing behind, so it can be run again if the worker dies."""
    results = []
    with workspace(memory_limit) as space:
        part = space.scratch / "part.parquet"
        for source in open_sources(paths, space, opening):
            ragged = _write_summary(source, summarise, space, part)
            results.append((part.read_bytes(), ragged))
    return results
