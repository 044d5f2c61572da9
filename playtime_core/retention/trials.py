"""The players of a test, their outcomes over equal times, and the sizes of its groups."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency, chisquare

from playtime_core.errors import InputError
from playtime_core.log import (
    BY_DATE,
    BY_INSTALL,
    EventLog,
    Timeline,
    as_day,
    as_days,
    day_number,
    day_numbers,
)
from playtime_core.reading.players.player_table import PlayerTable
from playtime_core.reading.players.risk_list import CONTROL, Plan, as_in_log
from playtime_core.retention.baseline import group_order
from playtime_core.retention.groups import count_comparisons
from playtime_core.retention.offers import count_logged_days, horizon_outcomes
from playtime_core.retention.sessions import describe_sessions

FIRST_DAYS = 7
MOST_GROUPS = 12  # A page joins any beyond these.
UNEVEN, LACK_GAP = 0.01, 0.02
HOURS = "hours_in_first_week"
WORDING = {
    "came_back": "the share who came back",
    "days_played": "days played",
    "sessions_in_first_week": "sessions in the first week",
    HOURS: "hours in the first week",
    "paid": "the share who paid",
    "paid_in_first_week": "the share who paid in the first week",
    "revenue": "revenue per player",
    "revenue_in_first_week": "revenue in the first week",
}


@dataclass(frozen=True)
class Test:
    """`players` has the column `group`, then the outcomes. `account` tells who is left out.

    Where they differ by group, `untimed` has the shares of sessions with no usable length, and
    `unlogged` those of a table's players who should be in the log, and are not.

    `arrived` and `attributes` are for `compare_groups`, if the groups may be unlike in them.
    `began` is the day from which players are followed, if most were there before the test.

    `wording` has the words for the outcomes that we define; a table's own columns have none. Where
    only some of a log's players count, `unplaced` is the share of a randomised table's players of
    whom the log cannot tell whether they are among those.

    A list of players at risk has a `plan`. `logged_days` says how many of its horizon's days the
    log has, and is None if the list was not followed in a log.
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
    arrived: pd.Series | None = None
    attributes: pd.DataFrame | None = None
    began: pd.Timestamp | None = None
    wording: dict[str, str] = field(default_factory=dict)
    unplaced: float = 0.0
    plan: Plan | None = None
    logged_days: int | None = None

    @property
    def outcomes(self) -> list[str]:
        return list(self.players.columns[1:])

    @property
    def bands(self) -> pd.Series | None:
        """Each player's band of risk, if the test is of a list."""
        return self.plan.bands if self.plan and self.logged_days else None

    @property
    def planned_shares(self) -> list[float]:
        """Those that a list records, in the order of `group_sizes`."""
        labels, shares = self.players[self.group], self.plan.shares if self.plan else {}
        if labels.nunique() < 2 or not all(shares.get(x, 0) > 0 for x in labels.dropna().unique()):
            return []
        return [shares[name] for name in group_order(labels, self.control)]

    def obstacle(self, planned_shares: Sequence[float] = ()) -> str:
        """Why the groups cannot be compared, or ""."""
        if self.plan and self.logged_days is None and not self.outcomes:
            return "This is a list of players at risk. Give the later log too, with --events."
        if self.plan and self.plan.shares and not self.randomised:
            return (
                "This list has a hold-out. If the offer went to its group “offer” and not to "
                "“control”, set randomised to true."
            )
        if self.plan and self.logged_days == 0:
            return (
                f"The list's horizon is from {self.plan.first_day:%Y-%m-%d} to "
                f"{self.plan.last_day:%Y-%m-%d}, and the log has no whole day of it. Give a log "
                "of those days."
            )
        if self.unplaced > LACK_GAP:
            return (
                f"Only some of the log's players were chosen, and {self.unplaced:.0%} of those in "
                "the table are not in the log, so it cannot tell whether they belong. Leaving out "
                "those who stayed away can turn a gain into a loss. Count all the log's players, "
                "and keep in the table only the rows of those whom you want to compare."
            )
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


class Entries(NamedTuple):
    """Who is compared, and from when.

    `timeline` has the log's players and then any others, each with the day 0 of the comparison.
    `who` marks those who count. `began` is the day that most of them share, if they have one.
    """

    timeline: Timeline
    who: np.ndarray
    began: int | None = None


