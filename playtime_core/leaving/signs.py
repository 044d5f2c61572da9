"""Events of the first days that go with playing in the second week, among players as active.

A keen player does more of everything, so any event goes with staying. But given a player's total,
this event included, how that total is shared out says nothing more of mere keenness.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, stats

from playtime_core.errors import InputError
from playtime_core.intervals import Z
from playtime_core.log import Log, Players, as_log, whole_days

CHANCE = 0.05
SECOND_WEEK = 7, 13
TIMES = (1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500)
LEAST_PLAYERS, MOST_CANDIDATES = 10, 30
COLUMNS = ["event", "at_least", "players", "difference", "low", "high", "confirmed", "share"]


class FirstDays(NamedTuple):
    """The `counts` of the first days, by `players` in the order of their arrival and by `events`.

    `players` has each one's `total` of events, `active_days` and `sessions` in those days, whether
    they `stayed` to play in the second week, and whether they are in the `later` half.
    """

    counts: sparse.csr_array
    players: pd.DataFrame
    events: pd.Index


def first_days(log: Log, *, days: int = 3, players: Players = None) -> FirstDays:
    """Those of the players whose first `days` and second week (days 7 to 13) the log covers."""
    log = as_log(log)
    if whole_days("days", days) > SECOND_WEEK[0]:
        raise InputError(
            f"days is {days}. Give at most 7, so that they end before the second week."
        )
    who = log.timeline.chosen(players)
    who = who & log.timeline.is_logged(0, days - 1) & log.timeline.is_logged(*SECOND_WEEK)
    counts, cut = log.counts_within(days), log.session_totals.by_day
    cut = cut[cut["day"] < log.timeline.day_0[cut["player"]] + days]
    table = {
        "total": counts.sum(axis=1),
        "active_days": log.timeline.played(0, days - 1),
        "sessions": np.bincount(cut["player"], cut["sessions"], len(who)).astype(int),
        "stayed": log.timeline.played(*SECOND_WEEK) > 0,
    }
    rows = np.flatnonzero(who)[np.argsort(log.players["first_seen"].to_numpy()[who], kind="stable")]
    later = np.arange(len(rows)) >= len(rows) / 2
    found = pd.DataFrame(table, log.players.index).iloc[rows].assign(later=later)
    return FirstDays(counts[rows], found, log.event_names)


def early_signs(log: Log | FirstDays, *, days: int = 3, players: Players = None) -> pd.DataFrame:
    """A row for each `event` that looked like a sign in the earlier half of the new players.

    All its figures are from the later half. There, so many `players` did it `at_least` so many
    times in their first `days`, and a `share` of them played in the second week. The `difference`,
    from `low` to `high`, is from others with about as many events, sessions and active days.
    It is `confirmed` if that is clear, with at most 5 % of false discoveries expected.
    The strongest come first. These are associations, and not causes.

    `log` may be the result of `first_days`. `players` is as in `retention_table`.
    """
    first = log if isinstance(log, FirstDays) else first_days(log, days=days, players=players)
    later = first.players["later"].to_numpy()
    found = _contrasts(first.counts[~later], first.players[~later])
    found = found[(found["players"] >= LEAST_PLAYERS) & (found["p"] < CHANCE)]
    found = found.sort_values(["p", "low"], ascending=[True, False]).groupby("event").head(1)
    again = _contrasts(first.counts[later], first.players[later])
    table = again[again.index.isin(found.index[:MOST_CANDIDATES])].reset_index()
    is_clear = stats.false_discovery_control(table["p"]) <= CHANCE
    table = table.assign(
        event=first.events[table["event"]], confirmed=is_clear & (table["low"] > 0)
    )
    return table.sort_values(["confirmed", "low"], ascending=False, ignore_index=True)[COLUMNS]


def _contrasts(counts: sparse.csr_array, players: pd.DataFrame) -> pd.DataFrame:
    """Mantel and Haenszel's difference and one-sided test, by event and by each of TIMES.

    The test allows for the skew of rare events. The interval takes the variance of no difference,
    which is a little too large where there is one.
    """
    bands = (players[["total", "sessions", "active_days"]].apply(np.log1p) * [12, 5, 12]).round()
    stratum = bands.groupby([*bands]).ngroup().to_numpy()
    stayed = players["stayed"].to_numpy(float)
    size, stayers = np.bincount(stratum), np.bincount(stratum, stayed)
    cells, tables = counts.tocoo(), {}
    for times in TIMES:
        row, event = (one[cells.data >= times] for one in cells.coords)
        keys, place = np.unique(
            event.astype(np.int64) * len(size) + stratum[row], return_inverse=True
        )
        event, own = np.divmod(keys, max(len(size), 1))
        n, did, did_and_stayed = size[own], np.bincount(place), np.bincount(place, stayed[row])
        rate, part = stayers[own] / n, did / n
        variance = did * (1 - part) * rate * (1 - rate) * n / (n - 1).clip(1)
        terms = {
            "players": did,
            "stayed": did_and_stayed,
            "excess": did_and_stayed - did * rate,
            "weight": did * (1 - part),
            "variance": variance,
            "third": variance * (1 - 2 * rate) * (1 - 2 * part) * n / (n - 2).clip(1),
        }
        tables[times] = pd.DataFrame(terms).groupby(event).sum()
    sums = pd.concat(tables, names=["at_least", "event"]).query("variance > 0")
    difference, half = sums["excess"] / sums["weight"], Z * sums["variance"] ** 0.5 / sums["weight"]
    z, skew = (
        (sums["excess"] - 0.5) / sums["variance"] ** 0.5,
        sums["third"] / sums["variance"] ** 1.5,
    )
    return sums[["players"]].assign(
        share=sums["stayed"] / sums["players"],
        difference=difference,
        low=(difference - half).clip(-1),
        high=(difference + half).clip(upper=1),
        p=stats.pearson3.sf(z, skew.clip(0)),
    )
