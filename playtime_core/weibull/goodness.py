"""A parametric-bootstrap test of whether a game's playtimes could be Weibull."""

from collections.abc import Iterable
from itertools import chain, repeat

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from playtime_core.stats import benjamini_hochberg
from playtime_core.weibull.bins import Bins, bin_number, check_whole, checked_floor, pool, to_bins
from playtime_core.weibull.fitting import chosen_games, game_seed
from playtime_core.weibull.likelihood import FITTED, OUTCOMES, Estimates, estimate
from playtime_core.weibull.rows import Playtimes, each_game

# The test's bins end at these shares of the fitted law: even steps, and halvings in both tails.
HALVINGS = 2.0 ** -np.arange(6, 11)
EDGE_SHARES = np.sort(np.concatenate([HALVINGS, np.arange(1, 40) / 40, 1 - HALVINGS]))
MIN_BINS = 4  # Two parameters fit any three bins perfectly.
ENOUGH_AS_FAR = 20
BLOCKS = (40, 80, 160)  # Rounds drawn at a time; the last size repeats.


def goodness_of_fit(
    data: Playtimes,
    *,
    games: Iterable | None = None,
    resolution_hours: float | None = None,
    floor_hours: float | None = None,
    rounds: int = 999,
    random_state: int = 0,
) -> pd.DataFrame:
    """Test each game's Weibull fit, and control the false-discovery rate across games.

    The usual KS p-value does not hold for fitted parameters or tied values. So each round draws
    the game's players afresh from its fit, censors them as the game is censored (by the reverse
    Kaplan-Meier estimate), bins them, refits, and measures the KS distance again.

    The test counts players in at most 50 bins, cut at quantiles of the fit and moved to the edges
    of the data's own bins. A round is then one multinomial draw and a fit to 50 counts, whatever
    the number of players. Rounded values need their resolution or bounds: taken as exact, their
    ties count as misfit.

    Args:
        data, resolution_hours, floor_hours: As in `fit_games`. Rounds draw from above the floor.
        games: Names, or a table from `fit_games` for its fitted games. By default, the games that
            `fit_games(data)` fits.
        rounds: The most rounds for a game; it stops once 20 have been as far from their fits as
            the game is (Besag and Clifford's sequential test). The least p-value is
            1 / (rounds + 1), so with 199 no q-value is under 0.05 unless a tenth of the games
            reach it.
        random_state: With the game's name it seeds the game, so that a p-value does not depend on
            the other games or on the number of workers.

    Returns:
        Indexed by `game`: `statistic` (the KS distance on the test's bins), `p_value`, `q_value`
        (Benjamini-Hochberg, over the games tested), `rounds` (those used) and `status`
        ("ok", "too few bins", "overlapping bins", or why the game has no fit).
    """
    check_whole("rounds", rounds, 1)
    check_whole("random_state", random_state, 0)
    floor = checked_floor(floor_hours)
    names = chosen_games(data, games)
    results = Parallel(prefer="threads")(
        delayed(_test)(
            to_bins(rows, resolution_hours=resolution_hours, floor_hours=floor),
            resolution_hours,
            rounds,
            game_seed(random_state, name),
        )
        for name, rows in zip(names, each_game(data, names), strict=True)
    )
    table = pd.DataFrame(results, names, ["statistic", "p_value", "rounds", "status"])
    table.insert(2, "q_value", np.nan)
    tested = table["status"] == "ok"
    if tested.any():
        table.loc[tested, "q_value"] = benjamini_hochberg(table.loc[tested, "p_value"])
    return table


def _test(
    bins: Bins, resolution_hours: float | None, rounds: int, seed: list[int]
) -> tuple[float, float, int, str]:
    stops = bins.finished > 0
    if (bins.lower[stops][1:] < bins.upper[stops][:-1] * (1 - 1e-9)).any():
        return np.nan, np.nan, 0, "overlapping bins"  # No one histogram holds them.
    fit = estimate(bins)
    if fit.outcome[0] == FITTED:
        bins = pool(bins, _edges(bins, fit, resolution_hours))
        if bins.lower.size < MIN_BINS:
            return np.nan, np.nan, 0, "too few bins"
        fit = estimate(bins)
    if fit.outcome[0] != FITTED:
        return np.nan, np.nan, 0, OUTCOMES[fit.outcome[0]]
    return fit.ks[0], *_bootstrap(bins, fit, rounds, np.random.default_rng(seed)), "ok"


