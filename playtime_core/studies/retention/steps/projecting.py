"""Retention beyond the log's end, by three curves that are first tried on held-out days."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from playtime_core.retention.cohorts import Visits
from playtime_core.retention.curves import MODELS, RetentionCurve, fit_shares
from playtime_core.studies.remembering import remembered

LEAST_PLAYERS, LEAST_DAYS, MOST_DAYS = 30, 8, 365
PARTS = 200
NAMES = {"sbg": "beta-geometric", "weibull": "Weibull", "power": "power law"}


class Counts(NamedTuple):
    """Players followed and retained, by random part of the players and by day from 1."""

    players: np.ndarray
    retained: np.ndarray

    @property
    def days(self) -> int:
        return self.players.shape[1]

    @property
    def are_enough(self) -> bool:
        first_half = self.retained[:, : self.days // 2].sum()
        return bool(self.days >= LEAST_DAYS and first_half >= LEAST_PLAYERS)


class Projection(NamedTuple):
    """`models` has a row each, the best on held-out days first, and `curves` a row for each day."""

    models: pd.DataFrame
    curves: pd.DataFrame
    fits: dict[str, RetentionCurve]


def daily_counts(visits: Visits, *, seed: int) -> Counts:
    """Up to the last day that LEAST_PLAYERS have reached."""
    part = np.random.default_rng(seed).permutation(len(visits.names)) % PARTS
    players, retained = visits.counts(part, np.arange(1, MOST_DAYS + 1))
    enough = players.sum(axis=0) >= LEAST_PLAYERS
    return Counts(players[:, enough], retained[:, enough])


@remembered
def project(counts: Counts, *, to_day: int, resamples: int, seed: int) -> Projection:
    """Judge each model on the later half of the days, then fit it to all, on resampled players too.

    `error` is the mean miss of a held-out day's share, weighted by its players. A model is `behind`
    if its error is clearly above the best one's. The band spans the intervals of all the others.
    """
    days, ahead = np.arange(1, counts.days + 1), np.arange(max(to_day, counts.days) + 1)
    early, parts = days <= counts.days // 2, len(counts.players)
    drawn = np.random.default_rng(seed).multinomial(parts, [1 / parts] * parts, resamples)
    weights = np.vstack([np.ones(parts), drawn])  # The first is the data as it is.
    players = weights @ counts.players
    shares = weights @ counts.retained / np.maximum(players, 1)

    def fitted(model: str, used: np.ndarray) -> list[RetentionCurve]:
        first = fit_shares(model, days[used], shares[0, used], players[0, used])
        pairs = zip(shares[1:, used], players[1:, used], strict=True)
        return [first, *(fit_shares(model, days[used], *pair, near=first) for pair in pairs)]

    fits, errors, paths = {}, {}, {}
    for model in MODELS:
        forecasts = np.array([curve.predict(days) for curve in fitted(model, early)])
        errors[model] = np.average(abs(forecasts - shares)[:, ~early], 1, players[:, ~early] + 1e-9)
        fits[model] = (curves := fitted(model, days > 0))[0]
        paths[model] = np.array([curve.predict(ahead) for curve in curves])

    order = sorted(MODELS, key=lambda model: errors[model][0])
    models = pd.DataFrame(
        {"model": NAMES[model]}
        | _with_limits("error", _centred(errors[model]))
        | {"behind": np.quantile((errors[model] - errors[order[0]])[1:], 0.025) > 0}
        | _with_limits("share", paths[model][:, to_day])
        | _with_limits("days_of_play", paths[model][:, : to_day + 1].sum(axis=1))
        | fits[model].parameters
        for model in order
    )
    open_ = [model for model, behind in zip(order, models["behind"], strict=True) if not behind]
    limits = np.vstack([np.quantile(paths[model][1:], [0.025, 0.975], axis=0) for model in open_])
    table = pd.DataFrame({"day": ahead, "observed": pd.Series(shares[0], days).reindex(ahead)})
    table = table.assign(**{NAMES[model]: paths[model][0] for model in order})
    return Projection(
        models, table.assign(low=limits.min(axis=0), high=limits.max(axis=0))[1:], fits
    )


def band(models: pd.DataFrame, column: str) -> tuple[float, float, float]:
    """The best model's figure, and the span of the intervals of all that are not behind."""
    open_ = models[~models["behind"]]
    return models[column].iloc[0], open_[f"{column}_low"].min(), open_[f"{column}_high"].max()


def _centred(errors: np.ndarray) -> np.ndarray:
    """Resampling adds noise, and so inflates every miss. Keep the spread, around the miss seen."""
    return np.append(errors[0], errors[1:] + errors[0] - np.median(errors[1:])).clip(0)


def _with_limits(name: str, values: np.ndarray) -> dict[str, float]:
    low, high = np.quantile(values[1:], [0.025, 0.975])
    return {name: values[0], f"{name}_low": low, f"{name}_high": high}
