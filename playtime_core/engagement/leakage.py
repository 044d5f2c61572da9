"""What happens to the paper's experiments when progress is read a period too late."""

from dataclasses import replace

import pandas as pd
from scipy import sparse

from playtime_core.data.reading import EventLog
from playtime_core.engagement.cohorts import Cohort
from playtime_core.engagement.metrics import score_trials
from playtime_core.engagement.protocol import PaperProtocol
from playtime_core.engagement.study import prepare_study
from playtime_core.engagement.variants import PROGRESS


def progress_leak(log: EventLog, protocol: PaperProtocol, *, resamples: int) -> pd.DataFrame:
    """Give three-class accuracy by `evaluation` when training reads progress on time, and late.

    The log needs progress and three whole periods. The tree sees each player's total of events
    and their progress. Read late, progress is that at the end of the period to be predicted. In
    the later period it is read on time, as it must be when the model is used.
    """
    study = prepare_study(log)
    training, later = (_totals_only(cohort) for cohort in study.cohorts().values())
    late = later.features["progress"]  # The later cohort's own period is the one predicted.
    leaky = replace(training, features=training.features.assign(progress=late))
    rows = []
    for reading, cohort in {"progress read on time": training, "progress read late": leaky}.items():
        evaluations = {
            "cross-validation": [protocol.cross_validate(cohort)],
            "later period": protocol.test_later(cohort, later)["balanced"],
        }
        for evaluation, trials in evaluations.items():
            scores = score_trials(trials, resamples=resamples, seed=protocol.seed)
            found = scores.get(PROGRESS)
            rows.append({"evaluation": evaluation, "model": reading, **found})
    return pd.DataFrame(rows)


def _totals_only(cohort: Cohort) -> Cohort:
    totals = sparse.csr_matrix(cohort.features[["total_events"]].to_numpy(dtype=float))
    return replace(cohort, events=pd.Index(["all events"]), counts=totals)
