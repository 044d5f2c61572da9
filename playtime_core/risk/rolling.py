"""Use the models as an analyst would have: on one date after another, knowing only the past."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from playtime_core.engagement.absence_scores import Forecast
from playtime_core.engagement.absence_tree import FOLDS
from playtime_core.engagement.cohorts import Cohort
from playtime_core.engagement.sampling import natural_sample
from playtime_core.risk.dates import Dates
from playtime_core.risk.fitting import Fit, fit_model
from playtime_core.risk.known import Cohorts, latest, obstacle

JUDGED_DATES = 4  # At most: the latest that can be tested.


@dataclass(frozen=True)
class HeldOut:
    """Forecasts for players whom the models had not learnt from: a row a player and `as_of`."""

    forecast: Forecast
    absent: np.ndarray
    as_of: np.ndarray

    @property
    def dates(self) -> list[pd.Timestamp]:
        return list(pd.DatetimeIndex(np.unique(self.as_of)))

    def on(self, dates: list[pd.Timestamp]) -> Self:
        rows = pd.DatetimeIndex(self.as_of).isin(dates)
        forecast = Forecast(self.forecast.scores[rows], self.forecast.probabilities[rows])
        return replace(self, forecast=forecast, absent=self.absent[rows], as_of=self.as_of[rows])


@dataclass(frozen=True)
class Backtest:
    """The forecasts to `report`, which also choose the model.

    `today` has learnt from all that is known. `last` is the fit for the latest tested date, and
    `later` that date's players. With no date to test on, `report` comes from cross-validation.
    `sorted_by` has the features that the one-line rule took in those tests, each once.
    """

    report: HeldOut
    today: Fit
    last: Fit
    later: Cohort | None
    sorted_by: list[str]


def backtest(
    known: Cohorts, *, max_leaves: int = 12, max_players: int = 50_000, seed: int = 0
) -> Backtest:
    """Forecast each date from the dates before it, whose horizons have ended by then."""

    def fit(cohorts: Cohorts) -> Fit:
        used = latest(cohorts)
        excess = max(1, sum(map(len, used.values())) / max_players)
        drawn = {
            dates: natural_sample(cohort, max_players=int(len(cohort) / excess), seed=seed)
            for dates, cohort in used.items()
        }
        return fit_model(drawn, max_leaves=max_leaves, seed=seed)

    today, items = fit(known), list(known.items())
    testable = [
        (past, dates, cohort)
        for place, (dates, cohort) in enumerate(items)
        if cohort.absent.any() and not obstacle(past := dict(items[:place]), dates)
    ]
    trials = [(fit(past), dates, cohort) for past, dates, cohort in testable[-JUDGED_DATES:]]
    if not trials:
        dates, rows = items[-1][0], today.training
        folds = StratifiedKFold(FOLDS, shuffle=True, random_state=seed)
        trials = [
            (fit({dates: rows.take(train)}), dates, rows.take(test))
            for train, test in folds.split(rows.absent, rows.absent)
        ]
        tested = _test(trials)  # Folds may pick different rules, so probabilities must rank.
        forecast = Forecast(tested.forecast.probabilities, tested.forecast.probabilities)
        return Backtest(replace(tested, forecast=forecast), today, today, None, _features(trials))
    last, _, later = trials[-1]
    return Backtest(_test(trials), today, last, later, _features(trials))


def _features(trials: list[tuple[Fit, Dates, Cohort]]) -> list[str]:
    return list(dict.fromkeys(fit.model.rule.feature for fit, _, _ in trials))


def _test(trials: list[tuple[Fit, Dates, Cohort]]) -> HeldOut:
    predicted = [fit.model.predict(fit.model.features(cohort)) for fit, _, cohort in trials]
    return HeldOut(
        Forecast(*map(pd.concat, zip(*predicted, strict=True))),
        np.concatenate([cohort.absent for _, _, cohort in trials]),
        np.concatenate([np.full(len(rows), one.as_of.to_datetime64()) for _, one, rows in trials]),
    )
