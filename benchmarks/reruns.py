"""What a rerun costs, in units of one bare Papermill run.

The bare run is a notebook of one cell, which imports the numerical libraries. It is timed around
each report, and the median counts. The reports are of the two papers' studies on the default
simulated data, with a cache of their own. An untimed one first warms Numba's.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat

BARE = "import numpy, pandas, scipy.stats, seaborn, numba"
REPORT = ["playtime_core", "report", "playtime", "disengagement"]
RUNS = {
    "--fresh": "--fresh",
    "The same command again": "",
    "-p n_archetypes 5": "-p n_archetypes 5",
    "--fresh --sweep of five values": "--fresh --sweep n_archetypes 2,3,4,5,6",
}
GOALS = {"--help": 0.1, "The same command again": 0.5, "-p n_archetypes 5": 3, "--fresh": 10}


def seconds(folder: str, *arguments: str) -> float:
    environment = os.environ | {"PLAYTIME_CACHE": str(Path(folder, "cache"))}
    # "python3" is the kernel of the first Python on the path.
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    started = time.perf_counter()
    command = [sys.executable, "-m", *arguments]
    subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        cells = [nbformat.v4.new_code_cell(BARE)]
        notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
        Path(folder, "bare.ipynb").write_text(json.dumps(notebook))
        bare = ["papermill", "--log-level", "ERROR", "--no-progress-bar", "bare.ipynb", "ran.ipynb"]
        seconds(folder, *REPORT)
        times = {"--help": min(seconds(folder, "playtime_core", "--help") for _ in range(3))}
        units = [seconds(folder, *bare)]
        for name, options in RUNS.items():
            times[name] = seconds(folder, *REPORT, *options.split())
            units.append(seconds(folder, *bare))
    unit = statistics.median(units)
    goals = [*GOALS.values(), (times["--fresh"] + 4 * times["-p n_archetypes 5"]) / unit]
    print(f"One bare run takes {unit:.1f} s ({min(units):.1f} to {max(units):.1f}).\n")
    print("| Run | Seconds | Bare runs | Goal |\n|---|--:|--:|--:|")
    for name, goal in zip([*GOALS, list(times)[-1]], goals, strict=True):
        print(f"| {name} | {times[name]:.1f} | {times[name] / unit:.2f} | {goal:.3g} |")


if __name__ == "__main__":
    main()
