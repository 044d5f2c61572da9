"""Games that hold two audiences, one of which stops much sooner than the other."""

from typing import Any

import numpy as np
import pandas as pd

from playtime_core.reading import PlaytimeData
from playtime_core.weibull.bins import bin_number
from playtime_core.weibull.comparison import compare_families
from playtime_core.weibull.mixtures import fit_mixtures
from playtime_core.weibull.rows import each_game, table_of

ROUNDINGS = {"up": 0.0, "to the nearest": 0.5, "down": 1.0}  # How many steps its bin lies higher.
SHORTEST_VALUES = 20
_TIMES = ["hours", "lower_hours", "upper_hours"]


def two_audiences(
    data: PlaytimeData,
    fits: pd.DataFrame,
    *,
    least_gain: float,
    least_share: float,
    least_ratio: float,
    resolution_hours: float | None = None,
    floor_hours: float | None = None,
) -> pd.DataFrame:
    """Each game's better mixture, of two Weibulls or two lognormals, most played game first.

    `bic_gain` is over the better of one Weibull and one lognormal, so that a curve which is only
    of the other family does not pass for `two_audiences`. Nor may rounding or an unstated floor.
    So a game that `passes_as_recorded` must pass again without its lowest bin, of which a floor
    may have taken any part, and under each way of rounding. The figures are those as recorded.
    """

    def passes(table: pd.DataFrame) -> pd.Series:
        return (
            (table["bic_gain"] >= least_gain)
            & table["shorter_share"].between(least_share, 1 - least_share)
            & (table["longer_median_hours"] >= least_ratio * table["shorter_median_hours"])
        )

    rows = _in_bins(data, fits.index, resolution_hours)
    table = _better_mixture(rows, fits.index, floor_hours)
    table["passes_as_recorded"] = table["two_audiences"] = passes(table)
    has_bounds = resolution_hours is None and "upper_hours" in table_of(data)
    for shift in [0] if has_bounds else ROUNDINGS.values():
        left = rows[rows["game"].isin(table.index[table["two_audiences"]])]
        moved = shift * (left["upper_hours"] - left["lower_hours"]) if shift else 0
        left = left.assign(**{name: left[name] + moved for name in _TIMES})
        lowest = left.groupby("game")["upper_hours"].transform("min").clip(floor_hours)
        for floor, alike in left.groupby(lowest):
            again = passes(_better_mixture(alike, alike["game"].unique(), floor))
            table.loc[again.index, "two_audiences"] = again
    return table.sort_values("players", ascending=False, kind="stable")


def step_of(hours: np.ndarray) -> float:
    """The commonest gap among the shortest playtimes, where rounding matters most.

    Of gaps that are as common it is the least, so exact values get a step too small to matter.
    """
    gaps = np.diff(np.unique(hours)[:SHORTEST_VALUES]).round(6)
    sizes, counts = np.unique(gaps[gaps > 0], return_counts=True)
    return float(sizes[counts.argmax()]) if sizes.size else 0.0


def _in_bins(data: PlaytimeData, games: pd.Index, resolution_hours: float | None) -> pd.DataFrame:
    """The games' rows with their own bounds, or else as if rounded up to the step."""
    parts = []
    for rows in each_game(data, games):
        hours, bounds = rows.hours, rows.bounds
        if resolution_hours:
            hours = bin_number(hours, resolution_hours) * resolution_hours
        if resolution_hours or not bounds:
            bounds = np.maximum(hours - (resolution_hours or step_of(hours)), 0), hours
        parts.append(np.column_stack([hours, *bounds, rows.players, rows.censored]))
    table = pd.DataFrame(np.vstack(parts), columns=[*_TIMES, "players", "censored"])
    return table.assign(game=games.repeat([len(part) for part in parts]))


def _better_mixture(rows: pd.DataFrame, games: Any, floor_hours: Any) -> pd.DataFrame:
    options = {"games": games, "floor_hours": floor_hours}
    tables = {
        family: fit_mixtures(rows, family=family, **options) for family in ("weibull", "lognormal")
    }
    both = pd.concat(tables, names=["family"]).reset_index("family")
    best = both.sort_values("log_likelihood", ascending=False, kind="stable")
    best = best[~best.index.duplicated()].loc[games]
    single = compare_families(rows, families=["Weibull", "lognormal"], **options)
    lead = best["log_likelihood"] - single.groupby("game")["log_likelihood"].max()
    return best[["players", "family", "status"]].assign(
        shorter_share=best["recorded_share_1"],
        shorter_median_hours=best["median_1_hours"],
        longer_median_hours=best["median_2_hours"],
        bic_gain=2 * lead - 3 * np.log(best["players"].clip(lower=1)),
    )
