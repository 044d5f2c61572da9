"""The paper's cohorts from a log in one call, for scripts. The notebooks make them step by step."""

from dataclasses import dataclass
from itertools import pairwise

from playtime_core.engagement.cohorts import Cohort
from playtime_core.engagement.labels import label_engagement
from playtime_core.engagement.periods import choose_periods, describe_periods
from playtime_core.log import EventLog


@dataclass(frozen=True)
class Study:
    """The `training` and the `later` cohort. `note` says why either is None."""

    training: Cohort | None
    later: Cohort | None
    note: str

    def label_obstacle(self, pair: str = "training") -> str:
        """Say why the paper's models cannot use this pair of periods; nothing if they can."""
        cohort = getattr(self, pair)
        return self.note if cohort is None else cohort.obstacle(2 if pair == "training" else 1)


def prepare_study(
    log: EventLog,
    *,
    training_period: str | None = None,
    last_period: str | None = None,
    tolerance: float = 0.1,
) -> Study:
    """Choose the periods as `choose_periods` does, and label their players."""
    starts, note, _ = choose_periods(
        describe_periods(log, tolerance=tolerance),
        training_period=training_period,
        last_period=last_period,
    )
    activity, cohorts = log.activity.set_index(["period", "player"]), []
    for period, following in pairwise(starts):
        totals, progress = activity.loc[period, "events"], activity.loc[period, "progress"]
        labels = label_engagement(totals, activity.loc[following, "events"])
        cohorts.append(Cohort.of(log.counts(period), labels, activity=totals, progress=progress))
    training, later, *_ = *cohorts, None, None
    return Study(training, later, note)
