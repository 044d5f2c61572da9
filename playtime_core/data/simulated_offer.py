"""A simulated list of players at risk, and their week after an offer whose effect is known."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from playtime_core.reading.players.risk_list import BAND, GROUP, OFFER

FIRST_DAY, LAST_DAY = pd.Timestamp("2025-03-31"), pd.Timestamp("2025-04-06")
PLAYS_AGAIN = 0.3  # On each other day of the week, for a player who has come back.
BUYS, PRICE = 0.04, 4.99  # On a day of play.


def simulate_list(players: int, *, seed: int) -> pd.DataFrame:
    """By `player`, the riskiest first: the true `probability` of staying away with no offer.

    As on real lists, many are nearly sure to stay away, or to come back.
    """
    risk = np.sort(np.random.default_rng([seed, 0]).beta(0.7, 0.6, players))[::-1]
    ids = pd.Index([f"simulated-{number}" for number in range(players)], name="player")
    return pd.DataFrame({"probability": risk}, ids)


def gains_of(listed: pd.DataFrame, gains: Mapping[str, float]) -> pd.Series:
    """What the offer would add to each player's chance of coming back, from its gain by band."""
    return listed[BAND].map(gains).fillna(0.0).clip(upper=listed["probability"])


def simulate_week(listed: pd.DataFrame, *, gains: Mapping[str, float], seed: int) -> pd.DataFrame:
    """The log from FIRST_DAY to LAST_DAY, for a list with each player's `risk_band` and `group`.

    A player who does not come back has no row.
    """
    rng, count = np.random.default_rng([seed, 1]), len(listed)
    days = (LAST_DAY - FIRST_DAY).days + 1
    risk = listed["probability"] - gains_of(listed, gains).where(listed[GROUP] == OFFER, 0)
    comes_back = rng.random(count) >= risk.to_numpy()
    plays = rng.random((count, days)) < PLAYS_AGAIN
    plays[np.arange(count), rng.integers(days, size=count)] = True
    player, day = np.nonzero(plays & comes_back[:, None])
    buys = rng.random(len(day)) < BUYS
    return pd.DataFrame(
        {
            "player": listed.index[player],
            "time": FIRST_DAY + pd.to_timedelta(day + rng.random(len(day)), "D").floor("s"),
            "event": np.where(buys, "purchase", "play"),
            "revenue": PRICE * buys,
        }
    )
