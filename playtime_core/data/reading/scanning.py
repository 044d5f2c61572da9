"""Summarising an input, in this process or file by file on a cluster's workers."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import joblib
import pandas as pd

from playtime_core.data.reading.account import EXAMPLE_LENGTH, MAX_EXAMPLES, REASONS, Entry, Reason
from playtime_core.data.reading.copies import find_copies
from playtime_core.data.reading.delimited import take_ragged_lines
from playtime_core.data.reading.layouts import Layout
from playtime_core.data.reading.lines import reconcile
from playtime_core.data.reading.opening import (
    Input,
    Opening,
    open_sources,
    refusing_damage,
    together,
)
from playtime_core.data.reading.progress import progress_bar, watching
from playtime_core.data.reading.source import Source, Spelling
from playtime_core.data.reading.sql import Workspace, literal, path_list, workspace
from playtime_core.errors import InputError

MAX_TASKS = 256


class Plan(NamedTuple):
    """For one source: the query of its `rows`, and for each table one that summarises them."""

    rows: str
    summaries: Mapping[str, str]
    layout: Layout
    counts_lines: bool = False  # Check a text's rows against its lines, even for one summary.


class Part(NamedTuple):
    """One source's summaries as Parquet, its layout, and what was met outside its rows."""

    parquets: Mapping[str, Path | bytes]
    layout: Layout
    entries: list[Entry]


Queries = Callable[[Source], Plan]
Spellings = Mapping[str, Spelling]


@dataclass(frozen=True)
class Table:
    """`merge` makes one summary of several sources' `parts`; `finish` makes that the table.

    It is left empty, at no cost, if the query `only_if` gives no row.
    """

    name: str
    merge: str = "FROM parts"
    finish: str = "FROM summary"
    only_if: str = "SELECT 1"


@dataclass
class Scanner:
    data: Input
    opening: Opening
    space: Workspace
    memory_limit: str
    rows_recur: bool = False  # See `find_copies`.
    spellings: Spellings = field(default_factory=dict)
    notes: list[Entry] = field(default_factory=list)
    # Of the last scan:
    layouts: list[Layout] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not isinstance(self.data, pd.DataFrame):
            copies, self.notes = find_copies(self.data, rows_recur=self.rows_recur)
            root = Path(os.path.commonpath([path.absolute().parent for path in self.data]))
            self.opening = replace(self.opening, copies=copies, root=root)

    @property
    def name(self) -> str:
        if isinstance(self.data, pd.DataFrame):
            return "The DataFrame"
        others = len(self.data) - 1
        return self.data[0].name + (f" (with {others:,} more)" if others else "")

    @cached_property
    def sources(self) -> list[Source]:
        return open_sources(self.data, self.space, self.opening)

    def scan(self, queries: Queries, tables: Sequence[Table], *, each_file: bool = False) -> None:
        """Create the tables from the whole input. Like files share a scan, unless `each_file`."""
        self.layouts, self.entries = [], []
        spellings = None if each_file else self.spellings
        if self._on_cluster():
            self._merge(self._on_workers(queries, spellings), tables)
        elif len(sources := _grouped(self.sources, spellings, self.opening)) != 1:
            self._merge(self._here(sources, queries), tables)
        else:
            with refusing_damage(self.name):
                with watching(self.space.db, f"Reading {self.name}"):
                    plan = _stage(sources[0], queries, self.space)
                for table in tables:
                    self._create(table, f"summary AS ({plan.summaries[table.name]})")
                self.layouts, self.entries = [plan.layout], _unstage(sources[0], plan, self.space)

    def set_aside(self, table: str) -> list[Entry]:
        """List what the last scan set aside, from its table of reason, example and n_rows."""
        tally = self.space.db.execute(f"""
            SELECT reason, sum(n_rows),
                min(DISTINCT left(example, {EXAMPLE_LENGTH}), {MAX_EXAMPLES})
            FROM {table} WHERE reason IS NOT NULL GROUP BY reason""").fetchall()
        others = sorted([*self.entries, *self.notes], key=lambda entry: list(entry[2]))
        return [*others, *((REASONS[code], rows, shown or []) for code, rows, shown in tally)]

    def _create(self, table: Table, steps: str) -> None:
        db = self.space.db
        limit = "" if db.execute(f"{table.only_if} LIMIT 1").fetchall() else "LIMIT 0"
        with watching(db, f"Counting {table.name} in {self.name}"):
            db.execute(
                f"CREATE OR REPLACE TABLE {table.name} AS WITH {steps} {table.finish} {limit}"
            )

    def _on_cluster(self) -> bool:
        """Threads would gain nothing, since DuckDB already uses every core of this machine."""
        backend, _ = joblib.parallel.get_active_backend(prefer="threads")
        several_files = not isinstance(self.data, pd.DataFrame) and len(self.data) > 1
        return several_files and not getattr(backend, "uses_threads", False)

    def _merge(self, summarised: Iterator[Part], tables: Sequence[Table]) -> None:
        parts: dict[str, list[Path]] = {table.name: [] for table in tables}
        for i, (parquets, layout, entries) in enumerate(summarised):
            self.layouts.append(layout)
            self.entries += entries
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

    def _here(self, sources: list[Source], queries: Queries) -> Iterator[Part]:
        with progress_bar() as bar:
            for source in bar.track(sources, description="Reading files"):
                yield _summarise(source, queries, self.space)

    def _on_workers(self, queries: Queries, spellings: Spellings | None) -> Iterator[Part]:
        paths = [path.absolute() for path in self.data]
        task = joblib.delayed(_summarise_files)
        tasks = [
            task(paths[i::MAX_TASKS], self.opening, spellings, queries, self.memory_limit)
            for i in range(min(len(paths), MAX_TASKS))
        ]
        results = joblib.Parallel(batch_size=1, return_as="generator")(tasks)
        with progress_bar() as bar:
            for result in bar.track(results, len(tasks), description="Reading files"):
                yield from result


