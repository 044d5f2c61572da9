"""Whether a randomised test's effects are found, and nothing else."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from benchmarks.verdicts import Rate
from benchmarks.verdicts.builds import differences
from playtime_core import compare_groups
from playtime_core.data.running_game import RunningGame

METHOD = "Randomised tests"
TABLES_A_GAME = 5  # Tables of players are cheap, and their errors are rare.
MONEY = ["revenue", "paid"]
Draw = Callable[[np.random.Generator, int], np.ndarray]


def paying(share: float, price: float = 1, spread: float = 0) -> Draw:
    """So many pay, on average that price. With a `spread`, their spends are lognormal."""
    return lambda rng, n: (
        price * (rng.random(n) < share) * rng.lognormal(-(spread**2) / 2, spread, n)
    )


# Tables in which no mean differs: the size and the draw of each group, and the number of outcomes.
TABLES: dict[str, tuple[list[tuple[int, Draw]], int]] = {
    "Nothing, in skewed hours of 900 and 60 players": (
        [(900, paying(0.5, 7, 2)), (60, paying(0.5, 7, 2))],
        1,
    ),
    "Nothing in revenue: a small arm pays half as often, and twice as much": (
        [(9000, paying(0.02, 5, 1)), (1000, paying(0.01, 10, 1))],
        1,
    ),
    "Nothing, in five rare outcomes of twelve arms": (
        [(5000, paying(0.03))] + [(300, paying(0.03))] * 11,
        5,
    ),
}


def judge(seeds: range) -> Iterator[Rate]:
    quiet = [clear_rows(seed) for seed in seeds]
    yield Rate(METHOD, "Nothing", falsely_found=[len(rows) > 0 for rows in quiet])

    staying = [clear_rows(seed, arm_staying=0.2) for seed in seeds]
    yield Rate(
        METHOD,
        "An arm raises day 1 by about 3 points",
        [(rows["difference"] > 0).any() for rows in staying],
        [(rows["difference"] < 0).any() for rows in staying],
    )

    buying = [clear_rows(seed, arm_paying=0.5) for seed in seeds]
    yield Rate(
        METHOD,
        "An arm buys half as often again",
        [(rows["outcome"].isin(MONEY) & (rows["difference"] > 0)).any() for rows in buying],
        [(~rows["outcome"].isin(MONEY) | (rows["difference"] < 0)).any() for rows in buying],
    )

    for name in TABLES:
        tables = (equal_arms(name, seed) for seed in range(TABLES_A_GAME * len(seeds)))
        yield Rate(METHOD, name, falsely_found=[table["differs"].any() for table in tables])


def clear_rows(seed: int, **planted: float) -> pd.DataFrame:
    game = RunningGame(seed=seed, randomised=True, **planted)
    return differences(game, "arm", "control", "treatment", attributes=[]).query("differs")


def equal_arms(name: str, seed: int) -> pd.DataFrame:
    """The comparison of one of TABLES."""
    (groups, outcomes), rng = TABLES[name], np.random.default_rng(seed)
    labels = np.repeat([f"g{i:02}" for i in range(len(groups))], [size for size, _ in groups])
    columns = {
        f"x{i}": np.concatenate([draw(rng, size) for size, draw in groups]) for i in range(outcomes)
    }
    players = pd.DataFrame({"group": labels, **columns})
    return compare_groups(players, outcomes=list(columns), random_state=seed)
