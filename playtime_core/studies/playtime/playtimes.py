"""A data set of playtimes, and the ways to count only some of it."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from playtime_core.errors import InputError
from playtime_core.reading import PlaytimeData
from playtime_core.weibull.bins import check_positive
from playtime_core.words import nearest


@dataclass(frozen=True, repr=False)
class Playtimes:
    """A data set, and how exactly it was recorded.

    Where one `resolution_hours` cannot say that, the table holds each value's bounds. `truth` is
    known for simulated data alone. `whole` is the data set that this one was made from, if any.
    """

    name: str
    data: PlaytimeData
    resolution_hours: float | None
    truth: pd.DataFrame | None = None
    floor_hours: float | None = None
    cap_hours: float | None = None
    whole: "Playtimes | None" = field(default=None, compare=False)

    def __repr__(self) -> str:
        players, titles = self.data.table["players"].sum(), len(self.data.games)
        return f"<{players:,.0f} playtimes in {titles:,} titles of {self.name}>"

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

    @property
    def caveats(self) -> list[str]:
        """Sentences on what was left out of the whole data set, or capped."""
        if self.whole is None:
            return []
        games, all_games = self.data.games, self.whole.data.games
        counted = self.data.table["players"].sum()
        all_rows = self.whole.data.table
        recorded = all_rows.loc[all_rows["game"].isin(games.index), "players"].sum()
        said = []
        if len(games) < len(all_games):
            said.append(
                f"This is of some games only: {len(games):,} of the {len(all_games):,} titles in "
                f"{self.name}."
            )
        if counted < recorded:
            said.append(
                f"This is of only {counted:,.0f} of the games' {recorded:,.0f} playtimes. If they "
                "were chosen by their length, the fitted curves are wrong."
            )
        if self.cap_hours:
            said.append(
                f"A playtime over {self.cap_hours:,g} h counts as {self.cap_hours:,g} h, of a "
                "player who is still playing. The recommended fits allow for that. Observed hours "
                "and the published reading stop there."
            )
        return said

    def with_table(self, table: pd.DataFrame) -> Self:
        """The same data set with other rows in place of `data.table`.

        A fit takes the rows to be all that there are, so do not choose them by their hours. For
        long playtimes there is `capped_at`, and for short ones the parameter `floor_hours`.
        """
        return replace(self, data=replace(self.data, table=table), whole=self.whole or self)

    def capped_at(self, hours: float) -> Self:
        """The same, with each longer playtime known only to have reached `hours`: censored there.

        For rounded playtimes, give a multiple of their step that is many steps long. The
        recommended fits allow for the cap, but observed hours and the published reading stop at it.
        """
        check_positive("The cap", hours)
        table = self.data.table
        is_longer = table["hours"] > hours
        if not is_longer.any():
            return self
        times = table.columns.intersection(["hours", "lower_hours", "upper_hours"])
        capped = table.assign(
            censored=table["censored"] | is_longer,
            **{name: np.where(is_longer, hours, table[name]) for name in times},
        )
        alike = capped.groupby(["game", *times, "censored"], observed=True, as_index=False)
        return replace(self.with_table(alike["players"].sum()[table.columns]), cap_hours=hours)

    def with_games(self, wanted: pd.Series) -> Self:
        """The same with only the games for whose ids `wanted` is true."""
        games, table = self.data.games.loc[wanted[wanted].index], self.data.table
        table = table[table["game"].isin(games.index)]
        data = replace(self.data, table=table, games=games, n_players=None)
        return replace(self, data=data, whole=self.whole or self)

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
                if self.whole:
                    self.whole.find([name])
                    raise InputError(
                        f"my_games: '{name}' is left out, by exclude_games or in _games.ipynb."
                    )
                hint = nearest(name, labels[names == name] if name in set(names) else labels)
                raise InputError(
                    f"my_games: {self.name} has no game '{name}'. Did you mean '{hint}'?"
                )
        return list(dict.fromkeys(ids[name] for name in wanted))
