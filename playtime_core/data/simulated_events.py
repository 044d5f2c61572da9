"""Two simulated games in the record format of Xie et al. (2014, Table 1), with planted causes.

Every player has a level of activity that carries over, with noise, from month to month. Each
month some meet a planted cause, which leaves its event in the log and moves next month's level
down or up. A setback or a low level also makes a month's absence likelier. All other events are
drawn from one fixed, long-tailed distribution, and so say nothing beyond how active a player is.
"""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit

MEDIAN_EVENTS = 25  # A player's events in a month, at level 0.
EVENTS_PER_SESSION = 6
EVENTS_PER_GAME_WEEK = 5
CAUSE_SHARE = 0.15  # Of players, each month, for each cause.
CAUSE_EFFECT = 1.8  # On the logarithm of next month's events.
RETURN_SHARE = 0.3  # Of those away, each month.


@dataclass(frozen=True)
class SimulatedGame:
    """The recipe of one game. `setbacks` lower next month's activity, and `boosts` raise it."""

    name: str
    players: int  # Active in each month.
    event_types: int
    first_month: str
    months: int
    setbacks: tuple[str, ...]
    boosts: tuple[str, ...]
    opening_game_week: int = 10  # Players start anywhere up to it; 0 is a game just launched.

    @property
    def causes(self) -> tuple[str, ...]:
        return self.setbacks + self.boosts


_FOOTBALL = SimulatedGame(
    "Simulated Football",
    players=3000,
    event_types=240,
    first_month="2014-01",
    months=3,
    setbacks=("Match / Result / League / Relegated", "Shop / Payment / Coins / Declined"),
    boosts=("Social / Invite / Friend / Accepted",),
)
_MUSIC = SimulatedGame(
    "Simulated Music",
    players=1500,
    event_types=280,
    first_month="2014-03",
    months=2,
    setbacks=("Song / Stream / Audio / Stalled", "Song / Select / Catalogue / Locked"),
    boosts=("Social / Duel / Friend / Won",),
)
GAMES = {
    "small": (_FOOTBALL, _MUSIC),
    "paper": (
        replace(_FOOTBALL, players=40_000, event_types=6408),
        replace(_MUSIC, players=12_000, event_types=7382),
    ),
}
LAUNCH = replace(_FOOTBALL, name="Simulated Launch", players=8000, opening_game_week=0)


def simulate_events(game: SimulatedGame, *, seed: int) -> pd.DataFrame:
    """Give the game's log, a row an event: Timestamp, Type, s, n, v, i, st1, st2, st3."""
    rng = np.random.default_rng([seed, *game.name.encode()])
    population = game.players * game.months
    level = rng.normal(size=population)
    events_so_far = EVENTS_PER_GAME_WEEK * rng.integers(game.opening_game_week + 1, size=population)
    active, joined = np.arange(game.players), game.players
    months = []
    for month in pd.period_range(game.first_month, periods=game.months, freq="M"):
        met = rng.random((len(active), len(game.causes))) < CAUSE_SHARE
        setback, boost = (part.any(axis=1) for part in np.hsplit(met, [len(game.setbacks)]))
        leaves = rng.random(len(active)) < expit(-1.6 - 0.7 * level[active] + 1.3 * setback)

        row, event = _draw_events(game, level[active], met, rng)
        time_ms = _draw_times(month, row, leaves, rng)
        order = np.argsort(row * (np.ptp(time_ms) + 1) + time_ms, kind="stable")  # Row, then time.
        player = active[row[order]]
        n_events = np.bincount(player, minlength=population)
        position = np.arange(len(player)) - (np.cumsum(n_events) - n_events)[player]
        week = (events_so_far[player] + position) // EVENTS_PER_GAME_WEEK
        months.append((time_ms[order], player, event[order], week))

        events_so_far += n_events
        level[active] = 0.5 * level[active] + rng.normal(0, 0.4, len(active))
        level[active] += CAUSE_EFFECT * (boost.astype(int) - setback)
        away = np.setdiff1d(np.arange(joined), active)
        active = np.union1d(active[~leaves], away[rng.random(len(away)) < RETURN_SHARE])
        newcomers = np.arange(joined, joined + max(game.players - len(active), 0))
        active, joined = np.append(active, newcomers), joined + len(newcomers)
    return _records(game, *map(np.concatenate, zip(*months, strict=True)))


def _draw_events(
    game: SimulatedGame, level: np.ndarray, met: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Give each event's row among the active players, and its type. The causes come first."""
    causes = len(game.causes)
    popularity = 1 / np.arange(2, game.event_types - causes + 2)
    row = np.repeat(np.arange(len(level)), 1 + rng.poisson(MEDIAN_EVENTS * np.exp(level)))
    event = causes + rng.choice(len(popularity), len(row), p=popularity / popularity.sum())
    # A few players log a cause's event without being moved by it.
    marks = met * (1 + rng.poisson(1.5, met.shape)) + (rng.random(met.shape) < 0.02)
    marked_row, cause = np.divmod(np.repeat(np.arange(marks.size), marks.ravel()), causes)
    return np.append(row, marked_row), np.append(event, cause)


def _draw_times(
    month: pd.Period, row: np.ndarray, leaves: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Put events in sessions across the month. Half of those about to leave stop early."""
    stop = np.where(leaves & (rng.random(len(leaves)) < 0.5), rng.uniform(0.2, 1, len(leaves)), 1)
    sessions = 1 + np.bincount(row) // EVENTS_PER_SESSION
    session_start = np.repeat(stop, sessions) * rng.random(sessions.sum())
    session = (np.cumsum(sessions) - sessions)[row] + rng.integers(sessions[row])
    session_ms = 20 * 60_000
    span_ms = month.days_in_month * 86_400_000 - session_ms
    offset_ms = (session_start[session] * span_ms).astype(np.int64)
    return month.start_time.value // 10**6 + offset_ms + rng.integers(session_ms, size=len(row))


def _records(
    game: SimulatedGame,
    time_ms: np.ndarray,
    player: np.ndarray,
    event: np.ndarray,
    week: np.ndarray,
) -> pd.DataFrame:
    kinds = list(
        product(["Play", "Item", "Menu", "Bonus"], ["Open", "Use", "Finish"], ["Daily", "Main"])
    )
    ordinary = range(game.event_types - len(game.causes))
    names = [cause.split(" / ") for cause in game.causes]
    names += [[*kinds[7 * k % len(kinds)], f"No{k + 1}"] for k in ordinary]
    parts = pd.DataFrame(names, columns=["st1", "st2", "st3", "n"], dtype="category")
    ids = [f"{number:05d}" for number in range(player.max() + 1)]
    records = parts.take(event).reset_index(drop=True)
    records = records.assign(
        Timestamp=time_ms,
        Type=pd.Categorical.from_codes(np.zeros(len(event), np.int8), ["event"]),
        s=pd.Categorical.from_codes(player, ids),
        v=np.int8(1),
        i=week.astype(np.int32),
    )
    return records[["Timestamp", "Type", "s", "n", "v", "i", "st1", "st2", "st3"]]
