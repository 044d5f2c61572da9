"""What the players of a list did over its horizon, and an offer's effect in each band of risk."""

from collections.abc import Hashable

import pandas as pd

from playtime_core.log import EventLog
from playtime_core.reading.players.risk_list import BAND, BANDS, GROUP
from playtime_core.retention.baseline import group_order
from playtime_core.retention.groups import COLUMNS, VERDICT, compare_groups
from playtime_core.stats import ALPHA, FEWEST_PLAYERS, holm


def horizon_outcomes(
    log: EventLog, players: pd.Index, *, first_day: pd.Timestamp, last_day: pd.Timestamp
) -> pd.DataFrame:
    """By player, from the first day to the last: `came_back`, `days_played` and any `revenue`.

    Everyone gets a row. A player whom the log lacks has zeros.
    """
    days = log.days
    days = days[days["day"].between(first_day, last_day)]
    days = days.assign(days_played=days["events"] > 0)
    names = ["days_played"] if log.currency is None else ["days_played", "revenue"]
    totals = days.groupby(days["player"].astype(str))[names].sum().round(6)
    totals = totals.reindex(players, fill_value=0)
    totals.insert(0, "came_back", totals["days_played"] > 0)
    return totals.astype(float)


def count_logged_days(log: EventLog, first_day: pd.Timestamp, last_day: pd.Timestamp) -> int:
    """A day that seems to lack some players counts too, since it lacks them in both groups."""
    days = log.whole.coverage
    has_players = (days["players"] >= FEWEST_PLAYERS) & ~days.index.isin(log.covered.cut_short)
    return int((days["day"].between(first_day, last_day) & (days["whole"] | has_players)).sum())


def effects_by_band(
    players: pd.DataFrame,
    bands: pd.Series,
    *,
    group: str = GROUP,
    control: Hashable | None = None,
    random_state: int = 0,
) -> pd.DataFrame:
    """The table of `compare_groups` within each `risk_band`, the riskiest first.

    `players` has the group and the outcomes, and `bands` has the same index. The allowance is for
    the comparisons of all the bands together. A band that lacks a group is left out.
    """
    names, outcomes = group_order(players[group], control), players.columns.drop(group)
    tables = []
    for band in dict.fromkeys([*BANDS, *bands.dropna()]):
        own = players[bands.reindex(players.index) == band]
        if own[group].nunique() == len(names):
            table = compare_groups(
                own, group=group, outcomes=outcomes, control=names[0], random_state=random_state
            )
            tables.append(table.assign(**{BAND: band}))
    if not tables:
        return pd.DataFrame(columns=[BAND, *COLUMNS, *VERDICT])
    table = pd.concat(tables, ignore_index=True)
    p_adjusted = holm(table["p_value"], comparisons=table["low"].count())
    table = table.assign(p_adjusted=p_adjusted, differs=p_adjusted <= ALPHA)
    return table[[BAND, *COLUMNS, *VERDICT]]
