"""The last thing that leavers did, beside how the sessions of those who came back ended."""

import numpy as np
import pandas as pd
from scipy import stats

from playtime_core.log import QUIET_DAYS, Log, Players, as_log

CHANCE = 0.05
COLUMNS = ["event", "leavers", "share", "share_of_returners", "ratio", "low", "high", "stands_out"]


def last_events(log: Log, *, players: Players = None, quiet_days: int = QUIET_DAYS) -> pd.DataFrame:
    """A row for each `event` that ended a leaver's last session, the most telling first.

    A leaver has uninstalled, or is unseen in the log's last `quiet_days`. Where one event closes
    most sessions, such as session_end, the event before it counts too. `players` limits it to some
    rows of `log.players`, or their ids.

    `leavers` counts those whose last session it ended, and `share` is of all leavers.
    `share_of_returners` is that of like sessions after which the player came back: about as long,
    and about as far into their play. The `ratio` of the two lies from `low` to `high`. An event
    `stands_out` if that is clear, with at most 5 % of false discoveries expected.
    """
    log = as_log(log)
    ends = log.endings
    if players is not None:
        ends = ends[log.timeline.chosen(players)[ends["player"]]]
    is_recent = ends["day"].to_numpy() > log.timeline.last_settled_day(quiet_days)
    ends = ends.assign(kind=2 * (64 * _band(ends["number"]) + _band(ends["rows"])) + is_recent)
    ends = ends[~ends["is_last"] | log.timeline.has_stopped(quiet_days)[ends["player"]]]
    sessions = ends[ends["is_first_row"]]
    left, back = (
        np.bincount(sessions["kind"], sessions["is_last"] == side) for side in (True, False)
    )
    if not (left.any() and back.any()):
        return pd.DataFrame(columns=COLUMNS).astype({"stands_out": bool})

    closers = ends["event"][ends["is_final"]].value_counts()
    closes = ends["is_final"] & ends["event"].isin(closers.index[closers > len(sessions) / 2])
    is_closed = closes.groupby(ends["is_first_row"].cumsum()).transform("any")
    ends = ends[ends["is_final"] | is_closed]
    # Each returner's session stands for so many leavers'. All stand for those who have no like.
    weight = np.where(back > 0, left / back.clip(1), 0) + left[back == 0].sum() / back.sum()
    weight = weight[ends["kind"]]
    leaves = weight / (1 + weight)
    sums = {"leavers": ends["is_last"], "alike": weight * ~ends["is_last"], "leaves": leaves}
    sums = pd.DataFrame(sums).assign(spread=weight * leaves).groupby(ends["event"]).sum()
    tested, sums = len(sums), sums[sums["leavers"] > 0]

    # Given how often it ended a session, the leavers among those are about binomial.
    leavers, unit = sums["leavers"], sums["spread"] / sums["leaves"]
    others = sums["alike"] / unit
    low = stats.betaprime.ppf(CHANCE / 2, leavers, others + 1) / unit
    high = np.where(others > 0, stats.betaprime.ppf(1 - CHANCE / 2, leavers + 1, others), np.inf)
    p = np.append(stats.betaprime.cdf(unit, leavers, others + 1), np.ones(tested - len(sums)))
    table = sums.assign(
        event=log.event_names[sums.index],
        share=leavers / left.sum(),
        share_of_returners=sums["alike"] / left.sum(),
        ratio=leavers / sums["alike"],
        low=low,
        high=high / unit,
        stands_out=(stats.false_discovery_control(p)[: len(sums)] <= CHANCE) & (low > 1),
        telling=np.where(low > 1, leavers * (1 - 1 / low), low - 1),  # The leavers beyond doubt.
    )
    table = table.sort_values(["stands_out", "telling"], ascending=False, ignore_index=True)
    return table[COLUMNS]


def _band(counts: pd.Series) -> np.ndarray:
    """1, 2, 3, 4 to 5, 6 to 7, 8 to 11, and so on."""
    return (2 * np.log2(counts.to_numpy())).astype(np.int64)
