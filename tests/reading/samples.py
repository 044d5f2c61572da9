"""Seeded rows, and plain views of the readers' results."""

import dataclasses
import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from playtime_core import read_playtime

EXAMPLES = Path(__file__).parents[2] / "data" / "examples"
LOG_TABLES = ["account", "table", "activity", "periods", "days", "players", "sessions", "coverage"]
read_greatest = partial(read_playtime, repeated="greatest")  # For `playtime_rows`, which repeat.


def playtime_rows(seed, n=400):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "player": rng.choice([f"{i:03}" for i in range(60)], n),
            "game": rng.choice(["Portal", "portal", 'A "B", C', "007", "Ōkami", "NA", "a\nb"], n),
            "hours": rng.choice(
                [0, 0.1, 0.4, 1, 2.5, 1234.5, -1], n, p=[0.2] + [0.15] * 5 + [0.05]
            ),
            "censored": rng.random(n) < 0.2,
        }
    )


def event_rows(seed, n=400):
    rng = np.random.default_rng(seed)
    seconds = pd.to_timedelta(rng.integers(0, 250 * 86_400, n), unit="s")
    return pd.DataFrame(
        {
            "player": rng.choice(["1", "01", "10", "2", "Zoë", "null", "76561197960265729"], n),
            "time": pd.Timestamp("2021-02-10") + seconds,
            "event": rng.choice(["start", "Start", "it's", "a;b", "1.0"], n),
            "count": rng.integers(1, 5, n),
            "level": np.where(rng.random(n) < 0.5, rng.integers(1, 50, n), np.nan),
        }
    )


def save(frame, path):
    path.parent.mkdir(exist_ok=True)
    if ".parquet" in path.suffixes:
        frame.to_parquet(path)
    elif ".xlsx" in path.suffixes:
        frame.to_excel(path, index=False)
    elif {".json", ".jsonl"} & set(path.suffixes):
        frame.to_json(path, orient="records", lines=".jsonl" in path.suffixes, date_format="iso")
    else:
        frame.to_csv(path, index=False, sep="\t" if ".tsv" in path.suffixes else ",")
    return path


def json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def outcomes(result):
    counts = dict(zip(result.account["outcome"], result.account["rows"], strict=True))
    assert 2 * counts["read"] == sum(counts.values())
    return counts


def examples(result, outcome):
    return result.account.set_index("outcome").loc[outcome, "examples"]


def hours(data):
    return [(row.game, row.hours, row.players) for row in data.table.itertuples()]


def counts(log):
    rows = log.table.itertuples(index=False, name=None)
    return [(player, str(period.date()), event, n) for player, period, event, n in rows]


def first_seen(log):
    return dict(zip(log.activity["player"], log.activity["first_seen"].astype(str), strict=True))


def assert_same(first, second):
    names = [field.name for field in dataclasses.fields(first)]
    for name in LOG_TABLES if "_rows" in names else names:
        a, b = getattr(first, name), getattr(second, name)
        if isinstance(a, pd.DataFrame):
            pd.testing.assert_frame_equal(a, b, check_exact=True)
        else:
            assert a == b
