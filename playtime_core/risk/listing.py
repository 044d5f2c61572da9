"""The list of players at risk on one day."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from playtime_core.log import DAY, EventLog
from playtime_core.risk.cohorts import count_gone, window_cohort
from playtime_core.risk.dates import Dates
from playtime_core.risk.drift import differences
from playtime_core.risk.model import BOOSTING, Model
from playtime_core.risk.reasons import reasons


@dataclass(frozen=True)
class RiskList:
    """`table` ranks the window's players. `gone` counts those who were seen only before it.

    `cautions` says how the window differs from what the model learnt on.
    """

    table: pd.DataFrame
    dates: Dates
    gone: int
    cautions: list[str]

    def __str__(self) -> str:
        dates = self.dates
        gone = f" Gone before that window, and not listed: {self.gone:,}."
        return (
            f"As of {dates.as_of:%Y-%m-%d}, the list has the {len(self.table):,} who played since "
            f"{dates.start:%Y-%m-%d}. The model expects {self.table['probability'].sum():,.0f} of "
            f"them to stay away from {dates.as_of + DAY:%Y-%m-%d} to {dates.until:%Y-%m-%d}."
            f"{gone if self.gone else ''}"
        )


def rank_players(log: EventLog, model: Model, dates: Dates) -> RiskList:
    """Order by the ranking model. Boosting breaks its ties, and then the players' ids."""
    log = log.until(dates.as_of)
    cohort = window_cohort(log, dates)
    features = model.features(cohort)
    scores, probabilities = model.predict(features)
    numbers = model.rule_numbers(features)
    table = pd.DataFrame(
        {
            "player": features.index,
            "probability": probabilities[model.ranking].to_numpy(),
            "rule_number": numbers,
            "rule": np.array([leaf.rule for leaf in model.tree], object)[numbers - 1],
            "boosting_probability": probabilities[BOOSTING].to_numpy(),
            "period": dates.start,
            "as_of": dates.as_of,
            "horizon_end": dates.until,
            "last_seen": cohort.features["last_seen"].to_numpy(),
            "reason": reasons(model, features, scores[model.ranking].to_numpy()),
        }
    ).iloc[np.lexsort((-scores[BOOSTING], -scores[model.ranking]))]
    table.insert(0, "rank", np.arange(1, len(table) + 1))
    cautions = differences(model, log, cohort, dates)
    return RiskList(table.reset_index(drop=True), dates, count_gone(log, dates), cautions)
