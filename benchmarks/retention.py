"""`retention_table` on simulated Parquet, beside a bare DuckDB query for the same counts.

Reading is included, and the counts are checked to be equal. The query counts old players too, so we
are given everyone's id. We and the peer take turns, and times are the best of five.
"""

import argparse
import tempfile
import time
from pathlib import Path

import duckdb
import pandas as pd

from benchmarks import simulated_rows
from playtime_core import read_events, retention_table


def bare(path: Path) -> pd.DataFrame:
    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        db.read_parquet(str(path)).create_view("input")
        return db.sql("""
            WITH visits AS MATERIALIZED (
                SELECT DISTINCT player_id, timestamp::DATE AS date FROM input),
            firsts AS (SELECT player_id, min(date) AS first FROM visits GROUP BY ALL),
            asked AS (FROM firsts, (VALUES (1), (7), (30)) days(day))
            SELECT date_trunc('week', first) AS cohort, day,
                count(*) FILTER (first + day <= (SELECT max(date) FROM visits)) AS players,
                count(date) AS retained
            FROM asked LEFT JOIN visits ON visits.player_id = asked.player_id AND date = first + day
            GROUP BY ALL ORDER BY ALL""").df()


WAYS = {
    "bare": lambda path, _: bare(path),
    "retention_table(file)": lambda path, ids: retention_table(path, players=ids),
    "retention_table(read_events(file))": lambda path, ids: retention_table(
        read_events(path), players=ids
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    rows = parser.parse_args().rows
    print("| Simulated events | Call | Ours (s) | Bare query (s) | Ratio |\n|---|---|--:|--:|--:|")
    kinds = {"in order": simulated_rows.events, "in no order": simulated_rows.scattered_events}
    for kind, query in kinds.items():
        seconds, counts = dict.fromkeys(WAYS, float("inf")), []
        with tempfile.TemporaryDirectory() as folder:
            path = simulated_rows.write(query(rows), Path(folder, "log.parquet"))
            ids = read_events(path).players.index
            for name, way in [*WAYS.items()] * 5:
                started = time.perf_counter()
                table = way(path, ids)
                seconds[name] = min(seconds[name], time.perf_counter() - started)
                counts.append(table[["day", "players", "retained"]].to_numpy().tolist())
        if counts.count(counts[0]) != len(counts):
            raise SystemExit("The tables differ.")
        peer = seconds.pop("bare")
        for name, ours in seconds.items():
            print(f"| {rows:,} {kind} | `{name}` | {ours:.2f} | {peer:.2f} | {ours / peer:.2f} |")


if __name__ == "__main__":
    main()
