"""Reading simulated files, beside a bare DuckDB query and beside pandas.

The bare query does the same grouping and returns the same tables as DataFrames, with no checks,
no account of rows, no sorting and no categories. pandas reads with its defaults, then groups. Each
peer's tables are checked against ours. We and the peer take turns, so that a busy spell slows both.
Times are the best of seven beside DuckDB and of one beside pandas, by the clock and on the CPU,
with all cores and no cache.
"""

import argparse
import re
import tempfile
import time
from collections.abc import Callable
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import duckdb
import pandas as pd

from benchmarks import simulated_rows
from playtime_core.log import read_events
from playtime_core.reading import read_playtime

# Each reader returns sizes and totals by which its tables are compared with ours.
Reader = Callable[[Path], tuple[int, ...]]


def our_playtime(path: Path) -> tuple[int, ...]:
    data = read_playtime(path)
    return len(data.table), data.table["players"].sum(), data.n_players or 0


def our_events(path: Path) -> tuple[int, ...]:
    log = read_events(path)
    return len(log.table), log.table["count"].sum(), log.activity["active_days"].sum()


def our_table(path: Path) -> tuple[int, ...]:
    table = read_events(path).table
    return len(table), table["count"].sum()


def our_days(path: Path) -> tuple[int, ...]:
    return _totals_of_days(read_events(path).days)


def _totals_of_days(days: pd.DataFrame) -> tuple[int, ...]:
    cents = round(100 * days["revenue"].sum()) if "revenue" in days else 0
    return len(days), days["events"].sum(), round(days["progress"].sum()), cents


def duckdb_csv_days(path: Path) -> tuple[int, ...]:
    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        db.read_csv(str(path)).create_view("input")
        days = db.sql("""
            SELECT player_id, timestamp::DATE, count(*) AS events, max(level) AS progress
            FROM input GROUP BY ALL""").df()
        return _totals_of_days(days)


def duckdb_firebase_days(path: Path) -> tuple[int, ...]:
    level = "list_filter(event_params, lambda p: p.key = 'level_name')[1].value.string_value::INT"
    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        db.read_parquet(str(path)).create_view("input")
        days = db.sql(f"""
            SELECT user_pseudo_id, make_timestamp(event_timestamp)::DATE, count(*) AS events,
                max(CASE WHEN event_name LIKE 'level%' THEN {level} END) AS progress,
                sum(event_value_in_usd) AS revenue
            FROM input GROUP BY ALL""").df()
        return _totals_of_days(days)


def duckdb_table(path: Path) -> tuple[int, ...]:
    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        db.read_parquet(str(path)).create_view("input")
        table = db.sql("""
            SELECT player_id, date_trunc('month', timestamp) AS period, event, count(*) AS count
            FROM input GROUP BY ALL""").df()
        return len(table), table["count"].sum()


def duckdb_playtime(path: Path) -> tuple[int, ...]:
    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        db.read_parquet(str(path)).create_view("input")
        table = db.sql("""
            SELECT appid, minutes / 60 AS hours, count(*) AS players
            FROM (SELECT steamid, appid, max(playtime_forever) AS minutes FROM input GROUP BY ALL)
            WHERE minutes > 0 GROUP BY appid, minutes""").df()
        players = db.sql("SELECT count(DISTINCT steamid) FROM input WHERE playtime_forever > 0")
        return len(table), table["players"].sum(), players.fetchall()[0][0]


def duckdb_events(path: Path) -> tuple[int, ...]:
    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        db.read_parquet(str(path)).create_view("input")
        keys = "player_id, date_trunc('month', timestamp) AS period"
        table = db.sql(f"SELECT {keys}, event, count(*) AS count FROM input GROUP BY ALL").df()
        activity = db.sql(f"""
            SELECT {keys}, min(timestamp), max(timestamp), avg(epoch(timestamp)), max(level),
                count(DISTINCT timestamp::DATE) AS active_days
            FROM input GROUP BY ALL""").df()
        return len(table), table["count"].sum(), activity["active_days"].sum()


def _pandas_rows(path: Path) -> pd.DataFrame:
    if path.suffix == ".csv":
        return pd.read_csv(path)
    return pd.read_json(path, lines=True, dtype=False)


def pandas_playtime(path: Path) -> tuple[int, ...]:
    pairs = _pandas_rows(path).groupby(["steamid", "appid"], as_index=False).max()
    pairs = pairs[pairs["playtime_forever"] > 0]
    table = pairs.groupby(["appid", "playtime_forever"]).size()
    return len(table), table.sum(), pairs["steamid"].nunique()


