"""The players of a test, their outcomes over equal times, and the sizes of its groups."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency, chisquare

from playtime_core.errors import InputError
from playtime_core.log import EventLog, Timeline, day_numbers
from playtime_core.reading.players.player_table import PlayerTable
from playtime_core.retention.baseline import group_order
from playtime_core.retention.groups import count_comparisons
from playtime_core.retention.sessions import describe_sessions

FIRST_DAYS = 7
MOST_GROUPS = 12  # A page joins any beyond these.
UNEVEN, LACK_GAP = 0.01, 0.02
HOURS = "hours_in_first_week"


@dataclass(frozen=True)
class Test:
    """`players` has the column `group`, then the outcomes. `account` tells who is left out.

    Where they differ by group, `untimed` has the shares of sessions with no usable length, and
    `unlogged` those of a table's players who are not in the log.
    """

    name: str
    players: pd.DataFrame
    group: str
    control: str | None
    randomised: bool
    account: pd.DataFrame = field(default_factory=pd.DataFrame)
    in_several_groups: int = 0
    doubts: Sequence[str] = ()
    untimed: dict[str, float] = field(default_factory=dict)
    unlogged: dict[str, float] = field(default_factory=dict)

    @property
    def outcomes(self) -> list[str]:
        return list(self.players.columns[1:])

    def obstacle(self, planned_shares: Sequence[float] = ()) -> str:
        """Why the groups cannot be compared, or ""."""
        if self.players.empty:
            return (
                "No player is known to be new. Set new_from or installed; or randomised, if chance "
                "made the groups."
            )
        try:
            labels = self.players[self.group]
            sizes = group_sizes(labels, control=self.control, planned_shares=planned_shares)
            count_comparisons(min(len(sizes), MOST_GROUPS), len(self.outcomes))
        except InputError as error:
            return str(error)
        none = "There is nothing to compare: no outcome is known yet for any player."
        return "" if self.outcomes else none


def from_log(
    test: Test,
    log: EventLog,
    listed: PlayerTable | None,
    *,
    days: Sequence[int],
) -> Test:
    """Give the log's players their outcomes, and their group from the log or from `listed`.

    A player is followed from the first row that has their group. Existing players belong in a
    randomised test. Elsewhere they would favour the older group.
    """
    timeline = log.timeline
    if listed:
        labels = _ids_checked(listed, log)
    else:
        labels = log.players[["group"]].set_axis([test.group], axis=1)
        since = log.players["in_group_since"].fillna(log.players["first_seen"])
        timeline = timeline.starting_on(day_numbers(since))
    who = timeline.has_arrived & (timeline.new | test.randomised)
    table, group = outcomes(log, timeline, who, days=days), labels.columns[0]
    logged = labels.index.isin(log.players.index)
    rows = {
        "in the log": len(log.players),
        "not new, or first seen after the last whole day": len(log.players) - len(table),
        "in the table, but not in the log": (~logged).sum(),
    }
    account = pd.DataFrame({"outcome": list(rows), "rows": list(rows.values())}).query("rows > 0")
    # All of a table's players count in its own outcomes, and in the groups' sizes.
    table = table.rename(columns={name: f"{name}_in_log" for name in labels})
    players = labels.join(table, how="outer" if listed else "right")
    untimed = _untimed(log, players[group]) if describe_sessions(log) else {}
    return replace(
        test,
        players=players.drop(columns=[HOURS] * bool(untimed), errors="ignore"),
        group=group,
        account=pd.concat([listed.account, account], ignore_index=True) if listed else account,
        in_several_groups=0 if listed else log.players["in_several_groups"][players.index].sum(),
        untimed=untimed,
        unlogged=_if_uneven(labels[group], ~logged, np.ones(len(labels))),
    )


def outcomes(
    log: EventLog, timeline: Timeline, who: np.ndarray, *, days: Sequence[int]
) -> pd.DataFrame:
    """Retention on `days`, and the first week's sessions and hours; blank where not yet known."""
    table = pd.DataFrame(index=timeline.ids.rename("player"))
    for day in sorted(set(days)):
        table[f"retention_{day}"] = timeline.retained(day)
    if describe_sessions(log):
        daily = log.session_totals.by_day
        early = daily[(daily["day"] - timeline.day_0[daily["player"]]).between(0, FIRST_DAYS - 1)]
        known = timeline.is_logged(0, FIRST_DAYS - 1)
        for name in ("sessions", "hours"):
            total = np.bincount(early["player"], early[name], len(table))
            table[f"{name}_in_first_week"] = np.where(known, total, np.nan)
    return table[who].dropna(axis="columns", how="all")


def _ids_checked(listed: PlayerTable, log: EventLog) -> pd.DataFrame:
    if listed.table.index.name != "player":
        raise InputError("The table of players has no obvious column of ids. Name it player.")
    if not listed.table.index.isin(log.players.index).any():
        raise InputError(
            "No id in the table of players is in the log. Write them alike: 007 is not 7."
        )
    return listed.table


def _untimed(log: EventLog, labels: pd.Series) -> dict[str, float]:
    sums = log.session_totals.by_day.groupby("player")[["sessions", "measured"]].sum()
    own, (sessions, measured) = labels.reindex(log.player_ids[sums.index]), sums.to_numpy().T
    return _if_uneven(own, sessions - measured, sessions)


def _if_uneven(labels: pd.Series, lacking: np.ndarray, of: np.ndarray) -> dict[str, float]:
    """The share that each group lacks, if those differ by over LACK_GAP and by more than chance."""
    counts = pd.DataFrame({"lacking": lacking, "rest": of - lacking})
    counts = counts.groupby(labels.to_numpy()).sum()
    shares = counts["lacking"] / counts.sum(axis=1)
    differ = shares.max() - shares.min() > LACK_GAP and chi2_contingency(counts).pvalue < UNEVEN
    return shares.to_dict() if differ else {}


def check_plan(control: str | None, planned_shares: Sequence[float]) -> None:
    if control is None and len(set(planned_shares)) > 1:
        raise InputError(
            "planned_shares are unequal, and control is not set. Set control to the group that "
            "the first share is for. The others follow by name."
        )


def group_sizes(
    labels: pd.Series, *, control: str | None, planned_shares: Sequence[float]
) -> pd.DataFrame:
    """Each group's players and share, the baseline first, with Pearson's test against the plan."""
    names = group_order(labels, control)
    check_plan(control, planned_shares)
    if len(planned_shares) not in (0, len(names)):
        raise InputError(
            f"planned_shares has {len(planned_shares)} values for {len(names):,} groups. Give one "
            "for each: the control first, then the others by name."
        )
    players, planned = labels.value_counts()[names].to_numpy(), planned_shares or [1] * len(names)
    table = pd.DataFrame({"group": names, "players": players, "share": players / players.sum()})
    table["planned_share"] = np.divide(planned, sum(planned))
    return table.assign(p_value=chisquare(players, table["planned_share"] * players.sum()).pvalue)
