"""One retention curve for cohorts that differ, of which only the oldest have reached late days."""

import numpy as np

LINK_DAYS = 7  # A week holds each weekday once.


def chained_shares(players: np.ndarray, retained: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The share of all the players who play on each day, whether or not they have reached it.

    This is the chain ladder (Mack 1993), linked by a week of days in place of all earlier ones.
    If those who have reached a day played twice as much as everyone in the week before it, their
    share on that day is halved.

    `players` and `retained` have a row for each cohort, and a column for each day in order. Each
    row of `weights` says how often to count each cohort, and gives a row of the result.
    """
    seen = weights @ retained / np.maximum(weights @ players, 1e-12)
    shares, keenness = seen.copy(), np.ones(len(weights))
    for day in range(1, players.shape[1]):
        week = slice(max(day - LINK_DAYS, 0), day)
        size = players[:, week.start : day + 1].max(axis=1)
        followed = weights * players[:, day] / np.where(size > 0, size, 1)
        visits = followed @ retained[:, week].sum(axis=1)
        expected = (followed @ players[:, week] * shares[:, week]).sum(axis=1)
        # One visit's worth of yesterday's keenness carries it over a week in which nobody played.
        keenness = (visits + keenness) / (expected + 1)
        shares[:, day] = np.minimum(seen[:, day] / np.maximum(keenness, 1e-12), 1)
    return shares
