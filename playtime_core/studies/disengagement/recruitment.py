"""What it does to a forecast when a log's players were recruited afterwards."""

import numpy as np
import pandas as pd
from scipy.special import expit

from playtime_core.log import DAY, EventLog
from playtime_core.risk.cohorts import window_cohort
from playtime_core.risk.dates import choose_dates
from playtime_core.risk.features import absence_features
from playtime_core.risk.fitting import fit_logistic


def recruitment_effect(log: EventLog, *, window: str, as_of: str, days: int) -> pd.DataFrame:
    """Forecast absence for everyone, and then for those seen in so many `days` after the horizon.

    The model is logistic regression on all but the single events, and learns from the date before.
    """
    dates = choose_dates(log, window=window, as_of=as_of)
    played = log.days.query("events > 0")
    afterwards = played["day"].between(dates.until + DAY, dates.until + days * DAY)
    recruits = set(played.loc[afterwards, "player"])
    pair = [*dates.earlier(most=1, tolerance=0.1), dates]
    everyone = [window_cohort(log, day, outcomes=True) for day in pair]
    recruited = [
        cohort.take(np.flatnonzero(cohort.features.index.isin(recruits))) for cohort in everyone
    ]
    samples, rows = {"everyone in the log": everyone, "only those seen afterwards": recruited}, []
    for sample, (training, later) in samples.items():
        model = fit_logistic(absence_features(training, []), training.absent)
        predicted = expit(model.log_odds(absence_features(later, []))).mean()
        rows.append((dates.as_of, window, sample, len(later), predicted, later.absent.mean()))
    columns = ["as_of", "horizon", "sample", "players", "predicted_share", "absent_share"]
    return pd.DataFrame(rows, columns=columns)
