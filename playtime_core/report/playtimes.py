"""The playtimes that the parameters ask for."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from playtime_core.data.reading import PlaytimeData, read_playtime
from playtime_core.data.simulated_playtime import RESOLUTION_HOURS, simulate_playtime
from playtime_core.data.steam import load_steam, with_steam_bounds
from playtime_core.errors import InputError
from playtime_core.report.locations import cache_folder
from playtime_core.report.parameters import Parameters, nearest
from playtime_core.weibull import fit_games

EXACT_GAMES = 3_100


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

    @property
    def hourly_resolution_hours(self) -> float:
        """The step when no more than the whole hour is known. Coarser data stays as coarse."""
        return max(self.resolution_hours or 1.0, 1.0)

    @property
    def labels(self) -> pd.Series:
        """What to call each game: its name, with its id where two games share a name."""
        names = self.data.games["name"]
        return names.mask(names.duplicated(keep=False), names + " (" + names.index + ")")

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


def load_playtimes(parameters: Parameters) -> Playtimes:
    """Read the user's file if one is named, and otherwise the public or the simulated data."""
    if parameters.playtime_file:
        data = read_own(parameters.playtime_file, parameters)
        return Playtimes("your data", data, parameters.resolution_hours)
    if parameters.source == "public":
        data = load_steam()
        return Playtimes(
            "the Steam sample", replace(data, table=with_steam_bounds(data.table)), None
        )
    simulated = simulate_playtime(size=parameters.size, seed=parameters.seed)
    return Playtimes("the simulated catalogue", simulated.data, RESOLUTION_HOURS, simulated.truth)


def read_own(path: str, parameters: Parameters) -> PlaytimeData:
    """Read a user's playtimes with the reading parameters, through the cache."""
    return read_playtime(path, cache=cache_folder(), **parameters.playtime_options())


def example_games(fits: pd.DataFrame, count: int = 6) -> list[str]:
    """Games to draw: of the tenth with most players, `count` spread evenly by median playtime."""
    popular = fits.nlargest(max(count, len(fits) // 10), "players").sort_values("median_hours")
    places = np.linspace(0, len(popular) - 1, min(count, len(popular))).round().astype(int)
    return list(popular.index[places])


def within_reach(fits: pd.DataFrame, *, seed: int) -> pd.DataFrame:
    """The fits, or a sample as large as the paper's when Algorithm 1 would take too long."""
    return fits if len(fits) <= EXACT_GAMES else fits.sample(EXACT_GAMES, random_state=seed)


def games_to_place(
    playtimes: Playtimes, parameters: Parameters, *, default: str
) -> Iterator[tuple[str, pd.DataFrame, PlaytimeData, float | None]]:
    """Each of "my games": its label, its row of unfiltered fits, its data and their resolution."""
    named = playtimes.find(parameters.my_games)
    sources = [(playtimes, named or ([] if parameters.my_playtime_file else [default]))]
    if parameters.my_playtime_file:
        data = read_own(parameters.my_playtime_file, parameters)
        sources.append((Playtimes("", data, parameters.resolution_hours), list(data.games.index)))
    for source, games in sources:
        step = source.resolution_hours
        table = source.data.table[source.data.table["game"].isin(games)]
        chosen = replace(source.data, table=table)
        fits = fit_games(
            chosen, resolution_hours=step, min_players=0, min_hour_bins=0, keep_demos=True
        )
        for game in games:
            label = source.labels[game] + ("" if source is playtimes else " (new)")
            yield label, fits.loc[[game]], source.data, step
