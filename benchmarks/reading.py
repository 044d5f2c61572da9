"""Reading simulated files, beside a bare DuckDB query and beside pandas.

The bare query does the same grouping and returns the same tables as DataFrames, with no checks,
no account of rows, no sorting and no categories. pandas reads with its defaults, then groups. Each
peer's tables are checked against ours. We and the peer take turns, so that a busy spell slows both.
Times are the best of seven for Parquet and of one for text, by the clock and on the CPU, with all
cores and no cache.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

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


KINDS = {
    "playtime": (simulated_rows.playtimes, our_playtime, duckdb_playtime, pandas_playtime),
    "events": (simulated_rows.events, our_events, duckdb_events, pandas_events),
}


def measure(path: Path, *readers: Reader) -> list[tuple[float, float, tuple[int, ...]]]:
    """Give each reader's best run: its seconds by the clock and on the CPU, and its result."""

    def run(read: Reader) -> tuple[float, float, tuple[int, ...]]:
        clock, cpu = time.perf_counter(), time.process_time()
        result = read(path)
        return time.perf_counter() - clock, time.process_time() - cpu, result

    turns = [list(map(run, readers)) for _ in range(7 if path.suffix == ".parquet" else 1)]
    return [min(runs) for runs in zip(*turns, strict=True)]


def compare(label: str, ours: Reader, peer_name: str, peer: Reader, path: Path) -> float:
    (clock, cpu, result), (peer_clock, peer_cpu, expected) = measure(path, ours, peer)
    if result != expected:
        raise SystemExit(f"{label}: we give {result}, but {peer_name} gives {expected}")
    print(
        f"| {label} | {clock:.2f} | {peer_name} | {peer_clock:.2f} | {clock / peer_clock:.2f} "
        f"| {cpu / peer_cpu:.2f} |",
        flush=True,
    )
    return clock


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000, help="rows of Parquet")
    rows = parser.parse_args().rows
    tenth = rows // 10
    growth = []
    print("| Simulated input | Ours (s) | Peer | Peer (s) | Ours / peer | On the CPU |")
    print("|---|--:|---|--:|--:|--:|")
    for kind, (query, ours, bare, with_pandas) in KINDS.items():
        with tempfile.TemporaryDirectory() as folder:
            path = simulated_rows.write(query(rows), Path(folder) / "large.parquet")
            large = compare(f"{kind}, Parquet, {rows:,} rows", ours, "bare DuckDB", bare, path)
            if kind == "events":
                compare("the same, `table` alone", our_table, "bare DuckDB", duckdb_table, path)
            path = simulated_rows.write(query(tenth), Path(folder) / "small.parquet")
            growth.append((kind, measure(path, ours)[0][0], large))
            for name, suffix in [("CSV", ".csv"), ("JSON Lines", ".jsonl")]:
                path = simulated_rows.write(query(2 * tenth), Path(folder) / f"text{suffix}")
                compare(f"{kind}, {name}, {2 * tenth:,} rows", ours, "pandas", with_pandas, path)
    with tempfile.TemporaryDirectory() as folder:
        path = simulated_rows.write(
            simulated_rows.scattered_events(rows), Path(folder) / "a.parquet"
        )
        label = f"events in no order, Parquet, {rows:,} rows"
        compare(label, our_events, "bare DuckDB", duckdb_events, path)
        compare("the same, `table` alone", our_table, "bare DuckDB", duckdb_table, path)
    print(f"\n| Parquet | {tenth:,} rows (s) | {rows:,} rows (s) | Ratio |\n|---|--:|--:|--:|")
    for kind, small, large in growth:
        print(f"| {kind} | {small:.2f} | {large:.2f} | {large / small:.1f} |")


if __name__ == "__main__":
    main()
