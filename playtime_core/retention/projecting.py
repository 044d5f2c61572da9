"""Retention beyond the log's end, by five curves that are first tried on held-out days."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from playtime_core.log import EventLog
from playtime_core.retention.chaining import chained_shares
from playtime_core.retention.curves import MODELS, RetentionCurve, fit_shares
from playtime_core.stats import LIMITS, Interval

LEAST_PLAYERS, LEAST_DAYS, MOST_DAYS = 30, 8, 365
PARTS = 200  # At least so many are resampled, if there are the players.
NAMES = {
    "sbg": "beta-geometric",
    "weibull": "Weibull",
    "power": "power law",
    "two_kinds": "two kinds",
    "plateau": "plateau",
}


class Counts(NamedTuple):
    """Players followed and retained, by day from 1, in parts of players who share a day 0."""

    players: np.ndarray
    retained: np.ndarray

    @property
    def days(self) -> int:
        return self.players.shape[1]

    @property
    def obstacle(self) -> str:
        """Why they are too few to project, or "" if they are not."""
        returns = self.retained[:, : self.days // 2].sum()
        if self.days >= LEAST_DAYS and returns >= LEAST_PLAYERS:
            return ""
        return (
            f"That needs {LEAST_PLAYERS} new players to have reached day {LEAST_DAYS} (here, day "
            f"{self.days}), and {LEAST_PLAYERS} return visits in the first half of those days "
            f"(here, {returns:,})."
        )


class Projection(NamedTuple):
    """`models` has a row each, the best on held-out days first, and `curves` a row for each day."""

    models: pd.DataFrame
    curves: pd.DataFrame
    fits: dict[str, RetentionCurve]

    def band(self, column: str) -> Interval:
        """The best model's "share" or "days_of_play", within the band."""
        return Interval(*self.models[[column, f"{column}_low", f"{column}_high"]].iloc[0])


def count_returns(log: EventLog, players: Iterable[str], *, seed: int) -> Counts:
    """Those of some rows of `log.players`, up to the last day that LEAST_PLAYERS have reached."""
    who = log.timeline.chosen(players) & log.timeline.has_arrived
    _, cohort, sizes = np.unique(log.timeline.day_0[who], return_inverse=True, return_counts=True)
    pieces = np.ceil(PARTS * sizes / who.sum()).astype(int)
    part = (pieces.cumsum() - pieces)[cohort] + np.random.default_rng(seed).integers(pieces[cohort])
    followed, retained = log.timeline.tally(who, part, np.arange(1, MOST_DAYS + 1))
    days = np.flatnonzero(followed.sum(axis=0) >= LEAST_PLAYERS).max(initial=-1) + 1
    return Counts(followed[:, :days], retained[:, :days])


def project_retention(counts: Counts, *, to_day: int, resamples: int, seed: int) -> Projection:
    """Judge each model on the later half of the days, then fit it to all, on resampled players too.

    The curves are of all the players counted, so a day that only the first cohorts have reached is
    `adjusted` for how those differ from the rest.

    `error` is the mean miss of a held-out day's share, weighted by its players. The band spans the
    95 % intervals of all the models, since the one that forecasts next week best may be the worst
    for next year. Every `_low` and `_high` is that band.
    """
    days, ahead = np.arange(1, counts.days + 1), np.arange(max(to_day, counts.days) + 1)
    early, parts = days <= counts.days // 2, len(counts.players)
    drawn = np.random.default_rng(seed).multinomial(parts, [1 / parts] * parts, resamples)
    weights = np.vstack([np.ones(parts), drawn])  # The first is the data as it is.
    players = weights @ counts.players
    shares = chained_shares(counts.players, counts.retained, weights)

    fits, errors, paths = {}, {}, {}
    for model in MODELS:
        trial = fit_shares(model, days[early], shares[0, early], players[0, early])
        errors[model] = np.average(abs(trial.predict(days) - shares[0]), 0, players[0] * ~early)
        fits[model] = fit = fit_shares(model, days, shares[0], players[0])
        pairs = zip(shares[1:], players[1:], strict=True)
        again = (fit_shares(model, days, *pair, near=fit) for pair in pairs)
        paths[model] = np.array([curve.predict(ahead) for curve in (fit, *again)])

    order = sorted(MODELS, key=errors.__getitem__)
    daily = np.array([paths[model] for model in order])  # By model, resample and day.
    models = pd.DataFrame({"model": map(NAMES.get, order), "error": map(errors.get, order)})
    for name, values in {"share": daily, "days_of_play": daily.cumsum(axis=2)}.items():
        models[name] = values[:, 0, to_day]
        models[f"{name}_low"], models[f"{name}_high"] = _span(values[:, :, to_day])
    models = models.join(pd.DataFrame(fits[model].parameters for model in order))
    observed = counts.retained.sum(axis=0) / np.maximum(players[0], 1)
    seen = pd.DataFrame({"observed": observed, "adjusted": shares[0]}, days)[players[0] > 0]
    table = pd.DataFrame({"day": ahead}).join(seen)
    table = table.assign(**{NAMES[model]: paths[model][0] for model in order})
    table["low"], table["high"] = _span(daily)
    return Projection(models, table[1:], fits)


def _span(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From the lowest model's lower limit to the highest one's upper."""
    low, high = np.quantile(values, LIMITS, axis=1)
    return low.min(axis=0), high.max(axis=0)
