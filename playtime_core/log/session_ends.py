"""The events with which each session ends."""

import numpy as np
import pandas as pd

from playtime_core.log.census import KeptRows
from playtime_core.log.periods import DAY_MICROS
from playtime_core.log.sessions import sessions, whole_players


def endings(rows: KeptRows, gap: int, is_measured: bool) -> pd.DataFrame:
    """A row for each `event` (a position) at a session's last moment, `is_final`, or just before.

    The session is its `player`'s `number` so many, has so many `rows`, ends on a `day`, and may be
    their last, `is_last`. Its own rows here follow one that `is_first_row`.
    """
    starts = None
    if is_measured:
        starts = sessions(rows, gap, is_measured)
        starts = pd.DataFrame(
            {
                "player_code": starts["player"].cat.codes.astype(np.int32),
                "time": starts["start"].to_numpy().view(np.int64) // 1000,
                "session": np.arange(len(starts)),
            }
        ).sort_values("time")
    query = "SELECT player_code, epoch_us(time) AS time, event_code FROM counted ORDER BY 1, 2"
    with rows.connect() as db:
        found = [_of_batch(batch, gap, starts) for batch in whole_players(db, query)]
    return pd.concat(found, ignore_index=True)


def _of_batch(batch: pd.DataFrame, gap: int, starts: pd.DataFrame | None) -> pd.DataFrame:
    player, time, event = (batch[name].to_numpy() for name in batch)
    apart = np.diff(time) > gap
    if starts is not None:
        by_time = batch.sort_values("time", kind="stable")
        own = pd.merge_asof(by_time, starts, on="time", by="player_code").set_axis(by_time.index)
        apart = np.diff(own["session"].sort_index().fillna(-1)) != 0
    is_new = np.append(True, player[1:] != player[:-1])
    opens = is_new | np.append(True, apart)
    session, first = opens.cumsum() - 1, np.flatnonzero(opens)
    last = np.append(first[1:], len(time)) - 1
    moment = (opens | np.append(True, time[1:] != time[:-1])).cumsum()
    back = moment[last][session] - moment
    kept = np.flatnonzero(back <= 1)
    table = pd.DataFrame(
        {"session": session[kept], "event": event[kept], "is_final": back[kept] == 0}
    )
    table = table.drop_duplicates(["session", "event"], keep="last")
    at, place = table.pop("session").to_numpy(), np.arange(len(first))
    number = place - np.maximum.accumulate(place * is_new[first]) + 1
    return table.assign(
        player=player[first][at],
        day=(time[last] // DAY_MICROS).astype(np.int32)[at],
        number=number.astype(np.int32)[at],
        rows=(last - first + 1).astype(np.int32)[at],
        is_last=np.append(is_new[first][1:], True)[at],
        is_first_row=np.append(True, at[1:] != at[:-1]),
    )