def from_log(
    test: Test,
    log: EventLog,
    listed: PlayerTable | None,
    *,
    days: Sequence[int],
    start: pd.Timestamp | None = None,
) -> Test:
    """Give the players their outcomes, and their group from the log or from `listed`.

    A randomised test counts everyone who was assigned, whether or not they came back. Elsewhere
    only new players count, since existing ones would favour the older group. `start` is the day on
    which a test began, for a log that has groups before it.

    A randomised list of players at risk is followed over its own horizon.

    Where `log` is of some players only, the others are left out of `listed` too.
    """
    not_chosen = 0
    if listed and listed.plan:
        listed = _with_ids_of(log.whole, listed, listed.plan)
        test = with_plan(test, listed)
    if listed:
        labels = _ids_checked(listed, log.whole)
        if log.whose:
            is_unplaced = ~labels.index.isin(log.whole.player_ids)
            test = replace(test, unplaced=is_unplaced.mean() if test.randomised else 0.0)
            labels = labels[labels.index.isin(log.player_ids)]
            not_chosen = len(listed.table) - len(labels)
        entries = _assigned(log.timeline, labels.index) if test.randomised else _new(log.timeline)
    else:
        labels = log.players[["group"]].set_axis([test.group], axis=1)
        entries = _seen_in_group(log, test.randomised, start)
    timeline, group = entries.timeline, labels.columns[0]
    if test.plan and test.randomised:
        first_day, last_day = test.plan.first_day, test.plan.last_day
        entries = Entries(timeline, np.ones(len(timeline.ids), bool), day_number(first_day))
        table = horizon_outcomes(log, labels.index, first_day=first_day, last_day=last_day)
        test = replace(test, logged_days=count_logged_days(log, first_day, last_day))
    else:
        table = outcomes(log, timeline, entries.who, days=days)
        table = table.join(_revenue(log, timeline, randomised=test.randomised))
        if entries.began is not None:
            table.insert(0, "came_back", _came_back(timeline))

    logged = labels.index.isin(log.player_ids)
    absent = "counted as not playing" if test.randomised else "left out of its outcomes"
    left_out = ~entries.who[: len(log.player_ids)]
    rows = {
        "in the log": len(log.whole.player_ids),
        "in the log, but not chosen": len(log.whole.player_ids) - len(log.player_ids),
        "in the table, but not among the chosen: left out": not_chosen,
        "not new, or first seen after the last whole day": left_out.sum(),
        f"in the table, but not in the log: {absent}": (~logged).sum(),
    }
    account = pd.DataFrame({"outcome": list(rows), "rows": list(rows.values())}).query("rows > 0")
    table, wording = _named_apart(table, outcome_wording(days), taken=labels.columns)
    # All of a table's players count in its own outcomes, and in the groups' sizes.
    players = labels.join(table, how="outer" if listed else "right")
    has_hours = test.logged_days is None and describe_sessions(log)
    untimed = _untimed(log, players[group]) if has_hours else {}
    if untimed:
        hours = f"{HOURS}_in_log" if HOURS in labels else HOURS
        players = players.drop(columns=hours, errors="ignore")
    test = replace(
        test,
        players=players,
        group=group,
        account=pd.concat([listed.account, account], ignore_index=True) if listed else account,
        in_several_groups=0 if listed else log.players["in_several_groups"][players.index].sum(),
        untimed=untimed,
        wording=wording,
    )
    if entries.began is not None:
        return replace(test, began=as_day(entries.began))

    test = replace(test, unlogged=_if_uneven(labels[group], ~logged, np.ones(len(labels))))
    arrived = _arrival_times(log, timeline)
    if test.randomised and _has_steady_split(players[group], arrived):
        return test
    arrived = arrived.reindex(players.index).fillna(as_day(log.covered.first))
    if test.randomised:
        return replace(test, arrived=arrived)
    # A later value than day 0's would tell that the player had stayed.
    attributes = log.attributes_on(0).set_axis(log.player_ids).drop(columns=group, errors="ignore")
    return replace(test, arrived=arrived, attributes=attributes)


def with_plan(test: Test, listed: PlayerTable) -> Test:
    """Give the test the plan of a list of players at risk. Its hold-out is the control."""
    has_control = listed.plan and CONTROL in listed.plan.shares
    return replace(
        test, plan=listed.plan, control=test.control or (CONTROL if has_control else None)
    )


def _with_ids_of(log: EventLog, listed: PlayerTable, plan: Plan) -> PlayerTable:
    ids = as_in_log(listed.table.index, log.player_ids).rename(listed.table.index.name)
    bands = plan.bands.reindex(listed.table.index).set_axis(ids)
    return replace(listed, table=listed.table.set_axis(ids), plan=replace(plan, bands=bands))


def outcome_wording(days: Sequence[int]) -> dict[str, str]:
    """The words for each outcome that a log can give, by its column."""
    return {f"retention_{day}": f"day-{day} retention" for day in days} | WORDING


