"""How well the models did on rolling dates. A resample draws players, each with all their dates."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve

from playtime_core.risk.cohorts import Cohort
from playtime_core.risk.dates import Dates
from playtime_core.risk.model import MODELS, Name
from playtime_core.risk.ranking import TOP_SHARE, measures_by_place, roc_areas
from playtime_core.risk.rolling import Backtest, HeldOut
from playtime_core.stats import LIMITS, wilson

MEASURES = ("roc_auc", "pr_auc", "lift", "hits", "brier", "overshoot")
DRIFT_STANDARD_ERRORS = 2.5  # One of four sound forecasts misses by more in 5 % of logs.


class Contest(NamedTuple):
    """`models` has a row a model. `differences` has `model` minus `against`, by `measure`."""

    models: pd.DataFrame
    differences: pd.DataFrame

    @property
    def simplest(self) -> Name:
        """The simplest model that no other leads in ROC area by a whole interval."""
        gaps = self.differences.query("measure == 'roc_auc'")
        behind = {*gaps["against"][gaps["low"] > 0], *gaps["model"][gaps["high"] < 0]}
        return next(name for name in MODELS if name not in behind)


def judge(tested: HeldOut, *, resamples: int, seed: int) -> Contest:
    """Score each model, with 95 % intervals over resamples that all the models share.

    A list is ranked within its date, so the areas and the lift are means over dates. `hits` counts
    the absent among the `flagged`, the top tenth of each date; ties are taken in proportion.
    `overshoot` is the mean probability less the share who were absent.
    """
    scores, absent = tested.scores, tested.absent
    names, errors = list(scores), tested.probabilities.to_numpy() - absent[:, None]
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
        means = (np.average(loss, axis=0, weights=weights) for loss in (errors**2, errors))
        return np.column_stack([np.mean(ranking, axis=0), hits, *means])

    values = measure(np.ones(len(absent)))
    draws = np.array(list(map(measure, _weights(scores.index, resamples, seed))))
    low, high = np.nanquantile(draws, LIMITS, axis=0)
    models = pd.DataFrame(index=pd.Index(names, name="model"))
    for k, name in enumerate(MEASURES):
        models[[name, f"{name}_low", f"{name}_high"]] = np.c_[values[:, k], low[:, k], high[:, k]]
    differences = []
    for k, name in enumerate(MEASURES):
        for a, b in combinations(range(len(names)), 2):
            limits = np.nanquantile(draws[:, b, k] - draws[:, a, k], LIMITS)
            differences.append((names[b], names[a], name, values[b, k] - values[a, k], *limits))
    columns = ["model", "against", "measure", "difference", "low", "high"]
    models = models.assign(flagged=flagged, absent_share=absent.mean())
    return Contest(models, pd.DataFrame(differences, columns=columns))


def ranking_curves(tested: HeldOut, *, points: int = 50) -> pd.DataFrame:
    """Follow each model's list down in equal steps, as the mean over the dates.

    Ties are taken in proportion.
    """
    curves, share = [], np.arange(1, points + 1) / points
    for day in map(tested.on, tested.dates):
        rate = day.absent.mean()
        for name, scores in day.scores.items():
            alarms, found, _ = roc_curve(day.absent, scores)
            reached = rate * found + (1 - rate) * alarms
            recall = np.interp(share, reached, found)
            curve = {
                "model": name,
                "share_contacted": share,
                "false_alarm_rate": np.interp(share, reached, alarms),
                "recall": recall,
                "precision": rate * recall / share,
                "lift": recall / share,
            }
            curves.append(pd.DataFrame(curve))
    return (
        pd.concat(curves).groupby(["model", "share_contacted"], sort=False, as_index=False).mean()
    )


def calibration(tested: HeldOut, *, bins: int = 10, resamples: int, seed: int) -> pd.DataFrame:
    """Set the `predicted` beside the observed `rate` of absence, in groups of similar forecasts."""
    tables = []
    for name, forecast in tested.probabilities.items():
        groups = (forecast.rank(method="min") - 1) * bins // len(forecast)
        table = rates(tested.absent, groups, resamples=resamples, seed=seed)
        tables.append(table.assign(model=name, predicted=forecast.groupby(groups.values).mean()))
    columns = ["model", "players", "predicted", "rate", "rate_low", "rate_high"]
    return pd.concat(tables, ignore_index=True)[columns]


def by_date(
    known: dict[Dates, Cohort], test: Backtest, ranking: Name, *, tolerance: float
) -> pd.DataFrame:
    """A row for each earlier date: its `use`, the share absent, and the ranking model's forecast.

    `period` is the window's start, and `change` is from the first date's share. A reported date
    has `drifted` if the forecast misses by more than `tolerance`, and than chance would make it.
    """
    rows = []
    for dates, cohort in known.items():
        use, predicted, area = "learning", np.nan, np.nan
        if test.later is not None and dates.as_of in test.forecasts.dates:
            use, own = "reported", test.forecasts.on(dates.as_of)
            predicted = own.probabilities[ranking].mean()
            area = float(roc_areas(own.scores[ranking].to_numpy(), own.absent))
        absent = cohort.absent
        rows.append((dates.start, dates.as_of, use, len(absent), absent.mean(), predicted, area))
    columns = ["period", "as_of", "use", "players", "absent_share", "predicted_share", "roc_auc"]
    table = pd.DataFrame(rows, columns=columns)
    share = table["predicted_share"]
    standard_error = np.sqrt(share * (1 - share) / table["players"])
    allowed = np.maximum(tolerance, DRIFT_STANDARD_ERRORS * standard_error)
    return table.assign(
        allowed_miss=allowed,
        change=table["absent_share"] - table["absent_share"].iloc[0],
        drifted=(share - table["absent_share"]).abs() > allowed,
    )


def rule_rates(test: Backtest) -> pd.DataFrame:
    """The last tested tree's rules, with their rates in `training` and on the `later` date."""
    model = test.last.model
    table = pd.DataFrame(
        [(leaf.rule, leaf.probability) for leaf in model.tree],
        pd.RangeIndex(1, len(model.tree) + 1, name="number"),
        ["rule", "probability"],
    )
    for name, cohort in {"training": test.last.training, "later": test.later}.items():
        if cohort is not None:
            numbers = pd.Series(model.rule_numbers(model.features(cohort)), cohort.features.index)
            found = rates(cohort.absent, numbers, resamples=200, seed=0).reindex(table.index)
            found = found.fillna({"players": 0}).astype({"players": int})
            table = table.join(found.add_prefix(f"{name}_"))
    return table


def rates(absent: np.ndarray, groups: pd.Series, *, resamples: int, seed: int) -> pd.DataFrame:
    """Give each group's `rate` of absence. `groups` is indexed by player.

    Where Wilson's limit is wider it is used, as resamples cannot move a rate of 0 or 100 %.
    """
    counts = pd.Series(absent).groupby(groups.to_numpy()).agg(gone="sum", players="size")
    table = counts[["players"]].assign(**wilson(counts["gone"], counts["players"]))
    table.columns = ["players", "rate", "rate_low", "rate_high"]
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
