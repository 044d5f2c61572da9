"""How often a session is the last, by the level at which it ends, against like sessions."""

import numpy as np
import pandas as pd

from playtime_core.leaving.levels import places_at
from playtime_core.leaving.walls import NEIGHBOURS
from playtime_core.log import EventLog, day_numbers
from playtime_core.stats import FEWEST_PLAYERS, compare_shares

LEAST_RETURNING = 0.1  # Where fewer sessions are followed by another, they all end alike.
LEAST_MATCHED = 0.25  # The least weight of a small comparison, for each session ending there.


def session_losses(
    log: EventLog, who: np.ndarray, moves: pd.DataFrame, levels: int, quiet_days: int
) -> pd.DataFrame:
    """A row for each of so many `levels`, from the `moves` of the players marked in `who`.

    A session is lost if no other follows in `quiet_days`. So each is given the same time, however
    near the log's end it is.

    own, others: the share lost of the sessions that end there, and of those of the same number (a
        player's first, second and so on) that end elsewhere. `p_more` tests that the first is more.
        All are blank if nobody comes back, or if next to no such sessions end elsewhere.
    p_sides: the greater p-value of the same test against only those that end just before it, and
        just after it. Keen players get further in a session and also stay, which gives the losses
        a slope over the levels. A slope cannot put a level above both sides.
    break_share: of the players who passed the level, those who had a lost session there.
    stalled: the sessions that began and ended there, for each player who had got so far.
    """
    sessions = _settled_sessions(log, who, moves, quiet_days)
    cells = sessions.groupby(["place", "number"])["is_lost"].agg(players="size", hits="sum")
    totals = cells.groupby("number").transform("sum")
    compared = _against(cells, totals, levels)
    ending = np.bincount(sessions["place"] + 1, minlength=levels + 1)[1:]
    can_tell = compared["weight"] >= np.minimum(FEWEST_PLAYERS, LEAST_MATCHED * ending)
    can_tell &= sessions["is_lost"].mean() <= 1 - LEAST_RETURNING

    furthest = np.full(len(who), -1)
    np.maximum.at(furthest, moves["player"].to_numpy(), moves["place"].to_numpy())
    left_behind = sessions["place"].between(0, furthest[sessions["player"]], inclusive="left")
    breaks = sessions[sessions["is_lost"] & left_behind].drop_duplicates(["player", "place"])
    passed = _passed_in_time(sessions, furthest, levels)
    break_share = np.bincount(breaks["place"], minlength=levels) / passed.clip(1)
    table = compared.loc[can_tell, ["own", "others", "p_more"]].reindex(range(levels))
    sides = [_against(cells, _one_side(cells, totals, side), levels)["p_more"] for side in (-1, 1)]
    return table.assign(
        p_sides=np.fmax(*sides), break_share=break_share, stalled=_stalled(sessions, levels)
    )


def _stalled(sessions: pd.DataFrame, levels: int) -> np.ndarray:
    """For each level, the sessions that got no further, for each player who had got to it."""
    sessions = sessions[sessions["place"] >= 0]
    stalled = sessions["place"][sessions.duplicated(["player", "place"])]
    furthest = sessions.drop_duplicates("player", keep="last")["place"]
    reached = np.bincount(furthest, minlength=levels)[::-1].cumsum()[::-1]
    return np.bincount(stalled, minlength=levels) / np.where(reached > 0, reached, np.nan)


def _against(cells: pd.DataFrame, totals: pd.DataFrame, levels: int) -> pd.DataFrame:
    """Compare each level's cells with the rest of their `totals`."""
    cells = pd.concat([cells, totals.add_prefix("all_")], axis=1)
    return compare_shares(cells.droplevel("number")).reindex(range(levels))


def _one_side(cells: pd.DataFrame, totals: pd.DataFrame, side: int) -> pd.DataFrame:
    """Each cell with the sessions that end just before it, for -1, or just after it, for 1.

    Where few of its number end on that side, it keeps its `totals`.
    """
    place, number = (cells.index.get_level_values(name) for name in ("place", "number"))
    beside = 0 * cells
    for step in range(1, NEIGHBOURS + 1):
        others = pd.MultiIndex.from_arrays([place + side * step, number])
        beside += cells.reindex(others, fill_value=0).to_numpy()
    return (cells + beside).where(beside["players"] >= FEWEST_PLAYERS, totals, axis="index")


def _settled_sessions(
    log: EventLog, who: np.ndarray, moves: pd.DataFrame, quiet_days: int
) -> pd.DataFrame:
    """Those that `quiet_days` follow: player, number, is_lost, and the last `place`, or -1."""
    sessions = log.session_ends.sessions
    sessions = sessions[who[sessions["player"]]]
    player, day = sessions["player"].to_numpy(), day_numbers(sessions["end"])
    is_lost = sessions["is_last"].to_numpy() | (np.roll(day, -1) - day > quiet_days)
    place = places_at(log, moves, sessions["player"], sessions["end"])
    table = pd.DataFrame(
        {"player": player, "number": sessions["number"], "is_lost": is_lost, "place": place}
    )
    return table[day <= log.timeline.last_settled_day(quiet_days)]


def _passed_in_time(sessions: pd.DataFrame, furthest: np.ndarray, levels: int) -> np.ndarray:
    """For each level, the players who had got to it in these sessions, and went beyond it."""
    last = sessions.drop_duplicates("player", keep="last")
    count = np.minimum(last["place"] + 1, furthest[last["player"]]).clip(lower=0)
    return np.bincount(count, minlength=levels + 1)[::-1].cumsum()[::-1][1:]
