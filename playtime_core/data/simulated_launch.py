"""A simulated game's first months of sessions, with a planted retention curve and a test.

Each player has a chance to leave for good each night, drawn from a beta law, so those who remain
follow the shifted beta-geometric. Until they leave they play on any day with the chance of their
arm, which was drawn at random. Nothing else differs between the arms.
"""

import numpy as np
import pandas as pd
from scipy.stats import betanbinom

NAME = "Simulated Puzzle"
PLAYERS, DAYS, FIRST_DAY = 12_000, 120, "2024-01-01"
ALPHA, BETA = 1.0, 3.0
DAILY_CHANCE = {"control": 0.5, "new tutorial": 0.6}
SESSION_SHAPE, SESSION_SCALE_MINUTES = 0.9, 20.0


def planted_retention(days: np.ndarray, arm: str | None = None) -> np.ndarray:
    """The chance of playing on each of these days after day 0, in one arm or in both."""
    chance = DAILY_CHANCE[arm] if arm else np.mean(list(DAILY_CHANCE.values()))
    return chance * betanbinom.sf(days - 1, 1, ALPHA, BETA)


def simulate_launch(*, seed: int, players: int = PLAYERS) -> pd.DataFrame:
    """A row a session: player, session_start, session_end and arm."""
    rng = np.random.default_rng([seed, *NAME.encode()])
    arrival, arm = rng.integers(DAYS, size=players), rng.integers(len(DAILY_CHANCE), size=players)
    stays = np.minimum(rng.geometric(rng.beta(ALPHA, BETA, players).clip(1e-9)), DAYS - arrival)
    player, age = each_of(stays)
    chance = np.array(list(DAILY_CHANCE.values()))[arm[player]]
    plays = (age == 0) | (rng.random(len(age)) < chance)
    player, day = player[plays], (arrival[player] + age)[plays]

    sessions = 1 + rng.poisson(0.5, len(day))
    visit, number = each_of(sessions)  # Each begins in its own part of the day.
    days = day[visit] + (number + rng.random(len(visit))) / sessions[visit]
    start = pd.Timestamp(FIRST_DAY) + pd.to_timedelta(np.floor(86_400 * days), "s")
    seconds = np.round(60 * SESSION_SCALE_MINUTES * rng.weibull(SESSION_SHAPE, len(visit)))
    return pd.DataFrame(
        {
            "player": player[visit],
            "session_start": start,
            "session_end": start + pd.to_timedelta(seconds, "s"),
            "arm": np.array(list(DAILY_CHANCE))[arm[player[visit]]],
        }
    )


def each_of(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Repeat each position so many times, and number the repeats from 0."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]
