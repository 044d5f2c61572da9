"""Small invented exports, in the vendors' layouts."""

import json

import pandas as pd

from playtime_core import retention_table
from tests.meaning.games import DAY, OPENS

HOUR = DAY / 24
# Twelve days of 10 installs each. Three of each ten play on day 1.
ARRIVALS = [
    (f"p{day}-{n}", OPENS + day * DAY + 10 * HOUR, n) for day in range(12) for n in range(10)
]


def frame(columns, *rows):
    return pd.DataFrame(rows, columns=columns.split())


def day_1(log):
    return retention_table(log, days=[1], cohort=None)["share"][0]


def revenue(log):
    return round(log.days["revenue"].sum(), 2)


def visits(make, install, play):
    """The records of ARRIVALS."""
    records = [make(who, time, install) for who, time, _ in ARRIVALS]
    return records + [make(who, time + DAY, play) for who, time, n in ARRIVALS if n < 3]


def firebase(who, time, event, usd=None, transaction=None, **parameters):
    slots = {str: "string_value", int: "int_value"}
    empty = {"string_value": None, "int_value": None}
    record = {
        "user_pseudo_id": who,
        "event_timestamp": time.value // 1000,
        "event_name": event,
        "event_params": [
            {"key": key, "value": empty | {slots[type(value)]: value}}
            for key, value in {"session": 1, **parameters}.items()
        ],
        "event_value_in_usd": usd,
        "ecommerce": transaction and {"transaction_id": transaction},
    }
    return {key: value for key, value in record.items() if value is not None}


def gameanalytics(who, time, category, **more):
    return {
        "data": {"user_id": who, "client_ts": time.value // 10**9, "category": category, **more}
    }


def amplitude(who, time, event, **properties):
    about = {"amplitude_id": who, "event_time": str(time), "event_type": event}
    return about | {"event_properties": properties}


def mixpanel(who, time, event, **properties):
    return {
        "event": event,
        "properties": {"distinct_id": who, "time": time.value // 10**9, **properties},
    }


def unity(who, time, event, **parameters):
    about = {"USER_ID": who, "EVENT_TIMESTAMP": str(time), "EVENT_NAME": event}
    return about | {"EVENT_JSON": json.dumps(parameters)}


def playfab(who, time, event, **data):
    about = {"EntityLineage_master_player_account": who, "Timestamp": str(time)}
    return about | {"FullName_Name": event, "EventData": json.dumps(data)}


def saved(records, path):
    """As JSON Lines, CSV or Parquet."""
    if path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
    elif path.suffix == ".csv":
        pd.DataFrame(records).to_csv(path, index=False)
    else:
        pd.DataFrame(records).to_parquet(path)
    return path
