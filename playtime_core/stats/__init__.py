"""Intervals, the allowance for many comparisons, and comparison within strata."""

from playtime_core.stats.intervals import (
    FEWEST_PLAYERS,
    LIMITS,
    Interval,
    Z,
    estimates,
    newcombe,
    resampled_interval,
    share_interval,
    share_of,
    wilson,
)
from playtime_core.stats.multiplicity import ALPHA, benjamini_hochberg, holm
from playtime_core.stats.outlook import crossed, like_strata
from playtime_core.stats.strata import compare_means, compare_shares

__all__ = [
    "ALPHA",
    "FEWEST_PLAYERS",
    "LIMITS",
    "Interval",
    "Z",
    "benjamini_hochberg",
    "compare_means",
    "compare_shares",
    "crossed",
    "estimates",
    "holm",
    "like_strata",
    "newcombe",
    "resampled_interval",
    "share_interval",
    "share_of",
    "wilson",
]
