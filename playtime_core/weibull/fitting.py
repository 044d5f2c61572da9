"""Weibull fits of one game or of a whole catalogue, with intervals and a status for each."""

import hashlib
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import ArrayLike

from playtime_core.errors import InputError
from playtime_core.weibull.bins import (
    above_floor,
    bin_number,
    checked_floor,
    is_first,
    to_bins,
    under_floor,
)
from playtime_core.weibull.filters import FILTERS
from playtime_core.weibull.likelihood import Estimates, estimate
from playtime_core.weibull.rows import (
    Playtimes,
    Rows,
    batches,
    catalogue_of,
    checked_rows,
    rows_by_game,
)
from playtime_core.weibull.summary import Columns, summarise

BATCH_ROWS = 500_000


@dataclass(frozen=True)
class WeibullFit:
    """A fit of S(t) = exp(-(t / scale_hours) ** shape), the share who play longer than t hours.

    It is `scipy.stats.weibull_min(shape, scale=scale_hours)`. It is usable exactly when `status`
    is "ok"; otherwise the estimates are NaN and `status` says why. With a floor, the shape, scale
    and median are those of the whole law, the unrecorded part included.

    Attributes:
        players: Players with a positive, finite playtime that is not under the floor.
        shape: Below 1, the longer someone has played the less likely they are to stop now.
        scale_hours: The time by which 63 % have stopped.
        median_hours: The time by which half have stopped.
        shape_low, shape_high, ...: Confidence limits, by Wald's method on the logarithm.
        ks: The Kolmogorov-Smirnov distance to the Kaplan-Meier curve, at the edges of the bins.
        log_likelihood: At the maximum; densities are per hour.
        still_playing: How many of `players` are censored.
        hour_bins: How many distinct whole hours the playtimes fall in.
        never_played: Players with a playtime of zero, who are not fitted.
        set_aside: Players whose playtime is negative, blank, infinite or under the floor; `note`
            counts each.
        status: "ok", "no playtime" above zero or the floor, "too few finished" (under 2 have
            stopped), "no spread" (all could have the same playtime) or "no finite fit" (no curve is
            best, as when all who stopped did so in the first bin, or a floor hides too much).
        note: "", or any of "extreme shape" (under 0.1 or over 20), "very wide interval" (its limits
            differ 100-fold), "few finished players" (under 10), "most are still playing" (so the
            median may lie beyond the data) and "median under the floor".
    """

    players: float
    shape: float
    scale_hours: float
    median_hours: float
    shape_low: float
    shape_high: float
    scale_low_hours: float
    scale_high_hours: float
    median_low_hours: float
    median_high_hours: float
    ks: float
    log_likelihood: float
    still_playing: float
    hour_bins: int
    never_played: float
    set_aside: float
    status: str
    note: str


def fit_weibull(
    hours: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    censored: ArrayLike | None = None,
    resolution_hours: float | None = None,
    lower_hours: ArrayLike | None = None,
    upper_hours: ArrayLike | None = None,
    floor_hours: float | None = None,
    confidence: float = 0.95,
) -> WeibullFit:
    """Fit the Weibull law of Sifa et al. (2014), Section VI, by maximum likelihood.

    Unlike the paper, the likelihood allows for binning and for unfinished play. Series are matched
    by their index. Intervals are Wald's, on the logarithm, from the observed information. With
    overlapping bounds the fit is sound, but `ks` and the Kaplan-Meier curve are approximate: they
    take the bins in order of their middles.

    Args:
        hours: Total playtimes. Zeros count as never played; negative, blank and infinite values
            are set aside and counted.
        weights: How many players each value stands for.
        censored: True for a player who is still playing, whose total will exceed the value. In a
            bin, such a player counts as last seen at its middle.
        resolution_hours: Each value stands for the bin of this width that holds it: with 1, both
            2.4 and 3 mean (2, 3]. By default values are exact.
        lower_hours, upper_hours: Each value's own bin, in place of a resolution. Equal bounds
            mean an exact value; an infinite upper bound means censored at the lower one.
        floor_hours: Playtimes under this were never recorded (left truncation), so the likelihood
            is divided by S(floor). A bin that straddles the floor is cut there. Exact values under
            it, and bins that end at or under it, are set aside. None and 0 mean no floor.
        confidence: The level of the intervals.
    """
    rows = given_rows(hours, weights, censored, resolution_hours, lower_hours, upper_hours)
    floor = checked_floor(floor_hours)
    columns = summarise(rows, *_fit(rows.played(), 1, resolution_hours, floor), confidence, floor)
    return WeibullFit(**{name: values.item() for name, values in columns.items()})