def _bootstrap(
    bins: Bins, fit: Estimates, rounds: int, rng: np.random.Generator
) -> tuple[float, int]:
    """The p-value, and the rounds that it rests on. A round with no fit does not count."""
    as_far = np.zeros(0, bool)
    blocks = chain(BLOCKS, repeat(BLOCKS[-1]))
    while rounds > 0:
        size = min(next(blocks), rounds)
        rounds -= size
        distances = estimate(_resample(bins, fit, size, rng), near=fit).ks
        # Equal counts must tie, despite rounding.
        as_far = np.append(as_far, distances[np.isfinite(distances)] >= fit.ks[0] * (1 - 1e-6))
        if as_far.sum() >= ENOUGH_AS_FAR:
            used = int(np.flatnonzero(as_far)[ENOUGH_AS_FAR - 1]) + 1
            return ENOUGH_AS_FAR / used, used
    return (1 + as_far.sum()) / (1 + as_far.size), as_far.size


def _edges(bins: Bins, fit: Estimates, resolution_hours: float | None) -> np.ndarray:
    """Quantiles of the fit, over the time that was observed, that split none of the data's bins."""
    observed = 1 - _survival(bins.upper[-1], fit, bins.floor) if bins.playing[-1] > 0 else 1.0
    hazards = _hazard(bins.floor, fit) - np.log1p(-observed * EDGE_SHARES)
    edges = np.exp(fit.log_scale + np.log(hazards) / fit.shape)
    if resolution_hours is not None:
        return np.unique(bin_number(edges, resolution_hours)) * resolution_hours
    wide = bins.lower < bins.upper
    lower, upper = np.append(bins.lower[wide], np.inf), np.append(bins.upper[wide], np.inf)
    holder = np.searchsorted(upper, edges)
    return np.unique(np.where(lower[holder] < edges, upper[holder], edges))


def _resample(bins: Bins, fit: Estimates, rounds: int, rng: np.random.Generator) -> Bins:
    """As many games as rounds, each drawn from `fit` with the size and censoring of `bins`."""
    times = bins.lower, bins.seen, bins.upper
    at_lower, at_seen, at_upper = (_survival(t, fit, bins.floor) for t in times)
    censoring = _censoring_hazard(bins)
    watched = np.cumprod(np.append(1.0, 1 - censoring[:-1]))
    finishing = watched * (at_lower - at_seen + (1 - censoring) * (at_seen - at_upper))
    chances = np.append(finishing, watched * censoring * at_seen).clip(min=0)
    players = round((bins.finished + bins.playing).sum())
    counts = rng.multinomial(players, chances / chances.sum(), rounds).astype(float)
    finished, playing = (half.ravel() for half in np.hsplit(counts, 2))
    lower, seen, upper = (np.tile(t, rounds) for t in times)
    starts = np.arange(rounds + 1) * bins.lower.size
    return Bins(starts, lower, upper, finished, playing, seen, bins.floor)


def _censoring_hazard(bins: Bins) -> np.ndarray:
    """The chance that a player who reaches a bin's `seen` is last seen there."""
    width, players = bins.upper - bins.lower, bins.finished + bins.playing
    before = np.divide(bins.seen - bins.lower, width, out=np.ones(width.size), where=width > 0)
    at_risk = players[::-1].cumsum()[::-1] - before * bins.finished
    hazard = np.divide(bins.playing, at_risk, out=np.zeros(width.size), where=bins.playing > 0)
    last = np.flatnonzero(players)[-1]
    hazard[last if bins.playing[last] > 0 else -1] = 1  # Observation ends here.
    return hazard


def _survival(hours: np.ndarray, fit: Estimates, floor_hours: float) -> np.ndarray:
    return np.exp(_hazard(floor_hours, fit) - _hazard(hours, fit))


def _hazard(hours: np.ndarray | float, fit: Estimates) -> np.ndarray:
    with np.errstate(over="ignore"):
        return (hours / np.exp(fit.log_scale[0])) ** fit.shape[0]
