"""The models of absence, tested on dates that they did not learn from, and the one that is kept."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from playtime_core.data.reading import EventLog
from playtime_core.data.reading.periods import DAY
from playtime_core.engagement.absence_features import absence_features
from playtime_core.engagement.absence_scores import Contest, roc_areas
from playtime_core.risk import judging, rolling
from playtime_core.risk.dates import Dates
from playtime_core.risk.fitting import fit_logistic
from playtime_core.risk.known import Cohorts
from playtime_core.risk.model import RULE, Model, Name
from playtime_core.risk.rolling import Backtest
from playtime_core.risk.windows import window_cohort
from playtime_core.studies.disengagement.steps.evaluation import FOLDS, LATER
from playtime_core.studies.remembering import remembered

CHANCE = 2.5  # Standard errors. One of four sound forecasts misses by more in 5 % of logs.
RECRUITING_DAYS = 14
EVERYONE, RECRUITED = "everyone in the log", "only those seen afterwards"

backtest = remembered(rolling.backtest)


def evaluation(test: Backtest) -> str:
    """Where the reported figures come from."""
    return FOLDS if test.later is None else LATER


def model_scores(contest: Contest, test: Backtest) -> pd.DataFrame:
    """Each model's measures, their `evaluation`, and whether it `ranks` the list.

    The one-line rule's row says what it `sorted_by`.
    """
    names = contest.models["model"]
    return contest.models.assign(
        evaluation=evaluation(test),
        ranks=names == judging.choose_model(contest),
        sorted_by=np.where(names == RULE, " or ".join(test.sorted_by), ""),
    )


def by_date(known: Cohorts, test: Backtest, ranking: Name, *, tolerance: float) -> pd.DataFrame:
    """A row for each earlier date: its `use`, the share absent, and the ranking model's forecast.

    `period` is the window's start, and `change` is from the first date's share. A reported date
    has `drifted` if the forecast misses by more than `tolerance`, and than chance would make it.
    """
    tested = {day: test.report.on([day]) for day in test.report.dates if test.later is not None}
    rows = []
    for dates, cohort in known.items():
        use, predicted, area = "learning", np.nan, np.nan
        if held_out := tested.get(dates.as_of):
            use = "reported"
            predicted = held_out.forecast.probabilities[ranking].mean()
            area = float(roc_areas(held_out.forecast.scores[ranking].to_numpy(), held_out.absent))
        absent = cohort.absent
        rows.append((dates.start, dates.as_of, use, len(absent), absent.mean(), predicted, area))
    columns = ["period", "as_of", "use", "players", "absent_share", "predicted_share", "roc_auc"]
    table = pd.DataFrame(rows, columns=columns)
    share = table["predicted_share"]
    allowed = np.maximum(tolerance, CHANCE * np.sqrt(share * (1 - share) / table["players"]))
    missed = (share - table["absent_share"]).abs() > allowed
    return table.assign(
        allowed_miss=allowed,
        change=table["absent_share"] - table["absent_share"].iloc[0],
        drifted=missed & (table["use"] == "reported"),
    )


def recruitment(log: EventLog, dates: Dates) -> pd.DataFrame:
    """Forecast `dates` from the date before, as if players had been recruited after its horizon.

    The model is logistic regression on all but the single events.
    """
    days, until = log.days["day"], dates.until
    afterwards = days.between(until + DAY, until + RECRUITING_DAYS * DAY)
    recruits = set(log.days.loc[afterwards, "player"])
    pair = [*dates.earlier(most=1, tolerance=0.1), dates]
    everyone = [window_cohort(log, one, outcomes=True) for one in pair]
    recruited = [one.take(np.flatnonzero(one.features.index.isin(recruits))) for one in everyone]
    rows = []
    for sample, (training, later) in {EVERYONE: everyone, RECRUITED: recruited}.items():
        model = fit_logistic(absence_features(training, []), training.absent)
        predicted = expit(model.log_odds(absence_features(later, []))).mean()
        rows.append(
            (dates.as_of, dates.horizon, sample, len(later), predicted, later.absent.mean())
        )
    columns = ["as_of", "horizon", "sample", "players", "predicted_share", "absent_share"]
    return pd.DataFrame(rows, columns=columns)


def rules(test: Backtest) -> pd.DataFrame:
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
            rates = judging.rates(cohort.absent, numbers, resamples=200, seed=0)
            rates = rates.reindex(table.index).fillna({"players": 0}).astype({"players": int})
            table = table.join(rates.add_prefix(f"{name}_"))
    return table.reset_index()


def keep_model(
    test: Backtest, ranking: Name, *, cautions: Sequence[str], reading: Mapping[str, Any]
) -> Model:
    """Today's models, but with the last tested tree, whose rules have a later date behind them."""
    today, last = test.today.model, test.last.model
    changes = {"tree": last.tree, "events": sorted({*today.events, *last.events})}
    return Model.model_validate(
        dict(today) | changes | {"ranking": ranking, "cautions": cautions, "reading": reading}
    )
