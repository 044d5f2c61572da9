"""One game's periods and cohorts, and what stands in the way of each analysis."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from playtime_core.data.reading import EventLog
from playtime_core.engagement.cohorts import Cohort, build_cohort
from playtime_core.engagement.labels import ABSENT, Ties
from playtime_core.engagement.periods import Plan, choose_periods, describe_periods
from playtime_core.engagement.sampling import label_counts, natural_sample

FEWEST_ABSENT = 10  # And as many present: fewer cannot fill the folds that size the tree.
_NEXT_STEP = {
    "training": "Try another period length, or a log with more players.",
    "later": "So only cross-validation runs.",
}


@dataclass(frozen=True)
class Study:
    """The `training` cohort, and the `later` one on the same columns. Either is None if the log
    lacks the periods for it."""

    periods: pd.DataFrame
    plan: Plan
    training: Cohort | None
    later: Cohort | None

    def cohorts(self) -> dict[str, Cohort]:
        """Give the cohorts that exist, as "training" and "later"."""
        both = {"training": self.training, "later": self.later}
        return {name: cohort for name, cohort in both.items() if cohort is not None}

    def sampled(self, *, max_players: int, seed: int) -> Self:
        """Give the study with at most `max_players`, drawn at random, in each cohort."""
        drawn: dict[str, Any] = {
            pair: natural_sample(cohort, max_players=max_players, seed=seed)
            for pair, cohort in self.cohorts().items()
        }
        return replace(self, **drawn)

    def count_outcomes(self) -> pd.DataFrame:
        """Count the `players` of each `label`, absent ones too, in each `pair` of periods."""
        return pd.DataFrame(
            {
                "pair": pair,
                "periods": "{:%Y-%m-%d} → {:%Y-%m-%d}".format(*getattr(self.plan, pair)),
                "label": label,
                "players": (cohort.labels == label).sum(),
            }
            for pair, cohort in self.cohorts().items()
            for label in ("decreasing", "stable", "increasing", ABSENT)
        )

    def absence_drift(self, *, tolerance: float, predicted: float = np.nan) -> pd.DataFrame:
        """Follow the `absent_share` from the training pair to the latest whole one.

        A `period` has `drifted` if its `change` from training is beyond `tolerance`. So has the
        later one if it is that far from the share `predicted` for it: players' habits can move
        while the rate stays put.
        """
        first, second = self.plan.training or (None, None)
        since = self.periods["period"].between(first, self.plan.latest, inclusive="left")
        used = self.periods[since].dropna(subset="retention")
        table = used[["period"]].assign(absent_share=1 - used["retention"])
        table["change"] = table["absent_share"] - table["absent_share"].iloc[0]
        table["predicted_share"] = np.where(table["period"] == second, predicted, np.nan)
        missed = (table["predicted_share"] - table["absent_share"]).abs() > tolerance
        return table.assign(drifted=missed | (table["change"].abs() > tolerance))

    def label_obstacle(self, pair: str = "training") -> str:
        """Say why the paper's models cannot use this pair of periods; nothing if they can."""
        if pair not in self.cohorts():
            return self.plan.note
        counts = label_counts(self.cohorts()[pair])
        needed = 2 if pair == "training" else 1
        if counts.min() >= needed:
            return ""
        return (
            f"The {pair} periods have too few {counts.idxmin()} players ({counts.min()}) for a "
            f"balanced sample, which needs {needed} of each label. {_NEXT_STEP[pair]}"
        )

    def absence_obstacle(self, pair: str = "training") -> str:
        """Say why the absence models cannot use this pair of periods; nothing if they can."""
        if pair not in self.cohorts():
            return self.plan.note
        absent = self.cohorts()[pair].absent
        needed = FEWEST_ABSENT if pair == "training" else 1
        if min(absent.sum(), (~absent).sum()) >= needed:
            return ""
        return (
            f"In the {pair} periods, {absent.sum():,} of {len(absent):,} players are absent next "
            f"period. The models need at least {needed} absent and {needed} present. "
            f"{_NEXT_STEP[pair]}"
        )


def prepare_study(
    log: EventLog,
    *,
    training_period: str | None = None,
    last_period: str | None = None,
    tolerance: float = 0.1,
    ties: Ties = "min",
) -> Study:
    """Choose the periods (see `describe_periods` and `choose_periods`) and build their cohorts."""
    periods = describe_periods(log, tolerance=tolerance)
    plan = choose_periods(periods, training_period=training_period, last_period=last_period)
    if plan.training is None:
        return Study(periods, plan, None, None)
    training = build_cohort(log, *plan.training, ties=ties)
    later = (
        build_cohort(log, *plan.later, events=training.events, ties=ties) if plan.later else None
    )
    return Study(periods, plan, training, later)
