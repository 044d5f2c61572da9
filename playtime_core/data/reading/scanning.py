"""Summarising an input, in this process or file by file on a cluster's workers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import joblib
import pandas as pd

from playtime_core.data.reading.account import MAX_EXAMPLES, REASONS, Entry, Reason
from playtime_core.data.reading.delimited import take_ragged_lines
from playtime_core.data.reading.opening import Input, Opening, open_sources, refusing_damage
from playtime_core.data.reading.progress import progress_bar, watching
from playtime_core.data.reading.source import Source
from playtime_core.data.reading.sql import Workspace, literal, path_list, workspace
from playtime_core.errors import InputError

MAX_TASKS = 256

# For one source: the query of its rows, and for each table the query that summarises `rows`.
Queries = Callable[[Source], tuple[str, Mapping[str, str]]]
Ragged = list[tuple[int, list[str]]]


@dataclass(frozen=True)
class Table:
    """`merge` makes one summary of several sources' `parts`; `finish` makes that the table."""

    name: str
    merge: str = "FROM parts"
    finish: str = "FROM summary"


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

    def scan(self, queries: Queries, tables: Sequence[Table]) -> None:
        """Create the tables from the whole input."""
        self.ragged = []
        if self._on_cluster() or len(self.sources) != 1:
            self._merge(queries, tables)
            return
        with refusing_damage(self.name):
            with watching(self.space.db, f"Reading {self.name}"):
                summaries = _stage(self.sources[0], queries, self.space)
            for table in tables:
                self._create(table, f"summary AS ({summaries[table.name]})")
        self.ragged = _unstage(self.space)

    def set_aside(self, table: str) -> list[Entry]:
        """List what the last scan set aside, from its table of reason, example and n_rows."""
        tally = self.space.db.execute(f"""
            SELECT reason, sum(n_rows), min(DISTINCT example, {MAX_EXAMPLES})
            FROM {table} WHERE reason IS NOT NULL GROUP BY reason""").fetchall()
        ragged = [(Reason.RAGGED, *entry) for entry in sorted(self.ragged, key=lambda e: e[1])]
        return [*ragged, *((REASONS[code], rows, shown or []) for code, rows, shown in tally)]

    def _create(self, table: Table, steps: str) -> None:
        with watching(self.space.db, f"Counting {table.name} in {self.name}"):
            self.space.db.execute(
                f"CREATE OR REPLACE TABLE {table.name} AS WITH {steps} {table.finish}"
            )

    def _on_cluster(self) -> bool:
        """Threads would gain nothing, since DuckDB already uses every core of this machine."""
        backend, _ = joblib.parallel.get_active_backend(prefer="threads")
        several_files = not isinstance(self.data, pd.DataFrame) and len(self.data) > 1
        return several_files and not getattr(backend, "uses_threads", False)

    def _merge(self, queries: Queries, tables: Sequence[Table]) -> None:
        parts: dict[str, list[Path]] = {table.name: [] for table in tables}
        summarised = self._on_workers(queries) if self._on_cluster() else self._here(queries)
        for i, (parquets, ragged) in enumerate(summarised):
            self.ragged += ragged
            for name, parquet in parquets.items():
                parts[name].append(self.space.scratch / f"{name}-{i}.parquet")
                if isinstance(parquet, Path):
                    parquet.replace(parts[name][-1])
                else:
                    parts[name][-1].write_bytes(parquet)
        if not any(parts.values()):
            raise InputError(f"{self.name} is empty. Check that the export finished.")
        for table in tables:
            files = path_list(parts[table.name])
            union = f"FROM read_parquet({files}, union_by_name = true, hive_partitioning = false)"
            self._create(table, f"parts AS NOT MATERIALIZED ({union}), summary AS ({table.merge})")

    def _here(self, queries: Queries) -> Iterator[tuple[Mapping[str, Path | bytes], Ragged]]:
        with progress_bar() as bar:
            for source in bar.track(self.sources, description="Reading files"):
                yield _summarise(source, queries, self.space)

    def _on_workers(self, queries: Queries) -> Iterator[tuple[Mapping[str, Path | bytes], Ragged]]:
        paths = [path.absolute() for path in self.data]
        task = joblib.delayed(_summarise_files)
        tasks = [
            task(paths[i::MAX_TASKS], self.opening, queries, self.memory_limit)
            for i in range(min(len(paths), MAX_TASKS))
        ]
        results = joblib.Parallel(batch_size=1, return_as="generator")(tasks)
        with progress_bar() as bar:
            for result in bar.track(results, len(tasks), description="Reading files"):
                yield from result


def _stage(source: Source, queries: Queries, space: Workspace) -> Mapping[str, str]:
    """Define `rows`. Text that several summaries need is stored, so that it is parsed once."""
    rows, summaries = queries(source)
    if source.is_text and len(summaries) > 1:
        space.db.execute(f"CREATE TABLE parsed AS {rows}")
        rows = "FROM parsed"
    space.db.execute(f"CREATE OR REPLACE VIEW rows AS {rows}")
    return summaries


def _unstage(space: Workspace) -> Ragged:
    space.db.execute("DROP TABLE IF EXISTS parsed")
    return take_ragged_lines(space.db)


def _summarise(
    source: Source, queries: Queries, space: Workspace
) -> tuple[dict[str, Path], Ragged]:
    parquets = {}
    with refusing_damage(source.name):
        for name, query in _stage(source, queries, space).items():
            parquets[name] = space.scratch / f"{name}.parquet"
            space.db.execute(f"COPY ({query}) TO {literal(str(parquets[name]))}")
    return parquets, _unstage(space)


def _summarise_files(
    paths: Sequence[Path], opening: Opening, queries: Queries, memory_limit: str
) -> list[tuple[dict[str, bytes], Ragged]]:
    """A worker's task. It leaves nothing behind, so it can be run again if the worker dies."""
    results = []
    with workspace(memory_limit) as space:
        for source in open_sources(paths, space, opening):
            parquets, ragged = _summarise(source, queries, space)
            results.append(({name: path.read_bytes() for name, path in parquets.items()}, ragged))
    return results
