"""Playtime tables: how many players have each playtime in each game."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

import duckdb
import pandas as pd

from playtime_core.data.reading.account import Entry, Reason, build_account, check_share
from playtime_core.data.reading.cache import cached
from playtime_core.data.reading.catalogue import describe_games, read_catalogue
from playtime_core.data.reading.files import Paths, input_files
from playtime_core.data.reading.layouts import header_names, list_of_texts, named_columns
from playtime_core.data.reading.opening import Opening
from playtime_core.data.reading.playtime_rows import TABLES, PlaytimeRows, unit_named
from playtime_core.data.reading.scanning import Scanner
from playtime_core.data.reading.spelling import scan_until_settled
from playtime_core.data.reading.sql import DEFAULT_MEMORY_LIMIT, number_values, workspace
from playtime_core.data.reading.values import Spelling
from playtime_core.errors import InputError


@dataclass(frozen=True)
class PlaytimeData:
    """Playtimes, as a histogram for each game.

    table: game, hours, censored, players; a row for each distinct (game, hours above 0, censored).
    account: outcome, rows, examples. The rows read are the sum of all other outcomes.
    games: name, kind ("game", "demo" or "tool"), genres, tags and never_played (owners with no
        playtime; NA if the data has no zeros), indexed by every game of the data, played or not.
    n_players: the distinct players with some playtime, or None if the data has no player ids.
    """

    table: pd.DataFrame
    account: pd.DataFrame
    games: pd.DataFrame
    n_players: int | None


def read_playtime(
    path: Paths | pd.DataFrame,
    *,
    game: str | None = None,
    playtime: str | None = None,
    player: str | None = None,
    unit: str | None = None,
    count: str | None = None,
    censored: str | None = None,
    catalogue: Paths | pd.DataFrame | None = None,
    exclude_games: Sequence[str] = (),
    decimal: str | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    max_unreadable: float = 0.2,
    memory_limit: str = DEFAULT_MEMORY_LIMIT,
    cache: str | os.PathLike[str] | None = None,
) -> PlaytimeData:
    """Read playtimes from a file, a folder, a glob or a DataFrame.

    game, playtime, player: column names, found when obvious; "" means none. A dot leads into a
        nested field. Of a player's several rows for a game, the greatest playtime is kept.
    unit: "hours", "minutes", "seconds" or "milliseconds", unless the column's name tells.
    count: the column that gives the number of players of each row, in a histogram.
    censored: a column that is true, or above zero, for players who are still playing.
    catalogue: a table of game and any of name, kind (or type), genres and tags.
    exclude_games: ids or names, in any case, of games to set aside.
    decimal (".", ","), delimiter, encoding, sheet: found from the file where it tells.
    max_unreadable: the share of unreadable rows above which reading stops.
    memory_limit: what the aggregation may use before it spills to the temporary folder.
    cache: a folder in which to keep the result, under the files' checksums and the options.
    """
    check_share(max_unreadable)
    if unit is not None and not unit_named(str(unit)):
        raise InputError(f"unit is {unit!r}. Set it to hours, minutes, seconds or milliseconds.")
    named = named_columns(
        game=game, playtime=playtime, player=player, count=count, censored=censored
    )
    listed = read_catalogue(catalogue, encoding)
    excluded = _with_ids(list_of_texts(exclude_games), listed)
    rows = PlaytimeRows(named, unit and unit_named(unit), excluded, Spelling(decimal))
    opening = Opening(header_names("playtime", named), encoding, delimiter, sheet)
    data = path if isinstance(path, pd.DataFrame) else input_files(path)

    def aggregate() -> dict[str, pd.DataFrame]:
        with workspace(memory_limit) as space:
            scanner = Scanner(data, opening, space, memory_limit)
            return _tables(scanner, _scan(scanner, rows), max_unreadable)

    options = (rows, encoding, delimiter, sheet, max_unreadable)
    tables = cached(aggregate, cache, data, options)
    n_players = int(tables["players"]["n"].iloc[0]) or None
    games = describe_games(tables["games"], listed)
    return PlaytimeData(tables["table"], tables["account"], games, n_players)


def _with_ids(names: Sequence[str], catalogue: pd.DataFrame) -> list[str]:
    """Add the ids of the games that the catalogue knows by these names."""
    texts = {name.strip() for name in names}
    folded = {text.lower() for text in texts}
    ids = [game for game, name in catalogue["name"].items() if str(name).lower() in folded]
    return sorted(texts.union(ids))


def _scan(scanner: Scanner, rows: PlaytimeRows) -> list[Entry]:
    def scan(spelling: Spelling) -> list[Entry]:
        scanner.scan(replace(rows, spelling=spelling).summaries, TABLES)
        return scanner.set_aside("games")

    return scan_until_settled(scan, scanner, "playtime", rows.named, rows.spelling)[1]


def _tables(
    scanner: Scanner, entries: list[Entry], max_unreadable: float
) -> dict[str, pd.DataFrame]:
    db = scanner.space.db
    usable, played, never_played = _row_counts(scanner)
    entries = [
        *entries,
        (Reason.NEVER_PLAYED, never_played, []),
        (Reason.DUPLICATE, usable - played - never_played, []),
    ]
    return {
        "account": build_account(scanner.name, played, entries, max_unreadable=max_unreadable),
        "table": _table(db),
        "games": db.execute("""
            SELECT game::VARCHAR AS game, name, coalesce(n, 0)::BIGINT AS never_played
            FROM (SELECT game, max(name) AS name FROM games WHERE reason IS NULL GROUP BY game)
            LEFT JOIN (SELECT game, sum(players) AS n FROM playtimes WHERE hours = 0 GROUP BY game)
            USING (game) ORDER BY 1""").df(),
        "players": db.execute("FROM players").df(),
    }


def _row_counts(scanner: Scanner) -> tuple[int, int, int]:
    """Count the usable rows and, once duplicates are merged, those with and without playtime."""
    db = scanner.space.db
    groups = db.execute("""
        SELECT has_ids, sum(n_rows), sum(zeros) FROM games WHERE reason IS NULL GROUP BY has_ids
    """).fetchall()
    if len(groups) > 1:
        raise InputError(
            f"{scanner.name}: some files have a player column and some have none. Name it with "
            "player, or set player to '' to use none."
        )
    has_ids, usable, zeros = groups[0] if groups else (False, 0, 0)
    if not has_ids:
        return usable, usable - zeros, zeros
    pairs = "SELECT sum(players), sum(if(hours = 0, players, 0)) FROM playtimes"
    owned, zeros = db.execute(pairs).fetchall()[0]
    return usable, owned - zeros, zeros


def _table(db: duckdb.DuckDBPyConnection) -> pd.DataFrame:
    db.execute("CREATE VIEW played AS FROM playtimes WHERE hours > 0")
    games = number_values(db, "played", "game")
    # `sql` hands over a large sorted result sooner than `execute`.
    columns = db.sql("""
        SELECT game_code, hours, censored, players FROM played JOIN game_codes USING (game)
        ORDER BY game_code, hours, censored""").fetchnumpy()
    game = pd.Categorical.from_codes(columns.pop("game_code"), games)
    return pd.DataFrame({"game": game, **columns}, copy=False)
