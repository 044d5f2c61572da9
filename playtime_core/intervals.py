"""The intervals that notebooks use. They are made in `playtime_core.stats`."""

from playtime_core.stats.intervals import (
    FEWEST_PLAYERS,
    Interval,
    Z,
    estimates,
    share_interval,
    share_of,
    wilson,
)

__all__ = ["FEWEST_PLAYERS", "Interval", "Z", "estimates", "share_interval", "share_of", "wilson"]
