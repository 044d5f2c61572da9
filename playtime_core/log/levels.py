"""Which levels are the game's path, and where each player stands on it.

A player stands at the furthest level of the path that any of their rows names. In a log of wins
alone, they stand at the level after the one that they last won.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from playtime_core.log import level_order
from playtime_core.log.attempts import AttemptEnds
from playtime_core.log.census import KeptRows
from playtime_core.log.event_tables import has_value
from playtime_core.log.newcomers import BY_GAPS
from playtime_core.log.timeline import Timeline
from playtime_core.reading.sql import text_list
from playtime_core.words import listing

MOST_LEVELS = 5_000
MOST_NAMED = 8


@dataclass(frozen=True, eq=False)
class LevelPath:
    """The game's path, and the players' ways along it.

    levels: those of the path, in order.
    set_aside: each other `level`, with its `players` and the `reason`.
    is_given: whether the user gave the levels.
    wins_alone: whether the log names a level only once it is won.
    from_start: whether each player is followed from the game's start. They are the new players or,
        if the log does not show who is new, those who were first seen where the game begins.
    moves: a row for each time that a `player` (a position) got further than before, to this
        `place` in `levels`, where they were `first_seen` and `last_seen`. In order of both.
    """

    levels: pd.Index
    set_aside: pd.DataFrame
    is_given: bool
    wins_alone: bool
    from_start: np.ndarray
    moves: pd.DataFrame

    def ways(self, who: np.ndarray) -> tuple[pd.Index, pd.DataFrame]:
        """The levels at which the players marked in `who` have stood, and their `moves`."""
        moves = self.moves[who[self.moves["player"]]]
        if self.is_given:
            return self.levels, moves
        is_used = np.bincount(moves["place"], minlength=len(self.levels)) > 0
        return self.levels[is_used], moves.assign(place=(is_used.cumsum() - 1)[moves["place"]])

    @property
    def sentences(self) -> list[str]:
        """What a reader must know of how the levels were taken."""
        said = []
        if self.wins_alone:
            said.append("The log names a level once it is won, so a player stands at the next one.")
        for reason, rows in self.set_aside.groupby("reason"):
            names = _some_of(list(map(str, rows["level"])))
            if len(rows) == 1:
                said.append(f"Level {names} is set aside, as {reason}.")
            elif reason == level_order.FEW:
                said.append(f"Levels {names} are set aside, as few reach them.")
            else:
                said.append(f"Levels {names} are set aside, as they are played out of turn.")
        if len(self.set_aside):
            said.append("To choose the path yourself, list its levels in level_order.")
        return said


def levels_seen(rows: KeptRows, ends: AttemptEnds) -> pd.DataFrame:
    """player (a position), level, first_seen, last_seen, in the order in which they were seen.

    Also when the player first `won` it, whether that was the first sign of it, `is_won_unseen`, and
    whether they `have_lost` it.
    """
    level, is_won, is_lost = _level_sql(rows), _is_among(ends.won), _is_among(ends.lost)
    with rows.connect() as db:
        return db.execute(f"""
            SELECT player, value AS level, first::TIMESTAMP_NS AS first_seen,
                last::TIMESTAMP_NS AS last_seen, won::TIMESTAMP_NS AS won,
                coalesce(won < coalesce(other, 'infinity'), false) AS is_won_unseen, have_lost
            FROM (
                SELECT player_code AS player, {level} AS value, min(time) AS first,
                    max(time) AS last, min(if({is_won}, time, NULL)) AS won,
                    min(if({is_won}, NULL, time)) AS other, bool_or({is_lost}) AS have_lost
                FROM rows WHERE value IS NOT NULL GROUP BY 1, 2
            ) ORDER BY 1, 3, 2""").df()


def attempts_seen(rows: KeptRows, ends: AttemptEnds) -> pd.DataFrame:
    """player (a position), level, wins, losses, and when they `last_won` and `last_lost` it.

    It also has when they `first_tried` it, and whether they `won_first`. Attempts that name no
    level are kept apart by their `time`.
    """
    level, is_won, is_lost = _level_sql(rows), _is_among(ends.won), _is_among(ends.lost)
    with rows.connect() as db:
        return db.execute(f"""
            SELECT player, value AS level, if(value IS NULL, moment, NULL)::TIMESTAMP_NS AS time,
                count_if(is_won)::BIGINT AS wins, count_if(NOT is_won)::BIGINT AS losses,
                max(if(is_won, moment, NULL))::TIMESTAMP_NS AS last_won,
                max(if(is_won, NULL, moment))::TIMESTAMP_NS AS last_lost,
                min(moment)::TIMESTAMP_NS AS first_tried,
                coalesce(min(if(is_won, NULL, moment)) > min(moment), true) AS won_first
            FROM (
                SELECT player_code AS player, {level} AS value, time AS moment, {is_won} AS is_won
                FROM rows WHERE {is_won} OR {is_lost}
            ) GROUP BY 1, 2, 3""").df()


def _level_sql(rows: KeptRows) -> str:
    if rows.clean.has("level") and rows.query(has_value, "level"):
        return r"coalesce(level, regexp_replace(progress::VARCHAR, '\.0$', ''))"
    return "progress" if rows.clean.has("progress") else "NULL::DOUBLE"


def _is_among(events: list[str]) -> str:
    return f"event IN ({text_list(events)})" if events else "false"


def why_no_path(seen: pd.DataFrame, order: Sequence[str | float] | None) -> str:
    """Why the table of `levels_seen` gives no path, with these levels or all; "" if it does."""
    if seen.empty:
        return "To see where players stop, set progress to the column of levels."
    if (count := len(order or seen["level"].unique())) > MOST_LEVELS:
        return (
            f"Progress has {count:,} values, and a funnel takes up to {MOST_LEVELS:,}. Set "
            "progress to a column of levels, or list those that matter in level_order."
        )
    return ""


def find_path(
    seen: pd.DataFrame,
    timeline: Timeline,
    first_seen: np.ndarray,
    order: Sequence[str | float] | None,
) -> LevelPath:
    """From the table of `levels_seen`, the time of each player's first row, and any given order."""
    if order:
        levels = level_order.given_order(order, pd.Index(seen["level"].unique()))
    else:
        levels = level_order.usual_order(seen)
    wins_alone = bool(
        2 * seen["is_won_unseen"].sum() > seen["won"].count() and not seen["have_lost"].any()
    )
    seen = _ranked(seen, levels)
    player, rank = seen["player"].to_numpy(), seen["rank"].to_numpy()
    from_start = _from_start(timeline, player, rank)
    why = np.full(len(levels), "", object)
    if not order:
        why = level_order.off_path(levels, player, rank, from_start)
    on_path = why == ""
    moves = seen.assign(place=(on_path.cumsum() - 1)[rank])[on_path[rank]]
    if wins_alone and moves["won"].count():
        moves = _at_the_next_level(moves, first_seen, last_place=on_path.sum() - 1)
    if levels.dtype == float and (levels % 1 == 0).all():
        levels = levels.astype(np.int64)
    visitors = np.bincount(rank, minlength=len(levels))
    set_aside = pd.DataFrame({"level": levels, "players": visitors, "reason": why})[~on_path]
    return LevelPath(
        levels=levels[on_path].rename("level"),
        set_aside=set_aside.reset_index(drop=True),
        is_given=bool(order),
        wins_alone=wins_alone,
        from_start=from_start,
        moves=_only_further(moves[["player", "place", "first_seen", "last_seen"]]),
    )


