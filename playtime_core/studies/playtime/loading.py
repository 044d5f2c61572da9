"""The playtimes that the parameters ask for."""

import warnings
from dataclasses import replace
from pathlib import Path

import pandas as pd

from playtime_core.data.download import fetch
from playtime_core.data.reviews import fetch_reviewers
from playtime_core.data.simulated_playtime import RESOLUTION_HOURS, simulate_playtime
from playtime_core.data.steam import (
    STEAM_FILES,
    load_steam,
    load_steam_reviewers,
    with_steam_bounds,
)
from playtime_core.errors import InputWarning
from playtime_core.reading import PlaytimeData, input_files, read_playtime
from playtime_core.report.page.remembering import remember
from playtime_core.studies.own_data import read_with
from playtime_core.studies.playtime.parameters import PlaytimeParameters
from playtime_core.studies.playtime.playtimes import Playtimes
from playtime_core.words import listing


def load_playtimes(parameters: PlaytimeParameters, file: str | None = None) -> Playtimes:
    """Read `file`, or else playtime_file, or else the public or the simulated data."""
    return replace(_load(parameters, file), floor_hours=parameters.floor_hours)


def _load(parameters: PlaytimeParameters, file: str | None) -> Playtimes:
    if file := file or parameters.playtime_file:
        return Playtimes("your data", read_own(file, parameters), parameters.resolution_hours)
    return _without(_built_in(parameters), parameters.exclude_games)


def _built_in(parameters: PlaytimeParameters) -> Playtimes:
    if parameters.source == "public" and parameters.sample == "reviewers":
        return Playtimes("the Steam reviewers' sample", remember(load_steam_reviewers)(), None)
    if parameters.source == "public":
        data = remember(load_steam)()
        data = replace(data, table=with_steam_bounds(data.table))
        return Playtimes("the Steam owners' sample", data, None)
    simulated = remember(simulate_playtime)(size=parameters.size, seed=parameters.seed)
    return Playtimes("the simulated catalogue", simulated.data, RESOLUTION_HOURS, simulated.truth)


def _without(playtimes: Playtimes, unwanted: list[str]) -> Playtimes:
    """Apply exclude_games to built-in data, by the games' names."""
    names = playtimes.data.games["name"].str.lower()
    folded = {name: name.strip().lower() for name in unwanted if name}
    if unmatched := [repr(name) for name in folded if not names.eq(folded[name]).any()]:
        message = f"exclude_games: {playtimes.name} has no game called {listing(unmatched)}."
        warnings.warn(message, InputWarning, stacklevel=2)
    is_unwanted = names.isin(folded.values())
    return playtimes.with_games(~is_unwanted) if is_unwanted.any() else playtimes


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
        files += [fetch_reviewers()] if parameters.sample == "reviewers" else []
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
