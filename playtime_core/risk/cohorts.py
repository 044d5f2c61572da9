"""The players of one window: what they did in it and before it, and whether they came back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from playtime_core.log import DAY, EventLog
from playtime_core.risk.dates import Dates, days_not_whole

_DAILY = ["last_seen", "events", "progress", "hours"]
HALF_LIVES_DAYS = {"recent_activity": 7, "long_term_activity": 28}


@dataclass(frozen=True, repr=False)
class Cohort:
    """A window's players, in the order of their ids.

    `counts` (sparse, players × `events`) and `features` know nothing of the days after it.
    `absent` is true for those who then stayed away; where that is not known, for nobody. No model
    learns from the `events_with_ids`, as it could not keep their names.
    """

    events: pd.Index
    counts: sparse.csr_matrix
    features: pd.DataFrame
    absent: np.ndarray
    events_with_ids: frozenset[str] = frozenset()

    def __len__(self) -> int:
        return len(self.features)

    def __repr__(self) -> str:
        return f"<Cohort of {len(self):,} players, {self.absent.sum():,} of them absent>"

    def counts_of(self, events: Sequence[str]) -> sparse.csr_matrix:
        """Give the columns of these events. One that the cohort lacks counts zero."""
        padded = sparse.hstack([self.counts, sparse.csr_matrix((len(self), 1))], format="csr")
        return padded[:, self.events.get_indexer(events)].sorted_indices()

    def event_shares(self) -> pd.Series:
        """Give each event's share of all that the cohort did."""
        totals = self.counts.sum(axis=0).A1
        return pd.Series(totals / totals.sum(), self.events)

    def nameable(self) -> np.ndarray:
        """The positions of the events that a model may name: all, if each name holds an id."""
        places = np.flatnonzero(~self.events.isin(self.events_with_ids))
        return places if len(places) else np.arange(len(self.events))

    def take(self, rows: np.ndarray) -> Self:
        """Keep the players at these positions."""
        kept = {"counts": self.counts[rows], "features": self.features.iloc[rows]}
        return replace(self, **kept, absent=self.absent[rows])

    def sample(self, most: int, *, seed: int) -> Self:
        """Draw at most so many, without regard to their outcomes."""
        return self.take(np.sort(np.random.default_rng(seed).permutation(len(self))[:most]))


def window_cohort(log: EventLog, dates: Dates, *, outcomes: bool = False) -> Cohort:
    """Gather those active in the window. Only `outcomes` reads a day after `dates.as_of`."""
    players, names = log.player_ids, log.event_names
    counts = log.counts_between(dates.start, dates.as_of + DAY)
    rows = np.flatnonzero(counts.getnnz(axis=1))
    counts, age = counts[rows], _age(log.daily, dates)
    lost = (dates.as_of - pd.DatetimeIndex(days_not_whole(log))).days.to_numpy()
    features = _history(log.daily, dates, rows, lost).assign(event_types=counts.getnnz(axis=1))
    features = features.set_axis(players[rows].rename("player"))
    absent = np.zeros(len(rows), bool)
    if outcomes:
        after = (age < 0) & (age >= (dates.as_of - dates.until).days)
        absent = ~np.isin(rows, log.daily["player"].cat.codes[after])
    used = np.flatnonzero(counts.getnnz(axis=0))
    private = log.events_with_ids if outcomes else frozenset()
    return Cohort(names[used], counts[:, used], features, absent, private)


def count_gone(log: EventLog, dates: Dates) -> int:
    """Count the players who were seen before the window, and not in it."""
    age, player = _age(log.daily, dates), log.daily["player"]
    return player[age >= 0].nunique() - player[(age >= 0) & (age < dates.window_days)].nunique()


def count_absent(log: EventLog, earlier: Iterable[Dates]) -> pd.DataFrame:
    """By `as_of`: all the `players` of each window, and how many were `absent` in its horizon."""
    rows, codes = {}, log.daily["player"].cat.codes.to_numpy()
    for dates in earlier:
        age = _age(log.daily, dates)
        played = np.unique(codes[(age >= 0) & (age < dates.window_days)])
        back = codes[(age < 0) & (age >= (dates.as_of - dates.until).days)]
        rows[dates.as_of] = len(played), np.count_nonzero(~np.isin(played, back))
    return pd.DataFrame(rows.values(), pd.Index(rows, name="as_of"), ["players", "absent"])


def stack(cohorts: Sequence[Cohort]) -> Cohort:
    """Put several dates' cohorts one under another. A player may then have several rows."""
    events = pd.Index(sorted({event for cohort in cohorts for event in cohort.events}))
    return Cohort(
        events,
        sparse.vstack([cohort.counts_of(events) for cohort in cohorts], format="csr"),
        pd.concat([cohort.features for cohort in cohorts]),
        np.concatenate([cohort.absent for cohort in cohorts]),
        frozenset().union(*(cohort.events_with_ids for cohort in cohorts)),
    )


def _age(table: pd.DataFrame, dates: Dates) -> np.ndarray:
    """Days from each row to `as_of`: 0 on that day, and negative after it."""
    days = table["period"].to_numpy("datetime64[ns]").view(np.int64) // DAY.value
    return dates.as_of.value // DAY.value - days


def _history(
    activity: pd.DataFrame, dates: Dates, players: np.ndarray, lost: np.ndarray
) -> pd.DataFrame:
    """Give a row for each of these players' codes, from their days of play.

    Activity is the share of days played, where a day's weight halves with each half-life. As a
    share of the days that the log covers, it does not grow with the log's length. The usual gap is
    the mean from one day of play to the next, or the window's length after a single day. The `lost`
    days, given by their ages, count neither as activity nor as days away.
    """
    codes, ages = activity["player"].cat.codes, _age(activity, dates)
    used = (ages >= 0) & codes.isin(players)
    days = activity.loc[used, activity.columns.intersection(_DAILY)]
    days = days.assign(player=codes[used], age=ages[used])
    age, length = days["age"], dates.window_days
    ever = days.groupby("player")
    window = days.assign(aged=age * days["events"])[age < length].groupby("player")
    events = window["events"].sum()
    away, tenure, played = ever["age"].min(), ever["age"].max(), ever.size()
    usual_gap = ((tenure - away) / (played - 1)).fillna(length)
    away -= np.searchsorted(np.sort(lost[lost >= 0]), away)
    before = age.between(length, 2 * length - 1).groupby(days["player"]).sum()
    table = pd.DataFrame(
        {
            "last_seen": window["last_seen"].max(),
            "days_since_last_seen": away,
            "days_since_first_seen": tenure,
            "active_days": window.size(),
            "active_days_in_the_window_before": before,
            "usual_gap_in_days": usual_gap.round(1),
            "usual_gaps_since_last_seen": (away / usual_gap).round(1),
            "total_events": events.astype(float),
            "trend": 1 - 2 * (window["aged"].sum() / events + 0.5) / length,
            "progress": window["progress"].max(),
        }
    )
    logged = np.setdiff1d(np.arange(dates.log_days), lost)
    for name, half_life in HALF_LIVES_DAYS.items():
        weights = (0.5 ** (age / half_life) * age.isin(logged)).groupby(days["player"]).sum()
        table[name] = (weights / np.sum(0.5 ** (logged / half_life))).round(3)
    if "hours" in days and (hours := window["hours"].sum()).any():
        table["hours_played"] = hours.round(1)
    return table.drop(columns=[] if table["progress"].notna().any() else "progress")
