"""From 100 million simulated rows of Parquet to the finished report, for each study.

The rows are written to a temporary folder first, which is not timed. `playtime report` then runs
with an empty cache. Memory is the greatest sum of the resident sizes of its process and all of
their descendants, sampled ten times a second.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks import simulated_rows

KINDS = {"playtime": simulated_rows.playtimes, "events": simulated_rows.events}
STUDIES = {"playtime": ["playtime"], "events": ["disengagement", "retention"]}


def resident_bytes(root: psutil.Process) -> int:
    total = 0
    with suppress(psutil.NoSuchProcess):
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
    return total


def run_report(arguments: list[str], kind: str, path: Path) -> tuple[float, int]:
    """Give the seconds and the peak bytes of a report on the file."""
    command = [sys.executable, "-m", "playtime_core", "report", *arguments, f"--{kind}", path]
    command += ["--out", path.parent / "report"]
    environment = os.environ | {"PLAYTIME_CACHE": str(path.parent / f"cache-{time.time_ns()}")}
    started, peak = time.perf_counter(), 0
    with subprocess.Popen(command, env=environment, stdout=sys.stderr) as report:
        root = psutil.Process(report.pid)
        while report.poll() is None:
            peak = max(peak, resident_bytes(root))
            time.sleep(0.1)
    if report.returncode:
        raise SystemExit("The report failed.")
    return time.perf_counter() - started, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000_000)
    parser.add_argument("--only", choices=KINDS)
    options = parser.parse_args()
    lines = ["| Study | Simulated rows | Parquet (MB) | Report (s) | Peak memory (GB) |"]
    lines.append("|---|--:|--:|--:|--:|")
    for kind in [options.only] if options.only else KINDS:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / f"simulated-{kind}.parquet"
            simulated_rows.write(KINDS[kind](options.rows), path)
            size = f"{options.rows:,} | {path.stat().st_size / 1e6:,.0f}"
            for study in STUDIES[kind]:
                seconds, peak = run_report([study], kind, path)
                lines.append(f"| {study} | {size} | {seconds:.0f} | {peak / 1e9:.2f} |")
    print("\n".join(lines))


if __name__ == "__main__":
    main()