def _named_apart(
    table: pd.DataFrame, wording: dict[str, str], *, taken: pd.Index
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The log's outcomes and their words, under other names where a table has `taken` theirs."""
    names = {name: f"{name}_in_log" for name in table if name in taken}
    words = {name: wording[name] for name in table if name not in taken}
    words |= {new: f"{wording[name]} in the log" for name, new in names.items()}
    return table.rename(columns=names), words


def _new(timeline: Timeline) -> Entries:
    return Entries(timeline, timeline.has_arrived & timeline.new)


def _seen_in_group(log: EventLog, randomised: bool, start: pd.Timestamp | None) -> Entries:
    """Each is followed from their first row with a group, or from `start` if that is later."""
    since = day_numbers(log.players["in_group_since"].fillna(log.players["first_seen"]))
    timeline = log.timeline.starting_on(since)
    if not randomised:
        return _new(timeline)
    if start is None:
        return Entries(timeline, timeline.has_arrived)
    first_day = day_number(start)
    were_there = (since < first_day)[log.players["group"].notna()]
    timeline = replace(timeline, day_0=np.maximum(since, first_day))
    is_shared = 2 * were_there.sum() > len(were_there)
    return Entries(timeline, timeline.has_arrived, first_day if is_shared else None)


def _assigned(timeline: Timeline, ids: pd.Index) -> Entries:
    """Everyone on a list, from the log's first day; or from their own, if most joined later.

    The day on which an existing player turns up may be the test's doing, so it is no day 0.
    """
    first_day, position = timeline.coverage.first, timeline.ids.get_indexer(ids)
    joined = timeline.new
    if timeline.evidence not in (BY_INSTALL, BY_DATE):
        joined = joined | (timeline.day_0 >= first_day + FIRST_DAYS)
    is_shared = 2 * joined[position[position >= 0]].sum() <= len(ids)
    absent = ids[position < 0]
    day_0 = np.full(len(timeline.ids) + len(absent), first_day)
    if not is_shared:
        has_own_day = timeline.new | (timeline.evidence not in (BY_INSTALL, BY_DATE))
        day_0[: len(timeline.ids)][has_own_day] = timeline.day_0[has_own_day]
    timeline = replace(timeline, ids=timeline.ids.append(absent), day_0=day_0)
    return Entries(timeline, timeline.has_arrived, first_day if is_shared else None)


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


def _came_back(timeline: Timeline) -> pd.Series:
    """Whether each played at all, from their day 0 to the last day."""
    counts = (timeline.visit_age >= 0) & (timeline.visit_day <= timeline.last_day)
    visits = np.bincount(timeline.visit_player[counts], minlength=len(timeline.ids))
    return pd.Series(visits > 0, timeline.ids, dtype=float)


def _revenue(log: EventLog, timeline: Timeline, *, randomised: bool) -> pd.DataFrame:
    """The arms of a test have had equal time, so all of it counts. Others get their first week."""
    if log.currency is None:
        return pd.DataFrame(index=timeline.ids)
    # A listed player may have money and no play, as from a subscription.
    payments = log.money.payments
    payments = payments.assign(player=timeline.ids.get_indexer(log.money.ids)[payments["player"]])
    payments = payments[(payments["player"] >= 0) & (payments["day"] <= timeline.last_day)]
    last = timeline.last_day - timeline.day_0.min() if randomised else FIRST_DAYS - 1
    sums = replace(log.money, payments=payments, ids=timeline.ids).through(timeline, last)
    table = pd.DataFrame({"paid": sums["payer"], "revenue": sums["revenue"]}, dtype=float)
    if not sums["payer"].any():
        table = table.drop(columns="paid")
    if not randomised:
        table = table.add_suffix("_in_first_week")
        table.loc[~timeline.is_logged(0, last)] = np.nan
    return table.set_axis(timeline.ids).dropna(axis="columns", how="all")


def _arrival_times(log: EventLog, timeline: Timeline) -> pd.Series:
    """For each player who has arrived in the log: day 0, at their first row's time of day."""
    first_seen, day_0 = log.players["first_seen"], timeline.day_0[: len(log.player_ids)]
    has_arrived = day_0 <= timeline.last_day
    first_seen = first_seen[has_arrived]
    return first_seen - first_seen.dt.normalize() + as_days(day_0[has_arrived])


def _has_steady_split(labels: pd.Series, arrived: pd.Series) -> bool:
    """Whether the arms had the same shares all along, as they do not if one was ramped up."""
    both = pd.DataFrame({"label": labels, "day": arrived.dt.normalize()}).dropna()
    tenth = np.ceil(10 * both["day"].rank(pct=True))
    counts = both.groupby([tenth, "label"]).size().unstack(fill_value=0)
    return counts.empty or chi2_contingency(counts).pvalue >= UNEVEN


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
    labels: pd.Series,
    *,
    control: str | None,
    planned_shares: Sequence[float],
    randomised: bool = True,
) -> pd.DataFrame:
    """Each group's players and share, the baseline first, with Pearson's test against the plan.

    With no `planned_shares`, groups that are `randomised` were meant to be equal. Others have no
    plan, and its columns are blank.
    """
    names = group_order(labels, control)
    check_plan(control, planned_shares)
    if len(planned_shares) not in (0, len(names)):
        raise InputError(
            f"planned_shares has {len(planned_shares)} values for {len(names):,} groups. Give one "
            "for each: the control first, then the others by name."
        )
    players, planned = labels.value_counts()[names].to_numpy(), planned_shares or [1] * len(names)
    table = pd.DataFrame({"group": names, "players": players, "share": players / players.sum()})
    if not (randomised or planned_shares):
        return table.assign(planned_share=np.nan, p_value=np.nan)
    table["planned_share"] = np.divide(planned, sum(planned))
    return table.assign(p_value=chisquare(players, table["planned_share"] * players.sum()).pvalue)