def pandas_events(path: Path) -> tuple[int, ...]:
    rows = _pandas_rows(path)
    times = pd.to_datetime(rows["timestamp"])
    rows = rows.assign(timestamp=times, period=times.dt.to_period("M"), day=times.dt.normalize())
    table = rows.groupby(["player_id", "period", "event"]).size()
    activity = rows.groupby(["player_id", "period"]).agg(
        {"timestamp": ["min", "max", "mean"], "day": "nunique", "level": "max"}
    )
    return len(table), table.sum(), activity["day", "nunique"].sum()


class Row(NamedTuple):
    """A row of the table, on a file that has this `share` of --rows."""

    label: str
    query: Callable[[int], str]
    suffix: str
    share: float
    ours: Reader
    peer: Reader


PLAYTIMES, EVENTS = simulated_rows.playtimes, simulated_rows.events
SCATTERED, STUDIO = simulated_rows.scattered_events, simulated_rows.studio_events
FIREBASE = simulated_rows.firebase_events
ROWS = [
    Row("playtime, Parquet", PLAYTIMES, ".parquet", 1, our_playtime, duckdb_playtime),
    Row("playtime, Parquet", PLAYTIMES, ".parquet", 0.1, our_playtime, duckdb_playtime),
    Row("playtime, CSV", PLAYTIMES, ".csv", 0.2, our_playtime, pandas_playtime),
    Row("playtime, JSON Lines", PLAYTIMES, ".jsonl", 0.2, our_playtime, pandas_playtime),
    Row("events, Parquet", EVENTS, ".parquet", 1, our_events, duckdb_events),
    Row("events, Parquet, `table` alone", EVENTS, ".parquet", 1, our_table, duckdb_table),
    Row("events, Parquet", EVENTS, ".parquet", 0.1, our_events, duckdb_events),
    Row("events, CSV", EVENTS, ".csv", 0.2, our_events, pandas_events),
    Row("events, JSON Lines", EVENTS, ".jsonl", 0.2, our_events, pandas_events),
    Row("events in no order, Parquet", SCATTERED, ".parquet", 1, our_events, duckdb_events),
    Row("events in no order, `table` alone", SCATTERED, ".parquet", 1, our_table, duckdb_table),
    Row("`days`, Firebase's Parquet", FIREBASE, ".parquet", 0.5, our_days, duckdb_firebase_days),
    Row("`days`, CSV", STUDIO, ".csv", 0.5, our_days, duckdb_csv_days),
]


def measure(path: Path, turns: int, *readers: Reader) -> list[tuple[float, float, tuple[int, ...]]]:
    """Give each reader's best run: its seconds by the clock and on the CPU, and its result."""

    def run(read: Reader) -> tuple[float, float, tuple[int, ...]]:
        clock, cpu = time.perf_counter(), time.process_time()
        result = read(path)
        return time.perf_counter() - clock, time.process_time() - cpu, result

    runs = [list(map(run, readers)) for _ in range(turns)]
    return [min(own) for own in zip(*runs, strict=True)]


def compare(row: Row, size: int, path: Path, turns: int) -> None:
    is_pandas = row.peer in (pandas_playtime, pandas_events)
    peer = "pandas" if is_pandas else "bare DuckDB"
    ours, theirs = measure(path, 1 if is_pandas else turns, row.ours, row.peer)
    (clock, cpu, result), (peer_clock, peer_cpu, expected) = ours, theirs
    if result != expected:
        raise SystemExit(f"{row.label}: we give {result}, but {peer} gives {expected}")
    print(
        f"| {row.label} | {size:,} | {clock:.2f} | {peer} | {peer_clock:.2f} "
        f"| {clock / peer_clock:.2f} | {cpu / peer_cpu:.2f} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000, help="rows of the largest files")
    parser.add_argument("--only", default="", help="a pattern of the rows to run, such as days")
    parser.add_argument("--turns", type=int, default=7, help="runs beside DuckDB")
    options = parser.parse_args()
    chosen = [row for row in ROWS if re.search(options.only, row.label, re.IGNORECASE)]
    if not chosen:
        parser.error(f"--only fits none of: {'; '.join(row.label for row in ROWS)}")
    print("| Simulated input | Rows | Ours (s) | Peer | Peer (s) | Ours / peer | On the CPU |")
    print("|---|--:|--:|---|--:|--:|--:|")
    for (query, suffix, share), rows in groupby(chosen, attrgetter("query", "suffix", "share")):
        size = round(share * options.rows)
        with tempfile.TemporaryDirectory() as folder:
            path = simulated_rows.write(query(size), Path(folder, f"rows{suffix}"))
            for row in rows:
                compare(row, size, path, options.turns)


if __name__ == "__main__":
    main()
