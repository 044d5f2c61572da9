"""A table with a row for each player: their group, and what is to be compared between groups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import joblib
import numpy as np
import pandas as pd

from playtime_core.errors import InputError
from playtime_core.reading import values
from playtime_core.reading.account import (
    Entry,
    Note,
    Reason,
    alike,
    announced,
    build_account,
    judged,
)
from playtime_core.reading.formats.files import Paths, input_files, passed_over
from playtime_core.reading.formats.opening import Opening
from playtime_core.reading.layouts import (
    Names,
    find_layout,
    header_names,
)
from playtime_core.reading.options import FileOptions
from playtime_core.reading.players import risk_list
from playtime_core.reading.players.outcomes import cell, is_id_or_date, outcome
from playtime_core.reading.row_checks import is_total, opening_checks, project
from playtime_core.reading.scanning import Plan, Scanner, Table
from playtime_core.reading.source import Field, Source
from playtime_core.reading.spelling import scan_until_settled
from playtime_core.reading.sql import select_list, workspace
from playtime_core.sizes import AUTO

MOST_COLUMNS = 500
_PARTS = ("number", "mark")
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty")


@dataclass(frozen=True)
class PlayerTable:
    """`table` has the column `group`, then the outcomes. It is indexed by player, if it has ids.

    A list of players at risk also has the `plan` of its test.
    """

    table: pd.DataFrame
    group: str
    account: pd.DataFrame
    plan: risk_list.Plan | None = None


def read_player_table(
    path: Paths,
    *,
    group: str | None = None,
    outcomes: Sequence[str] | None = None,
    memory_limit: str = AUTO,
    **keywords: Any,
) -> PlayerTable:
    """Read it as `read_events` would. The `keywords` are those of `FileOptions`.

    An outcome holds numbers, money, percentages, or true and false; a blank is not known. By
    default they are all the other columns that mostly do, but for ids and dates. A player's equal
    rows count once, and one whose rows differ, as when they are in two groups, is set aside.
    """
    options = FileOptions.from_keywords(keywords)
    named = options.columns()
    if group is not None:
        named["group"] = [group] if group else []
    if outcomes is not None:
        named["counters"] = [outcomes] if isinstance(outcomes, str) else list(outcomes)
    how = Opening.of(options, header_names("players", named))
    with workspace(memory_limit) as space:
        scanner = Scanner(input_files(path), how, space, memory_limit)
        if not scanner.sources:
            raise InputError(f"{scanner.name} is empty. Check that the export finished.")
        planned = _columns_of_plan(scanner.sources[0])
        if planned:
            named = _named_in_list(scanner.sources[0], named)
        layout = find_layout(scanner.sources[0], "players", named)
        named.setdefault("counters", [name for name in layout.unused if "Unnamed" not in name])
        if len(named["counters"]) > MOST_COLUMNS:
            raise InputError(
                f"{scanner.name} has {len(named['counters']):,} columns to compare, and the limit "
                f"is {MOST_COLUMNS}. Set outcomes to those that matter."
            )
        rows, entries = _read(scanner, named | {"counters": [*named["counters"], *planned]})
    asked, group = outcomes is not None, layout.all("group")[0].name
    if len({group, *named["counters"]}) <= len(named["counters"]):
        raise InputError(f"outcomes names a column twice, or the group {group!r}. Name each once.")
    found = _outcomes(rows, named["counters"], f"{scanner.name}: ", asked=asked)
    table = pd.DataFrame({group: rows["name"], **found})
    if layout.one("player"):
        table, repeats = _once_each(table.set_axis(pd.Index(rows["player"], name="player")))
        entries += repeats
    entries += [
        (Note.NO_OUTCOME, 0, [repr(name) for name in named["counters"] if name not in table]),
        alike(Note.ALIKE_GROUPS, rows["name"].dropna().unique()),
    ]
    account = build_account(
        scanner.name, len(table), entries, max_unreadable=options.max_unreadable
    )
    plan = _plan(rows, planned, len(named["counters"]), scanner.name) if planned else None
    return PlayerTable(table, group, announced(account, passed_over(path)), plan)


def _columns_of_plan(source: Source) -> list[str]:
    """Those in which a list of players at risk records its test. Any other table has none."""
    marks = [risk_list.HORIZON, risk_list.BAND]
    if not all(map(source.find, marks)):
        return []
    return [*marks, risk_list.PLANNED_SHARE] if source.find(risk_list.PLANNED_SHARE) else marks


def _named_in_list(source: Source, named: Names) -> dict[str, Any]:
    """A list's own columns are no outcomes, and its attributes are no groups."""
    if not (named.get("group") or source.find(risk_list.GROUP)):
        raise InputError(
            f"{source.name} is a list of players at risk in which nobody was held out, so an offer "
            "cannot be judged by it. Make the next list with `playtime score --hold-out 0.2`."
        )
    own = {"player": ["player"]} if source.find("player") else {}
    return {"counters": [], **named, **own, "group": named.get("group") or [risk_list.GROUP]}


