"""How often the fits' intervals and tests are right: `python -m benchmarks.calibration`.

The games are simulated from a Weibull with shape 0.8 and scale 5 h, with a seed. A censored player
is seen until an independent Weibull time, scaled so that 30 % are still playing. Hourly values are
rounded up and fitted as bins. With a floor, players are drawn from those who pass it, and are
watched from there.
"""

import numpy as np
import pandas as pd
from scipy.stats import weibull_min

from playtime_core.weibull import fit_games, goodness_of_fit

SHAPE, SCALE_HOURS = 0.8, 5.0
SAMPLES = 2000
DESIGNS = {  # name: (resolution in hours, share still playing, floor in hours)
    "exact": (None, 0.0, 0.0),
    "hourly": (1, 0.0, 0.0),
    "30 % censored": (None, 0.3, 0.0),
    "hourly, 30 % censored": (1, 0.3, 0.0),
    "floor 0.1 h": (None, 0.0, 0.1),
    "floor 0.1 h, hourly": (1, 0.0, 0.1),
    "floor 0.1 h, 30 % censored": (None, 0.3, 0.1),
    "floor 0.5 h, hourly, 30 % censored": (1, 0.3, 0.5),
    "floor 1 h": (None, 0.0, 1.0),
    "floor 5 h": (None, 0.0, 5.0),
}


def simulate(design: str, games: int, players: int, seed: int = 0) -> pd.DataFrame:
    """Simulated games with a row for each player, observed as `design` says."""
    resolution_hours, playing_share, floor_hours = DESIGNS[design]
    hazards = np.random.default_rng(seed).standard_exponential((2, games * players))
    hazards[1] *= 1 / playing_share - 1 if playing_share else np.inf
    total, watched = SCALE_HOURS * (hazards + (floor_hours / SCALE_HOURS) ** SHAPE) ** (1 / SHAPE)
    hours = np.minimum(total, watched)
    return pd.DataFrame(
        {
            "game": np.arange(games).repeat(players),
            "hours": np.ceil(hours) if resolution_hours else hours,
            "censored": watched < total,
        }
    )


def options_of(design: str) -> dict[str, float | None]:
    return {"resolution_hours": DESIGNS[design][0], "floor_hours": DESIGNS[design][2]}


def coverage(design: str, players: int, games: int = SAMPLES) -> dict[str, float]:
    """The share of games whose 95 % interval holds the truth. A game with no fit is a miss."""
    table = simulate(design, games, players)
    fits = fit_games(table, min_hour_bins=0, **options_of(design))
    truths = {
        "shape": ("shape_{}", SHAPE),
        "scale": ("scale_{}_hours", SCALE_HOURS),
        "median": ("median_{}_hours", weibull_min.median(SHAPE, scale=SCALE_HOURS)),
    }
    return {
        name: ((fits[limit.format("low")] <= truth) & (truth <= fits[limit.format("high")])).mean()
        for name, (limit, truth) in truths.items()
    }


def rejected_share(design: str, players: int, games: int = SAMPLES) -> float:
    """The share of true Weibull games that the goodness-of-fit test rejects at 5 %."""
    table = simulate(design, games, players)
    tests = goodness_of_fit(table, games=range(games), **options_of(design))
    return (tests["p_value"].dropna() <= 0.05).mean()


def print_calibration() -> None:
    print(f"\n95 % intervals that cover the truth, and tests that reject, of {SAMPLES} simulated\n")
    print(
        "| Players | Observed as | Shape | Scale | Median | Rejected at 5 % |\n" + "|---" * 6 + "|"
    )
    for players in (200, 25):
        for design in DESIGNS:
            shares = [*coverage(design, players).values(), rejected_share(design, players)]
            print(
                f"| {players} | {design} | " + " | ".join(f"{100 * x:.1f} %" for x in shares) + " |"
            )


def print_midpoint_bias() -> None:
    """The error that more players cannot remove, where censoring and bins meet."""
    table = simulate("hourly, 30 % censored", games=1, players=2_000_000)
    fit = fit_games(table, resolution_hours=1).iloc[0]
    shape_error, scale_error = fit["shape"] / SHAPE - 1, fit["scale_hours"] / SCALE_HOURS - 1
    print(
        f"\nWith {len(table):,} players, hourly and 30 % censored, the shape is off by "
        f"{shape_error:+.1%} and the scale by {scale_error:+.1%}."
    )


if __name__ == "__main__":
    print_calibration()
    print_midpoint_bias()
