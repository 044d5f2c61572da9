"""Summarising an input or keeping its rows, here or file by file on a cluster's workers."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import duckdb
import joblib
import pandas as pd

from playtime_core.errors import InputError
from playtime_core.reading.account import EXAMPLE_LENGTH, MAX_EXAMPLES, REASONS, Entry, Reason
from playtime_core.reading.formats.copies import find_copies
from playtime_core.reading.formats.delimited import take_ragged_lines
from playtime_core.reading.formats.files import file_format
from playtime_core.reading.formats.lines import reconcile
from playtime_core.reading.formats.opening import (
    Input,
    Opening,
    open_sources,
    refusing_damage,
    together,
)
from playtime_core.reading.layouts import Layout
from playtime_core.reading.progress_bars import progress_bar, watching
from playtime_core.reading.source import Source, Spelling
from playtime_core.reading.sql import Workspace, literal, path_list, workspace

MAX_TASKS = 256


class Plan(NamedTuple):
    """For one source: the query of its `rows`, and for each table one that summarises them."""

    rows: str
    summaries: Mapping[str, str]
    layout: Layout
    counts_lines: bool = False  # Check a text's rows against its lines, even for one summary.
    as_view: bool = False  # The rows cost little to make again from a Parquet file.


class Part(NamedTuple):
    """One source's summaries as Parquet, its layout, and what was met outside its rows."""

    parquets: Mapping[str, Path | bytes]
    layout: Layout
    entries: list[Entry]
    view: str = ""


Queries = Callable[[Source], Plan]
Step = Callable[[Source, Workspace], Part]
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
    views: list[str] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)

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
        spellings = None if each_file else self.spellings
        if (
            self._on_cluster()
            or len(sources := _grouped(self.sources, spellings, self.opening)) != 1
        ):
            parts = self._gather(partial(_summarise, queries), spellings)
            for table in tables:
                rows = parquet_rows(parts[table.name])
                self._create(
                    table, f"parts AS NOT MATERIALIZED ({rows}), summary AS ({table.merge})"
                )
        else:
            with refusing_damage(self.name):
                with watching(self.space.db, f"Reading {self.name}"):
                    plan = _stage(sources[0], queries, self.space)
                for table in tables:
                    self._create(table, f"summary AS ({plan.summaries[table.name]})")
                self.layouts, self.entries = [plan.layout], _unstage(sources[0], plan, self.space)

    def keep(self, queries: Queries) -> list[Entry]:
        """Put the rows in `views` and in the files `kept`. List what is no row, or is unsettled."""
        self.kept = self._gather(partial(_keep, queries), self.spellings)["rows"]
        unsettled = f"reason >= {Reason.NEEDS_DECIMAL.code}"
        rows = (
            self.kept
            and f"(SELECT reason, example, 1 AS n_rows {parquet_rows(self.kept)} WHERE {unsettled})"
        )
        return self.set_aside(rows) if rows else self._met()

    @property
    def has_several_files(self) -> bool:
        return not isinstance(self.data, pd.DataFrame) and (
            len(self.data) > 1 or file_format(self.data[0]) == "archive"
        )

    def set_aside(self, table: str) -> list[Entry]:
        """List what the last scan set aside, from its table of reason, example and n_rows."""
        return [*self._met(), *tallied(self.space.db, table)]

    def _met(self) -> list[Entry]:
        return sorted([*self.entries, *self.notes], key=lambda entry: list(entry[2]))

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

    def _gather(self, step: Step, spellings: Spellings | None) -> dict[str, list[Path]]:
        """Take the step on each source, and give the files of each of its summaries."""
        self.layouts, self.entries, self.views = [], [], []
        files: dict[str, list[Path]] = defaultdict(list)
        parts = self._on_workers if self._on_cluster() else self._here
        for i, part in enumerate(parts(step, spellings)):
            self.layouts.append(part.layout)
            self.entries += part.entries
            self.views += [part.view] if part.view else []
            for name, parquet in part.parquets.items():
                files[name].append(self.space.scratch / f"{name}-{i}.parquet")
                if isinstance(parquet, Path):
                    parquet.replace(files[name][-1])
                else:
                    files[name][-1].write_bytes(parquet)
        if not self.layouts:
            raise InputError(f"{self.name} is empty. Check that the export finished.")
        return files

    def _here(self, step: Step, spellings: Spellings | None) -> Iterator[Part]:
        for source in _grouped(self.sources, spellings, self.opening):
            with watching(self.space.db, f"Reading {source.name}"):
                part = step(source, self.space)
            yield part

    def _on_workers(self, step: Step, spellings: Spellings | None) -> Iterator[Part]:
        paths = [path.absolute() for path in self.data]
        task = joblib.delayed(_on_files)
        tasks = [
            task(step, paths[i::MAX_TASKS], self.opening, spellings, self.memory_limit)
            for i in range(min(len(paths), MAX_TASKS))
        ]
        results = joblib.Parallel(batch_size=1, return_as="generator")(tasks)
        with progress_bar() as bar:
            for result in bar.track(results, len(tasks), description="Reading files"):
                yield from result


