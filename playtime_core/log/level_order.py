"""The order of a game's levels, and the levels that are no part of its path.

`seen` has a row for each `player` and level, in order of player and `first_seen`. A level's `rank`
is its position in the order.
"""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from playtime_core.errors import InputError
from playtime_core.stats import FEWEST_PLAYERS
from playtime_core.words import plain_number

FEW, OUT_OF_TURN = "few reach it", "it is played out of turn"
RARE_SHARE, SMALL_SHARE = 0.05, 0.25
FAR_NUMBER_STEPS = 10  # A level's number is far off if it is so many usual steps from the last.


def given_order(order: Sequence[str | float], known: pd.Index) -> pd.Index:
    """The user's `level_order`, as levels of the log."""
    spelt = known.map(plain_number) if known.dtype == float else known
    wanted = pd.Index([name if isinstance(name, str) else plain_number(name) for name in order])
    wrong = wanted[~wanted.isin(spelt) | wanted.duplicated()]
    if len(wrong):
        raise InputError(
            f"level_order has {wrong[0]!r}. Give each level once, as the log spells it, such as "
            f"{spelt[0]!r}."
        )
    return known[spelt.get_indexer(wanted)]


def usual_order(seen: pd.DataFrame) -> pd.Index:
    """Numbers ascend, and 1.10 follows 1.9. Names come as players reach them."""
    codes, levels = pd.factorize(seen["level"], sort=True)
    if levels.dtype == float:
        return levels
    if all(re.fullmatch(r"[0-9]+(\.[0-9]+)*", level) for level in levels):
        return pd.Index(sorted(levels, key=lambda level: list(map(int, level.split(".")))))
    player, time = seen["player"].to_numpy(), seen["first_seen"].to_numpy()
    moves = np.flatnonzero((player[1:] == player[:-1]) & (time[1:] > time[:-1]))
    flow = np.zeros((len(levels), len(levels)), np.int32)
    np.add.at(flow, (codes[moves], codes[moves + 1]), 1)
    flow, players = (flow - flow.T).clip(0), np.bincount(codes)
    waiting, order = flow.sum(axis=0).astype(float), []
    for _ in levels:  # Next is the one that the fewest reach from a level not yet placed.
        order.append(place := np.lexsort((-players, waiting / players))[0])
        waiting -= flow[place]
        waiting[place] = np.inf
    return levels[order]


def first_ranks(player: np.ndarray, rank: np.ndarray) -> range:
    """The ranks at which players begin the game: up to the first peak of where they are first seen.

    Those who never move have no say, since a game's old players may all sit at its last level.
    """
    is_first = np.diff(player, prepend=-1) != 0
    moves_on = is_first & ~np.roll(is_first, -1)
    begun = np.bincount(rank[moves_on if moves_on.any() else is_first], minlength=1)
    first = int(np.argmax(begun >= RARE_SHARE * begun.max()))
    peak = first + int(np.argmax(np.diff(begun[first:], append=0) <= 0))
    return range(first, peak + 1)


def longest_skip(player: np.ndarray, rank: np.ndarray) -> int:
    """How many levels a player may skip and still be in turn. Some logs name few of the levels."""
    strides = np.diff(rank)[player[1:] == player[:-1]]
    strides = strides[strides > 0]
    return 2 * int(np.quantile(strides, 0.75)) if len(strides) else 2


def off_path(
    levels: pd.Index, player: np.ndarray, rank: np.ndarray, from_start: np.ndarray
) -> np.ndarray:
    """For each level, why it is off the path, or "".

    The evidence is the rows of the players who are followed `from_start`. Where they play mostly
    out of turn, the game has no one path, and only the levels that few reach are set aside.
    """
    is_far = _has_far_number(levels)
    visitors = np.bincount(rank, minlength=len(levels))
    player, rank = player[from_start[player]], rank[from_start[player]]
    arrivals = np.bincount(rank, minlength=len(levels))
    why = np.full(len(levels), "", object)
    why[(arrivals == 0) & is_far & (visitors < FEWEST_PLAYERS)] = FEW
    if not len(rank):
        return why

    is_before_start = np.arange(len(levels)) < first_ranks(player, rank).start
    why[is_before_start & _is_played_late(player, rank, len(levels))] = OUT_OF_TURN
    kept = (why == "")[rank]
    why = np.where(why == "", _walk(player[kept], rank[kept], is_far), why)
    kept = (why == "")[rank]
    why[_is_played_late(player[kept], rank[kept], len(levels))] = OUT_OF_TURN
    if arrivals[why == OUT_OF_TURN].sum() > arrivals[why == ""].sum():
        why[why == OUT_OF_TURN] = ""
    return why


def _has_far_number(levels: pd.Index) -> np.ndarray:
    if levels.dtype != float or len(levels) < 2:
        return np.zeros(len(levels), bool)
    steps = np.diff(levels)
    return np.append(False, steps > FAR_NUMBER_STEPS * np.median(steps))


def _is_played_late(player: np.ndarray, rank: np.ndarray, count: int) -> np.ndarray:
    """For each level, whether most come to it only after they have been further."""
    position = player.astype(np.int64) * count + rank
    is_late = position < np.maximum.accumulate(position)
    return 2 * np.bincount(rank, is_late, count) > np.bincount(rank, minlength=count)


def _walk(player: np.ndarray, rank: np.ndarray, is_far: np.ndarray) -> np.ndarray:
    """Lay the path level by level. Each must carry on from the path so far, or is set aside."""
    why = np.full(len(is_far), "", object)
    arrivals = np.bincount(rank, minlength=len(is_far))
    by_level = np.argsort(rank.astype(np.uint16), kind="stable")  # A radix sort.
    rows_of = np.split(by_level, arrivals.cumsum())
    may_skip = longest_skip(player, rank)
    # Each player's furthest level on the path so far: its row, and the path's length with it.
    last_row, walked = np.zeros((2, player.max(initial=0) + 1), np.int64)
    length, before = 0, arrivals.max()
    for level in np.flatnonzero(arrivals):
        rows, count = rows_of[level], arrivals[level]
        who = player[rows]
        goes_back = last_row[who] > rows
        in_turn = (~goes_back & (length - walked[who] <= may_skip)).sum()
        # Many may skip some levels for good, as long as those who play them come on here too.
        is_shortcut = goes_back.mean() < SMALL_SHARE and in_turn >= SMALL_SHARE * before
        least_share = SMALL_SHARE if is_far[level] else RARE_SHARE
        if count < min(FEWEST_PLAYERS, least_share * before):
            why[level] = FEW
        elif 2 * in_turn < count and not is_shortcut:
            why[level] = OUT_OF_TURN if count >= FEWEST_PLAYERS else FEW
        else:
            length, before = length + 1, count
            last_row[who], walked[who] = rows, length
    return why
