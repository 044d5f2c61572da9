"""How well the models did on rolling dates. A resample draws players, each with all their dates."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from playtime_core.engagement.absence_scores import (
    LIMITS,
    TOP_SHARE,
    Contest,
    absence_rates,
    contest_of,
    measures_by_place,
    ranking_curves,
)
from playtime_core.risk.model import MODELS, Name
from playtime_core.risk.rolling import HeldOut

MEASURES = ("roc_auc", "pr_auc", "lift", "hits", "brier", "overshoot")


def judge(tested: HeldOut, *, resamples: int, seed: int) -> Contest:
    """Score each model, with 95 % intervals over resamples that all the models share.

    A list is ranked within its date, so the areas and the lift are means over dates. `hits` counts
    the absent among the `flagged`, the top tenth of each date; ties are taken in proportion.
    `overshoot` is the mean probability less the share who were absent.
    """
    scores, absent = tested.forecast.scores, tested.absent
    names, errors = list(scores), tested.forecast.probabilities.to_numpy() - absent[:, None]
    dates = [np.flatnonzero(tested.as_of == day) for day in np.unique(tested.as_of)]
    places = [
        [np.unique(-scores[name].to_numpy()[rows], return_inverse=True)[1] for name in names]
        for rows in dates
    ]
    flagged = TOP_SHARE * len(absent)

    def measure(weights: np.ndarray) -> np.ndarray:
        ranking, gone = [], []
        for rows, ranks in zip(dates, places, strict=True):
            sides = weights[rows] * absent[rows], weights[rows] * ~absent[rows]
            if all(side.any() for side in sides):
                counts = ([np.bincount(place, side) for side in sides] for place in ranks)
                ranking.append([measures_by_place(*pair) for pair in counts])
                gone.append(sides[0].sum())
        if not ranking:
            return np.full((len(names), len(MEASURES)), np.nan)
        hits = flagged * (gone @ np.array(ranking)[:, :, 2]) / weights.sum()
        means = (np.average(one, axis=0, weights=weights) for one in (errors**2, errors))
        return np.column_stack([np.mean(ranking, axis=0), hits, *means])

    values = measure(np.ones(len(absent)))
    draws = np.array(list(map(measure, _weights(scores.index, resamples, seed))))
    contest = contest_of(names, MEASURES, values, draws)
    return replace(
        contest, models=contest.models.assign(flagged=flagged, absent_share=absent.mean())
    )


def choose_model(contest: Contest) -> Name:
    """The simplest model that no other leads in ROC area by a whole interval."""
    gaps = contest.differences.query("measure == 'roc_auc'")
    behind = {*gaps["against"][gaps["low"] > 0], *gaps["model"][gaps["high"] < 0]}
    return next(name for name in MODELS if name not in behind)


def curves(tested: HeldOut, *, points: int = 50) -> pd.DataFrame:
    """`ranking_curves`, as the mean over the dates."""
    dates = [tested.on([day]) for day in tested.dates]
    each = pd.concat(ranking_curves(one.forecast, one.absent, points=points) for one in dates)
    return each.groupby(["model", "share_contacted"], sort=False, as_index=False).mean()


def calibration(tested: HeldOut, *, bins: int = 10, resamples: int, seed: int) -> pd.DataFrame:
    """Set the `predicted` beside the observed `rate` of absence, in groups of similar forecasts."""
    tables = []
    for name, forecast in tested.forecast.probabilities.items():
        groups = (forecast.rank(method="min") - 1) * bins // len(forecast)
        table = rates(tested.absent, groups, resamples=resamples, seed=seed)
        tables.append(table.assign(model=name, predicted=forecast.groupby(groups.values).mean()))
    columns = ["model", "players", "predicted", "rate", "rate_low", "rate_high"]
    return pd.concat(tables, ignore_index=True)[columns]


def rates(absent: np.ndarray, groups: pd.Series, *, resamples: int, seed: int) -> pd.DataFrame:
    """Give each group's `rate` of absence. `groups` is indexed by player.

    Where Wilson's limit is wider it is used, as resamples cannot move a rate of 0 or 100 %.
    """
    table = absence_rates(absent, groups.to_numpy())
    if groups.index.is_unique:
        return table
    place = table.index.get_indexer(groups)
    with np.errstate(invalid="ignore"):  # A resample may miss a small group.
        draws = [
            np.bincount(place, weights * absent) / np.bincount(place, weights)
            for weights in _weights(groups.index, resamples, seed)
        ]
    low, high = np.nanquantile(draws, LIMITS, axis=0)
    return table.assign(
        rate_low=np.fmin(table["rate_low"], low), rate_high=np.fmax(table["rate_high"], high)
    )


def _weights(players: pd.Index, resamples: int, seed: int) -> Iterator[np.ndarray]:
    """How often each row's player is drawn."""
    codes, ids = pd.factorize(players)
    rng = np.random.default_rng(seed)
    for _ in range(resamples):
        yield np.bincount(rng.integers(len(ids), size=len(ids)), minlength=len(ids))[codes]
