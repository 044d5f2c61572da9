"""`step_funnel` on a studio's simulated log, beside retentioneering.

Each funnel is timed from the Parquet file, and again on the loaded log, in a process of its own.
The run fails unless both count the same players.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import simulated_rows

PEER = Path(__file__).parents[1] / ".venv/retentioneering/bin/python"
STEPS = ["event_3", "event_20", "event_7", "event_90"]
OURS = """
from playtime_core import read_events, step_funnel
def load(path): return read_events(path)
def count(log, steps): return step_funnel(log, steps=steps)["reached"].tolist()
"""
THEIRS = """
import pandas as pd
from retentioneering import Eventstream
def load(path):
    rows = pd.read_parquet(path, columns=["player_id", "event", "timestamp"])
    return Eventstream(rows.rename(columns={"player_id": "user_id"}))
def count(log, steps): return [one["unique_paths"] for one in log.funnel_data(steps)["steps"]]
"""
TIMED = """
import json, sys, time
times = [time.perf_counter()]
log = load(sys.argv[1])
for _ in range(4):
    counts = count(log, sys.argv[2:])
    times.append(time.perf_counter())
first, *again = [b - a for a, b in zip(times, times[1:])]
print(json.dumps([first, min(again), counts]))
"""


def funnel(python: Path | str, code: str, path: Path) -> list:
    quiet = os.environ | {"RETENTIONEERING_NO_TRACK": "1"}  # Or it would send telemetry.
    output = subprocess.check_output([python, "-c", code + TIMED, path, *STEPS], env=quiet)
    return json.loads(output.splitlines()[-1])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        # The peer puts events of one second in the order of their rows, and we let either be first.
        events = simulated_rows.studio_events(10_000_000)
        single = f"SELECT DISTINCT ON (player_id, timestamp) * FROM ({events})"
        path = simulated_rows.write(single, Path(folder, "single.parquet"))
        ours, theirs = funnel(sys.executable, OURS, path), funnel(PEER, THEIRS, path)
    if ours[2] != theirs[2]:
        raise SystemExit(f"We count {ours[2]}, and retentioneering {theirs[2]}.")
    print("| Funnel | Ours (s) | retentioneering (s) | Times faster |\n|---|--:|--:|--:|")
    for name, a, b in zip(["From the file", "On the loaded log"], ours, theirs, strict=False):
        print(f"| {name} | {a:.2f} | {b:.2f} | {b / a:.1f} |")


if __name__ == "__main__":
    main()
