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
from playtime_core.data.reading.layouts import header_names, named_columns
from playtime_core.data.reading.opening import Opening
from playtime_core.data.reading.playtime_rows import MERGE, PlaytimeRows, unit_named
from playtime_core.data.reading.scanning import Scanner
from playtime_core.data.reading.spelling import scan_until_settled
from playtime_core.data.reading.sql import DEFAULT_MEMORY_LIMIT, literal, number_values, workspace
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
    rows = PlaytimeRows(named, unit and unit_named(unit), Spelling(decimal))
    listed = read_catalogue(catalogue, encoding)
    excluded = _with_ids(
        [exclude_games] if isinstance(exclude_games, str) else exclude_games or (), listed
    )
    opening = Opening(header_names("playtime", named), encoding, delimiter, sheet)
    data = path if isinstance(path, pd.DataFrame) else input_files(path)

    def aggregate() -> dict[str, pd.DataFrame]:
        with workspace(memory_limit) as space:
            scanner = Scanner(data, opening, space, memory_limit)
            return _tables(scanner, _scan(scanner, rows, excluded), max_unreadable)

    options = (rows, excluded, encoding, delimiter, sheet, max_unreadable)
    tables = cached(aggregate, cache, data, options)
    n_players = int(tables["players"]["n_players"].iloc[0]) or None
    games = describe_games(tables["games"], listed)
    return PlaytimeData(tables["table"], tables["account"], games, n_players)


def _with_ids(names: Sequence[str], catalogue: pd.DataFrame) -> list[str]:
    """Add the ids of the games that the catalogue knows by these names."""
    texts = {str(name).strip() for name in names}
    folded = {text.lower() for text in texts}
    ids = [game for game, name in catalogue["name"].items() if str(name).lower() in folded]
    return sorted(texts.union(ids))


def _scan(scanner: Scanner, rows: PlaytimeRows, excluded: list[str]) -> list[Entry]:
    """Fill the table `histogram`."""

    def scan(spelling: Spelling) -> list[Entry]:
        scanner.scan(
            "histogram", replace(rows, spelling=spelling).pairs, MERGE, _histogram(excluded)
        )
        return scanner.set_aside("histogram")

    return scan_until_settled(scan, scanner, "playtime", rows.named, rows.spelling)[1]


def _histogram(excluded: list[str]) -> str:
    """One pass over the pairs gives the histogram and, in rows of their own, the players."""
    pairs = "summary"
    if excluded:
        names = ", ".join(f"lower({literal(name)})" for name in excluded)
        hit = f"reason IS NULL AND (lower(game::VARCHAR) IN ({names}) OR lower(name) IN ({names}))"
        pairs = f"""(SELECT * REPLACE (
            if({hit}, {Reason.EXCLUDED.code}, reason) AS reason,
            if({hit}, coalesce(name, game::VARCHAR), example) AS example) FROM summary)"""
    return f"""
        SELECT reason, example, game, hours, censored, active_player IS NOT NULL AS is_player,
            max(name) AS name, sum(players)::BIGINT AS players, sum(n_rows)::BIGINT AS n_rows,
            sum(if(player IS NULL, 0, n_rows - 1))::BIGINT AS duplicates
        FROM (SELECT *, if(reason IS NULL AND hours > 0, player, NULL) AS active_player FROM {pairs})
        GROUP BY GROUPING SETS ((reason, example, game, hours, censored), (active_player))"""


def _tables(
    scanner: Scanner, entries: list[Entry], max_unreadable: float
) -> dict[str, pd.DataFrame]:
    db = scanner.space.db
    db.execute("CREATE VIEW owned AS FROM histogram WHERE reason IS NULL AND game IS NOT NULL")
    db.execute("CREATE VIEW played AS FROM owned WHERE hours > 0")
    kept, never_played, duplicates = db.execute("""
        SELECT coalesce(sum(n_rows - duplicates) FILTER (hours > 0), 0),
            coalesce(sum(n_rows - duplicates) FILTER (hours = 0), 0), coalesce(sum(duplicates), 0)
        FROM owned""").fetchall()[0]
    entries = [
        *entries,
        (Reason.NEVER_PLAYED, never_played, []),
        (Reason.DUPLICATE, duplicates, []),
    ]
    return {
        "account": build_account(scanner.name, kept, entries, max_unreadable=max_unreadable),
        "table": _table(db),
        "games": db.execute("""
            SELECT game::VARCHAR AS game, max(name) AS name,
                sum(if(hours = 0, players, 0))::BIGINT AS never_played
            FROM owned GROUP BY ALL ORDER BY 1""").df(),
        "players": db.execute("SELECT count(*) AS n_players FROM histogram WHERE is_player").df(),
    }


def _table(db: duckdb.DuckDBPyConnection) -> pd.DataFrame:
    games = number_values(db, "played", "game")
    columns = db.execute("""
        SELECT game_code, hours, censored, players FROM played JOIN game_codes USING (game)
        ORDER BY game_code, hours, censored""").fetchnumpy()
    game = pd.Categorical.from_codes(columns.pop("game_code"), games)
    return pd.DataFrame({"game": game, **columns}, copy=False)
