"""The playtimes that the parameters ask for."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from playtime_core.data.download import fetch
from playtime_core.data.simulated_playtime import RESOLUTION_HOURS, simulate_playtime
from playtime_core.data.steam import STEAM_FILES, load_steam, with_steam_bounds
from playtime_core.errors import InputError
from playtime_core.reading import PlaytimeData, input_files, read_playtime
from playtime_core.report.page.remembering import remember
from playtime_core.studies.own_data import read_with
from playtime_core.studies.playtime.parameters import PlaytimeParameters
from playtime_core.words import nearest


@dataclass(frozen=True)
class Playtimes:
    """A data set, and how exactly it was recorded.

    Where one `resolution_hours` cannot say that, the table holds each value's bounds. `truth` is
    known for simulated data alone.
    """

    name: str
    data: PlaytimeData
    resolution_hours: float | None
    truth: pd.DataFrame | None = None
    floor_hours: float | None = None

    @property
    def recorded(self) -> dict[str, Any]:
        """The options that tell a fit how the playtimes were recorded."""
        return {"resolution_hours": self.resolution_hours, "floor_hours": self.floor_hours}

    @property
    def hourly_resolution_hours(self) -> float:
        """The step when no more than the whole hour is known. Coarser data stays as coarse."""
        return max(self.resolution_hours or 1.0, 1.0)

    @property
    def labels(self) -> pd.Series:
        """What to call each game: its name, with its id where two games share a name."""
        names = self.data.games["name"]
        return names.mask(names.duplicated(keep=False), names + " (" + names.index + ")")

    @property
    def tags(self) -> pd.Series:
        """Each game's genres and tags, each once."""
        games = self.data.games
        return (games["genres"] + games["tags"]).map(lambda found: tuple(dict.fromkeys(found)))

    def with_table(self, table: pd.DataFrame) -> Self:
        """The same data set with other rows in place of `data.table`, such as some of them."""
        return replace(self, data=replace(self.data, table=table))

    def with_games(self, wanted: pd.Series) -> Self:
        """The same with only the games for whose ids `wanted` is true."""
        games, table = self.data.games.loc[wanted[wanted].index], self.data.table
        data = replace(self.data, table=table[table["game"].isin(games.index)], games=games)
        return replace(self, data=replace(data, n_players=None))

    def named(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with labels in place of the ids in its `game` column or index."""
        table = table if "game" in table else table.reset_index()
        return table.assign(game=table["game"].map(self.labels).fillna(table["game"]))

    def find(self, wanted: list[str]) -> list[str]:
        """The ids of games given by id, name or label."""
        labels, names = self.labels, self.data.games["name"]
        ids = {**dict(zip(labels, labels.index, strict=True)), **{id_: id_ for id_ in labels.index}}
        for name in wanted:
            if name not in ids:
                hint = nearest(name, labels[names == name] if name in set(names) else labels)
                raise InputError(
                    f"my_games: {self.name} has no game '{name}'. Did you mean '{hint}'?"
                )
        return list(dict.fromkeys(ids[name] for name in wanted))


def load_playtimes(parameters: PlaytimeParameters, file: str | None = None) -> Playtimes:
    """Read `file`, or else playtime_file, or else the public or the simulated data."""
    return replace(_load(parameters, file), floor_hours=parameters.floor_hours)


def _load(parameters: PlaytimeParameters, file: str | None) -> Playtimes:
    if file := file or parameters.playtime_file:
        return Playtimes("your data", read_own(file, parameters), parameters.resolution_hours)
    if parameters.source == "public":
        data = remember(load_steam)()
        return Playtimes(
            "the Steam sample", replace(data, table=with_steam_bounds(data.table)), None
        )
    simulated = remember(simulate_playtime)(size=parameters.size, seed=parameters.seed)
    return Playtimes("the simulated catalogue", simulated.data, RESOLUTION_HOURS, simulated.truth)


def read_own(path: str, parameters: PlaytimeParameters) -> PlaytimeData:
    """Read a user's playtimes with the reading parameters, through the cache."""
    options = parameters.playtime_options()
    return read_with(read_playtime, path, options)


def prepare(parameters: PlaytimeParameters) -> list[Path]:
    """Download or aggregate the inputs into their caches, and list the files."""
    files = []
    if parameters.playtime_file:
        read_own(parameters.playtime_file, parameters)
        files += input_files(parameters.playtime_file)
        files += input_files(parameters.catalogue) if parameters.catalogue else []
    elif parameters.source == "public":
        files += [fetch(name) for name in STEAM_FILES]
    if parameters.my_playtime_file:
        read_own(parameters.my_playtime_file, parameters)
        files += input_files(parameters.my_playtime_file)
    return files


def preview(parameters: PlaytimeParameters) -> tuple[pd.DataFrame, list[str]]:
    """The account of the user's rows, and what they come to."""
    prepare(parameters)
    playtimes = load_playtimes(parameters)
    playtimes.find(parameters.my_games)
    table, least = playtimes.data.table, parameters.min_players
    players = table.groupby("game", observed=True)["players"].sum()
    return playtimes.data.account, [
        f"Games: {len(players):,}, of which {(players >= least).sum():,} have the {least} players "
        "that a fit needs (min_players).",
        f"Playtimes run from {table['hours'].min():,.4g} to {table['hours'].max():,.1f} hours.",
    ]