def parquet_rows(files: Sequence[Path]) -> str:
    return f"FROM read_parquet({path_list(files)}, union_by_name = true, hive_partitioning = false)"


def tallied(db: duckdb.DuckDBPyConnection, table: str) -> list[Entry]:
    """The rows set aside in a table of reason, example and n_rows."""
    tally = db.execute(f"""
        SELECT reason, sum(n_rows), min(DISTINCT left(example, {EXAMPLE_LENGTH}), {MAX_EXAMPLES})
        FROM {table} WHERE reason IS NOT NULL GROUP BY reason""").fetchall()
    return [(REASONS[code], rows, shown or []) for code, rows, shown in tally]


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
    rows = None
    if _is_stored(source, plan):
        rows = space.db.execute("SELECT count(*) FROM parsed").fetchall()[0][0]
        space.db.execute("DROP TABLE parsed")
    return _besides_rows(source, space, rows)


def _besides_rows(source: Source, space: Workspace, rows: int | None) -> list[Entry]:
    """What the source held that is no row. Given the `rows` read, all its lines are checked."""
    ragged = take_ragged_lines(space.db)
    notes = [] if rows is None else reconcile(source, rows + sum(count for count, _ in ragged))
    return [*source.notes, *notes, *((Reason.RAGGED, *entry) for entry in ragged)]


def _keep(queries: Queries, source: Source, space: Workspace) -> Part:
    with refusing_damage(source.name):
        plan = queries(source)
        is_users = source.paths and not any(space.scratch in one.parents for one in source.paths)
        if plan.as_view and is_users and not source.is_text:
            return Part({}, plan.layout, source.notes, plan.rows)
        path = space.scratch / "rows.parquet"
        space.db.execute("SET preserve_insertion_order = false")
        (rows,) = space.db.execute(f"COPY ({plan.rows}) TO {literal(str(path))}").fetchall()[0]
        return Part({"rows": path}, plan.layout, _besides_rows(source, space, rows))


def _summarise(queries: Queries, source: Source, space: Workspace) -> Part:
    parquets = {}
    with refusing_damage(source.name):
        plan = _stage(source, queries, space)
        for name, query in plan.summaries.items():
            parquets[name] = space.scratch / f"{name}.parquet"
            space.db.execute(f"COPY ({query}) TO {literal(str(parquets[name]))}")
        return Part(parquets, plan.layout, _unstage(source, plan, space))


def _on_files(
    step: Step,
    paths: Sequence[Path],
    opening: Opening,
    spellings: Spellings | None,
    memory_limit: str,
) -> list[Part]:
    """A worker's task. It leaves nothing behind, so it can be run again if the worker dies."""
    results = []
    with workspace(memory_limit) as space:
        for source in _grouped(open_sources(paths, space, opening), spellings, opening):
            part = step(source, space)
            sent = {name: Path(str(path)).read_bytes() for name, path in part.parquets.items()}
            results.append(part._replace(parquets=sent))
    return results
