"""The choices of Sifa et al. (2014): which games are studied, and how a playtime is read."""

from dataclasses import replace
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd

from playtime_core.weibull.bins import bin_number
from playtime_core.weibull.likelihood import OUTCOMES, TOO_FEW_FINISHED
from playtime_core.weibull.rows import Playtimes, rows_by_game

FILTERS = ("demo or tool", "no playtime", "too few hour bins", "too few players")
Data = TypeVar("Data", bound=Playtimes)


def count_filters(fits: pd.DataFrame) -> pd.DataFrame:
    """Count what each filter of Section III removed, in order, and then each reason for no fit.

    `fits` comes from `fit_games`. The columns are `step`, `games_removed`, `players_removed`,
    `games_left` and `players_left`; the first step is "all games". A player of two games counts
    twice.
    """
    steps = ["all games", *FILTERS, *OUTCOMES[TOO_FEW_FINISHED:]]
    removed = fits.groupby("status")["players"].agg(["size", "sum"]).reindex(steps, fill_value=0)
    games, players = removed["size"].to_numpy(), removed["sum"].to_numpy()
    return pd.DataFrame(
        {
            "step": steps,
            "games_removed": games,
            "players_removed": players,
            "games_left": len(fits) - games.cumsum(),
            "players_left": fits["players"].sum() - players.cumsum(),
        }
    )


def as_published(data: Data) -> Data:
    """The playtimes as we read the paper: rounded up to whole hours, exact, and all finished.

    The paper fits hourly histograms without saying how, so rounding up is our reading. It biases
    the shape upward; `resolution_hours=1` is the sound way to fit whole hours. The result is of
    the same type as `data`, which is left as it was: `fit_games(as_published(data))`.
    """
    names, rows = rows_by_game(data)
    hours = np.where(rows.hours > 0, bin_number(rows.hours, 1), rows.hours)
    game = pd.Categorical.from_codes(rows.game, names)
    table = (
        pd.DataFrame({"game": game, "hours": hours, "players": rows.players}, copy=False)
        .groupby(["game", "hours"], observed=True, dropna=False, as_index=False)
        .sum()
    )
    table.insert(2, "censored", False)
    table["players"] = as_counts(table["players"].to_numpy())
    return table if isinstance(data, pd.DataFrame) else replace(cast(Any, data), table=table)


def as_counts(players: np.ndarray) -> np.ndarray:
    """Sums of weights as integers, unless some are fractional."""
    whole = (players == np.rint(players)) & (players < 2**53)
    return players.astype(np.int64) if whole.all() else players
