"""What a report costs, in units of one bare Papermill run.

The bare run is a notebook of one cell, which imports the numerical libraries. It is timed around
each report, and the median counts. The reports are of the two papers' studies on the default
simulated data, and last on simulated data of the papers' size. They have caches of their own, so
the first must compile.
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
    "The first time ever, with nothing compiled": ("", 11),
    "`--fresh`": ("--fresh", 5),
    "Unchanged": ("", 0.2),
    "`-p n_archetypes 5` after that": ("-p n_archetypes 5", 1.5),
    "`-p size paper`, compiled, with an empty cache": ("-p size paper --fresh", 18),
}


def seconds(folder: str, *arguments: str) -> float:
    caches = {"PLAYTIME_CACHE": f"{folder}/cache", "NUMBA_CACHE_DIR": f"{folder}/compiled"}
    # "python3" is the kernel of the first Python on the path.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment, started = os.environ | caches | {"PATH": path}, time.perf_counter()
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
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
        times, units = {}, [seconds(folder, *bare)]
        for name, (options, _) in RUNS.items():
            times[name] = seconds(folder, *REPORT, *options.split())
            units.append(seconds(folder, *bare))
    unit = statistics.median(units)
    print(f"One bare run takes {unit:.1f} s ({min(units):.1f} to {max(units):.1f}).\n")
    print("| Run | Seconds | Bare runs | Goal |\n|---|--:|--:|--:|")
    for name, (_, goal) in RUNS.items():
        print(f"| {name} | {times[name]:.1f} | {times[name] / unit:.2f} | {goal:g} |")


if __name__ == "__main__":
    main()
