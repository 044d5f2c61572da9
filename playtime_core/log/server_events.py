"""Events that a game's server logs whether or not anyone is playing, told by when they come.

Such an event fills days on which the player does nothing else. So may a login. But on a day with
other play, a login comes with that play, and a server's event does not.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from playtime_core.log.amounts import fits
from playtime_core.log.periods import DAY_MICROS
from playtime_core.log.sample import SECOND
from playtime_core.log.session_names import CLOSING_NAMES, OPENING_NAMES
from playtime_core.reading.vendors import INSTALLS
from playtime_core.words import listing

NEAR = 1800 * SECOND
FEWEST_DAYS = 30  # Of players' days, for any conclusion.
LEAST_LONE_SHARE = 0.1  # Of the event's days, those with no sitting.
MOST_IN_SITTINGS = 0.25  # Of its rows.
MOST_TIED = 0.25  # The share of days on which it is near a sitting, beyond what chance gives.
NEARLY_ALL = 0.8
LEAST_ROWS_A_PLAYER = 0.1  # An event with fewer could hardly move a figure.
_OF_A_VISIT = re.compile(rf"{OPENING_NAMES}|{CLOSING_NAMES}|(log|sign)(ged|ed)?[\W_]*(in|on)\b")


class ServerEvents(NamedTuple):
    """Those that the log shows to be no play, and those that it leaves in doubt."""

    shown: Sequence[str] = ()
    doubted: Sequence[str] = ()

    @property
    def sentences(self) -> list[str]:
        said = []
        if self.shown:
            said.append(
                f"Rows of {listing(self.shown)} are not counted as play. They come apart from "
                "players' sessions, as a server's do. If they are play, set play_events."
            )
        if self.doubted:
            said.append(
                f"Many days of play have only {listing(self.doubted)}. If a server logs those "
                "rows, retention is too high, so set exclude_events. If not, set play_events."
            )
        return said


def may_have_server_events(stretch: pd.DataFrame, rows_by_event: pd.Series, players: int) -> bool:
    """False if this stretch of the log clears every event that has enough rows to matter.

    It does if they all come in sittings, or if it has them all and none does.
    """
    common = rows_by_event.index[rows_by_event >= LEAST_ROWS_A_PLAYER * players]
    judged = [event for event in common if not _is_play(event, ())]
    share = _share_in_sittings(stretch)
    if share.reindex(judged).isna().any():
        return True
    return bool((share[judged] <= MOST_IN_SITTINGS).any() and share.reindex(common).max() > 0.5)


def find_server_events(sample: pd.DataFrame, play_events: Sequence[str]) -> ServerEvents:
    """Judge the rows of some players. It takes a log whose other play comes in sittings."""
    visit = ((sample["player"].diff() != 0) | (sample["day"].diff() != 0)).cumsum() - 1
    has_sitting = np.bincount(visit, sample["in_sitting"]) > 0
    rows = sample.assign(visit=visit, is_lone=~has_sitting[visit])
    share = _share_in_sittings(rows)
    rows = rows.assign(is_loose=rows["event"].isin(share.index[share <= MOST_IN_SITTINGS]))
    if not rows["is_loose"].any() or not rows["in_sitting"][~rows["is_loose"]].mean() > 0.5:
        return ServerEvents()

    play = rows[rows["in_sitting"] & ~rows["is_loose"]]
    returns = play[play["day"] > play.groupby("player")["day"].transform("min")]
    play_days = play["visit"].nunique()
    openings = [name for name in share.index if re.search(OPENING_NAMES, name.lower())]
    has_openings = play["visit"][play["event"].isin(openings)].nunique() >= NEARLY_ALL * play_days
    loose = rows[rows["is_loose"]]
    days = loose.drop_duplicates(["event", "visit"])
    # A day counts as lone only while the log shows that others' returns come in sittings.
    lone = days[days["is_lone"] & days["day"].isin(returns["day"])]
    counts = lone["event"].value_counts()
    least = np.maximum(FEWEST_DAYS, LEAST_LONE_SHARE * days["event"].value_counts()[counts.index])
    shown, doubted = [], []
    for event in sorted(counts.index[counts >= least]):
        if _is_play(event, play_events):
            continue
        shared = loose[(loose["event"] == event) & ~loose["is_lone"]]
        if _tie_to_play(shared, play) > MOST_TIED:
            continue
        # One that comes on nearly all days of play may be a daily record of who played.
        comes_apart = FEWEST_DAYS <= shared["visit"].nunique() < NEARLY_ALL * play_days
        # A platform that logs nothing else has lone days too, but its players have no sittings.
        of_players = lone["player"][lone["event"] == event].isin(play["player"]).sum()
        if comes_apart or (has_openings and of_players >= FEWEST_DAYS):
            shown.append(event)
        elif of_players >= FEWEST_DAYS:
            doubted.append(event)
    return ServerEvents(shown, doubted)


def _share_in_sittings(rows: pd.DataFrame) -> pd.Series:
    return rows["in_sitting"].groupby(rows["event"], observed=True).mean()


def _is_play(event: str, play_events: Sequence[str]) -> bool:
    """By its name, or by the user's word."""
    is_told = any(fits(event, pattern) for pattern in play_events)
    return is_told or event in INSTALLS or bool(_OF_A_VISIT.search(event.lower()))


def _tie_to_play(shared: pd.DataFrame, play: pd.DataFrame) -> float:
    """The share of its days on which an event is near play, less that at the opposite hour.

    `shared` has its rows on days with a sitting. A few days are too few to show a tie.
    """
    played = _clock(play["visit"], play["time"])

    def days_near(times: pd.Series) -> int:
        clock = _clock(shared["visit"], times)
        is_near = played.searchsorted(clock + NEAR, "right") > played.searchsorted(clock - NEAR)
        return shared["visit"][is_near].nunique()

    excess = days_near(shared["time"]) - days_near(shared["time"] + DAY_MICROS // 2)
    return excess / max(shared["visit"].nunique(), FEWEST_DAYS)


def _clock(visit: pd.Series, time: pd.Series) -> np.ndarray:
    """Times of day on one line, on which any two visits lie a day apart."""
    return (2 * DAY_MICROS * visit + time % DAY_MICROS).to_numpy()