def _grouped(sources: list[Source], spellings: Spellings | None, opening: Opening) -> list[Source]:
    return sources if spellings is None else together(sources, spellings, opening.known)


def _is_stored(source: Source, plan: Plan) -> bool:
    """Text that several summaries need is stored, so that it is parsed once."""
    return source.is_text and (len(plan.summaries) > 1 or plan.counts_lines)


def _stage(source: Source, queries: Queries, space: Workspace) -> Plan:
    """Define `rows`."""
    plan = queries(source)
    if _is_stored(source, plan):
        space.db.execute(f"CREATE TABLE parsed AS {plan.rows}")
    rows = "FROM parsed" if _is_stored(source, plan) else plan.rows
    space.db.execute(f"CREATE OR REPLACE VIEW rows AS {rows}")
    return plan


def _unstage(source: Source, plan: Plan, space: Workspace) -> list[Entry]:
    ragged = take_ragged_lines(space.db)
    if _is_stored(source, plan):
        rows = space.db.execute("SELECT count(*) FROM parsed").fetchall()[0][0]
        space.db.execute("DROP TABLE parsed")
        reconcile(source, rows + sum(count for count, _ in ragged))
    return [*source.notes, *((Reason.RAGGED, *entry) for entry in ragged)]


def _summarise(source: Source, queries: Queries, space: Workspace) -> Part:
    parquets = {}
    with refusing_damage(source.name):
        plan = _stage(source, queries, space)
        for name, query in plan.summaries.items():
            parquets[name] = space.scratch / f"{name}.parquet"
            space.db.execute(f"COPY ({query}) TO {literal(str(parquets[name]))}")
        return Part(parquets, plan.layout, _unstage(source, plan, space))


def _summarise_files(
    paths: Sequence[Path],
    opening: Opening,
    spellings: Spellings | None,
    queries: Queries,
    memory_limit: str,
) -> list[Part]:
    """A worker's task. It leaves nothing behind, so it can be run again if the worker dies."""
    results = []
    with workspace(memory_limit) as space:
        for source in _grouped(open_sources(paths, space, opening), spellings, opening):
            part = _summarise(source, queries, space)
            sent = {name: Path(str(path)).read_bytes() for name, path in part.parquets.items()}
            results.append(part._replace(parquets=sent))
    return results
