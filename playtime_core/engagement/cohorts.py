"""The players of one period: what they did in it, and what became of them in the next."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from playtime_core.data.reading import EventLog
from playtime_core.data.reading.periods import DAY
from playtime_core.engagement.labels import ABSENT, Ties, activity_quartile, quartile_change


@dataclass(frozen=True)
class Cohort:
    """Players active in one period, in the order of their ids.

    `counts` (sparse, players × `events`) and `features` come from that period alone. `outcomes`
    is the only part that knows the next period: each player's `label` (or "absent"), and the
    `first` and `second` quartiles behind it.
    """

    events: pd.Index
    counts: sparse.csr_matrix
    features: pd.DataFrame
    outcomes: pd.DataFrame

    def __len__(self) -> int:
        return len(self.features)

    @property
    def labels(self) -> np.ndarray:
        return self.outcomes["label"].to_numpy(dtype=str)

    @property
    def absent(self) -> np.ndarray:
        return self.labels == ABSENT

    @property
    def progress(self) -> np.ndarray | None:
        """Each player's progress, NaN where unknown, or None if the period has none at all."""
        return self.features["progress"].to_numpy() if "progress" in self.features else None

    def counts_of(self, events: Sequence[str]) -> sparse.csr_matrix:
        """Give the columns of these events. One that the cohort lacks counts zero."""
        return _match(self.counts, self.events, pd.Index(events))

    def event_shares(self) -> pd.Series:
        """Give each event's share of all that the cohort did."""
        return pd.Series(
            self.counts.sum(axis=0).A1 / self.features["total_events"].sum(), self.events
        )

    def take(self, rows: np.ndarray) -> Self:
        """Keep the players at these positions."""
        return replace(
            self,
            counts=self.counts[rows],
            features=self.features.iloc[rows],
            outcomes=self.outcomes.iloc[rows],
        )

    def labelled(self) -> Self:
        """Keep the players whom the paper labels: those who are also active in the next period."""
        return self.take(np.flatnonzero(~self.absent))


def build_cohort(
    log: EventLog,
    period: pd.Timestamp,
    following: pd.Timestamp | None = None,
    *,
    events: pd.Index | None = None,
    ties: Ties = "min",
) -> Cohort:
    """Gather the players of `period`, with their outcomes in `following` if it is given.

    Pass the training cohort's `events` to score a later period. Columns are then matched by name:
    an event that has gone counts zero, and a new one counts only toward the player's total.
    """
    players, names = log.player_ids, log.event_names
    next_totals = None if following is None else _totals(_counts(log, following), players)
    counts = _counts(log, period)
    totals = _totals(counts, players)
    counts = counts[players.get_indexer(totals.index)]
    features = _features(log, period, totals).assign(event_types=counts.getnnz(axis=1))
    if events is None:
        events = names[counts.getnnz(axis=0) > 0].sort_values()
    outcomes = _outcomes(totals, next_totals, ties)
    return Cohort(events, _match(counts, names, events), features, outcomes)


def _counts(log: EventLog, period: pd.Timestamp) -> sparse.csr_matrix:
    """Give one period's counts, for all of the log's players × all of its events."""
    return log.counts_between(period, log.periods.set_index("period")["end"][period])


def _totals(counts: sparse.csr_matrix, players: pd.Index) -> pd.Series:
    totals = pd.Series(counts.sum(axis=1).A1, players.rename("player"))
    return totals[totals > 0].sort_index()


def _match(counts: sparse.csr_matrix, names: pd.Index, events: pd.Index) -> sparse.csr_matrix:
    """Move each column from its place in `names` to its place in `events`, if it has one."""
    place = events.get_indexer(names)
    known = np.flatnonzero(place >= 0)
    moves = sparse.csr_matrix(
        (np.ones(len(known)), (known, place[known])), (len(names), len(events))
    )
    matched = counts @ moves
    matched.sort_indices()
    return matched


def _outcomes(totals: pd.Series, next_totals: pd.Series | None, ties: Ties) -> pd.DataFrame:
    if next_totals is None:
        return pd.DataFrame(index=totals.index)
    changes = quartile_change(totals, next_totals, ties=ties)
    return changes.reindex(totals.index).fillna({"label": ABSENT})


def _features(log: EventLog, period: pd.Timestamp, totals: pd.Series) -> pd.DataFrame:
    activity = log.activity[log.activity["period"] == period]
    activity = activity.set_index(activity["player"].astype(str)).reindex(totals.index)
    end = log.periods.set_index("period")["end"][period]
    last_day = end.ceil("D") - DAY  # The day of the period's last moment.
    return pd.DataFrame(
        {
            "total_events": totals,
            "quartile": activity_quartile(totals),
            "percentile": totals.rank(method="min", pct=True),
            "active_days": activity["active_days"],
            "days_since_last_seen": (last_day - activity["last_seen"].dt.normalize()) // DAY,
            "days_since_first_seen": (last_day - activity["first_seen"].dt.normalize()) // DAY,
            "trend": activity["trend"],
            "progress": activity["progress"].astype(float),
        }
    ).dropna(axis="columns", how="all")
