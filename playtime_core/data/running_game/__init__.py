"""A simulated game that has been running for months, with the troubles that real ones have.

    game = RunningGame(seed=0)                  # every trouble, and nothing planted
    game = RunningGame.calm(seed=0, campaign=1) # this trouble alone
    log = read_events(game.events)
    twin = game.but(hard_level=0)               # the same players, with the same luck

Players differ in keenness. The keen ones quit less, come back sooner, play longer, do more of
every event and buy more. A session is a run of attempts at levels, each won or lost. After it a
player quits, with a chance that falls as habit grows, or comes back some hours or days later. None
of this is the model of any method that the game is used to judge. `settings.py` lists the
troubles, the decoys, and what can be planted.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from playtime_core.data.running_game.arrivals import draw_players
from playtime_core.data.running_game.play import ADVERT_PRICE, Attempts, play
from playtime_core.data.running_game.rows import event_rows, refund_seconds, versions
from playtime_core.data.running_game.settings import DAY_SECONDS, START, TROUBLES, Settings


@dataclass(frozen=True, kw_only=True)
class RunningGame(Settings):
    """The game's log is `events`. `players` and `sessions` are the truth behind it."""

    @classmethod
    def calm(cls, **settings: Any) -> Self:
        """A game with no trouble or decoy but those that are named."""
        return cls(**dict.fromkeys(TROUBLES, False) | settings)

    def but(self, **settings: Any) -> Self:
        """The same players with the same luck, under other settings."""
        return replace(self, **settings)

    @cached_property
    def events(self) -> pd.DataFrame:
        """player, time, event, level, revenue, platform, country, source and app_version.

        `store_page` and `arm` are there if they are switched on. A refund's revenue is negative.
        """
        return event_rows(self, *self._played)

    @cached_property
    def players(self) -> pd.DataFrame:
        """By id, everyone who ever installed, including old players who left before the log began.

        `install_day` is negative for old players. The other columns are `keenness`, `is_tester`,
        `is_bot`, `has_sign`, and the attributes.
        """
        return self._played[0].drop(columns=["key", "update_lag_days"])

    @cached_property
    def sessions(self) -> pd.DataFrame:
        """A row for each session from the log's first day on.

        `number` counts a player's sessions from 1, `day` is counted from the log's first, and `age`
        from the player's install. `paid` is the price of a purchase, before any refund.
        """
        players, sessions, _ = self._played
        who, start = sessions["who"].to_numpy(), sessions["start_seconds"]
        day = start // DAY_SECONDS
        truth = {
            "player": pd.Categorical.from_codes(who, players.index),
            "start": START + pd.to_timedelta(start, "s"),
            "minutes": (sessions["end_seconds"] - start) / 60,
            "day": day,
            "age": day - players["install_day"].to_numpy()[who],
            "app_version": versions(self, players, sessions),
        }
        shown = ["number", "attempts", "first_level", "last_level", "crashed", "paid", "refunded"]
        return pd.DataFrame(truth).join(sessions[shown])

    def days_of_play(self, to_day: int) -> pd.Series:
        """On how many of their days 0 to `to_day` each new player truly begins a session."""
        future = self.but(old_players=False, extra_days=to_day)
        days = future.sessions.query("age <= @to_day").drop_duplicates(["player", "age"])
        return days.groupby("player", observed=False).size()

    def revenue_by(self, day: int) -> pd.Series:
        """What each new player truly brings by their day `day`: sales and adverts, less refunds."""
        future = self.but(old_players=False, extra_days=day)
        players, sessions, _ = future._played
        who, paid = sessions["who"].to_numpy(), sessions["paid"]
        last_day = players["install_day"].to_numpy()[who] + day
        earned = (paid + ADVERT_PRICE * sessions["adverts"]) * (future.sessions["age"] <= day)
        lost = paid * sessions["refunded"] * (refund_seconds(sessions) // DAY_SECONDS <= last_day)
        return pd.Series(np.bincount(who, earned - lost, len(players)), players.index)

    @cached_property
    def _played(self) -> tuple[pd.DataFrame, pd.DataFrame, Attempts]:
        players = draw_players(self)
        players.index = pd.Index([f"u{key:016x}" for key in players["key"].tolist()], name="player")
        return players, *play(self, players)
