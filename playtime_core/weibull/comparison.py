"""The playtime principle against rival families, under one likelihood."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from playtime_core.errors import InputError
from playtime_core.weibull.bins import Bins, check_whole, checked_floor, to_bins
from playtime_core.weibull.families import RIVALS
from playtime_core.weibull.fitting import chosen_games, game_seed
from playtime_core.weibull.likelihood import FITTED, NO_MAXIMUM, OUTCOMES, estimate
from playtime_core.weibull.rivals import MIXTURES, Likelihood, Rivals
from playtime_core.weibull.rows import Playtimes, each_game

PARAMETERS = {"Weibull": 2} | {name: family.parameters for name, family in RIVALS.items()}
PARAMETERS |= dict.fromkeys(MIXTURES, 5)
ALL_FAMILIES = tuple(PARAMETERS)
FAMILIES = tuple(name for name in ALL_FAMILIES if PARAMETERS[name] <= 2)


def compare_families(
    data: Playtimes,
    *,
    games: Iterable | None = None,
    resolution_hours: float | None = None,
    floor_hours: float | None = None,
    families: Iterable[str] | None = None,
    folds: int | None = None,
    random_state: int = 0,
) -> pd.DataFrame:
    """Compare the Weibull with rival families by AIC, and by the likelihood of held-out players.

    The paper assumes its family. Here each maximises the likelihood of `fit_weibull`, with the
    same weights, bins, censoring and floor. The cost follows a game's distinct values, not its
    players; a game with many is first fitted on pooled bins, which leaves a step or two on them
    all. A rival's limits count as its members, so a mixture with no sound second component (see
    `fit_mixture`) scores as one component.

    Args:
        data, resolution_hours, floor_hours: As in `fit_games`.
        games: Names, or a table from `fit_games` for its fitted games. By default, the games that
            `fit_games(data)` fits.
        families: By default "Weibull", "lognormal", "gamma", "log-logistic" and "exponential".
            `ALL_FAMILIES` adds "generalised gamma", "Burr XII", "two Weibulls" and
            "two lognormals".
        folds: Split each game's players at random into this many parts, and score each part under
            fits to the others.
        random_state: Seeds the mixtures' starts and, with the game's name, its split.

    Returns:
        A row for each game and family: `game`, `family`, `log_likelihood`, `aic`, `delta_aic`
        (above the game's lowest), `best` (True for one family a game) and `status` ("ok", or why
        the row has no figures). With `folds`, also `held_out_gain` (the held-out log-likelihood
        above the Weibull's, in nats a player) and `held_out_error` (its standard error over
        players). Those two are blank if a fold has no fit. The error leaves out the variation
        between splits. In a small game, one held-out outlier can make a flexible family's gain
        hugely negative, or -inf.
    """
    chosen, floor = _checked_families(families), checked_floor(floor_hours)
    check_whole("random_state", random_state, 0)
    if folds is not None:
        check_whole("folds", folds, 2)
    names = chosen_games(data, games)
    results = Parallel(prefer="threads")(
        delayed(_compare)(
            to_bins(rows, resolution_hours=resolution_hours, floor_hours=floor),
            chosen,
            folds,
            game_seed(random_state, name),
        )
        for name, rows in zip(names, each_game(data, names), strict=True)
    )
    outcome = np.array([outcome for outcome, _ in results], int)[:, None]
    figures = np.reshape([figures for _, figures in results], (-1, 3, len(chosen)))
    log_likelihood, gain, error = figures.swapaxes(0, 1)
    fitted = np.isfinite(log_likelihood)
    aic = 2 * np.array([PARAMETERS[name] for name in chosen]) - 2 * log_likelihood
    ranked = np.where(fitted, aic, np.inf)
    columns = {
        "log_likelihood": log_likelihood,
        "aic": aic,
        "delta_aic": aic - ranked.min(axis=1, keepdims=True),
        "best": fitted & (np.arange(len(chosen)) == ranked.argmin(axis=1, keepdims=True)),
        "status": OUTCOMES[np.where(~fitted & (outcome == FITTED), NO_MAXIMUM, outcome)],
    }
    if folds:
        columns |= {"held_out_gain": gain, "held_out_error": error}
    index = pd.MultiIndex.from_product([names, chosen], names=["game", "family"])
    return pd.DataFrame({name: x.ravel() for name, x in columns.items()}, index).reset_index()


def _checked_families(families: Iterable[str] | None) -> list[str]:
    if families is None:
        return list(FAMILIES)
    many = isinstance(families, Iterable) and not isinstance(families, str)
    chosen: list = list(families) if many else [families]
    if not (chosen and all(name in ALL_FAMILIES for name in chosen)):
        raise InputError(f"families is {chosen!r}. Give one or more of {ALL_FAMILIES}.")
    return list(dict.fromkeys(chosen))


def _compare(
    bins: Bins, families: list[str], folds: int | None, seed: list[int]
) -> tuple[int, np.ndarray]:
    """The Weibull's outcome, and rows of log-likelihoods, held-out gains and their errors."""
    weibull, figures = estimate(bins), np.full((3, len(families)), np.nan)
    if weibull.outcome[0] == FITTED:
        rivals = Rivals(bins, weibull, seed[0])
        figures[0] = [rivals.fit(name).log_likelihood for name in families]
        if folds:
            figures[1:] = np.where(
                np.isnan(figures[0]), np.nan, _held_out(bins, rivals, families, folds, seed)
            )
    return weibull.outcome[0], figures


@np.errstate(all="ignore")
def _held_out(
    bins: Bins, whole: Rivals, families: list[str], folds: int, seed: list[int]
) -> np.ndarray:
    """The mean, over players, of each family's gain on the Weibull, and its standard error."""
    gains, counts = [], []
    for training, held in _split(bins, folds, np.random.default_rng(seed)):
        weibull = estimate(training)
        if weibull.outcome[0] != FITTED:
            return np.full((2, len(families)), np.nan)
        rivals, likelihood = Rivals(training, weibull, seed[0], whole), Likelihood(held)
        scores = np.array([likelihood.scores(rivals.fit(name)) for name in ("Weibull", *families)])
        gains.append(scores[1:] - scores[0])
        counts.append(likelihood.players)
    gain, players = np.hstack(gains), np.hstack(counts)
    mean = np.average(gain, axis=1, weights=players)
    variance = np.average((gain - mean[:, None]) ** 2, axis=1, weights=players)
    return np.array([mean, np.sqrt(variance / (players.sum() - 1))])


def _split(bins: Bins, folds: int, rng: np.random.Generator) -> Iterator[tuple[Bins, Bins]]:
    """Deal each player to a fold, and give each fold's training and held-out players.

    What is left of a fractional count goes to one fold, as a player would.
    """
    counts, even = np.array([bins.finished, bins.playing]), np.full(folds, 1 / folds)
    rest, whole = np.modf(counts)
    dealt = rng.multinomial(whole.astype(np.int64), even)
    dealt = dealt + rest[..., None] * rng.multinomial(1, even, counts.shape)
    for held in np.moveaxis(dealt, 2, 0):
        yield _with_counts(bins, counts - held), _with_counts(bins, held)


def _with_counts(bins: Bins, counts: np.ndarray) -> Bins:
    kept = counts.any(axis=0)
    columns = (column[kept] for column in (bins.lower, bins.upper, *counts, bins.seen))
    lower, upper, finished, playing, seen = columns
    return Bins(np.array([0, kept.sum()]), lower, upper, finished, playing, seen, bins.floor)