def _plan(rows: pd.DataFrame, names: Sequence[str], first: int, where: str) -> risk_list.Plan:
    """From the cells of these columns, which were read after so many outcomes."""
    place = {name: first + i for i, name in enumerate(names)}
    risk_list.check_not_rounded(rows["player"].astype("string").dropna(), where)
    days = risk_list.horizon_days(rows[f"mark{place[risk_list.HORIZON]}"], where)
    bands = rows.groupby("player")[f"mark{place[risk_list.BAND]}"].first().rename(risk_list.BAND)
    shares = {}
    if (i := place.get(risk_list.PLANNED_SHARE)) is not None:
        what = f"{where}: {risk_list.PLANNED_SHARE!r}"
        column = outcome(rows[f"number{i}"].astype(float), rows[f"mark{i}"], what, asked=True)
        shares = pd.Series(column).groupby(rows["name"]).median().to_dict()
    return risk_list.Plan(*days, bands, shares)


def outcomes_in(frame: pd.DataFrame, *, asked: bool) -> pd.DataFrame:
    """The outcomes of a DataFrame, found as in a file. If `asked`, every column must be one."""
    frame, cells, texts = frame.reset_index(drop=True), {}, {}
    for i, (_, column) in enumerate(frame.items()):
        if pd.api.types.infer_dtype(column) in _NUMBERS:
            numbers = column.dropna().astype(float)
            cells[f"number{i}"] = numbers[np.isfinite(numbers)]
            cells[f"mark{i}"] = numbers[np.isinf(numbers)].astype(str)
        else:
            texts[str(i)] = column.astype("string")
    if texts:
        named = {"player": ["row"], "group": ["row"], "counters": list(texts)}
        data = pd.DataFrame(texts).assign(row=frame.index)
        try:
            with workspace(AUTO) as space:
                scanner = Scanner(data, Opening(frozenset()), space, AUTO)
                rows = _read(scanner, named)[0]
        except InputError as error:  # There is no option `decimal` to ask for.
            cause = str(error).partition(" Set decimal")[0]
            raise InputError(f"{cause} Make it a number, or leave it out of outcomes.") from error
        rows.index = pd.Index(rows["player"].astype(int))
        cells |= {part + i: rows[f"{part}{j}"] for j, i in enumerate(texts) for part in _PARTS}
    rows = pd.DataFrame(cells, index=frame.index)
    return pd.DataFrame(_outcomes(rows, list(frame), "The outcome ", asked=asked), frame.index)


