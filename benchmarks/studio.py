"""From a studio's simulated log in Parquet to its report, beside three bare DuckDB queries.

Those give DataFrames of the counts by player, month and event; of each player's days; and of
sessions cut at 30 minutes. They are timed before and after the report, and the mean counts. The
report has every study that --events runs, and an empty cache. The log has 500 types of event and
an attribute. That of ten times the rows is given a memory_limit of 1500MB.
"""

import argparse
import tempfile
import time
from pathlib import Path

import duckdb

from benchmarks import simulated_rows
from benchmarks.full_size import run_report

QUERIES = [
    "SELECT player_id, date_trunc('month', timestamp), event, count(*) FROM log GROUP BY ALL",
    "SELECT player_id, timestamp::DATE, count(*), max(level) FROM log GROUP BY ALL",
    """
    WITH marked AS (
        SELECT player_id, timestamp, coalesce(timestamp - lag(timestamp)
            OVER (PARTITION BY player_id ORDER BY timestamp) > INTERVAL 30 MINUTE, true) AS opens
        FROM log),
    numbered AS (
        SELECT *, sum(opens::INT) OVER (PARTITION BY player_id ORDER BY timestamp) AS session
        FROM marked)
    SELECT player_id, session, min(timestamp), max(timestamp) FROM numbered GROUP BY ALL""",
]


def bare(path: Path) -> float:
    started = time.perf_counter()
    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        db.read_parquet(str(path)).create_view("log")
        for query in QUERIES:
            db.sql(query).df()
    return time.perf_counter() - started


def write_log(rows: int, path: Path) -> None:
    simulated_rows.write(simulated_rows.with_platform(simulated_rows.studio_events(rows)), path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--large", action="store_true", help="also a log of ten times the rows")
    options = parser.parse_args()
    print("| Events | Report (s) | Peak memory (GB) | Against | That (s) | Ratio | Goal |")
    print("|--:|--:|--:|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        rows, path = options.rows, Path(folder, "log.parquet")
        write_log(rows, path)
        before, (seconds, peak) = bare(path), run_report([], "events", path)
        unit = (before + bare(path)) / 2
        row = "| {:,} | {:.0f} | {:.1f} | {} | {:.1f} | {:.1f} | {} |".format
        print(
            row(rows, seconds, peak / 1e9, "the bare queries", unit, seconds / unit, 5), flush=True
        )
        if options.large:
            write_log(10 * rows, path)
            more, peak = run_report(["-p", "memory_limit", "1500MB"], "events", path)
            print(row(10 * rows, more, peak / 1e9, "the row above", seconds, more / seconds, 11))


if __name__ == "__main__":
    main()
