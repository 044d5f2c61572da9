"""Three public games: a launch's first month, a randomised test, and a game with checkpoints."""

import warnings
from typing import Any

import pandas as pd

from playtime_core.data.download import fetch
from playtime_core.log import EventLog, read_events
from playtime_core.reading.players.player_table import PlayerTable, read_player_table

LAUNCH, COOKIE_CATS = "Unnamed Mobile Game", "Cookie Cats"
LAUNCH_FILE, COOKIE_CATS_FILE = "gamelaunch.rda", "cookie_cats.csv"
HERO_COLI, HERO_COLI_FILE = "Hero.Coli", "herocoli-1.31.csv"


def load_launch(**options: Any) -> EventLog:
    """The log of Peer Christensen's R package `cohorts`. It has dates, so no zone applies to it."""
    import rdata  # The extra "public".

    with warnings.catch_warnings(action="ignore"):  # Of R's classes, which are not needed.
        rows = rdata.read_rda(fetch(LAUNCH_FILE))["gamelaunch"]
    options.pop("timezone", None)
    return read_events(rows.rename(columns=str), **options)


def load_cookie_cats(**options: Any) -> PlayerTable:
    """Tactile Entertainment's test of the first gate, at level 30 or 40."""
    return read_player_table(fetch(COOKIE_CATS_FILE), **options)


def load_hero_coli(**options: Any) -> EventLog:
    """All of version 1.31's log, so every id is new. A level counts once it is `reached`.

    A `death` is a lost attempt at the furthest checkpoint reached. No event marks a win.
    """
    rows = pd.read_csv(fetch(HERO_COLI_FILE), parse_dates=["serverTime"])
    table = {
        "player": rows["playerId"],
        "time": rows["serverTime"],
        "event": rows["type"],
        "level": rows["section"].where(rows["type"] == "reached"),
    }
    options.setdefault("new_from", "2015-05-20")
    if options.get("lost") is None:
        options["lost"] = ["death"]
    return read_events(pd.DataFrame(table), **options)
