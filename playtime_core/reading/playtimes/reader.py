"""Playtime tables: how many players have each playtime in each game."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import duckdb
import pandas as pd

from playtime_core.errors import InputError
from playtime_core.reading.account import (
    FEW_ROWS,
    MAX_EXAMPLES,
    Entry,
    Note,
    Reason,
    alike,
    announced,
    build_account,
)
from playtime_core.reading.formats.files import Paths, input_files, passed_over
from playtime_core.reading.formats.opening import Opening
from playtime_core.reading.layouts import (
    compare_layouts,
    header_names,
    other_playtimes,
)
from playtime_core.reading.options import PlaytimeOptions, taking
from playtime_core.reading.playtimes.catalogue import describe_games, read_catalogue
from playtime_core.reading.playtimes.histograms import histogram_table
from playtime_core.reading.playtimes.playtime_rows import SUBTOTAL, PlaytimeRows, unit_named
from playtime_core.reading.row_checks import null_ids
from playtime_core.reading.scanning import Scanner
from playtime_core.reading.spelling import scan_until_settled
from playtime_core.reading.sql import literal, workspace
from playtime_core.reading.store import Store
from playtime_core.sizes import AUTO, in_bytes

STRAY = 0.01  # So few repeated rows are no sign of sessions.


@dataclass(frozen=True)
class PlaytimeData:
    """Playtimes, as a histogram for each game.

    table: game, hours, censored, players; a row for each distinct (game, hours above 0, censored).
    account: outcome, rows, examples. The rows read are the sum of all other outcomes. An
        outcome with no rows is a note, such as of files passed over, and is also warned of.
    games: name, kind ("game", "demo" or "tool"), genres, tags, price, release_year and never_played
        (owners with no playtime; NA if the data has no zeros), for every game, played or not.
    n_players: the distinct players with some playtime, or None if the data has no player ids.
    """

    table: pd.DataFrame
    account: pd.DataFrame
    games: pd.DataFrame
    n_players: int | None


@taking(PlaytimeOptions)
def read_playtime(
    path: Paths | pd.DataFrame,
    *,
    catalogue: Paths | pd.DataFrame | None = None,
    memory_limit: str = AUTO,
    cache: str | os.PathLike[str] | None = None,
    **keywords: Any,
) -> PlaytimeData:
    """Read playtimes from a file, a folder, a glob or a DataFrame.

    A column that you do not name is found by its usual names, and "" means none. A dot leads into
    a nested field.

    catalogue: A table of game and any of name, kind (or type), genres, tags, price and year.
    memory_limit: What the aggregation may use before it spills to the temporary folder.
    cache: A folder in which to keep the result, under the files' checksums and the options.
    """
    options = PlaytimeOptions.from_keywords(keywords)
    unit, max_unreadable = options.unit, options.max_unreadable
    if unit is not None and not unit_named(unit):
        raise InputError(f"unit is {unit!r}. Set it to hours, minutes, seconds or milliseconds.")
    listed = read_catalogue(catalogue, options.encoding)
    unwanted = [name for name in options.exclude_games if name]
    excluded = _with_ids(unwanted, listed)
    rows = PlaytimeRows(options.columns(), unit and unit_named(unit), excluded, options.repeated)
    opening = Opening.of(options, header_names("playtime", rows.named))
    data = path if isinstance(path, pd.DataFrame) else input_files(path)

    def aggregate() -> dict[str, pd.DataFrame]:
        with workspace(memory_limit) as space:
            scanner = Scanner(data, opening, space, memory_limit, rows_recur=True)
            entries = [*_scan(scanner, rows), _unmatched(space.db, unwanted, listed)]
            return _tables(scanner, rows, entries, max_unreadable)

    key = (rows, unwanted, opening, max_unreadable)
    tables = Store.of(cache, data, key).keep("tables", aggregate)
    n_players = int(tables["players"]["n"].iloc[0]) or None
    games = describe_games(tables["games"], listed)
    others = [] if isinstance(path, pd.DataFrame) else passed_over(path)
    return PlaytimeData(tables["table"], announced(tables["account"], others), games, n_players)


def _with_ids(names: Sequence[str], catalogue: pd.DataFrame) -> list[str]:
    """Add the ids of the games that the catalogue knows by these names."""
    texts = {name.strip() for name in names}
    folded = {text.lower() for text in texts}
    ids = [game for game, name in catalogue["name"].items() if str(name).lower() in folded]
    return sorted(texts.union(ids))


def _scan(scanner: Scanner, rows: PlaytimeRows) -> list[Entry]:
    def scan() -> list[Entry]:
        scanner.scan(rows.summaries, rows.tables())
        return scanner.set_aside("games")

    entries = scan_until_settled(scan, scanner, "playtime", rows.named)
    if any(why is Reason.NEEDS_UNIT for why, _, _ in entries):
        layout = next(one for one in scanner.layouts if not rows.unit_of(one))
        raise InputError(
            f"{layout.source}: the name of the column {layout.all('playtime')[0].name!r} does not "
            "tell its unit. Set unit to hours, minutes, seconds or milliseconds."
        )
    uneven = compare_layouts(scanner.layouts, essential="player")
    others = [name for layout in scanner.layouts for name in other_playtimes(layout)]
    entries += [*uneven, (Note.OTHER_PLAYTIME, 0, others)]
    db = scanner.space.db
    return [*entries, null_ids(db, "players", "player"), _set_subtotals_aside(db)]


def _set_subtotals_aside(db: duckdb.DuckDBPyConnection) -> Entry:
    """With no player ids, "Portal Total" is known for a subtotal by there being a "Portal"."""
    usable = "FROM games WHERE reason IS NULL"
    subtotals = f"game::VARCHAR IN (SELECT game || {literal(SUBTOTAL)} {usable})"
    rows, shown = db.execute(f"""
        SELECT sum(n_rows), min(DISTINCT game::VARCHAR, {MAX_EXAMPLES}) {usable} AND {subtotals}
            AND NOT EXISTS (FROM players)""").fetchall()[0]
    if rows:
        db.execute(f"DELETE FROM playtimes WHERE {subtotals}; DELETE {usable} AND {subtotals}")
    return Reason.TOTAL, rows or 0, shown or []


def _tables(
    scanner: Scanner, rows: PlaytimeRows, entries: list[Entry], max_unreadable: float
) -> dict[str, pd.DataFrame]:
    db = scanner.space.db
    usable, zeros, hidden = db.execute("""
        SELECT coalesce(sum(n_rows), 0), coalesce(sum(zeros), 0), (SELECT sum(n) FROM hidden)
        FROM games WHERE reason IS NULL""").fetchall()[0]
    db.execute("""
        CREATE TABLE owners AS
        SELECT game, count(nullif(signed, 0)) AS n, sum(if(signed = 0, players, 0)) AS unplayed
        FROM playtimes GROUP BY game""")
    distinct, has_ids = usable, bool(scanner.layouts[0].one("player"))
    if has_ids:
        pairs = "SELECT (SELECT count(*) FROM playtimes), coalesce(sum(unplayed), 0) FROM owners"
        with_time, (distinct, zeros) = usable - zeros, db.execute(pairs).fetchall()[0]
        extra = with_time - (distinct - zeros)
        if not all(map(rows.is_settled, scanner.layouts)) and extra > max(FEW_ROWS, STRAY * usable):
            raise InputError(
                f"{scanner.name}: {extra:,} of {usable:,} rows repeat a player and a game. Set "
                "repeated to sum if they are sessions, or to greatest if they are running totals."
            )
    kept = "(SELECT DISTINCT game::VARCHAR AS game FROM games WHERE reason IS NULL)"
    entries = [
        *entries,
        null_ids(db, kept, "game"),
        alike(Note.ALIKE_GAMES, [game for (game,) in db.execute(f"FROM {kept}").fetchall()]),
        (Reason.HIDDEN, hidden or 0, []),
        (Reason.NEVER_PLAYED, zeros - (hidden or 0), []),
        (Reason.SUMMED if rows.repeated == "sum" else Reason.DUPLICATE, usable - distinct, []),
    ]
    played = distinct - zeros
    return {
        "account": build_account(scanner.name, played, entries, max_unreadable=max_unreadable),
        "table": histogram_table(
            db, one_player_a_row=has_ids, memory_bytes=in_bytes(scanner.memory_limit)
        ),
        "games": db.execute("""
            SELECT game::VARCHAR AS game, name,
                (coalesce(unplayed, 0) - coalesce(hidden.n, 0))::BIGINT AS never_played
            FROM (SELECT game, max(name) AS name FROM games WHERE reason IS NULL GROUP BY game)
            LEFT JOIN owners USING (game) LEFT JOIN hidden USING (game) ORDER BY 1""").df(),
        "players": db.execute("SELECT count(*) AS n FROM players WHERE plays").df(),
    }


def _unmatched(
    db: duckdb.DuckDBPyConnection, names: Sequence[str], catalogue: pd.DataFrame
) -> Entry:
    rows = db.execute(
        f"SELECT game::VARCHAR, name FROM games WHERE reason = {Reason.EXCLUDED.code}"
    )
    hits = {str(text).lower() for row in rows.fetchall() for text in row if text}
    missed = [n for n in names if hits.isdisjoint(map(str.lower, _with_ids([n], catalogue)))]
    return Note.UNMATCHED, 0, missed
