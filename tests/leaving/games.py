"""Simulated games whose truth is known, and is none of the methods' own models."""

import numpy as np
import pandas as pd

from playtime_core import read_events

START = pd.Timestamp("2024-01-01")
LEVELS = np.arange(1, 20)
CURVES = {"steady": np.full(19, 0.08), "falling": 0.4 / LEVELS, "rising": 0.02 + 0.01 * LEVELS}
SLOW_WALL = np.where(LEVELS == 6, 0.3, 0.08)


def as_log(player, days, **columns):
    """Rows at so many days from the start. Everyone is new, and the log runs for whole days."""
    rows = pd.DataFrame({"player": player, "time": START + pd.to_timedelta(days, "D"), **columns})
    attributes = [name for name in columns if name not in ("event", "level", "revenue")]
    return read_events(rows, new_from=START, attributes=attributes)


def climbing(rng, chances, *, players=1500, days=60, slow_at=None):
    """Half are keen: twice as fast, and half as likely to stop. Give the log and the true shares.

    A player who stops does so at once. Passing the level `slow_at` takes eight days of play.
    """
    is_keen, chances = rng.random(players) < 0.5, np.asarray(chances)
    stops = rng.random((players, len(chances))) < np.where(is_keen, 0.5, 1)[:, None] * chances
    last = np.column_stack([stops, np.ones(players)]).argmax(axis=1)
    visits = np.where(np.arange(len(chances) + 1) + 1 == slow_at, 8, 1) * (
        np.arange(len(chances) + 1) < last[:, None]
    )
    visits[np.arange(players), last] = 1
    cell = np.repeat(np.arange(visits.size), visits.ravel())
    player, level = np.divmod(cell, visits.shape[1])
    pauses = rng.exponential(np.where(is_keen, 0.5, 1)[player])
    waited = pd.Series(pauses).groupby(player).cumsum().to_numpy()
    time = rng.uniform(0, days, players)[player] + waited - pauses
    seen = time < days
    truth = np.mean([np.cumprod([1, *(1 - part * chances)]) for part in (0.5, 1)], axis=0)
    return as_log(player[seen], time[seen], event="play", level=level[seen] + 1), truth


def keen_and_casual(rng, *, players=3000, events=40, sign=0.0, crash=0.0, days=60):
    """Keen players stay longer, play more often, and do more of everything in a session.

    Those who do `friend` on their first day stay `sign` times longer, and a `crash` ends so many
    more of the last sessions. Each session opens and closes with an event of its own, and only a
    first one has `tutorial`.
    """
    keen, has_friend = rng.lognormal(0, 0.7, players), rng.random(players) < 0.25
    stays = np.ceil(rng.exponential(5 * keen * (1 + sign * has_friend))).astype(int).clip(1, days)
    player = np.repeat(np.arange(players), stays)
    age = pd.Series(player).groupby(player).cumcount().to_numpy()
    plays = (age == 0) | (rng.random(len(age)) < keen[player] / (0.5 + keen[player]))
    player, age = player[plays], age[plays]
    start = rng.integers(days, size=players)[player] + age + rng.uniform(0, 0.9, len(age))
    is_last = np.append(player[1:] != player[:-1], True)
    crashes = rng.random(len(age)) < 0.03 + crash * is_last
    session = np.repeat(np.arange(len(age)), rng.poisson(4 * keen[player]))
    names = np.char.add("e", (events * rng.random(len(session)) ** 2).astype(int).astype(str))
    names = np.where((age[session] == 0) & (rng.random(len(names)) < 0.2), "tutorial", names)
    everyone, friends = np.arange(len(age)), np.flatnonzero((age == 0) & has_friend[player])
    parts = [
        (everyone, 0, "session_start"),
        (session, rng.uniform(0.001, 0.01, len(session)), names),
        (friends, rng.uniform(0.001, 0.01, len(friends)), "friend"),
        (everyone, 0.011, np.where(crashes, "crash", "session_end")),
    ]
    rows = pd.concat(
        pd.DataFrame({"player": player[at], "days": start[at] + later, "event": name})
        for at, later, name in parts
    ).query("days < @days")
    return as_log(
        rows["player"].to_numpy(), rows["days"].to_numpy(), event=rows["event"].to_numpy()
    )