def _read(scanner: Scanner, named: Names) -> tuple[pd.DataFrame, list[Entry]]:
    """Each row's `player` and group `name`, with a `number` and a `mark` for each outcome."""

    def scan() -> list[Entry]:
        scanner.scan(partial(_rows, named), [Table("players")])
        return scanner.set_aside("players")

    for source in scanner.sources:  # So that 4,99 € tells of the decimal mark.
        source.fields = [
            replace(one, number_sql=values.without_unit(one.number_sql or one.sql))
            if one.type == "VARCHAR"
            else one
            for one in source.fields
        ]
    with joblib.parallel_config("sequential"):  # The table must fit in this process anyway.
        entries = scan_until_settled(scan, scanner, "players", named)
    rows = scanner.space.db.execute("""
        SELECT * EXCLUDE (reason, example, n_rows) FROM players WHERE reason IS NULL
        ORDER BY ALL""").df()
    return rows, entries


def _rows(named: Names, source: Source) -> Plan:
    """The cells of a row are read as one list, so that the query hardly grows with the columns."""
    layout = find_layout(source, "players", named)
    written = [source.find_named(name) or Field(name, "NULL") for name in named["counters"]]
    roles = {"player": layout.all("player"), "group": layout.all("group"), "cells": written}
    raw, layout = project(source, replace(layout, roles=roles))
    player, group = layout.one("player"), layout.one("group")
    columns = {
        "player": values.plain_id(values.as_text(player)),
        "name": f"trim({values.as_text(group)})",
    }
    texts = []
    for i, one in enumerate(layout.all("cells")):
        if values.is_integer(one) or values.is_float(one) or one.type in ("BOOLEAN", "INTERVAL"):
            number = values.as_number(one, source.spelling)
            columns[f"number{i}"] = f"if(isfinite({number}), {number}, NULL)"
            columns[f"mark{i}"] = f"if(isinf({number}), {number}::VARCHAR, NULL)"
        else:
            texts.append(f"{one.sql}::VARCHAR")
            columns |= {f"{part}{i}": f"cells[{len(texts)}].{part}" for part in _PARTS}
    both = f"{{whole: x, bare: {values.without_unit('x')}}}"
    raw = f"""SELECT *, list_transform([{", ".join(texts)}]::VARCHAR[], lambda x: {both}) AS texts
        FROM ({raw})"""
    cells = f"list_transform(texts, lambda x: {cell('x.whole', 'x.bare', source.spelling)})"
    doubt = values.needs_decimal(Field("", "x.bare"), source.spelling, any_locale=source.any_locale)
    checks = [
        *opening_checks(source, layout),
        (Reason.NEEDS_DECIMAL, f"list_bool_or(list_transform(texts, lambda x: {doubt}))", "NULL"),
        (Reason.TOTAL, f"{is_total(player)} OR {is_total(group)}", "NULL"),
        (Reason.NO_PLAYER, f"{columns['player']} IS NULL" if player else "false", "NULL"),
    ]
    rows = judged(f"SELECT *, {cells} AS cells FROM ({raw})", checks)
    rows = f"SELECT reason, example, 1 AS n_rows, {select_list(columns)} FROM ({rows})"
    return Plan(rows, {"players": "FROM rows"}, layout, counts_lines=True)


def _outcomes(rows: pd.DataFrame, names: Sequence, where: str, *, asked: bool) -> dict:
    found = {}
    for i, name in enumerate(names):
        numbers, marks = rows[f"number{i}"].astype(float), rows[f"mark{i}"]
        if asked or not is_id_or_date(name, numbers):
            found[name] = outcome(numbers, marks, f"{where}{name!r}", asked=asked)
    return {name: column for name, column in found.items() if column is not None}


def _once_each(table: pd.DataFrame) -> tuple[pd.DataFrame, list[Entry]]:
    again = table.set_axis(range(table.shape[1]), axis=1).reset_index().duplicated().to_numpy()
    differ = table.index.isin(table.index[~again][table.index[~again].duplicated()])
    entries: list[Entry] = [
        (Reason.SAME_PLAYER, int((again & ~differ).sum()), []),
        (Reason.TORN_PLAYER, int(differ.sum()), list(table.index[differ].unique()[:3])),
    ]
    return table[~again & ~differ], entries
