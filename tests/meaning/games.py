"""Simulated games whose truth is known: when each player installed, and on which days they play."""

from typing import NamedTuple

import numpy as np
import pandas as pd

OPENS = pd.Timestamp("2024-01-01")
DAY = pd.Timedelta(days=1)
STAYS = {
    "weibull": lambda rng, n: 4 * rng.weibull(0.45, n),
    "lognormal": lambda rng, n: rng.lognormal(1, 2, n),
    "loyal core": lambda rng, n: np.where(rng.random(n) < 0.08, 1e4, rng.exponential(4, n)),
    "short": lambda rng, n: rng.exponential(6, n),
}
RATES = {
    "alike": lambda rng, n: np.full(n, 0.6),
    "varied": lambda rng, n: rng.beta(1.5, 1.5, n),
    "some seldom": lambda rng, n: rng.beta(0.7, 1.5, n),
}
GROWTH = {
    "steady": lambda t, days: np.ones(len(t)),
    "tripled": lambda t, days: np.where(t < days / 2, 1, 3),
    "growing": lambda t, days: np.exp(t / days),
    "fading": lambda t, days: np.exp(-t.clip(-days) / days),
    "rush": lambda t, days: 0.5 + 8 * np.exp(-(t - t[0]) / 3),
    "campaign": lambda t, days: np.where(abs(t - 0.7 * days) < 3, 5, 1),
}


class Game(NamedTuple):
    """`rows` are from the log's first day on. `install` is each player's day, from that one."""

    rows: pd.DataFrame
    install: np.ndarray
    days: int
    truth: dict


def simulate(
    seed,
    *,
    days=60,
    history=0,
    daily=60,
    stays="weibull",
    rates="varied",
    growth="steady",
    weekend=1,
):
    """`history` is the game's age when the log begins, and `weekend` scales the play then."""
    rng, t = np.random.default_rng(seed), np.arange(-history, days)
    install = np.repeat(t, rng.poisson(daily * GROWTH[growth](t, days)))
    stay, rate = STAYS[stays](rng, len(install)), RATES[rates](rng, len(install))
    day = np.arange(days)[:, None]
    chance = rate * np.where(day % 7 >= 5, weekend, 1)
    plays = (day > install) & (day <= install + stay) & (rng.random(chance.shape) < chance)
    day, player = np.nonzero(plays | (day == install))
    rows = pd.DataFrame(
        {
            "player": player,
            "time": OPENS
            + pd.to_timedelta(86_400 * day + rng.integers(86_400, size=len(day)), "s"),
            "event": np.where(day == install[player], "first_open", "play"),
        }
    )
    stay, rate = STAYS[stays](rng, 200_000), RATES[rates](rng, 200_000)
    return Game(rows, install, days, {n: np.mean((stay >= n) * rate) for n in (1, 7, 30)})


def any_game(seed, *, launch, **fixed):
    """A game of any shape, and its log with holes and wrong clocks in half of the seeds."""
    rng = np.random.default_rng([seed, 1])
    shape = {
        "days": rng.integers(35, 90),
        "history": 0 if launch else rng.integers(20, 200),
        "daily": rng.choice([15, 40, 80]),
        "stays": rng.choice(list(STAYS)),
        "rates": rng.choice(list(RATES)),
        "growth": rng.choice(list(GROWTH)),
    }
    game = simulate(seed, **shape | fixed)
    rows, day = game.rows.copy(), day_of(game.rows)
    if rng.random() < 0.5:
        rows = rows[~day.isin(rng.integers(8, game.days - 4) + np.arange(rng.integers(1, 4)))]
    if rng.random() < 0.5:
        rows = rows[rows["time"] < OPENS + (game.days - rng.uniform(0.3, 0.9)) * DAY]
    if rng.random() < 0.5:
        wrong = rows.sample(2, random_state=seed).assign(event="play")
        rows = pd.concat([rows, wrong.assign(time=wrong["time"] + rng.choice([-200, 270]) * DAY)])
    return game._replace(rows=rows)


def day_of(rows):
    return (rows["time"] - OPENS).dt.days


def without_installs(rows):
    return rows.assign(event="play")