def described(path: LevelPath, ends: AttemptEnds) -> list[str]:
    """Lines for `playtime check`."""
    first, last = path.levels[[0, -1]]
    return [
        "Levels",
        f"  path        {len(path.levels):,}, from {first} to {last}",
        f"  won         {_some_of(list(map(repr, ends.won)))}",
        f"  lost        {_some_of(list(map(repr, ends.lost)))}",
        "To name other events that end an attempt, set won and lost.",
        *path.sentences,
        "",
    ]


def _some_of(names: list[str]) -> str:
    if len(names) <= MOST_NAMED:
        return listing(names)
    return f"{', '.join(names[:MOST_NAMED])} and {len(names) - MOST_NAMED:,} more"


def _ranked(seen: pd.DataFrame, levels: pd.Index) -> pd.DataFrame:
    """The rows of these levels, with their `rank`. Those of one moment come in order of rank."""
    seen = seen[["player", "first_seen", "last_seen", "won"]].assign(
        rank=levels.get_indexer(seen["level"])
    )
    seen = seen[seen["rank"] >= 0]
    player, time, rank = (seen[name].to_numpy() for name in ("player", "first_seen", "rank"))
    moment = np.append(0, (player[1:] != player[:-1]) | (time[1:] != time[:-1])).cumsum()
    return seen.take(np.argsort(moment * len(levels) + rank, kind="stable"))


def _from_start(timeline: Timeline, player: np.ndarray, rank: np.ndarray) -> np.ndarray:
    if timeline.evidence and timeline.evidence != BY_GAPS:
        return timeline.new
    is_first = np.diff(player, prepend=-1) != 0
    began_at = np.full(len(timeline.ids), -1)
    began_at[player[is_first]] = rank[is_first]
    start = level_order.first_ranks(player, rank)
    if timeline.evidence:  # An old player who was long away looks new, but for their level.
        return timeline.new & (began_at < start.stop + level_order.longest_skip(player, rank))
    return (start.start <= began_at) & (began_at < start.stop)


def _at_the_next_level(
    moves: pd.DataFrame, first_seen: np.ndarray, last_place: int
) -> pd.DataFrame:
    """Everyone begins at the first level that can be won, and a win puts them at the next."""
    wins = moves.dropna(subset="won")
    entry = wins["place"].min()
    everyone = {"player": np.arange(len(first_seen)), "place": entry, "first_seen": first_seen}
    parts = [
        pd.DataFrame(everyone),
        moves[moves["first_seen"] != moves["won"]],
        wins.assign(place=np.minimum(wins["place"] + 1, last_place), first_seen=wins["won"]),
    ]
    moves = pd.concat(part[["player", "place", "first_seen"]] for part in parts)
    moves = _only_further(moves[moves["place"] >= entry].sort_values(["player", "first_seen"]))
    left = moves["first_seen"].shift(-1).where(moves["player"] == moves["player"].shift(-1))
    return moves.assign(last_seen=left.fillna(moves["first_seen"]))


def _only_further(moves: pd.DataFrame) -> pd.DataFrame:
    position = moves["player"].to_numpy(np.int64) * MOST_LEVELS + moves["place"].to_numpy()
    is_further = np.diff(np.maximum.accumulate(position), prepend=-1) > 0
    return moves[is_further].reset_index(drop=True)
