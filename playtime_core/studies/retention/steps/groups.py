"""The players of a test, their outcomes over equal times, and the sizes of its groups."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.stats import chisquare

from playtime_core.data.reading.event_log import EventLog, day_numbers
from playtime_core.data.reading.player_table import PlayerTable
from playtime_core.errors import InputError
from playtime_core.retention.groups import group_order
from playtime_core.studies.retention.steps.arrivals import Followed
from playtime_core.studies.retention.steps.lengths import has_hours

FIRST_DAYS = 7
MOST_GROUPS, OTHERS = 12, "(all others)"
UNEVEN = 0.01


@dataclass(frozen=True)
class Test:
    """`players` has the column `group`, then the outcomes. `account` tells who is left out."""

    name: str
    players: pd.DataFrame
    group: str
    control: str | None
    randomised: bool
    account: pd.DataFrame = field(default_factory=pd.DataFrame)
    in_several_groups: int = 0

    @property
    def outcomes(self) -> list[str]:
        return list(self.players.columns[1:])


def from_log(
    test: Test,
    log: EventLog,
    followed: Followed,
    listed: PlayerTable | None,
    *,
    days: Sequence[int],
) -> Test:
    """Give the log's players their outcomes, and their group from the log or from `listed`.

    Existing players belong in a randomised test. Elsewhere they would favour the older group.
    """
    table = outcomes(log, followed, days=days, new_only=not test.randomised)
    labels = listed.table if listed else log.players[["group"]].set_axis([test.group], axis=1)
    group, rows = labels.columns[0], {"in the log": len(log.players)}
    if listed and labels.index.name != "player":
        raise InputError("The table of players has no obvious column of ids. Name it player.")
    if listed and not labels.index.isin(log.players.index).any():
        raise InputError(
            "No id in the table of players is in the log. Write them alike: 007 is not 7."
        )
    rows["not new, or first seen after the last whole day"] = len(log.players) - len(table)
    rows["in the table, but not in the log"] = (~labels.index.isin(log.players.index)).sum()
    players = labels.reindex(table.index).join(table, rsuffix="_in_log")
    account = pd.DataFrame({"outcome": list(rows), "rows": list(rows.values())}).query("rows > 0")
    several = 0 if listed else log.players["in_several_groups"][players.index].sum()
    account = pd.concat([listed.account, account], ignore_index=True) if listed else account
    return replace(test, players=players, group=group, account=account, in_several_groups=several)


def outcomes(
    log: EventLog, followed: Followed, *, days: Sequence[int], new_only: bool
) -> pd.DataFrame:
    """Retention on `days`, and the first week's sessions and hours; blank where not yet known."""
    visits = followed.new if new_only else followed.everyone
    table = pd.DataFrame(index=pd.Index(visits.names, name="player"))
    for day in sorted(set(days)):
        played = np.bincount(visits.player[visits.age == day], minlength=len(table))
        table[f"retention_{day}"] = np.where(visits.followed_days >= day, played, np.nan)
    if has_hours(log):
        daily = log._session_days
        ids, codes = daily["player"].cat.categories, daily["player"].cat.codes
        position = visits.names.get_indexer(ids)[codes]
        first_day = np.append(visits.first_day, 0)[position]
        early = (position >= 0) & (day_numbers(daily["day"]) - first_day < FIRST_DAYS)
        for name in ("sessions", "hours"):
            total = np.bincount(position[early], daily[name][early], len(table))
            known = visits.followed_days >= FIRST_DAYS - 1
            table[f"{name}_in_first_week"] = np.where(known, total, np.nan)
    return table.dropna(axis="columns", how="all")


def obstacle(test: Test, *, planned_shares: Sequence[float]) -> str:
    """Why the groups cannot be compared, or ""."""
    try:
        sizes(test, planned_shares=planned_shares)
    except InputError as error:
        return str(error)
    if not test.outcomes:
        return "There is nothing to compare: no outcome is known yet for any player."
    return ""


def grouped(test: Test) -> pd.DataFrame:
    """The players who have a group. All but the largest groups, and the control, are joined."""
    players = test.players.dropna(subset=test.group)
    labels = players[test.group]
    largest = labels.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    if len(largest) <= MOST_GROUPS:
        return players
    named = labels.isin([*largest[: MOST_GROUPS - 1], test.control])
    return players.assign(**{test.group: labels.where(named, OTHERS)})


def sizes(test: Test, *, planned_shares: Sequence[float]) -> pd.DataFrame:
    """Each group's players and share, the control first, with Pearson's test against the plan."""
    labels = test.players[test.group]
    names = group_order(labels, test.control)
    if len(planned_shares) not in (0, len(names)):
        raise InputError(
            f"planned_shares has {len(planned_shares)} values for {len(names):,} groups. Give one "
            "for each: the control first, then the others by name."
        )
    players, planned = labels.value_counts()[names].to_numpy(), planned_shares or [1] * len(names)
    table = pd.DataFrame({"group": names, "players": players, "share": players / players.sum()})
    table["planned_share"] = np.divide(planned, sum(planned))
    p_value = chisquare(players, table["planned_share"] * players.sum()).pvalue
    return table.assign(p_value=p_value, randomised=test.randomised, game=test.name)
