"""A playtime table as checked arrays, grouped by game."""

from collections.abc import Hashable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
import pandas as pd

from playtime_core.errors import InputError


class HasPlaytimes(Protocol):
    """What `read_playtime` returns, as far as the fits need it."""

    @property
    def table(self) -> pd.DataFrame: ...
    @property
    def games(self) -> pd.DataFrame: ...


Playtimes: TypeAlias = HasPlaytimes | pd.DataFrame


class Rows(NamedTuple):
    """The columns of a playtime table. `game` is a position in the list of games."""

    game: np.ndarray
    hours: np.ndarray
    players: np.ndarray
    censored: np.ndarray
    bounds: tuple[np.ndarray, ...]  # (lower, upper), or nothing

    def take(self, index: np.ndarray) -> "Rows":
        """The rows at `index`, which is a mask or positions."""
        columns = (self.game, self.hours, self.players, self.censored)
        game, hours, players, censored = (column[index] for column in columns)
        return Rows(game, hours, players, censored, tuple(side[index] for side in self.bounds))

    def played(self) -> "Rows":
        """The rows that a fit can use: at least some players, with a positive, finite time."""
        usable = (self.hours > 0) & (self.hours < np.inf) & (self.players > 0)
        return self if usable.all() else self.take(usable)

    def ordered(self) -> "Rows":
        """The rows in order of game, then of hours."""
        game, hours = self.game, self.hours
        follows = (game[1:] > game[:-1]) | ((game[1:] == game[:-1]) & (hours[1:] >= hours[:-1]))
        if follows.all():  # So the reader leaves them.
            return self
        order = np.argsort(hours)
        return self.take(order[np.argsort(self.game[order], kind="stable")])


def table_of(data: Playtimes) -> pd.DataFrame:
    """The playtime table of `data`, with the columns that it must have."""
    table = data if isinstance(data, pd.DataFrame) else getattr(data, "table", None)
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            f"Expected playtimes, got {type(data).__name__}. Pass the result of read_playtime, "
            "or a DataFrame with the columns 'game' and 'hours'."
        )
    for column in ("game", "hours"):
        if column not in table:
            raise InputError(
                f"The playtime table has no column {column!r}, only {list(table.columns)}. "
                "Rename the column, or pass the table through read_playtime."
            )
    return table


def catalogue_of(data: Playtimes) -> pd.DataFrame | None:
    """What is known of each game, which for a bare table is nothing."""
    return None if isinstance(data, pd.DataFrame) else data.games


def rows_by_game(data: Playtimes) -> tuple[pd.Index, Rows]:
    """The sorted names of all games, even those with no rows, and the checked rows."""
    table, catalogue = table_of(data), catalogue_of(data)
    codes, present = pd.factorize(table["game"])
    _refuse(codes < 0, "game", "is blank", "Name the game or drop the row.")
    listed = np.asarray(present)
    if catalogue is not None:
        listed = np.concatenate([listed, np.asarray(catalogue.index)])
    positions, names = pd.factorize(listed, sort=True)
    game = positions.astype(np.min_scalar_type(len(names)))[codes]  # Small integers sort fastest.
    return pd.Index(names, name="game"), checked_rows(table, game=game)


def checked_rows(columns: Any, *, game: np.ndarray | None = None, count: str = "players") -> Rows:
    """Check a table, or a dictionary of columns. Without `game`, it is all one game."""
    columns = _aligned(columns) if isinstance(columns, dict) else columns
    hours = _numbers(columns, "hours")
    size = hours.size
    players = np.ones(size)
    if columns.get(count) is not None:
        players = _numbers(columns, count, size)
        _refuse(~((players >= 0) & (players < np.inf)), count, "is no count", "Give 0 or more.")
    censored = np.zeros(size, bool)
    if columns.get("censored") is not None:
        flags = _numbers(columns, "censored", size)
        censored = flags == 1
        _refuse(~censored & (flags != 0), "censored", "is no flag", "Give True or False.")
    game = np.zeros(size, np.uint8) if game is None else game
    return Rows(game, hours, players, censored, _bounds(columns, hours))


