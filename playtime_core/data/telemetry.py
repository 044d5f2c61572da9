"""Session logs of Outriders, Gran Turismo Sport and Forza Horizon 4, as event logs.

From Vuorre, Johannes, Magnusson and Przybylski (2021), CC BY 4.0. A session belongs to the period
in which it starts. Repeated rows are kept, as published.
"""

from typing import Any

import numpy as np
import pandas as pd

from playtime_core.data.download import fetch
from playtime_core.log import EventLog, read_events

OUTRIDERS, GRAN_TURISMO = "Outriders", "Gran Turismo Sport"
TELEMETRY_FILES = ("telemetry-outriders.csv.gz", "telemetry-gran-turismo-sport.csv.gz")
FORZA, FORZA_FILE = "Forza Horizon 4", "telemetry-forza-horizon-4.csv.gz"
_COUNTERS = {
    "main_quests_completed": "main quests",
    "side_quests_completed": "side quests",
    "expeditions_completed": "expeditions",
    "emote_uses": "emotes",
    "deaths": "deaths",
    "down_but_not_outs": "downs",
}


def load_outriders(*, by_mode: bool = True, **options: Any) -> EventLog:
    """Read each session, and each unit of its six counters, as an event.

    `by_mode` tells solo from co-op play, for 14 event types in place of 7. Progress is the main
    quests completed so far. `options` go to `read_events`.
    """
    sessions = pd.read_csv(fetch(TELEMETRY_FILES[0]), parse_dates=["session_start", "session_end"])
    sessions = sessions.sort_values("session_start", kind="stable")
    modes = (
        np.where(sessions["b_coop"], "co-op ", "solo ") if by_mode else np.full(len(sessions), "")
    )
    counters = {
        mode + name: sessions[column].where(modes == mode, 0)
        for mode in map(str, np.unique(modes))
        for column, name in _COUNTERS.items()
    }
    rows = pd.DataFrame(
        {
            "player": sessions["pid"],
            "time": sessions["session_start"],
            "session_end": sessions["session_end"],
            "event": np.char.add(modes, "sessions"),
            "progress": sessions.groupby("pid")["main_quests_completed"].cumsum(),
            **counters,
        }
    )
    return read_events(rows, counters=list(counters), **options)


def load_gran_turismo(*, by_length: bool = True, period: str = "14d", **options: Any) -> EventLog:
    """Read each session as an event, named by its length if `by_length`. There is no progress."""
    path = fetch(TELEMETRY_FILES[1])
    sessions = pd.read_csv(path, dtype={"pid": str}, parse_dates=["session_start", "session_end"])
    minutes = (sessions["session_end"] - sessions["session_start"]) / pd.Timedelta(minutes=1)
    bands = ["sessions under 10 min", "sessions of 10 to 60 min", "sessions of an hour or more"]
    length = pd.cut(minutes, [-np.inf, 10, 60, np.inf], right=False, labels=bands)
    rows = pd.DataFrame(
        {
            "player": sessions["pid"],
            "time": sessions["session_start"],
            "session_end": sessions["session_end"],
            "event": length if by_length else "sessions",
        }
    )
    return read_events(rows, period=period, **options)


def load_forza(**options: Any) -> EventLog:
    """Read each session as an event. Times are recorded in steps of five minutes."""
    sessions = pd.read_csv(fetch(FORZA_FILE), index_col="pid")
    rows = sessions.apply(pd.to_datetime, format="%m/%d/%Y %I:%M:%S %p").reset_index()
    return read_events(rows, **options)
