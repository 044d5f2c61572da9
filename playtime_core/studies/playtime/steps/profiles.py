"""The archetypes of the games' curves, and where single games stand among them."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.base import clone

from playtime_core import archetypes, weibull
from playtime_core.archetypes import KernelArchetypes
from playtime_core.archetypes.projected_gradient import single_steps
from playtime_core.data.reading import PlaytimeData
from playtime_core.studies.playtime.loading import Playtimes
from playtime_core.studies.remembering import remembered

EXACT_GAMES = 3_100
_OBSERVED = "observed_median_hours"


class Placed(NamedTuple):
    """Where games stand, their survival curves, and the status of each that has no fit."""

    standing: pd.DataFrame
    curves: pd.DataFrame
    unfitted: dict[str, str]


@remembered
def hulls(points: pd.DataFrame, *, counts: Sequence[int]) -> pd.DataFrame:
    """The points, and for each k of `counts` their archetypes XB."""
    parts = [points.assign(kind="point")]
    for k in counts:
        corners = KernelArchetypes(k, kernel="linear").fit(points).weights_ @ points.to_numpy()
        parts.append(pd.DataFrame(corners, columns=points.columns).assign(kind="archetype", k=k))
    return pd.concat(parts)


def distinct_fits(*readings: pd.DataFrame) -> int:
    """The least number of different curves in any reading. Archetypes must be fewer."""
    return min(len(fits.drop_duplicates(["shape", "scale_hours"])) for fits in readings)


def within_reach(fits: pd.DataFrame, *, seed: int) -> pd.DataFrame:
    """The fits, or a sample as large as the paper's when Algorithm 1 would take too long."""
    return fits if len(fits) <= EXACT_GAMES else fits.sample(EXACT_GAMES, random_state=seed)


@remembered
def fitted(model: KernelArchetypes, fits: pd.DataFrame) -> KernelArchetypes:
    """A copy of `model`, fitted to these games."""
    return clone(model).fit(fits)


def convergence(model: KernelArchetypes, *, iterations: int) -> pd.DataFrame:
    """The `rss` at each `iteration` of single steps from a random start, and the model's own."""
    games = model.games_.sort_values(list(model.games_))
    matrix = archetypes.skl_kernel(games["shape"], games["scale_hours"], v=model.v, w=model.w)
    rng = np.random.default_rng(model.random_state)
    history = single_steps(matrix, model.n_archetypes, iterations, rng)
    return pd.DataFrame(
        {"iteration": np.arange(iterations) + 1, "rss": history, "least": model.rss_}
    )


def describe_archetypes(model: KernelArchetypes, tags: pd.Series) -> pd.DataFrame:
    """`archetype_table`, with the three genres or tags that are most surely `over_represented`."""
    enriched = archetypes.tag_enrichment(model, tags).query("over_represented")
    groups = enriched.groupby("archetype", observed=True)
    types = {name: ", ".join(rows["tag"][:3]) for name, rows in groups}
    table = archetypes.archetype_table(model)
    return table.assign(over_represented=[types.get(name, "–") for name in table.index])


def place_games(
    mine: Iterable[tuple[str, pd.DataFrame, PlaytimeData, float | None]],
    playtimes: Playtimes,
    fits: pd.DataFrame,
    model: KernelArchetypes,
) -> Placed:
    """Set each of `games_to_place` among the others' `fits`.

    Its `percentile` is the share of them whose observed median is shorter than its own
    `observed_median_hours`. The other figures are fitted.
    """
    rows, curves, unfitted = [], [], {}
    medians = weibull.playtime_shares(playtimes.data, fits, **playtimes.recorded)[_OBSERVED]
    for label, own_fit, data, step in mine:
        fit = own_fit.iloc[0]
        if fit["status"] != "ok":
            unfitted[label] = fit["status"]
            continue
        others = fits.drop(own_fit.index, errors="ignore") if data is playtimes.data else fits
        alike = archetypes.similar_games(others, shape=fit["shape"], scale_hours=fit["scale_hours"])
        recorded: dict[str, Any] = playtimes.recorded | {"resolution_hours": step}
        median = weibull.playtime_shares(data, own_fit, **recorded)[_OBSERVED].iloc[0]
        place = {
            "game": label,
            _OBSERVED: median,
            "percentile": stats.percentileofscore(medians[others.index], median, "strict"),
            "most_similar": "; ".join(playtimes.named(alike)["game"]),
        }
        rows.append(own_fit.join(archetypes.membership_table(model, own_fit)).assign(**place))
        curve = weibull.survival_curve(data, own_fit, game=fit.name, **recorded)
        curves.append(curve.assign(game=label))
    if not rows:
        return Placed(pd.DataFrame(), pd.DataFrame(), unfitted)
    return Placed(pd.concat(rows).set_index("game"), pd.concat(curves), unfitted)
