"""Every fitted game in a row of its own, with what was observed beside what was fitted."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import percentileofscore

from playtime_core import weibull
from playtime_core.archetypes import KernelArchetypes, membership_table, similar_games
from playtime_core.data.steam import same_titles
from playtime_core.studies.playtime.playtimes import Playtimes
from playtime_core.weibull.bins import to_bins
from playtime_core.weibull.likelihood import kaplan_meier
from playtime_core.weibull.rows import each_game

FITS = ["close", "fair", "unsure", "poor"]
CLOSE_KS, FAIR_KS = 0.05, 0.1
CHANCE_KS = 0.89  # Over √players, what one true Weibull in twenty exceeds against its own fit.
FAR_RATIO = 1.5
CLEAR_MEMBERSHIP = 0.75
CURVE_POINTS = 24
_OBSERVED = "observed_median_hours"
_UNFILTERED: dict[str, Any] = {"min_players": 0, "min_hour_bins": 0, "keep_demos": True}


def list_games(
    playtimes: Playtimes, fits: pd.DataFrame, model: KernelArchetypes | None = None
) -> pd.DataFrame:
    """A row for each game of `fits` by its id, the most played first.

    The medians and `share_beyond_10h` are those of `playtime_shares`; the share is the observed
    one. `medians_far_apart` says that one is `FAR_RATIO` times the other or more. `fit` words the
    `ks` statistic. With a model there are also the `archetype` and the game's `membership` in it.
    """
    shares = weibull.playtime_shares(playtimes.data, fits, **playtimes.recorded)
    medians = shares[["observed_median_hours", "fitted_median_hours"]]
    table = pd.DataFrame(
        {
            "game": playtimes.labels.reindex(fits.index),
            "players": fits["players"],
            "share_still_playing": fits["still_playing"] / fits["players"],
            **medians,
            "medians_far_apart": medians.max(axis=1) >= FAR_RATIO * medians.min(axis=1),
            "share_beyond_10h": shares["observed_players_beyond_10h"],
            "ks": fits["ks"],
            "fit": word_fits(fits),
        }
    )
    if model is not None:
        memberships = membership_table(model)
        table["archetype"] = memberships.pop("archetype")
        table["membership"] = memberships.max(axis=1)
    return table.rename_axis("id").sort_values("players", ascending=False, kind="stable")


def place_games(
    playtimes: Playtimes,
    fits: pd.DataFrame,
    model: KernelArchetypes,
    *,
    games: Sequence[str],
    new: Playtimes | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Set some `games` of the data, and all the `new` ones, among the others' `fits`.

    Gives a row for each, and their survival curves. No filter applies, so a `status` other than
    "ok" means that no fit was found. The `percentile` is the share of the other games whose
    observed median is shorter. All else but that median is fitted.
    """
    rows, curves = [], [pd.DataFrame()]
    medians = weibull.playtime_shares(playtimes.data, fits, **playtimes.recorded)[_OBSERVED]
    chosen = [(playtimes, game) for game in playtimes.find(list(games))]
    if new:
        chosen += [(new, game) for game in new.data.games.index]
    for source, game in chosen:
        data = source.with_table(source.data.table[source.data.table["game"] == game]).data
        own = weibull.fit_games(data, **source.recorded, **_UNFILTERED).loc[[game]]
        label = f"{source.labels[game]} (new)" if source is new else source.labels[game]
        fit = own.iloc[0]
        if fit["status"] == "ok":
            others = fits if source is new else fits.drop(game, errors="ignore")
            alike = similar_games(others, shape=fit["shape"], scale_hours=fit["scale_hours"])
            median = weibull.playtime_shares(data, own, **source.recorded)[_OBSERVED].iloc[0]
            curve = weibull.survival_curve(data, own, game=game, **source.recorded)
            curves.append(curve.assign(game=label))
            own = own.join(membership_table(model, own)).assign(
                observed_median_hours=median,
                percentile=percentileofscore(medians[others.index], median, "strict"),
                most_similar="; ".join(playtimes.named(alike)["game"]),
            )
        rows.append(own.set_axis(pd.Index([label], name="game")))
    return pd.concat(rows), pd.concat(curves)


def games_in_both(first: Playtimes, second: Playtimes) -> pd.Series:
    """By a game's id in the `first` sample, its id in the `second`. They are matched by name."""
    return same_titles(first.data.games["name"], second.data.games["name"])


def word_fits(fits: pd.DataFrame) -> np.ndarray:
    """One of `FITS` for each game. A wide gap is "unsure" where so few players often leave one."""
    ks, finished = fits["ks"], fits["players"] - fits["still_playing"]
    tests = [ks <= CLOSE_KS, ks <= FAIR_KS, ks * np.sqrt(finished) <= CHANCE_KS]
    return np.select(tests, FITS[:-1], FITS[-1])


def small_curves(playtimes: Playtimes, fits: pd.DataFrame) -> list[np.ndarray]:
    """For each game, a few points of its `survival_curve`: rows of hours, observed and fitted.

    The playtimes are grouped once, where that function would go through them all for each game.
    """
    curves, floor = [], playtimes.floor_hours or 0.0
    laws = fits[["shape", "scale_hours"]].to_numpy()
    for rows, (shape, scale) in zip(each_game(playtimes.data, fits.index), laws, strict=True):
        bins = to_bins(rows, resolution_hours=playtimes.resolution_hours, floor_hours=floor)
        order = np.argsort(bins.upper, kind="stable")[: np.isfinite(bins.upper).sum()]
        edges, observed = bins.upper[order], np.minimum.accumulate(kaplan_meier(bins)[order])
        wanted = np.geomspace(edges[0], edges[-1], CURVE_POINTS).clip(edges[0])
        kept = np.unique(np.searchsorted(edges, wanted, "right") - 1)
        with np.errstate(over="ignore"):
            fitted = np.exp((floor / scale) ** shape - (edges[kept] / scale) ** shape)
        curves.append(np.array([edges[kept], observed[kept], fitted]))
    return curves
