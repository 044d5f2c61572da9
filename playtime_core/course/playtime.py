"""The exercises of the playtime notebooks, in their order."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from playtime_core import KernelArchetypes, fit_games, fit_weibull, skl_kernel
from playtime_core.course.exercises import exercise

FIVE = np.array([0.5, 1.5, 3.0, 8.0, 30.0])


@exercise(
    "a list of four counts, in the table's order",
    "round each playtime up, and count the different results. An unopened game has no playtime.",
)
def bins_filled() -> list[int]:
    return [0, 3, 4, 5]


@exercise("a count of games", "`kept` has a column of players. Exactly enough is enough.")
def games_left(kept: pd.DataFrame, p: Any) -> int:
    return int((kept["players"] >= 2 * p.min_players).sum())


@exercise(
    "a share, from 0 to 1",
    "a row of `pooled` stands for many players, both in the mean and in the share.",
)
def share_under_mean(pooled: pd.Series) -> float:
    mean = np.average(pooled.index, weights=pooled)
    return float(pooled[pooled.index < mean].sum() / pooled.sum())


@exercise(
    "a status, as text",
    "drop the zeros first, then try the filters in the paper's order.",
    cases=[
        (np.array([0.3, 0.8, 1.6, 4.0, 9.5]), 5, 4),
        (np.array([0.0, 0.0]), 5, 4),
        (np.array([0.2, 1.0, 2.0]), 5, 3),
        (np.array([0.0, 0.5, 2.0, 7.0, 30.0]), 5, 4),
    ],
)
def my_status(hours: np.ndarray, least_players: int, least_bins: int) -> str:
    game = pd.DataFrame({"game": "G", "hours": hours})
    return fit_games(game, min_players=least_players, min_hour_bins=least_bins).at["G", "status"]


@exercise("a number", "take the natural logarithm of each player's density, and then add.")
def log_likelihood() -> float:
    return stats.expon(scale=5).logpdf(FIVE).sum()


@exercise("a number of hours", "`censored` takes True for the one player who has not stopped.")
def scale_if_unfinished() -> float:
    return fit_weibull(FIVE, censored=FIVE == 30).scale_hours


@exercise(
    "a list of two shapes: without the floor, and with it",
    "both fits see only the playtimes that were recorded. The second is told `floor_hours`.",
)
def shapes_above_floor() -> list[float]:
    hours = stats.weibull_min(0.6, scale=2).ppf(np.arange(0.0005, 1, 0.001))
    return [fit_weibull(hours[hours >= 0.5], floor_hours=floor).shape for floor in (None, 0.5)]


@exercise(
    "a number",
    "use the function's own arguments, and divide each density by the survival at the floor.",
    cases=[(FIVE, 0.75, 10.0, 0.0), (FIVE, 0.5, 5.0, 0.4), (FIVE[2:], 1.5, 12.0, 3.0)],
)
def my_log_likelihood(hours: np.ndarray, shape: float, scale: float, floor: float) -> float:
    law = stats.weibull_min(shape, scale=scale)
    return (law.logpdf(hours) - law.logsf(floor)).sum()


@exercise(
    "a list of three memberships",
    "subtract the same amount from each; do not divide. Only the positive ones must sum to one.",
)
def projected() -> np.ndarray:
    return my_projection(np.array([0.9, 0.5, -0.2]))


@exercise("a number", "see what W does to every entry of K. The RSS is linear in K.")
def rss_factor() -> float:
    return 2.0


@exercise(
    "a number",
    "the two divergences add up to the integral of (f - g)(log f - log g), from zero to infinity.",
    cases=[(1.0, 2.0, 1.5, 5.0), (2.0, 3.0, 1.2, 4.0)],
)
def my_kernel(shape_f: float, scale_f: float, shape_g: float, scale_g: float) -> float:
    return skl_kernel([shape_f, shape_g], [scale_f, scale_g])[0, 1]


@exercise(
    "an array of memberships, as long as step",
    "work out the amount as if only the largest entry stayed positive, then the largest two, "
    "and so on. The greatest of those amounts is the one.",
    cases=[
        (np.array([0.2, 0.1, 0.1]),),
        (np.array([0.1, 1.6, 0.3]),),
        (np.array([0.6, -0.3, 0.05, 0.8]),),
    ],
)
def my_projection(step: np.ndarray) -> np.ndarray:
    corners = KernelArchetypes(len(step), kernel="linear").fit(np.eye(len(step)))
    return (corners.transform([step]) @ corners.weights_)[0]


@exercise(
    "a list of two shapes: as exact, and as bins",
    "both fits need the weights. Only the second is told `resolution_hours`.",
)
def two_shapes() -> list[float]:
    return [_shape_when_rounded_up(2), 0.8]


@exercise(
    "a shape",
    "this game lasts longer, so let the hours run to 2,000. Read them as exact.",
)
def shape_of_long_game() -> float:
    return _shape_when_rounded_up(40)


@exercise("a number", "V multiplies the divergence, which stands in the exponent.")
def likeness_at_3() -> float:
    return 0.5**3


@exercise(
    "a shape",
    "a playtime of h counts as S(h - 1) - S(h). Minimise minus the sum of the logarithms.",
    cases=[(np.array([1, 1, 1, 2, 2, 3, 5, 9, 20]),), (np.array([1, 2, 2, 3, 3, 3, 4, 6]),)],
)
def my_shape(whole_hours: np.ndarray) -> float:
    return fit_weibull(whole_hours, resolution_hours=1).shape


def _shape_when_rounded_up(scale: float) -> float:
    edges = np.arange(2001)
    shares = -np.diff(stats.weibull_min(0.8, scale=scale).sf(edges))
    return fit_weibull(edges[1:], weights=1e6 * shares).shape
