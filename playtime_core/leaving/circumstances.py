"""Who a player was, and how far they had got, at some moment. An event may be a mark of either."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse

from playtime_core.log import EventLog
from playtime_core.stats import crossed

MOST_ATTRIBUTES, MOST_PAIRED = 12, 5
FEWEST_ALIKE = 10  # Values that fewer have are taken as one.
FEWEST_BUSIEST, SHARE_OF_BUSIEST = 10, 0.9
MOMENTS_AT_ONCE = 1_000_000


def bands(counts: np.ndarray | pd.Series, per_doubling: float) -> np.ndarray:
    """Number the bands of these counts. With 2: 0, 1, 2, 3 to 4, 5 to 6, 7 to 10, and so on."""
    return (per_doubling * np.log2(1.0 + np.asarray(counts).clip(0))).astype(np.int16)


def who_they_are(log: EventLog, player: np.ndarray, moment: np.ndarray) -> list[np.ndarray]:
    """The numbered values of the players' attributes at these moments, alone and in pairs.

    Of many attributes, it takes those with the fewest values.
    """
    columns = [
        _latest(values, "value", player, moment)
        for _, values in log.attributes.groupby("attribute", sort=False)
    ]
    if "group" in log.players:
        columns.append(crossed(log.players["group"])[player])
    columns = [column for column in map(_without_rare, columns) if column.any()]
    columns = sorted(columns, key=np.max)[:MOST_ATTRIBUTES]
    pairs = [_without_rare(crossed(*pair)) for pair in combinations(columns[:MOST_PAIRED], 2)]
    return columns + pairs


def how_far(
    log: EventLog, milestones: np.ndarray, player: np.ndarray, moment: np.ndarray
) -> list[np.ndarray]:
    """The level, and the milestone, that the players had last reached at these moments."""
    passed = log.first_times(log.event_names[milestones])
    columns = [
        _latest(log.levels, "level", player, moment),
        _latest(passed, "event", player, moment),
    ]
    return [column for column in map(_without_rare, columns) if column.any()]


def find_milestones(counts: sparse.csr_array) -> np.ndarray:
    """Mark the events that everyone passes on their way, from counts by new player and event.

    A level's own event is one. If so many players did it, take a quarter as many of the busiest:
    nearly all of those have done it, and most just once. An event that comes by chance is repeated
    by the busiest, and one that comes by choice is skipped by some.
    """
    place = np.argsort(np.argsort(-counts.sum(axis=1), kind="stable"))
    cells, size = counts.tocoo(), counts.shape[1]
    player, event = cells.coords
    busiest = np.bincount(event, minlength=size) // 4
    is_busiest = place[player] < busiest[event]
    did = np.bincount(event[is_busiest], minlength=size)
    did_once = np.bincount(event[is_busiest & (cells.data == 1)], minlength=size)
    return (busiest >= FEWEST_BUSIEST) & (did >= SHARE_OF_BUSIEST * busiest) & (2 * did_once > did)


def _latest(table: pd.DataFrame, column: str, player: np.ndarray, moment: np.ndarray) -> np.ndarray:
    """Number each player's newest value at their moment. `table` is by player and `first_seen`."""
    if table.empty:
        return np.zeros(len(player), np.uint8)
    owner, values = table["player"].cat.codes.to_numpy(), pd.factorize(table[column])[0]
    # Complex numbers sort by their real part first, so one search finds the player and the time.
    seen = owner + 1j * table["first_seen"].to_numpy().view(np.int64)
    found = np.empty(len(player), np.int32)
    for start in range(0, len(player), MOMENTS_AT_ONCE):
        some = slice(start, start + MOMENTS_AT_ONCE)
        row = seen.searchsorted(player[some] + 1j * moment[some].view(np.int64), side="right") - 1
        found[some] = np.where((row >= 0) & (owner[row] == player[some]), values[row], -1)
    return crossed(found)


def _without_rare(values: np.ndarray) -> np.ndarray:
    is_rare = np.bincount(values) < FEWEST_ALIKE
    return crossed(np.where(is_rare[values], -1, values.astype(np.int32)))
