"""What the logs hold."""

from collections.abc import Mapping

import pandas as pd

from playtime_core.data.reading import EventLog


def log_sizes(logs: Mapping[str, EventLog]) -> pd.DataFrame:
    """Each game's players, events and event types, and what else its log has."""
    return pd.DataFrame(
        {
            "game": name,
            "players": len(log.player_ids),
            "events": log.coverage["events"].sum(),
            "event_types": len(log.event_names),
            "has_progress": log.has_progress,
            **_extras(log),
        }
        for name, log in logs.items()
    )


def _extras(log: EventLog) -> dict[str, str]:
    attributes = ", ".join(log.attributes["attribute"].unique())
    revenue = "" if log.currency is None else log.currency or "in no stated currency"
    return {
        name: one for name, one in {"attributes": attributes, "revenue": revenue}.items() if one
    }


def typical_records(logs: Mapping[str, EventLog]) -> pd.DataFrame:
    """For each game, its commonest event with the median count and progress. It is no one's own."""
    rows = []
    for name, log in logs.items():
        event = log.table["event"].value_counts().idxmax()
        typical = log.table.loc[log.table["event"] == event, ["period", "count"]]
        progress = log.activity["progress"].dropna()
        rows.append(
            {
                "game": name,
                "player": "(an id)",
                "period": typical["period"].min(),
                "event": event,
                "count": typical["count"].median(),
                "progress": progress.median() if len(progress) else None,
            }
        )
    return pd.DataFrame(rows)
