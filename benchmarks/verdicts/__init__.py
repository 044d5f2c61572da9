"""How often each method finds what was planted in the simulated running game, and what was not.

Each module here judges one method. Its `judge(seeds)` plays a game for each seed, with the other
troubles on, and yields a `Rate` for each case.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from playtime_core import read_events
from playtime_core.data.running_game import RunningGame
from playtime_core.log import EventLog

ATTRIBUTES = ("platform", "country", "source", "store_page", "app_version")


class Rate(NamedTuple):
    """A row of the table. The last two have an item for each game, or none if they do not apply."""

    method: str
    planted: str
    found: Sequence[bool] = ()
    falsely_found: Sequence[bool] = ()


def read_game(game: RunningGame, **options: Any) -> EventLog:
    """The game's log with all its attributes, unless the reading options say otherwise."""
    attributes = [name for name in ATTRIBUTES if name in game.events]
    return read_events(game.events, **{"attributes": attributes} | options)
