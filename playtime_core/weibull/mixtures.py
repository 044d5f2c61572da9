"""Mixtures of Weibulls or of lognormals: whether a game has more than one audience."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from scipy.special import softmax

from playtime_core.errors import InputError
from playtime_core.weibull.bins import Bins, check_whole, checked_floor, to_bins
from playtime_core.weibull.families import Law
from playtime_core.weibull.filters import as_counts
from playtime_core.weibull.fitting import chosen_games, given_rows
from playtime_core.weibull.likelihood import FITTED, OUTCOMES, screen
from playtime_core.weibull.mixture_search import STARTS, search
from playtime_core.weibull.rows import Playtimes, each_game

COLUMNS = {
    "weibull": pd.Index(["share", "shape", "scale_hours", "median_hours", "recorded_share"]),
    "lognormal": pd.Index(["share", "sigma", "median_hours", "recorded_share"]),
}


@dataclass(frozen=True, eq=False)
class MixtureFit:
    """A fit of S(t) = the sum over the components of share × their own S(t).

    It is usable exactly when `status` is "ok"; otherwise the estimates are NaN.

    Attributes:
        components: A row each, by ascending `median_hours`. A Weibull has `shape` and
            `scale_hours`; a lognormal has `sigma`, the standard deviation of log time. With a
            floor, these and `share` describe the whole law, the unrecorded part included, and
            `recorded_share` is the share of the players who pass the floor. With none, the two
            shares are equal.
        players: As in `WeibullFit`.
        log_likelihood: At the maximum; densities are per hour.
        bic_gain: The BIC of one component, less the mixture's. Above 0, it favours the mixture.
        status: "ok", "collapsed", "vanished", "too few bins", or a status of `fit_weibull`.
    """

    components: pd.DataFrame
    players: float
    log_likelihood: float
    bic_gain: float
    status: str


def fit_mixture(
    hours: ArrayLike,
    *,
    components: int = 2,
    family: str = "weibull",
    weights: ArrayLike | None = None,
    censored: ArrayLike | None = None,
    resolution_hours: float | None = None,
    lower_hours: ArrayLike | None = None,
    upper_hours: ArrayLike | None = None,
    floor_hours: float | None = None,
    starts: int = STARTS,
    random_state: int = 0,
) -> MixtureFit:
    """Fit a mixture by maximising the likelihood of `fit_weibull`, whose options it shares.

    That likelihood can grow without limit as a component closes in on one value. So the fit is the
    highest maximum found at which every component is sound. If there is none, `status` says why:

    - "collapsed": a component has a shape over 20 or a sigma under 0.05, or has fewer than 2
      players outside one value or two adjoining bins;
    - "vanished": a component has fewer than 3 players who stopped, or fewer components do as well;
    - "too few bins": there are fewer than 3 different playtimes for each component.

    Args:
        components: How many.
        family: "weibull" or "lognormal", for all the components.
        starts: How many first guesses to climb from.
        random_state: Seeds the guesses.
    """
    _check(components, family, starts, random_state)
    rows = given_rows(hours, weights, censored, resolution_hours, lower_hours, upper_hours)
    floor = checked_floor(floor_hours)
    bins = to_bins(rows.played().ordered(), resolution_hours=resolution_hours, floor_hours=floor)
    parts, players, value, bic_gain, status = _fit(bins, family, components, starts, random_state)
    table = pd.DataFrame(parts, columns=COLUMNS[family].copy())
    return MixtureFit(table, as_counts(np.array(players)).item(), value, bic_gain, status)


def fit_mixtures(
    data: Playtimes,
    *,
    games: Iterable | None = None,
    components: int = 2,
    family: str = "weibull",
    resolution_hours: float | None = None,
    floor_hours: float | None = None,
    starts: int = STARTS,
    random_state: int = 0,
) -> pd.DataFrame:
    """`fit_mixture` for each of `games`, which are chosen as in `compare_families`.

    Returns:
        Indexed by `game`: `players`; the columns of each component, numbered from the shortest
        (`share_1`, `median_1_hours`, ...); `log_likelihood`, `bic_gain` and `status`.
    """
    _check(components, family, starts, random_state)
    floor, names = checked_floor(floor_hours), chosen_games(data, games)
    results = Parallel(prefer="threads")(
        delayed(_fit)(
            to_bins(rows, resolution_hours=resolution_hours, floor_hours=floor),
            family,
            components,
            starts,
            random_state,
        )
        for rows in each_game(data, names)
    )
    numbered = [
        name.replace("_hours", f"_{i}_hours") if name.endswith("_hours") else f"{name}_{i}"
        for i in range(1, components + 1)
        for name in COLUMNS[family]
    ]
    table = pd.DataFrame(
        [(players, *parts.ravel(), *figures) for parts, players, *figures in results],
        names,
        ["players", *numbered, "log_likelihood", "bic_gain", "status"],
    )
    return table.assign(players=as_counts(table["players"].to_numpy(float)))


def _check(components: int, family: str, starts: int, random_state: int) -> None:
    check_whole("components", components, 1)
    check_whole("starts", starts, 1)
    check_whole("random_state", random_state, 0)
    if not (isinstance(family, str) and family in COLUMNS):
        raise InputError(f"family is {family!r}. Give 'weibull' or 'lognormal'.")


def _fit(
    bins: Bins, family: str, components: int, starts: int, random_state: int
) -> tuple[np.ndarray, float, float, float, str]:
    """The fields of `MixtureFit`."""
    players, outcome = (bins.finished + bins.playing).sum(), screen(bins, 0, bins.lower.size)
    if outcome != FITTED:
        status = OUTCOMES[outcome]
    elif np.count_nonzero(bins.finished) + bins.playing.any() < 3 * components:
        status = "too few bins"  # They leave the parameters undetermined.
    else:
        status, laws = search(bins, family, components, starts, random_state)
    if status != "ok":
        return np.full((components, len(COLUMNS[family])), np.nan), players, np.nan, np.nan, status
    value, single = float(laws[-1].log_likelihood), laws[0].log_likelihood
    bic_gain = float(2 * (value - single) - 3 * (components - 1) * np.log(players))
    return _describe(laws[-1], family, bins.floor), players, value, bic_gain, status


def _describe(law: Law, family: str, floor_hours: float) -> np.ndarray:
    """A row of COLUMNS for each component, shortest first."""
    (location, spread), share = law.points, law.shares
    if floor_hours:
        passing = law.family.log_survival(np.log(floor_hours) - location, spread)
        share = softmax(np.log(share) - passing)
    log_median, own = location, [spread]
    if family == "weibull":
        log_median, own = location + np.log(np.log(2)) * spread, [1 / spread, np.exp(location)]
    return np.column_stack([share, *own, np.exp(log_median), law.shares])[np.argsort(log_median)]
