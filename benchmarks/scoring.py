"""`playtime score` on a simulated log, beside `read_events(file).table` on the same log.

Both are whole processes, in turns, with no cache. The model comes from a report on a log of the
same kind and a twentieth of the size. Times are the least of three, and memory the greatest.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import simulated_rows

PLAYTIME = [sys.executable, "-m", "playtime_core"]
READ = [sys.executable, "-c", "import playtime_core as p; p.read_events('log.parquet').table"]
SCORE = [*PLAYTIME, "score", "log.parquet", "--model", "report", "--out", "list.csv"]


def run(command: list[str], folder: Path) -> tuple[float, float]:
    """Give the seconds and the peak gigabytes."""
    started = time.perf_counter()
    environment = os.environ | {"PLAYTIME_CACHE": str(folder / "cache")}
    with (folder / "output.txt").open("w") as output:
        child = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit((folder / "output.txt").read_text())
    return time.perf_counter() - started, usage.ru_maxrss / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    rows = parser.parse_args().rows
    print("| Simulated events | Reading (s) | Scoring (s) | Ratio | Scoring's memory (GB) |")
    print("|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        simulated_rows.write(simulated_rows.events(rows // 20), folder / "earlier.parquet")
        run([*PLAYTIME, "report", "disengagement", "--events", "earlier.parquet"], folder)
        kinds = {"in order": simulated_rows.events, "in no order": simulated_rows.scattered_events}
        for kind, query in kinds.items():
            simulated_rows.write(query(rows), folder / "log.parquet")
            turns = [(run(READ, folder)[0], *run(SCORE, folder)) for _ in range(3)]
            reading, scoring, gigabytes = zip(*turns, strict=True)
            print(
                f"| {rows:,} {kind} | {min(reading):.1f} | {min(scoring):.1f} "
                f"| {min(scoring) / min(reading):.2f} | {max(gigabytes):.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
