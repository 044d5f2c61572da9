"""A table with a row for each player: their group, and what is to be compared between groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from playtime_core.data.reading import values
from playtime_core.data.reading.account import (
    Entry,
    Note,
    Reason,
    alike,
    announced,
    build_account,
    judged,
)
from playtime_core.data.reading.files import Paths, input_files, passed_over
from playtime_core.data.reading.layouts import (
    Names,
    find_layout,
    header_given,
    header_names,
    named_columns,
)
from playtime_core.data.reading.opening import Opening
from playtime_core.data.reading.rows import is_null_marker, is_total, opening_checks, project
from playtime_core.data.reading.scanning import Plan, Scanner, Table
from playtime_core.data.reading.source import Source, Spelling
from playtime_core.data.reading.spelling import scan_until_settled
from playtime_core.data.reading.sql import DEFAULT_MEMORY_LIMIT, select_list, workspace
from playtime_core.errors import InputError

_YES, _NO = "true t yes y wahr ja vrai oui verdadero sí", "false f no n falsch nein faux non falso"


@dataclass(frozen=True)
class PlayerTable:
    """`table` has the column `group`, then the outcomes. It is indexed by player, if it has ids."""

    table: pd.DataFrame
    group: str
    account: pd.DataFrame


def read_player_table(
    path: Paths,
    *,
    group: str | None = None,
    outcomes: Sequence[str] | None = None,
    player: str | None = None,
    decimal: str | None = None,
    column_names: Sequence[str] = (),
    max_unreadable: float = 0.2,
    memory_limit: str = DEFAULT_MEMORY_LIMIT,
    **opening: Any,
) -> PlayerTable:
    """Read it as `read_events` would. `opening` has the encoding, delimiter and sheet.

    An outcome holds numbers, or true and false; a blank is not known. By default they are all the
    other columns that mostly do. A player's equal rows count once, and one whose rows differ, as
    when they are in two groups, is set aside.
    """
    named = dict(named_columns(player=player, group=group, counters=outcomes))
    known, names = header_names("players", named), header_given(column_names)
    how = Opening(known, column_names=names, spelling=Spelling(decimal), **opening)
    with workspace(memory_limit) as space:
        scanner = Scanner(input_files(path), how, space, memory_limit)
        if not scanner.sources:
            raise InputError(f"{scanner.name} is empty. Check that the export finished.")
        layout = find_layout(scanner.sources[0], "players", named)
        named.setdefault("counters", [name for name in layout.unused if "Unnamed" not in name])

        def scan() -> list[Entry]:
            scanner.scan(partial(_rows, named), [Table("players")])
            return scanner.set_aside("players")

        entries = scan_until_settled(scan, scanner, "players", named)
        rows = space.db.execute("""
            SELECT * EXCLUDE (reason, example, n_rows) FROM players WHERE reason IS NULL
            ORDER BY ALL""").df()
    table = _outcomes(rows, named["counters"], scanner.name, strict=outcomes is not None)
    entries += [
        (Note.NO_OUTCOME, 0, [repr(name) for name in named["counters"] if name not in table]),
        alike(Note.ALIKE_GROUPS, rows["name"].dropna().unique()),
    ]
    table.insert(0, group := layout.all("group")[0].name, rows["name"], allow_duplicates=True)
    if table.columns.duplicated().any():
        raise InputError(f"outcomes names a column twice, or the group {group!r}. Name each once.")
    if layout.one("player"):
        table, repeats = _once_each(table.set_axis(pd.Index(rows["player"], name="player")))
        entries += repeats
    account = build_account(scanner.name, len(table), entries, max_unreadable=max_unreadable)
    return PlayerTable(table, group, announced(account, passed_over(path)))


def _rows(named: Names, source: Source) -> Plan:
    raw, layout = project(source, find_layout(source, "players", named))
    player, group = layout.one("player"), layout.one("group")
    columns = {"player": values.as_text(player), "name": f"trim({values.as_text(group)})"}
    for i, one in enumerate(layout.all("counters")):
        text = values.as_text(one)
        word = f"lower(trim({text}))"
        flag = f"CASE WHEN {word} IN {_YES.split()} THEN 1 WHEN {word} IN {_NO.split()} THEN 0 END"
        number = f"coalesce({values.as_number(one, source.spelling)}, {flag})"
        columns[f"value{i}"] = f"if(isfinite({number}), {number}, NULL)"
        columns[f"odd{i}"] = f"if(value{i} IS NULL AND NOT {is_null_marker(text)}, {text}, NULL)"
    checks = [
        *opening_checks(source, layout),
        (Reason.TOTAL, f"{is_total(player)} OR {is_total(group)}", "NULL"),
        (Reason.NO_PLAYER, "player IS NULL" if player else "false", "NULL"),
    ]
    rows = judged(f"SELECT *, {select_list(columns)} FROM ({raw})", checks)
    summary = f"SELECT reason, example, 1 AS n_rows, {', '.join(columns)} FROM rows"
    return Plan(rows, {"players": summary}, layout, counts_lines=True)


def _outcomes(rows: pd.DataFrame, names: Sequence[str], file: str, *, strict: bool) -> pd.DataFrame:
    table = pd.DataFrame(index=rows.index)
    for i, name in enumerate(names):
        numbers, odd = rows[f"value{i}"].astype(float), rows[f"odd{i}"].dropna()
        if not strict and numbers.count() <= len(odd):
            continue
        if len(odd):
            raise InputError(
                f"{file}: {name!r} holds {odd.iloc[0][:60]!r}, which is no number and neither true "
                f"nor false ({len(odd):,} such cells). Empty them, or leave it out of outcomes."
            )
        table.insert(table.shape[1], name, numbers, allow_duplicates=True)
    return table


def _once_each(table: pd.DataFrame) -> tuple[pd.DataFrame, list[Entry]]:
    again = table.set_axis(range(table.shape[1]), axis=1).reset_index().duplicated().to_numpy()
    differ = table.index.isin(table.index[~again][table.index[~again].duplicated()])
    entries: list[Entry] = [
        (Reason.SAME_PLAYER, int((again & ~differ).sum()), []),
        (Reason.TORN_PLAYER, int(differ.sum()), list(table.index[differ].unique()[:3])),
    ]
    return table[~again & ~differ], entries
