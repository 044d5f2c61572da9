"""Use the models as an analyst would have: on one date after another, knowing only the past."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from playtime_core.reading.excluded_players import without_ids
from playtime_core.reading.options import EventOptions
from playtime_core.risk.cohorts import Cohort
from playtime_core.risk.dates import Dates
from playtime_core.risk.earlier_cohorts import latest, obstacle
from playtime_core.risk.fitting import Fit, fit_model
from playtime_core.risk.model import READING, Model, Name
from playtime_core.risk.tree import FOLDS

JUDGED_DATES = 4  # At most: the latest that can be tested.
Trials = list[tuple[Fit, Dates, Cohort]]


@dataclass(frozen=True)
class HeldOut:
    """Forecasts for players whom the models had not learnt from: a row a player and `as_of`.

    The `scores` that rank, and the `probabilities` of absence, have a column for each model.
    """

    scores: pd.DataFrame
    probabilities: pd.DataFrame
    absent: np.ndarray
    as_of: np.ndarray

    @property
    def dates(self) -> list[pd.Timestamp]:
        return list(pd.DatetimeIndex(np.unique(self.as_of)))

    def on(self, day: pd.Timestamp) -> Self:
        rows = self.as_of == day.to_datetime64()
        return replace(self, **{name: part[rows] for name, part in vars(self).items()})


@dataclass(frozen=True)
class Backtest:
    """The `forecasts` that are reported, and that choose the model.

    `today` has learnt from all that is known. `last` is the fit for the latest tested date, and
    `later` that date's players. With no date to test on, the forecasts come from cross-validation.
    `sorted_by` has the features that the one-line rule took in those tests, each once.
    """

    forecasts: HeldOut
    today: Fit
    last: Fit
    later: Cohort | None
    sorted_by: list[str]

    def model(
        self, ranking: Name, *, cautions: Sequence[str] = (), reading: Mapping[str, Any] = {}
    ) -> Model:
        """Today's models, but with the last tested tree, whose rules have a later date behind them.

        It keeps the `cautions`, and those options of `read_events` that suit a newer log.
        """
        today, last = self.today.model, self.last.model
        options = {
            name: value
            for name, value in reading.items()
            if name in READING and value != EventOptions.model_fields[name].default
        }
        if "exclude_players" in options:
            options["exclude_players"] = without_ids(options["exclude_players"])
        changes = {"tree": last.tree, "events": sorted({*today.events, *last.events})}
        return Model.model_validate(
            dict(today) | changes | {"ranking": ranking, "cautions": cautions, "reading": options}
        )


def backtest(
    known: dict[Dates, Cohort], *, max_leaves: int = 12, max_players: int = 50_000, seed: int = 0
) -> Backtest:
    """Forecast each date from the dates before it, whose horizons have ended by then."""

    def fit(cohorts: dict[Dates, Cohort]) -> Fit:
        used = latest(cohorts)
        excess = max(1, sum(map(len, used.values())) / max_players)
        drawn = {day: rows.sample(int(len(rows) / excess), seed=seed) for day, rows in used.items()}
        return fit_model(drawn, max_leaves=max_leaves, seed=seed)

    today, items = fit(known), list(known.items())
    testable = [
        (past, dates, cohort)
        for place, (dates, cohort) in enumerate(items)
        if cohort.absent.any() and not obstacle(past := dict(items[:place]), dates)
    ]
    if trials := [(fit(past), dates, cohort) for past, dates, cohort in testable[-JUDGED_DATES:]]:
        last, _, later = trials[-1]
        return Backtest(_test(trials), today, last, later, _features(trials))
    dates, rows = items[-1][0], today.training
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=seed)
    trials = [
        (fit({dates: rows.take(train)}), dates, rows.take(test))
        for train, test in folds.split(rows.absent, rows.absent)
    ]
    tested = _test(trials)  # Folds may pick different rules, so probabilities must rank.
    tested = replace(tested, scores=tested.probabilities)
    return Backtest(tested, today, today, None, _features(trials))


def _features(trials: Trials) -> list[str]:
    return list(dict.fromkeys(fit.model.rule.feature for fit, _, _ in trials))


def _test(trials: Trials) -> HeldOut:
    predicted = [fit.model.predict(fit.model.features(cohort)) for fit, _, cohort in trials]
    scores, probabilities = map(pd.concat, zip(*predicted, strict=True))
    absent = np.concatenate([cohort.absent for _, _, cohort in trials])
    as_of = [np.full(len(rows), dates.as_of.to_datetime64()) for _, dates, rows in trials]
    return HeldOut(scores, probabilities, absent, np.concatenate(as_of))
