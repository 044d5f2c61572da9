"""Tables that describe the archetypes of a fitted model."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from playtime_core.archetypes.checks import check_count, game_parameters
from playtime_core.archetypes.divergence import (
    kernel_between,
    positive_numbers,
    skl_kernel,
    weibull_kl,
)
from playtime_core.archetypes.estimator import KernelArchetypes
from playtime_core.archetypes.mixture import Mixture, mixtures
from playtime_core.archetypes.projected_gradient import single_steps
from playtime_core.errors import InputError

MOST_MIXED_GAMES = 600


def archetype_table(
    model: KernelArchetypes, *, beyond_hours: Sequence[float] = (10, 35)
) -> pd.DataFrame:
    """Table II of Sifa et al. (2014) with the curves of its Fig. 5 in numbers, by archetype.

    `games` and `share` count the games whose greatest membership it is. The rest describes its
    curve, the B-weighted mixture of the games' distributions: `median_hours`; `peak_hours` (0 if
    the density only falls); the players' `share_beyond_10h` and so on; and the `shape` and
    `scale_hours` of the nearest single Weibull.
    """
    limits = positive_numbers(beyond_hours, "beyond_hours").ravel()
    rows = []
    for j, curve in enumerate(model_curves(model)):
        members = model.labels_ == j
        shape, scale_hours = curve.nearest_weibull()
        rows.append(
            {
                "games": int(members.sum()),
                "share": members.mean(),
                "median_hours": curve.quantile_hours(0.5),
                "peak_hours": curve.peak_hours(),
                **{f"share_beyond_{hours:g}h": curve.survival(hours) for hours in limits},
                "shape": shape,
                "scale_hours": scale_hours,
            }
        )
    return pd.DataFrame(rows, index=pd.Index(model.names_, name="archetype"))


def archetype_curves(model: KernelArchetypes, *, hours: ArrayLike | None = None) -> pd.DataFrame:
    """Fig. 5 as a long table: `archetype`, `hours`, `density` (per hour) and `survival`.

    `hours` defaults to every quarter of an hour up to 50.
    """
    times = np.arange(1, 201) / 4 if hours is None else positive_numbers(hours, "hours").ravel()
    curves = model_curves(model)
    return pd.DataFrame(
        {
            "archetype": np.repeat(model.names_, len(times)),
            "hours": np.tile(times, len(curves)),
            "density": np.concatenate([curve.density(times) for curve in curves]),
            "survival": np.concatenate([curve.survival(times) for curve in curves]),
        }
    )


def membership_table(model: KernelArchetypes, fits: pd.DataFrame | None = None) -> pd.DataFrame:
    """Fig. 6 as a table by game: its `archetype`, and its membership under each archetype's name.

    It covers the model's own games, or else those of `fits`, which may be new.
    """
    games, memberships = model_games(model), model.memberships_
    if fits is not None:
        games = game_parameters(fits)
        names = getattr(model, "feature_names_in_", None)
        rows = games.to_numpy() if names is None else games.set_axis(names, axis=1)
        memberships = np.asarray(model.transform(rows))
    table = pd.DataFrame(memberships, index=games.index, columns=model.names_)
    table.insert(0, "archetype", np.array(model.names_)[memberships.argmax(axis=1)])
    return table


def spectrum_table(model: KernelArchetypes) -> pd.DataFrame:
    """The kernel's eigenvalues, greatest first: `rank`, `eigenvalue`, `share` and `part`.

    `share` is of the absolute sum. `part` is "kept", "negligible" or "negative". Above 1,200 games
    these are the eigenvalues of the approximation by landmarks, negative ones included.
    """
    check_is_fitted(model, "memberships_")
    values = model.spectrum_
    if values is None or model.rank_ is None:
        raise InputError(
            "This model decomposed no kernel. Fit one with solver='auto' and kernel='skl' or "
            "'precomputed'."
        )
    rank = np.arange(1, len(values) + 1)
    left_out = np.where(values < -1e-12 * values[0], "negative", "negligible")
    return pd.DataFrame(
        {
            "rank": rank,
            "eigenvalue": values,
            "share": np.abs(values) / np.abs(values).sum(),
            "part": np.where(rank <= model.rank_, "kept", left_out),
        }
    )


def convergence_table(model: KernelArchetypes, *, iterations: int = 1000) -> pd.DataFrame:
    """The `rss` at each `iteration` of Algorithm 1's single steps from a random start.

    `least` is the model's own.
    """
    games = model_games(model).sort_values(["shape", "scale_hours"])
    matrix = skl_kernel(games["shape"], games["scale_hours"], v=model.v, w=model.w)
    rng = np.random.default_rng(model.random_state)
    rss = single_steps(matrix, model.n_archetypes, iterations, rng)
    return pd.DataFrame({"iteration": np.arange(iterations) + 1, "rss": rss, "least": model.rss_})


def nearest_games(model: KernelArchetypes, *, n: int = 5) -> pd.DataFrame:
    """The `n` real games nearest to each archetype under the exact kernel, nearest first.

    Columns: `archetype`, `rank`, `game`, `shape`, `scale_hours`, `similarity` (the B-weighted mean
    of the game's kernel with the archetype's games, from 0 to 1) and `membership`.
    """
    check_count("n", n)
    games, tables = model_games(model), []
    for j, weights in enumerate(model.weights_):
        used = weights > 0
        if used.sum() > MOST_MIXED_GAMES:  # A lone archetype is the mean of all games.
            ranked = np.lexsort(games.to_numpy().T)
            ranked = ranked[used[ranked]]
            used = ranked[np.linspace(0, len(ranked) - 1, MOST_MIXED_GAMES).astype(int)]
        block = kernel_between(games.to_numpy(), games.to_numpy()[used], v=model.v, w=0)
        similarity = block @ weights[used] / weights[used].sum()
        table = games.assign(similarity=similarity, membership=model.memberships_[:, j])
        tables.append(_first_games(table, -similarity, n))
        tables[-1].insert(0, "archetype", model.names_[j])
    return pd.concat(tables, ignore_index=True)


def similar_games(
    fits: pd.DataFrame, *, shape: float, scale_hours: float, n: int = 5
) -> pd.DataFrame:
    """The `n` games of `fits` most like Weibull(shape, scale_hours), nearest first.

    Columns: `rank`, `game`, `shape`, `scale_hours` and `divergence` (equation 13, in nats). To keep
    a game off its own list, pass `fits.drop(game)`.
    """
    check_count("n", n)
    games = game_parameters(fits)
    theirs = games["shape"], games["scale_hours"]
    divergence = weibull_kl(shape, scale_hours, *theirs) + weibull_kl(*theirs, shape, scale_hours)
    return _first_games(games.assign(divergence=divergence), divergence, n)


def model_games(model: KernelArchetypes) -> pd.DataFrame:
    """The games that a model was fitted to."""
    check_is_fitted(model, "memberships_")
    if model.kernel != "skl":
        raise InputError(
            f"A model with kernel={model.kernel!r} has no playtime curves. Use kernel='skl'."
        )
    return model.games_


def model_curves(model: KernelArchetypes) -> list[Mixture]:
    """The curve of each archetype."""
    return mixtures(model_games(model).to_numpy(), model.weights_)


def _first_games(games: pd.DataFrame, distance: np.ndarray, n: int) -> pd.DataFrame:
    nearest = np.lexsort([games.index.map(str), distance])[:n]
    table = games.iloc[nearest].rename_axis("game").reset_index()
    table.insert(0, "rank", np.arange(1, len(table) + 1))
    return table
