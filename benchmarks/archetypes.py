"""Archetypes against SPAMS, and growth with the number of games.

The games are simulated: log shape and log scale are normal, with about the means and spreads of
the Steam fits. Times are CPU seconds on one thread, with compiled code warm.

Against SPAMS: both get the same 50 leading features of the SKL kernel of 3,007 games, and seek four
archetypes. The target is the RSS of SPAMS after 300 steps. Each tool gets the fewest iterations
that bring it within a relative gap of that target, found by bisection, and the best of three runs
is timed. SPAMS has `computeXtX` on, its faster setting. Our time is that of the whole `fit`. The
last row sets our default, ten starts run to convergence, against the one start of SPAMS.

Growth: the default fit from (shape, scale), kernel included, in a new process for each size.
Peak memory is that of the whole process.
"""

import os
import resource
import sys
import time
import warnings
from bisect import bisect_left
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import spams
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from playtime_core.archetypes import KernelArchetypes
from playtime_core.archetypes.embedding import embed_games

MOST_STEPS = 300


def simulated_games(count: int) -> np.ndarray:
    return np.exp(np.random.default_rng(0).normal([-0.37, 2.24], [0.24, 1.04], size=(count, 2)))


@contextmanager
def silenced() -> Iterator[None]:
    """SPAMS prints every step from C++."""
    sys.stdout.flush()
    saved = os.dup(1)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            os.dup2(saved, 1)
            os.close(saved)


def spams_run(features: np.ndarray, steps: int) -> tuple[float, float]:
    """The seconds and the RSS."""
    columns = np.asfortranarray(features.T)
    with silenced():
        start = time.process_time()
        archetypes, memberships, _ = spams.archetypalAnalysis(
            columns, p=4, returnAB=True, computeXtX=True, stepsAS=steps, numThreads=1
        )
        seconds = time.process_time() - start
    return seconds, float(((columns - archetypes @ memberships) ** 2).sum())


def our_run(features: np.ndarray, steps: int, n_init: int = 1) -> tuple[float, float]:
    """The seconds and the RSS."""
    model = KernelArchetypes(4, kernel="linear", n_init=n_init, max_iter=steps)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        start = time.process_time()
        model.fit(features)
        return time.process_time() - start, model.rss_


def time_to_reach(run: Callable[[int], tuple[float, float]], rss: float) -> tuple[float, float]:
    once = cache(run)
    most = 16
    while once(most)[1] > rss:
        if most > MOST_STEPS:
            raise SystemExit(f"An RSS of {rss} was not reached: {once(most)[1]} at best.")
        most *= 2
    steps = 1 + bisect_left(range(1, most), True, key=lambda steps: once(steps)[1] <= rss)
    return min(once(steps), run(steps), run(steps))


def against_spams() -> None:
    features = np.ascontiguousarray(embed_games(simulated_games(3_007), v=1, w=0).features[:, :50])
    target = spams_run(features, MOST_STEPS)[1]
    print(f"Four archetypes of 3,007 simulated games on 50 features; target RSS {target:.4f}\n")
    print("| Run | SPAMS (s) | Ours (s) | Times faster | SPAMS's RSS | Our RSS |")
    print("|---|--:|--:|--:|--:|--:|")

    def show(label: str, theirs: tuple[float, float], ours: tuple[float, float]) -> None:
        times = f"{theirs[0]:.3f} | {ours[0]:.4f} | {theirs[0] / ours[0]:.0f}"
        print(f"| {label} | {times} | {theirs[1]:.4f} | {ours[1]:.4f} |")

    for gap in (1e-4, 1e-6):
        theirs = time_to_reach(partial(spams_run, features), target * (1 + gap))
        ours = time_to_reach(partial(our_run, features), target * (1 + gap))
        show(f"One start each, to within {gap:.0e}", theirs, ours)
    default = min(our_run(features, KernelArchetypes().max_iter, n_init=10) for _ in range(3))
    show("Our ten starts against that one", theirs, default)


def fit_alone(count: int) -> tuple[float, float, int | None]:
    """The seconds, the peak megabytes and the rank."""
    with threadpool_limits(1):
        KernelArchetypes().fit(simulated_games(50))
        games = simulated_games(count)
        start = time.process_time()
        model = KernelArchetypes().fit(games)
        seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024), model.rank_


def growth() -> None:
    sizes = [10_000, 100_000]
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        results = list(pool.map(fit_alone, sizes))
    print("\n| Simulated games | Seconds | Times the first | Peak memory (MB) | Rank |")
    print("|--:|--:|--:|--:|--:|")
    for count, (seconds, peak, rank) in zip(sizes, results, strict=True):
        print(
            f"| {count:,} | {seconds:.2f} | {seconds / results[0][0]:.1f} | {peak:.0f} | {rank} |"
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        against_spams()
    growth()
