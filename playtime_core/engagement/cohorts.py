"""The players of one period: what they did in it, and what became of them in the next."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from playtime_core.engagement.labels import ABSENT, activity_quartile, quartile_change
from playtime_core.engagement.periods import Log

DAY = pd.Timedelta(days=1)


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
    log: Log,
    period: pd.Timestamp,
    following: pd.Timestamp | None = None,
    *,
    events: pd.Index | None = None,
) -> Cohort:
    """Gather the players of `period`, with their outcomes in `following` if it is given.

    Pass the training cohort's `events` to score a later period. Columns are then matched by name:
    an event that has gone counts zero, and a new one counts only toward the player's total.
    """
    rows = _rows(log, period)
    totals = _totals(rows)
    if events is None:
        events = pd.Index(rows["event"].unique().astype(str)).sort_values()
    features = _features(log, period, totals)
    features["event_types"] = np.bincount(
        _positions(rows["player"], totals.index), minlength=len(totals)
    )
    outcomes = pd.DataFrame(index=totals.index)
    if following is not None:
        outcomes = quartile_change(totals, _totals(_rows(log, following))).reindex(totals.index)
        outcomes["label"] = outcomes["label"].fillna(ABSENT)
    return Cohort(events, _count_matrix(rows, totals.index, events), features, outcomes)


def _rows(log: Log, period: pd.Timestamp) -> pd.DataFrame:
    table = log.table
    return table.loc[
        (table["period"] == period) & (table["count"] > 0), ["player", "event", "count"]
    ]


def _totals(rows: pd.DataFrame) -> pd.Series:
    totals = rows.groupby("player", observed=True)["count"].sum()
    return totals.set_axis(totals.index.astype(str)).sort_index()


def _positions(column: pd.Series, names: pd.Index) -> np.ndarray:
    """Give each value's position in `names`, or -1, looking up each distinct value once."""
    values = column.astype("category").cat
    return names.get_indexer(values.categories.astype(str)).astype(np.int32)[values.codes]


def _count_matrix(rows: pd.DataFrame, players: pd.Index, events: pd.Index) -> sparse.csr_matrix:
    row, column = _positions(rows["player"], players), _positions(rows["event"], events)
    known = column >= 0
    counts = rows["count"].to_numpy(dtype=float)[known]
    return sparse.csr_matrix((counts, (row[known], column[known])), (len(players), len(events)))


def _features(log: Log, period: pd.Timestamp, totals: pd.Series) -> pd.DataFrame:
    activity = log.activity[log.activity["period"] == period]
    activity = activity.set_index(activity["player"].astype(str)).reindex(totals.index)
    last_day = activity["last_seen"].max().normalize()
    return pd.DataFrame(
        {
            "total_events": totals,
            "quartile": activity_quartile(totals),
            "active_days": activity["active_days"],
            "days_since_last_seen": (last_day - activity["last_seen"].dt.normalize()) // DAY,
            "days_since_first_seen": (last_day - activity["first_seen"].dt.normalize()) // DAY,
            "trend": activity["trend"],
            "progress": activity["progress"].astype(float),
        }
    ).dropna(axis="columns", how="all")
