"""Ask the real Weka, which `.ci/install-weka` puts in .weka/."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

from playtime_core.c45 import to_arff

FOLDER = Path(__file__).parents[2] / ".weka"
EXAMPLES = Path("/usr/share/doc/weka/examples")
COMMAND = [
    "java",
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
    f"-DWEKA_HOME={FOLDER / 'home'}",
    f"--class-path={FOLDER / 'weka.jar'}{os.pathsep}{FOLDER / 'mtj.jar'}",
    str(Path(__file__).with_name("WekaDriver.java")),
]


def is_installed():
    return (FOLDER / "weka.jar").exists() and shutil.which("javac")


def job_lines(jobs):
    return "".join("\t".join(map(str, job)) + "\n" for job in jobs)


def run(jobs):
    """Answer ("j48", training, test, options), ("cfs", training, options, search options)
    and ("read", file), all in one JVM."""
    done = subprocess.run(COMMAND, input=job_lines(jobs), text=True, capture_output=True)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def write(path, X, y):
    path.write_text(to_arff(X, y), encoding="utf-8")
    return path


def read(paths):
    """Give the features and the target of each ARFF file."""
    for answer in run(("read", path) for path in paths):
        X = pd.DataFrame({column["name"]: _values(column) for column in answer["columns"]})
        yield X.drop(columns=answer["target"]), X[answer["target"]]


def _values(column):
    if column["categories"] is None:
        return column["values"]
    codes = np.nan_to_num(column["values"], nan=-1).astype(int)
    return pd.Categorical.from_codes(codes, column["categories"])
