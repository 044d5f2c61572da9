"""The simulated launch event by event, with planted things that go with leaving.

Who plays when is settled by `simulate_launch`. The rest is drawn to fit: a level that takes more
sessions than the others and on which more give up, a crash that ends last sessions more often, a
friend whom stayers add more often, and a device on which fewer come back. Country has no effect.
"""

import numpy as np
import pandas as pd

from playtime_core.data.simulated_launch import PLAYERS, each_of, simulate_launch

LEVELS, WALL = 30, 6
GIVING_UP = 0.7  # To the power N, the chance that one who would get N levels past WALL sticks.
LAST_EVENT, EARLY_SIGN, SEGMENT = "crash", "add_friend", "old phone"
STEPS = ["first_open", "tutorial_end", "purchase"]
ATTRIBUTES = ["device", "country", "payer"]
_PLAY = ["win", "lose", "open_shop", "watch_ad", "use_hint"]


def simulate_launch_events(*, seed: int, players: int = PLAYERS) -> pd.DataFrame:
    """A row an event: player, time, event, level, revenue and the ATTRIBUTES."""
    rng, sessions = (
        np.random.default_rng([seed, LEVELS]),
        simulate_launch(seed=seed, players=players),
    )
    player, start = sessions["player"].to_numpy(), sessions["session_start"]
    own, size = start.groupby(player), len(sessions)
    number, is_last = own.cumcount().to_numpy(), own.cumcount(ascending=False).to_numpy() == 0
    days = (own.max().dt.normalize() - own.min().dt.normalize()).dt.days.to_numpy()
    passing = np.where(np.arange(1, LEVELS) == WALL, 0.3, 0.9)
    passed_by = rng.geometric(passing, (players, LEVELS - 1)).cumsum(axis=1)
    level = 1 + (passed_by[player] <= number[:, None]).sum(axis=1)

    def happens(chance: float | np.ndarray) -> np.ndarray:
        return rng.random(size) < chance

    crashes = happens(np.where(is_last, 0.12, 0.03))
    counts = {
        "first_open": number == 0,
        "tutorial_end": (number == 0) & happens(0.8),
        **{name: rng.poisson(0.5, size) for name in _PLAY},
        EARLY_SIGN: (number == 0) & happens(np.where(days[player] >= 7, 0.35, 0.15)),
        "purchase": happens(0.02),
        LAST_EVENT: crashes,
        "session_end": ~crashes,
    }
    cell, _ = each_of(np.column_stack(list(counts.values())).astype(int).ravel())
    session, event = np.divmod(cell, len(counts))
    is_play = np.isin(np.array(list(counts))[event], [*_PLAY, EARLY_SIGN, "purchase"])
    event = event[np.lexsort((np.where(is_play, 2 + rng.random(len(event)), event), session))]
    seconds, who = 20 * each_of(np.bincount(session))[1], player[session]
    names = pd.Categorical.from_codes(event, list(counts))
    paid = (names == "purchase") * rng.lognormal(1.2, 1.1, len(event)).round(2)
    is_old = rng.random(players) < np.where(days == 0, 0.3, 0.18)
    device = np.where(is_old, SEGMENT, rng.choice(["new phone", "tablet"], players))
    country = rng.choice(["BR", "DE", "JP", "US"], players)
    gives_up = rng.random(players) < GIVING_UP ** (level[is_last] - WALL)
    level = np.where(gives_up[player], np.minimum(level, WALL), level)
    return pd.DataFrame(
        {
            "player": who,
            "time": start.to_numpy()[session] + seconds.astype("timedelta64[s]"),
            "event": names,
            "level": level[session],
            "revenue": paid,
            "device": device[who],
            "country": country[who],
            "payer": np.where(pd.Series(paid).groupby(who).cummax() > 0, "yes", "no"),
        }
    )
