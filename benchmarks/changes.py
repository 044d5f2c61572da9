"""The CPU time of `find_changes` on a studio's simulated log, beside the bare queries of studio.py.

The log has 500 types of event and four attributes. It has been read, and its days and attributes
found, as the other pages of a report need them too. One event becomes common on one platform.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks import simulated_rows
from benchmarks.studio import bare
from playtime_core import find_changes, read_events

VALUES = {"platform": 2, "country": 40, "source": 8, "device": 3000}


def with_attributes(rows: int) -> str:
    columns = ", ".join(
        f"floor({count} * u(player_id, {number}) ** 2)::INT::VARCHAR AS {name}"
        for number, (name, count) in enumerate(VALUES.items())
    )
    is_hit = "platform = '1' AND timestamp >= '2021-06-20' AND u(timestamp, 9) < 0.02"
    return f"""
        SELECT * REPLACE (if({is_hit}, 'event_400', event) AS event)
        FROM (SELECT *, {columns} FROM ({simulated_rows.studio_events(rows)}))"""


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        path = simulated_rows.write(with_attributes(rows), Path(folder, "log.parquet"))
        log = read_events(path, attributes=list(VALUES), new_from="2021-04-02")
        print(f"{len(log.players):,} players")
        unit, seconds = (
            cpu_seconds(lambda: bare(path)),
            cpu_seconds(lambda: print(find_changes(log))),
        )
    print(f"{seconds:.1f} s, against {unit:.1f} s for the bare queries: {seconds / unit:.2f}")


if __name__ == "__main__":
    main()
