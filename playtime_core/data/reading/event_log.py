"""What `read_events` gives, and the tables by player and by day that follow from it."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

DAYS_PER_MASK = 63


@dataclass(frozen=True)
class EventLog:
    """An aggregated event log. Times are on the wall clock of the zone it was read in.

    table: player, period (its start), event, count.
    activity: player, period, first_seen, last_seen, active_days, events, trend (the mean position
        of the player's events, from -1 at the period's start to +1 at its end), progress (the
        greatest), and hours if the log has sessions' ends or durations.
    periods: period, end, for every period from the first to the last.
    account: outcome, rows, examples. The rows read are the sum of all other outcomes. An
        outcome with no rows is a note, such as of files passed over, and is also warned of.

    The other fields are the package's own, and empty where the log has no such thing: the days of
    each row of `activity` as bits, each player's group, and the tables of `session_totals`.
    """

    table: pd.DataFrame
    activity: pd.DataFrame
    periods: pd.DataFrame
    account: pd.DataFrame
    _day_bits: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    _groups: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    _session_days: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    _session_lengths: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    _session_account: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)

    @cached_property
    def players(self) -> pd.DataFrame:
        """A row for each player: first_seen, last_seen and active_days.

        Where the log has sessions, also their number and their hours. Where it was read with a
        `group`, also the player's first group, `in_group_since` when, and `in_several_groups`.
        """
        table = self.activity.groupby("player", observed=True).agg(
            first_seen=("first_seen", "min"), last_seen=("last_seen", "max")
        )
        table["active_days"] = days_played(self).groupby("player", observed=True).size()
        if len(self._session_days):
            totals = self._session_days.groupby("player", observed=False)[["sessions", "hours"]]
            table = table.join(totals.sum().astype({"sessions": np.int64}))
        if len(self._groups):
            table = table.join(self._groups.set_index("player"))
            table["group"] = table["group"].astype(object).where(table["group"].notna(), None)
        return table.set_axis(pd.Index(table.index.astype(str), name="player"))


def days_played(log: EventLog) -> pd.DataFrame:
    """The `player`, `period` and `last_seen` that the log's activity would have if read by days.

    The time of day in `last_seen` is right on a player's last day, and a stand-in before it.
    """
    activity, bits = log.activity, log._day_bits
    opens = day_numbers(activity["period"])
    cycle, rows, days = DAYS_PER_MASK * bits.shape[1], [], []
    for i, name in enumerate(bits):
        row, mask = np.arange(len(activity)), bits[name].to_numpy()[activity.index]
        while (left := mask != 0).any():
            row, mask = row[left], mask[left]
            bit = np.bitwise_count((mask & -mask) - 1).astype(np.int32)
            rows.append(row)
            days.append(opens[row] + (DAYS_PER_MASK * i + bit - opens[row]) % cycle)
            mask = mask & (mask - 1)
    row, last = np.concatenate(rows), activity["last_seen"].to_numpy()
    day = (np.concatenate(days) * np.int64(86_400 * 10**9)).view("datetime64[ns]")
    clock = last - last.astype("datetime64[D]")
    table = pd.DataFrame(
        {
            "player": activity["player"].array.take(row),
            "period": day,
            "last_seen": day + clock[row],
        },
        copy=False,
    )
    if (log.periods["period"] != log.periods["period"].dt.normalize()).any():  # Days are split.
        return table.sort_values("last_seen").drop_duplicates(["player", "period"], keep="last")
    return table


def day_numbers(times: pd.Series) -> np.ndarray:
    """Days since 1970."""
    return times.to_numpy().astype("datetime64[D]").astype(np.int32)
