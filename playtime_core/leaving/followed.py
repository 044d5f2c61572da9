"""Whom the methods follow, and for how long the log lets them."""

from collections.abc import Iterable
from numbers import Integral
from typing import TypeAlias

import numpy as np
import pandas as pd

from playtime_core.errors import InputError
from playtime_core.log import EventLog, read_events
from playtime_core.log.cohorts import is_among
from playtime_core.reading.formats.files import Paths

Log: TypeAlias = EventLog | Paths | pd.DataFrame
Players = Iterable[str] | None
QUIET_DAYS = 14
CHANCE = 0.05


def as_log(log: Log) -> EventLog:
    return log if isinstance(log, EventLog) else read_events(log)


def chosen(log: EventLog, players: Players) -> np.ndarray:
    """Mark those given. By default, as in `retention_table`: the new if that is settled, or all."""
    if players is None:
        return log.settled.new if log.settled.evidence else np.ones(len(log.player_ids), bool)
    return is_among(log.player_ids, players)


def whole_number(name: str, value: object, least: int = 1) -> int:
    if not isinstance(value, Integral) or value < least:
        raise InputError(f"{name} is {value!r}. Give a whole number of days, from {least} up.")
    return int(value)


def last_settled_day(log: EventLog, quiet_days: int) -> int:
    """The last day that so many whole days follow. Whoever is not seen after it has left."""
    whole = log.covered.start + np.flatnonzero(log.covered.whole)
    enough = len(whole) >= whole_number("quiet_days", quiet_days)
    return int(whole[-quiet_days] - 1) if enough else -1


def is_logged(log: EventLog, first: int, last: int) -> np.ndarray:
    """For each player, whether their days `first` to `last` are all whole days of the log."""
    day_0, holes = log.settled.day_0.astype(np.int64), log.covered.holes
    missing = holes.searchsorted(day_0 + last, "right") - holes.searchsorted(day_0 + first)
    return (day_0 + last <= log.covered.last) & (missing == 0)


def played(log: EventLog, first: int, last: int) -> np.ndarray:
    """For each player, on how many of their days `first` to `last` they played."""
    player = log.visits["player"].to_numpy()
    age = log.visits["day"].to_numpy() - log.settled.day_0[player]
    return np.bincount(player[(first <= age) & (age <= last)], minlength=len(log.player_ids))