def batches(rows: Rows, n_games: int, max_rows: int) -> Iterator[tuple[int, Rows]]:
    """Runs of whole games of about `max_rows` rows, as (games in the run, rows numbered from 0)."""
    order, starts = _grouping(rows, n_games)
    firsts = np.flatnonzero(np.diff(starts[:-1] // max_rows, prepend=-1))
    for first, last in pairwise([*firsts.tolist(), n_games]):
        batch = rows.take(order[starts[first] : starts[last]])
        yield last - first, batch._replace(game=batch.game - first)


def each_game(data: Playtimes, games: pd.Index) -> Iterator[Rows]:
    """The usable rows of each of `games` in turn, in order of hours."""
    names, rows = rows_by_game(data)
    positions = names.get_indexer(games)
    if (positions < 0).any():
        unknown = games[positions < 0][0]
        raise InputError(f"The playtimes have no game {unknown!r}. Use names from the same data.")
    order, starts = _grouping(rows, len(names))
    for position in positions:
        one = rows.take(order[starts[position] : starts[position + 1]])
        yield one._replace(game=np.zeros_like(one.game)).played().ordered()


def one_game(data: Playtimes, game: Hashable) -> Rows:
    """The usable rows of `game`, in order of hours, without grouping the others."""
    table = table_of(data)
    return next(each_game(table[table["game"] == game], pd.Index([game])))


def _grouping(rows: Rows, n_games: int) -> tuple[np.ndarray, np.ndarray]:
    starts = np.append(0, np.cumsum(np.bincount(rows.game, minlength=n_games)))
    return np.argsort(rows.game, kind="stable"), starts


def _aligned(columns: dict[str, Any]) -> dict[str, Any]:
    """Match Series by their labels, as pandas does. Anything else goes by position."""
    series = {name: one for name, one in columns.items() if isinstance(one, pd.Series)}
    first = next(iter(series), "")
    for name, one in series.items():
        index = series[first].index
        if one.index.equals(index):
            continue
        if not (len(one) == len(index) and index.is_unique and index.isin(one.index).all()):
            raise InputError(
                f"{name!r} and {first!r} are Series with different labels. Give them one index, "
                "or pass .to_numpy() to match them by position."
            )
        columns = columns | {name: one.reindex(index)}
    return columns


def _bounds(columns: Any, hours: np.ndarray) -> tuple[np.ndarray, ...]:
    given = [name for name in ("lower_hours", "upper_hours") if columns.get(name) is not None]
    if not given:
        return ()
    if len(given) == 1:
        raise InputError(f"Only {given[0]!r} is given. Give both 'lower_hours' and 'upper_hours'.")
    lower, upper = (_numbers(columns, name, hours.size) for name in given)
    played = (hours > 0) & (hours < np.inf)
    remedy = "Bounds must satisfy 0 <= lower_hours <= hours <= upper_hours."
    _refuse(played & ~((lower >= 0) & (lower <= hours)), "lower_hours", "is out of range", remedy)
    _refuse(played & ~(upper >= hours), "upper_hours", "is out of range", remedy)
    unbounded = played & (lower == 0) & (upper == np.inf)
    _refuse(unbounded, "upper_hours", "is infinite above a lower bound of 0", "Drop the row.")
    return lower, upper


def _numbers(columns: Any, name: str, size: int | None = None) -> np.ndarray:
    try:
        column = pd.Series(columns[name], copy=False)
        if column.dtype.kind in "mMc":
            raise TypeError(f"they are of type {column.dtype}")
        values = column.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The values of {name!r} are not one column of numbers ({error}). Convert them first."
        ) from error
    if size is not None and values.size != size:
        raise InputError(f"{name!r} has {values.size} values for {size} playtimes. Give one each.")
    return values


def _refuse(bad: np.ndarray, name: str, fault: str, remedy: str) -> None:
    if bad.any():
        raise InputError(f"{name!r} {fault} in row {bad.argmax()} (counting from 0). {remedy}")