def fit_games(
    data: Playtimes,
    *,
    resolution_hours: float | None = None,
    floor_hours: float | None = None,
    min_players: int = 25,
    min_hour_bins: int = 4,
    keep_demos: bool = False,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """Fit every game that passes the filters of Sifa et al. (2014), Section III.

    Args:
        data: The result of `read_playtime`, or a DataFrame of `game` and `hours`, with `players`,
            `censored`, `lower_hours` and `upper_hours` if it has them. See `fit_weibull`.
        resolution_hours: As in `fit_weibull`. It takes the place of the table's own bounds.
        floor_hours: As in `fit_weibull`. The filters count only the players who pass it.
        min_players: The fewest players that a game needs.
        min_hour_bins: The fewest distinct whole hours that a game needs. The paper's example drops
            a game with three, though its text says fewer than three. 0 turns the filter off.
        keep_demos: Fit demos too. Tools are never fitted.
        confidence: The level of the intervals.

    Returns:
        A row for every game, indexed by `game` in sorted order, with the fields of `WeibullFit`
        and `never_played_share` (of owners; blank where the data cannot tell). `status` is "ok",
        or the first that applies of "demo or tool", "no playtime", "too few hour bins", "too few
        players", "too few finished", "no spread" and "no finite fit".
    """
    for name, least in (("min_players", min_players), ("min_hour_bins", min_hour_bins)):
        if not (isinstance(least, Real) and least >= 0):
            raise InputError(f"{name} is {least!r}. Give a number, 0 or more.")
    names, rows = rows_by_game(data)
    floor = checked_floor(floor_hours)
    counts, estimates = _fit_in_batches(rows.played(), len(names), resolution_hours, floor)
    excluded, never_played = _from_catalogue(catalogue_of(data), names, keep_demos)
    players = counts["players"]
    failed = [excluded, players == 0, counts["hour_bins"] < min_hour_bins, players < min_players]
    columns = summarise(rows, counts, estimates, confidence, floor, np.select(failed, FILTERS, ""))
    zeros = columns["never_played"]
    never_played = np.where(np.isnan(never_played) & zeros.any(), zeros, never_played)
    with np.errstate(invalid="ignore"):
        share = never_played / (never_played + players + counts["under_floor"])
    last = {name: columns.pop(name) for name in ("set_aside", "status", "note")}
    columns |= {"never_played": never_played, "never_played_share": share, **last}
    return pd.DataFrame(columns, index=names)


def usable(fits: pd.DataFrame) -> pd.DataFrame:
    """The rows of `fit_games` that have a fit."""
    if not (isinstance(fits, pd.DataFrame) and {"status", "shape", "scale_hours"} <= set(fits)):
        raise InputError("fits is not a table of fits. Pass the result of fit_games.")
    return fits[fits["status"] == "ok"]


def fitted_rows(
    rows: Rows, game: Hashable, resolution_hours: float | None, floor_hours: float
) -> Rows:
    """The rows above the floor, of a game that is said to have a fit."""
    rows = above_floor(rows, resolution_hours, floor_hours)
    if floor_hours and not rows.hours.size:
        raise InputError(
            f"Nobody in {game!r} passes floor_hours={floor_hours:g}. Give the floor of the fits."
        )
    return rows


def given_rows(
    hours: ArrayLike,
    weights: ArrayLike | None,
    censored: ArrayLike | None,
    resolution_hours: float | None,
    lower_hours: ArrayLike | None,
    upper_hours: ArrayLike | None,
) -> Rows:
    """The arguments of `fit_weibull` as checked rows."""
    if resolution_hours is not None and not (lower_hours is None and upper_hours is None):
        raise InputError("Both resolution_hours and bounds are given. Give one or the other.")
    given = {"hours": hours, "weights": weights, "censored": censored}
    given |= {"lower_hours": lower_hours, "upper_hours": upper_hours}
    return checked_rows(given, count="weights")


def game_seed(random_state: int, game: Hashable) -> list[int]:
    """A seed that depends on no other game."""
    return [random_state, *hashlib.sha256(str(game).encode()).digest()[:16]]


def chosen_games(data: Playtimes, games: Iterable | None) -> pd.Index:
    """The distinct games named, or else those that have a fit by default."""
    if games is None:
        return usable(fit_games(data)).index
    if isinstance(games, pd.DataFrame):
        return usable(games).index
    return pd.Index([games] if isinstance(games, str) else list(games), name="game").unique()


def _fit(
    rows: Rows, n_games: int, resolution_hours: float | None, floor_hours: float
) -> tuple[Columns, Estimates]:
    left_out = np.zeros(n_games)
    if floor_hours:
        under = under_floor(rows, resolution_hours, floor_hours)
        left_out += np.bincount(rows.game[under], rows.players[under], n_games)
        rows = rows.take(~under)
    rows = rows.ordered()
    bins = to_bins(
        rows, resolution_hours=resolution_hours, floor_hours=floor_hours, n_games=n_games
    )
    game_of_bin = np.repeat(np.arange(n_games), np.diff(bins.starts))
    new_hour = is_first(rows.game, bin_number(rows.hours, 1))
    counts = {
        "players": np.bincount(game_of_bin, bins.finished + bins.playing, n_games),
        "still_playing": np.bincount(game_of_bin, bins.playing, n_games),
        "hour_bins": np.bincount(rows.game[new_hour], minlength=n_games),
        "under_floor": left_out,
    }
    return counts, estimate(bins)


def _fit_in_batches(
    rows: Rows, n_games: int, resolution_hours: float | None, floor_hours: float
) -> tuple[Columns, Estimates]:
    """As `_fit`, in working memory that does not grow with the table."""
    if rows.hours.size <= BATCH_ROWS:
        return _fit(rows, n_games, resolution_hours, floor_hours)
    parts = Parallel(prefer="threads")(
        delayed(_fit)(batch, size, resolution_hours, floor_hours)
        for size, batch in batches(rows, n_games, BATCH_ROWS)
    )
    counts, estimates = zip(*parts, strict=True)
    joined = {name: np.concatenate([part[name] for part in counts]) for name in counts[0]}
    return joined, Estimates(*map(np.concatenate, zip(*estimates, strict=True)))


def _from_catalogue(
    catalogue: pd.DataFrame | None, names: pd.Index, keep_demos: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Which games are left out for their kind, and how many owners never played each."""
    if catalogue is None:
        return np.zeros(len(names), bool), np.full(len(names), np.nan)
    known = catalogue.reindex(index=names, columns=["kind", "never_played"])
    excluded = known["kind"].isin(["tool"] if keep_demos else ["tool", "demo"])
    return excluded.to_numpy(), known["never_played"].to_numpy(dtype=float, na_value=np.nan)
