"""Which days a log covers: its first, its last whole one, and the holes between."""

import warnings

import numpy as np
import pandas as pd

from playtime_core.engagement.cohorts import DAY
from playtime_core.engagement.periods import STRAY_PLAYERS, STRAY_SHARE
from playtime_core.errors import InputWarning

FEW = 0.1  # Of an ordinary day's players. All that lies beyond them is put down to wrong clocks,
STRAY_DAYS = 4  # and so are one or two players who are this far from the rest.
WHOLE_DAY = 0.9  # The last day is whole if its events reach this far into it.
USUAL_PLAYERS = 5  # Where fewer play each day, an empty one can be chance.


def first_day(activity: pd.DataFrame) -> pd.Timestamp:
    return _edge(activity, last=False)


def last_whole_day(activity: pd.DataFrame) -> pd.Timestamp:
    """The last day is whole if it has half the usual players, and late events or no times."""
    day = _edge(activity, last=True)
    players = activity["period"].value_counts().sort_index()[:day]
    seen = activity.loc[activity["period"] == day, "last_seen"].sort_values()
    strays = max(min(STRAY_PLAYERS, len(seen) // 10), int(STRAY_SHARE * len(seen)))
    # With few players, chance alone leaves the end of the day empty.
    needed = np.clip(1 - (2 * strays + 3) / len(seen), 2 / 3, WHOLE_DAY)
    late = seen.iloc[-1 - strays] >= day + needed * DAY or (seen == day).all()
    usual = min(players.get(day - 7 * DAY, np.inf), players.iloc[-8:].median())
    return day if late and len(seen) >= usual / 2 else day - DAY


def warn_of_strays(activity: pd.DataFrame, as_of: pd.Timestamp) -> None:
    """Say so if more of the log than a partial day is passed over."""
    beyond = activity[activity["period"] > as_of + DAY]
    if len(beyond):
        warnings.warn(
            f"The log is taken to end on {as_of:%Y-%m-%d}. Its rows up to "
            f"{beyond['period'].max():%Y-%m-%d} are of so few players "
            f"({beyond['player'].nunique():,}) that their clocks may be wrong. If not, set as_of.",
            InputWarning,
            stacklevel=3,
        )


def holes(activity: pd.DataFrame, first: pd.Timestamp, last: pd.Timestamp) -> pd.DatetimeIndex:
    """The days with none but strays, where that weekday and the days around have many players."""
    counts = activity["period"].value_counts()
    players = counts.reindex(pd.date_range(first, last), fill_value=0)
    weekday = players.groupby(players.index.day_of_week).transform("quantile", 0.75)
    around = players[players > STRAY_PLAYERS].rolling(7, center=True, min_periods=1).median()
    usual = np.minimum(weekday, around.reindex(players.index).ffill())
    empty = players <= np.minimum(STRAY_PLAYERS, FEW * usual)
    return players.index[empty & (usual >= USUAL_PLAYERS)]


def _edge(activity: pd.DataFrame, *, last: bool) -> pd.Timestamp:
    """Walk toward that end of the log, and stop where only strays lie beyond."""
    players = activity["period"].value_counts().sort_index(ascending=last)
    ends = activity.groupby("player", observed=True)["period"].agg("max" if last else "min")
    beyond = len(ends) - ends.value_counts().reindex(players.index, fill_value=0).cumsum()
    ordinary = players.rolling(7).median().fillna(players.rolling(7, min_periods=3).min())
    day = players.index[np.argmax(beyond <= FEW * ordinary.fillna(0))]
    ends = ends.sort_values(ascending=not last)
    rest = ends.iloc[min(STRAY_PLAYERS, len(ends) // 10)]
    near = ends[(ends - rest).abs() < STRAY_DAYS * DAY].iloc[0]
    return min(day, near) if last else max(day, near)
