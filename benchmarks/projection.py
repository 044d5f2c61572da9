"""How often the projection's band holds the truth, in simulated games.

Players arrive evenly, stay for a number of days that the truth draws, and play on each with a
chance of 0.5. Only the first two truths are among the fitted curves.
"""

import argparse
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.stats import gamma, lognorm

from playtime_core.retention import projecting

TO_DAY, DAILY_CHANCE = 180, 0.5
# The share who have not left by day t.
TRUTHS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Two kinds: a tenth stay 500 days, the rest 3": lambda t: 0.1 * 0.998**t + 0.9 * 0.7**t,
    "A tenth never leave; Weibull stays": lambda t: 0.1 + 0.9 * np.exp(-((t / 2) ** 0.6)),
    "A tenth never leave; lognormal stays": lambda t: 0.1 + 0.9 * lognorm.sf(t, 1, scale=2),
    "A tenth never leave; gamma stays": lambda t: 0.1 + 0.9 * gamma.sf(t, 0.5, scale=15),
    "Three kinds stay 2, 10 and 100 days": lambda t: 0.5 * 0.5**t + 0.3 * 0.9**t + 0.2 * 0.99**t,
    "Gamma stays": lambda t: gamma.sf(t, 0.25, scale=40),
    "Lognormal stays": lambda t: lognorm.sf(t, 2, scale=3),
    "The same, but content ends near day 90": lambda t: (
        lognorm.sf(t, 2, scale=3) / (1 + (t / 90) ** 6)
    ),
}


def simulate(truth: str, seed: int, *, players: int, days: int) -> projecting.Counts:
    rng, day = np.random.default_rng(seed), np.arange(1, days + 1)
    followed = day <= rng.integers(days + 1, size=(players, 1))
    stays = rng.random((players, 1)) < TRUTHS[truth](day)
    plays = followed & stays & (rng.random(stays.shape) < DAILY_CHANCE)
    by_part = (one.reshape(projecting.PARTS, -1, days).sum(axis=1) for one in (followed, plays))
    return projecting.Counts(*by_part)


def coverage(
    truth: str, *, runs: int, resamples: int, players: int = 4000, days: int = 30
) -> pd.DataFrame:
    """For the last day's share and the days of play: the runs `covered`, and median figures."""
    curve = DAILY_CHANCE * TRUTHS[truth](np.arange(1, TO_DAY + 1))
    rows = []
    for seed in range(runs):
        counts = simulate(truth, seed, players=players, days=days)
        found = projecting.project_retention(counts, to_day=TO_DAY, resamples=resamples, seed=seed)
        for name, true in {"share": curve[-1], "days_of_play": 1 + curve.sum()}.items():
            rows.append({"of": name, "true": true} | found.band(name)._asdict())
    table = pd.DataFrame(rows).set_index("of")
    covered = table.eval("low <= true <= high").groupby("of").sum()
    return table.groupby("of").median().assign(covered=covered)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"runs": 40, "resamples": 40, "players": 4000, "days": 30}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = vars(parser.parse_args())
    print(f"| Truth | Day {TO_DAY} | Band | Covered | Days of play | Band | Covered |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for truth in TRUTHS:
        found = coverage(truth, **options)
        cells = [
            f"{row['true']:{spec}} | {row['low']:{spec}} to {row['high']:{spec}} | "
            f"{row['covered']:.0f}"
            for row, spec in [(found.loc["share"], ".2%"), (found.loc["days_of_play"], ".1f")]
        ]
        print(f"| {truth} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
