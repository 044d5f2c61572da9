"""What players do at each level: their wins and losses, how they leave it, and what they buy."""

import numpy as np
import pandas as pd

from playtime_core.leaving.levels import places_at
from playtime_core.leaving.walls import rate_around
from playtime_core.log import EventLog
from playtime_core.stats import Z

WAYS_TO_LEAVE = np.array(["losing", "winning", "neither"])
LEAD = 2


def level_attempts(
    log: EventLog,
    levels: pd.Index,
    moves: pd.DataFrame,
    has_stopped: np.ndarray,
    marked: np.ndarray,
) -> pd.DataFrame:
    """A row for each level, with the columns of `level_funnel` on attempts.

    `left_after` is given for the `marked` levels. All is blank if the log has no lost attempts. If
    it names no wins, whoever got further has won once.
    """
    ends, size = log.attempt_ends(), len(levels)
    if not ends.lost:
        blank = dict.fromkeys(["attempts", "win_rate", "had_lost", "had_won"], np.nan)
        return pd.DataFrame(blank, levels).assign(left_after="")
    tried = _by_player_and_place(log, levels, moves)
    wins, losses = (
        tried[name].groupby("place").sum().reindex(range(size), fill_value=0).to_numpy()
        for name in ("wins", "losses")
    )
    last = moves.drop_duplicates("player", keep="last")[["player", "place"]]
    if not ends.won:
        wins = np.bincount(moves["place"], minlength=size)
        wins -= np.bincount(last["place"], minlength=size)
    stops = last[has_stopped[last["player"]]].join(tried, on=["player", "place"])
    had_won = (stops["wins"] > 0) & ~(stops["last_lost"] > stops["last_won"])
    had_lost = (stops["losses"] > 0) & ~had_won
    ways = [had_lost, had_won, ~had_lost & ~had_won]
    leavers = np.array([np.bincount(stops["place"][way], minlength=size) for way in ways])
    occasions = np.array([losses, wins, np.bincount(moves["place"], minlength=size)])
    with np.errstate(invalid="ignore"):
        table = {
            "attempts": wins + losses,
            "win_rate": wins / (wins + losses),
            "had_lost": leavers[0] / leavers.sum(axis=0),
            "had_won": leavers[1] / leavers.sum(axis=0),
            "left_after": np.where(marked, _way_of_leaving(leavers, occasions, ~marked), ""),
        }
    if not ends.won:
        table["win_rate"][-1] = np.nan  # Nobody gets further than the last level.
    return pd.DataFrame(table, levels)


def _by_player_and_place(log: EventLog, levels: pd.Index, moves: pd.DataFrame) -> pd.DataFrame:
    """The log's attempts. One that names no level is at the level where the player stood."""
    rows = log.attempts[log.attempts["player"].isin(moves["player"])]
    place, unnamed = levels.get_indexer(rows["level"]), rows["level"].isna().to_numpy()
    place[unnamed] = places_at(log, moves, rows["player"][unnamed], rows["time"][unnamed])
    rows = rows.assign(place=place)[place >= 0]
    sums = {"wins": "sum", "losses": "sum", "last_won": "max", "last_lost": "max"}
    return rows.groupby(["player", "place"]).agg(sums)


def _way_of_leaving(leavers: np.ndarray, occasions: np.ndarray, is_usual: np.ndarray) -> np.ndarray:
    """For each level, which of WAYS_TO_LEAVE explains it. The arrays have a row for each way.

    Where most attempts are lost, most who leave for any reason have just lost. So the leavers for
    each loss, each win and each arrival are set against those of the levels around, and the way
    with the greatest clear excess counts. If none has one, the level may only be lost more often,
    so each way's leavers are taken for each arrival. Failing that, it is the commonest way. It must
    have LEAD times as many as the next, or else the answer is "".
    """
    by_occasion = _clear_excess(leavers, occasions, is_usual)
    by_arrival = _clear_excess(leavers, np.broadcast_to(occasions[-1], occasions.shape), is_usual)
    counts = np.where(by_arrival.any(axis=0), by_arrival, leavers)
    counts = np.where(by_occasion.any(axis=0), by_occasion, counts)
    _, second, first = np.sort(counts, axis=0)
    return np.where(first > LEAD * second, WAYS_TO_LEAVE[counts.argmax(axis=0)], "")


def _clear_excess(leavers: np.ndarray, occasions: np.ndarray, is_usual: np.ndarray) -> np.ndarray:
    """The leavers beyond what so many occasions give at the levels around; 0 unless it is clear."""
    usual = [rate_around(*pair, is_usual) for pair in zip(leavers, occasions, strict=True)]
    expected = np.nan_to_num(usual) * occasions
    excess = leavers - expected
    return np.where(excess > Z * np.sqrt(leavers + expected), excess, 0)


def level_purchases(log: EventLog, levels: pd.Index, moves: pd.DataFrame) -> pd.DataFrame:
    """For each level, the `buyers` while they stood there, and the amount that they `bought`."""
    if log.currency is None:
        return pd.DataFrame({"buyers": np.nan, "bought": np.nan}, levels)
    rows = log.money.purchases
    rows = rows.assign(place=places_at(log, moves, rows["player"], rows["time"]))
    table = rows.groupby("place").agg(buyers=("player", "nunique"), bought=("amount", "sum"))
    return table.reindex(range(len(levels)), fill_value=0).set_axis(levels)
