"""How often `compare_groups` errs in simulated tests whose groups do not differ in their means."""

import argparse
from collections.abc import Callable

import numpy as np
import pandas as pd

from playtime_core import compare_groups

Draw = Callable[[np.random.Generator, int], np.ndarray]


def paying(share: float, price: float = 1, spread: float = 0) -> Draw:
    """So many pay, on average that price. With a `spread`, their spends are lognormal."""
    return lambda rng, n: (
        price * (rng.random(n) < share) * rng.lognormal(-(spread**2) / 2, spread, n)
    )


def weibull_hours(rng: np.random.Generator, n: int) -> np.ndarray:
    return 5 * rng.weibull(0.4, n)


# The size and the draw of each group, and the number of outcomes.
TESTS: dict[str, tuple[list[tuple[int, Draw]], int]] = {
    "A share of 20 %; 500 and 500": ([(500, paying(0.2))] * 2, 1),
    "Weibull hours; 300 and 300": ([(300, weibull_hours)] * 2, 1),
    "Lognormal hours, half of them none; 900 and 60": (
        [(900, paying(0.5, 7, 2)), (60, paying(0.5, 7, 2))],
        1,
    ),
    "1 % pay 4.99; 2,000 and 100": ([(2000, paying(0.01, 4.99)), (100, paying(0.01, 4.99))], 1),
    "2 % pay, against 1 % at twice the price; 9,000 and 1,000": (
        [(9000, paying(0.02, 5)), (1000, paying(0.01, 10))],
        1,
    ),
    "The same with lognormal spends": (
        [(9000, paying(0.02, 5, 1)), (1000, paying(0.01, 10, 1))],
        1,
    ),
    "3 % pay lognormal spends; 5,000 and 5,000": ([(5000, paying(0.03, 5, 1.5))] * 2, 1),
    "Five shares of 3 %; twelve groups of 300": ([(300, paying(0.03))] * 12, 5),
    "Five shares of 3 %; 5,000, and eleven groups of 300": (
        [(5000, paying(0.03))] + [(300, paying(0.03))] * 11,
        5,
    ),
}


def rates(test: str, *, runs: int) -> pd.Series:
    """The share of runs with a `finding`, and of comparisons that `cover` 0 or have `too_few`."""
    (groups, outcomes), rows = TESTS[test], []
    labels = np.repeat([f"g{i:02}" for i in range(len(groups))], [n for n, _ in groups])
    for seed in range(runs):
        rng = np.random.default_rng(seed)
        columns = {
            f"x{i}": np.concatenate([draw(rng, n) for n, draw in groups]) for i in range(outcomes)
        }
        players = pd.DataFrame({"group": labels, **columns})
        table = compare_groups(players, outcomes=list(columns), random_state=seed)
        table = table[table["group"] != "g00"]
        cover = table.dropna(subset="low").eval("low <= 0 <= high").mean()
        rows.append((table["differs"].any(), cover, table["too_few"].mean()))
    return pd.DataFrame(rows, columns=["finding", "cover", "too_few"]).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    print("| Outcome; players | A false finding | Intervals that cover | Too few to tell |")
    print("|---|--:|--:|--:|")
    for test in TESTS:
        print(f"| {test} | {' | '.join(f'{100 * x:.1f} %' for x in rates(test, runs=runs))} |")


if __name__ == "__main__":
    main()
