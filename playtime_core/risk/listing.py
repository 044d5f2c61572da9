"""The list of players at risk on one day."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from playtime_core.log import DAY, EventLog
from playtime_core.reading.players import risk_list
from playtime_core.reading.source import plain_name
from playtime_core.risk.cohorts import count_gone, window_cohort
from playtime_core.risk.dates import Dates
from playtime_core.risk.drift import differences
from playtime_core.risk.holding_out import detectable_effect, risk_bands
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
        said = [
            f"As of {dates.as_of:%Y-%m-%d}, the list has the {len(self.table):,} who played since "
            f"{dates.start:%Y-%m-%d}. The model expects {self.table['probability'].sum():,.0f} of "
            f"them to stay away from {dates.as_of + DAY:%Y-%m-%d} to {dates.until:%Y-%m-%d}."
        ]
        if self.gone:
            said.append(f"Gone before that window, and not listed: {self.gone:,}.")
        if risk_list.GROUP in self.table:
            sizes = self.table[risk_list.GROUP].value_counts()
            said.append(
                f"Make the offer to the {sizes[risk_list.OFFER]:,} in the group “offer”, and not "
                f"to the {sizes[risk_list.CONTROL]:,} in “control”. Four times in five, a test of "
                "this size can detect a change of about "
                f"{100 * detectable_effect(self.table):.1f} points in the share who come back."
            )
        return " ".join(said)


def rank_players(log: EventLog, model: Model, dates: Dates) -> RiskList:
    """Order by the ranking model. Boosting breaks its ties, and then the players' ids."""
    log = log.until(dates.as_of)
    cohort = window_cohort(log, dates)
    features, last_seen = model.features(cohort), cohort.features["last_seen"].to_numpy()
    cautions, gone = differences(model, log, cohort, dates), count_gone(log, dates)
    del cohort  # Its counts are large, and so are the features and the list.
    scores, probabilities = model.predict(features)
    order = np.lexsort((-scores[BOOSTING], -scores[model.ranking]))
    players, numbers = features.index[order], model.rule_numbers(features)[order]
    why = reasons(model, features, scores[model.ranking].to_numpy())[order]
    del features
    table = pd.DataFrame(
        {
            "rank": np.arange(1, len(order) + 1),
            "player": players,
            "probability": probabilities[model.ranking].to_numpy()[order],
            "rule_number": numbers,
            "rule": pd.Index([leaf.rule for leaf in model.tree])[numbers - 1],
            "boosting_probability": probabilities[BOOSTING].to_numpy()[order],
            "period": dates.start,
            "as_of": dates.as_of,
            "horizon_end": dates.until,
            "last_seen": last_seen[order],
            "reason": why,
        }
    )
    table[risk_list.BAND] = risk_bands(len(table))
    table[risk_list.HORIZON] = risk_list.horizon_text(dates.as_of + DAY, dates.until)
    taken = [*table.columns, risk_list.GROUP, risk_list.PLANNED_SHARE, "game"]
    who = _who_they_are(log, taken).loc[players].set_axis(table.index)
    return RiskList(pd.concat([table, who], axis="columns"), dates, gone, cautions)


def _who_they_are(log: EventLog, taken: list[str]) -> pd.DataFrame:
    """By player: what they have paid, less refunds, and the latest value of each attribute."""
    table = pd.DataFrame(index=log.player_ids)
    if log.currency is not None:
        sums = log.money.payments.groupby("player")[["purchases", "refunds"]].sum()
        paid = sums.sum(axis="columns").reindex(range(len(table)), fill_value=0.0)
        table["paid_so_far"] = paid.round(6).to_numpy()
    in_use = {plain_name(name) for name in [*taken, *table.columns]}
    latest = log.attributes_on(log.timeline.last_played.max() - log.timeline.day_0.min())
    for name, values in latest.items():
        column = f"{name}_attribute" if plain_name(name) in in_use else name
        table[column] = values.to_numpy()
    return table
