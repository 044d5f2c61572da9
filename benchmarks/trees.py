"""C4.5 and CFS beside Weka and scikit-learn: `python -m benchmarks.trees`.

The data are simulated counts of 9,000 players, in two shapes: the paper's has 6,408 events, 2.9 %
non-zero, and a studio's has 500, denser and with noisier labels. `--shape` runs one of them.

Every fit runs on one core, in a process of its own, with default options. Times are wall times of
the fit alone, data in memory. Ours cover the whole `fit` call on a CSR matrix, compiled code warm,
and are the least of five runs; scikit-learn's entropy tree (on CSC, two rows a leaf) gets three,
and Weka 3.9.7 (on dense ARFF) one. Memory is the whole process's peak resident size, interpreter or
JVM included, as Linux reports it. Compilation is the first fit with an empty cache.

The protocol is the paper's: four variants in ten folds, selection inside the folds, the folds on
all cores. Its progress column is a noisy function of activity, missing for one player in ten.

The run fails unless our tree, probabilities and subset equal Weka's. It needs `.ci/install-weka`.
"""

import argparse
import json
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from joblib import parallel_config
from scipy import sparse
from sklearn.tree import DecisionTreeClassifier

from benchmarks.paper_shape import paper_shape
from benchmarks.studio_shape import studio_shape
from playtime_core.c45 import C45Classifier
from playtime_core.engagement import cross_validate_variants
from playtime_core.selection import CFSSelector
from tests.trees import weka

SHAPES = {"paper": paper_shape, "studio": studio_shape}
MODELS = {"C4.5": C45Classifier(), "CFS": CFSSelector()}


class Run(NamedTuple):
    seconds: float
    megabytes: float
    result: Any


def peak_megabytes(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) * 1024e-6


def in_new_process(function: Callable[..., Run], *arguments: Any) -> Run:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def save(path: Path, X: sparse.spmatrix, y: np.ndarray) -> Path:
    sparse.save_npz(path.with_suffix(".npz"), X, compressed=False)
    np.save(path.with_suffix(".npy"), y)
    return path


def time_fit(model: Any, path: Path, runs: int) -> Run:
    X, y = sparse.load_npz(path.with_suffix(".npz")), np.load(path.with_suffix(".npy"))
    seconds = min(timeit.repeat(lambda: model.fit(X, y), number=1, repeat=runs))
    return Run(seconds, peak_megabytes(os.getpid()), model)


def time_protocol(X: sparse.spmatrix, y: np.ndarray) -> Run:
    rng = np.random.default_rng(0)
    progress = np.round(3 * np.log1p(np.ravel(X.sum(axis=1))) + rng.normal(size=len(y)))
    progress[rng.random(len(y)) < 0.1] = np.nan
    cross_validate_variants(X[:300], y[:300], progress=progress[:300], folds=2)  # Warm up.
    with parallel_config(backend="threading", n_jobs=-1):
        seconds = timeit.timeit(lambda: cross_validate_variants(X, y, progress=progress), number=1)
    return Run(seconds, peak_megabytes(os.getpid()), None)


def time_weka(*job: Any) -> Run:
    """Keep the JVM waiting for another job until its memory has been read."""
    pipe = subprocess.PIPE
    with subprocess.Popen(weka.COMMAND, stdin=pipe, stdout=pipe, text=True) as java:
        print(weka.job_lines([job]), end="", file=java.stdin, flush=True)
        answer = json.loads(java.stdout.readline())
        return Run(answer["seconds"], peak_megabytes(java.pid), answer)


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for cells in header, ["---"] * len(header), *rows:
        print("|", " | ".join(cells), "|")
    print(flush=True)


def print_speed(ours: dict[str, Run], peers: dict[str, Run]) -> None:
    sizes = {
        "C4.5": f"{ours['C4.5'].result.n_nodes_:,} nodes",
        "CFS": f"{ours['CFS'].result.get_support().sum()} features",
        "Whole protocol": "40 trees, 20 selections",
    }
    pairs = [
        ("C4.5", "Weka J48"),
        ("C4.5", "scikit-learn tree"),
        ("CFS", "Weka CFS"),
        ("CFS", "scikit-learn tree"),
        ("Whole protocol", "Weka J48"),
    ]
    rows = []
    for name, peer in pairs:
        figures = [
            f"{run.seconds:.3g} s, {run.megabytes:,.0f} MB" for run in (ours[name], peers[peer])
        ]
        ratio = peers[peer].seconds / ours[name].seconds
        rows.append([f"{name} ({sizes[name]})", figures[0], peer, figures[1], f"{ratio:,.1f}"])
    print_table(["Task", "Ours", "Peer, one fit", "Peer's", "Times faster"], rows)


def check_against_weka(ours: dict[str, Run], peers: dict[str, Run], X: sparse.spmatrix) -> None:
    tree, j48 = ours["C4.5"].result, peers["Weka J48"].result
    np.testing.assert_equal(tree.to_text(), j48["text"])
    np.testing.assert_allclose(tree.predict_proba(X), j48["probabilities"], atol=1e-9)
    kept = ours["CFS"].result.get_support(indices=True)
    np.testing.assert_array_equal(kept, peers["Weka CFS"].result["kept"])
    print("The printed tree, the probabilities and the subset equal Weka's.\n")


def time_compilation(folder: Path) -> None:
    """The cache is empty, so the first fit in a process compiles, and the later ones need not."""
    os.environ["NUMBA_CACHE_DIR"] = str(folder)
    tiny = save(folder / "tiny", *studio_shape(n_players=100))
    rows = [
        [task, f"{in_new_process(time_fit, model, tiny, 1).seconds:.3g} s"]
        for task, model in MODELS.items()
    ]
    print_table(["Task", "Compilation"], rows)


def time_shape(shape: str, folder: Path) -> None:
    X, y = SHAPES[shape]()
    density = X.nnz / np.prod(X.shape)
    print(f"The {shape}'s shape: {X.shape[1]:,} events, {density:.1%} non-zero.\n")
    usual = save(folder / "usual", X, y)
    large = save(folder / "large", *SHAPES[shape](n_players=10 * len(y)))
    ours, rows = {}, []
    for task, model in MODELS.items():
        ours[task] = in_new_process(time_fit, model, usual, 5)
        once, tenfold = ours[task].seconds, in_new_process(time_fit, model, large, 5).seconds
        rows.append([task, f"{once:.3g} s", f"{tenfold:.3g} s", f"{tenfold / once:.1f}"])
    print_table(["Task", "9,000 players", "90,000 players", "Ratio"], rows)
    ours["Whole protocol"] = in_new_process(time_protocol, X, y)

    cart = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)
    by_column = save(folder / "columns", X.tocsc().astype(np.float32), y)
    dense = weka.write(folder / "dense.arff", X.toarray(), y)
    peers = {
        "scikit-learn tree": in_new_process(time_fit, cart, by_column, 3),
        "Weka J48": time_weka("j48", dense, weka.write(folder / "sparse.arff", X, y), ""),
        "Weka CFS": time_weka("cfs", dense, "", ""),
    }
    print_speed(ours, peers)
    check_against_weka(ours, peers, X)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", choices=SHAPES, help="run only this one")
    only = parser.parse_args().shape
    if not weka.is_installed():
        sys.exit("Weka is missing: run .ci/install-weka")
    with tempfile.TemporaryDirectory() as folder:
        time_compilation(Path(folder))
        for shape in [only] if only else SHAPES:
            time_shape(shape, Path(folder))


if __name__ == "__main__":
    main()
