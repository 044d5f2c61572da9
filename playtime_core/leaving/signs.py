"""Events of the first days that go with playing in the second week, among like players.

A keen player does more of everything, so any event goes with staying. But given a player's total,
this event included, how that total is shared out says nothing more of mere keenness. An event may
also just tell on which days they played, how far they got, or who they are, so those are held too.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from playtime_core.errors import InputError
from playtime_core.leaving.circumstances import bands, find_milestones, how_far, who_they_are
from playtime_core.log import DAY, EventLog, Log, Players, as_days, as_log, whole_days
from playtime_core.stats import ALPHA, compare_shares, crossed, holm, like_strata

SECOND_WEEK = 7, 13
TIMES = (1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500)
LEAST_PLAYERS, MOST_CANDIDATES = 10, 30
COLUMNS = ["event", "at_least", "players", "difference", "low", "high", "confirmed", "share"]


class FirstDays(NamedTuple):
    """What the players did in their first days. They are in the order of their arrival.

    counts: by player and event.
    players: each one's `total` of events, `active_days` and `sessions` in those days, whether they
        `stayed` to play in the second week, and whether they are in the `later` half.
    events: the names of the columns of `counts`.
    strata: a number for each player, which like players share.
    is_mark: for each event, whether it only marks a session's edge, or a point that all must pass.
    """

    counts: sparse.csr_array
    players: pd.DataFrame
    events: pd.Index
    strata: np.ndarray
    is_mark: np.ndarray


def first_days(log: Log, *, days: int = 3, players: Players = None) -> FirstDays:
    """Those of the players whose first `days` and second week (days 7 to 13) the log covers.

    The `total` leaves out events that close a session, which may be sent only on a later return.
    In a log of dates alone, each day of play is one session.
    """
    log = as_log(log)
    if whole_days("days", days) > SECOND_WEEK[0]:
        raise InputError(
            f"days is {days}. Give at most 7, so that they end before the second week."
        )
    timeline, marks = log.timeline, log.session_marks
    who = timeline.chosen(players)
    who = who & timeline.is_logged(0, days - 1) & timeline.is_logged(*SECOND_WEEK)
    rows = np.flatnonzero(who)[np.argsort(log.players["first_seen"].to_numpy()[who], kind="stable")]
    counts, cut = log.counts_within(days, players=rows)[rows], log.session_totals.by_day
    cut = cut[cut["day"] < timeline.day_0[cut["player"]] + days]
    columns = {
        "total": counts @ ~marks.closes,
        "active_days": timeline.played(0, days - 1)[rows],
        "sessions": np.bincount(cut["player"], cut["sessions"], len(who)).astype(int)[rows],
        "stayed": timeline.played(*SECOND_WEEK)[rows] > 0,
        "later": np.arange(len(rows)) >= len(rows) / 2,
    }
    table = pd.DataFrame(columns, log.players.index[rows])
    milestones = find_milestones(counts) & ~marks.closes
    strata = _strata(log, rows, days, table, counts, milestones)
    return FirstDays(
        counts, table, log.event_names, strata, marks.opens | marks.closes | milestones
    )


def early_signs(log: Log | FirstDays, *, days: int = 3, players: Players = None) -> pd.DataFrame:
    """A row for each `event` that looked like a sign in the earlier half of the new players.

    All its figures are from the later half. There, so many `players` did it `at_least` so many
    times in their first `days`, and a `share` of them played in the second week. The `difference`,
    from `low` to `high`, is from like players. Those played on the same of their first days, and
    were as likely to stay by their activity, level, install date and attributes. A sign is
    `confirmed` if the difference is clear, with a chance of at most 5 % that any is so falsely.
    The strongest come first. These are associations, and not causes.

    `log` may be the result of `first_days`. `players` is as in `retention_table`.
    """
    first = log if isinstance(log, FirstDays) else first_days(log, days=days, players=players)
    later = first.players["later"].to_numpy()
    found = _contrasts(first, ~later, np.flatnonzero(~first.is_mark))
    found = found[(found["players"] >= LEAST_PLAYERS) & (found["p_more"] < ALPHA)]
    found = found.sort_values(["p_more", "low"], ascending=[True, False]).groupby("event").head(1)
    candidates = found.index[:MOST_CANDIDATES]
    again = _contrasts(first, later, candidates.get_level_values("event").to_numpy())
    table = again[again.index.isin(candidates)].reset_index()
    table = table.assign(
        event=first.events[table["event"]],
        confirmed=(holm(table["p_more"]) <= ALPHA) & (table["low"] > 0),
    )
    return table.sort_values(["confirmed", "low"], ascending=False, ignore_index=True)[COLUMNS]


def _strata(
    log: EventLog,
    rows: np.ndarray,
    days: int,
    table: pd.DataFrame,
    counts: sparse.csr_array,
    milestones: np.ndarray,
) -> np.ndarray:
    """Number the strata of like players, who are these `rows` of the log's."""
    timeline, marks = log.timeline, log.session_marks
    day_0 = timeline.day_0[rows]
    days_played = crossed(*(timeline.played(day, day)[rows] for day in range(days)))
    first_night = log.players["first_seen"].iloc[rows].dt.normalize() + DAY
    tick = np.timedelta64(1, "ms")
    who = who_they_are(log, rows, first_night.to_numpy() - tick)
    activity = [
        bands(table["total"], 4),
        bands(table["sessions"], 4),
        bands(counts @ marks.opens, 4),
        *_variety(counts[:, ~(marks.opens | marks.closes | milestones)]),
    ]
    # Each may weigh otherwise for those who have come back than for the others.
    came_back = table["active_days"] > 1
    factors = [crossed(came_back, column) for column in who + activity]
    factors += how_far(log, milestones, rows, np.asarray(as_days(day_0 + days)) - tick)
    return like_strata(
        table["stayed"].to_numpy(),
        exact=[days_played, timeline.new[rows]],
        factors=[*factors, crossed(day_0)],
    )


def _variety(counts: sparse.csr_array) -> list[np.ndarray]:
    """How widely each player's events are spread. Keen players try more kinds in as many events.

    Where the kinds that players differ in are very few, that would only repeat the event itself.
    """
    share = (counts > 0).sum(axis=0) / max(counts.shape[0], 1)
    if (share * (1 - share)).sum() < 1:
        return []
    return [bands(counts.log1p().sum(axis=1), 6)]


def _contrasts(first: FirstDays, among: np.ndarray, events: np.ndarray) -> pd.DataFrame:
    """By `at_least` and `event`: `among` some players, those who did it against like others."""
    strata, stayed = first.strata[among], first.players["stayed"].to_numpy()[among]
    sizes, stayers = np.bincount(strata), np.bincount(strata, stayed)
    counts, tables = first.counts[among][:, events].tocoo(), {}
    for times in TIMES:
        row, column = (places[counts.data >= times] for places in counts.coords)
        keys, cell = np.unique(events[column] * len(sizes) + strata[row], return_inverse=True)
        event, stratum = np.divmod(keys, max(len(sizes), 1))
        table = {
            "players": np.bincount(cell),
            "hits": np.bincount(cell, stayed[row]),
            "all_players": sizes[stratum],
            "all_hits": stayers[stratum],
        }
        tables[times] = pd.DataFrame(table, event)
    cells = pd.concat(tables, names=["at_least", "event"])
    did = cells[["players", "hits"]].groupby(["at_least", "event"]).sum()
    compared = compare_shares(cells)[["difference", "low", "high", "p_more"]]
    return compared.join(did["players"]).join((did["hits"] / did["players"]).rename("share"))
