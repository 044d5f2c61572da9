"""Two public mobile games: the first month of one, and a randomised test in the other."""

import warnings
from typing import Any

from playtime_core.data.download import fetch
from playtime_core.data.reading import EventLog, read_events
from playtime_core.data.reading.player_table import PlayerTable, read_player_table

LAUNCH, COOKIE_CATS = "Unnamed Mobile Game", "Cookie Cats"
LAUNCH_FILE, COOKIE_CATS_FILE = "gamelaunch.rda", "cookie_cats.csv"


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
