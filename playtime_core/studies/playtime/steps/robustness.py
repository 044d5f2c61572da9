"""What moves when one of the paper's choices is changed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd
from sklearn.base import clone

from playtime_core import archetypes
from playtime_core.archetypes import KernelArchetypes
from playtime_core.data.reading import PlaytimeData
from playtime_core.studies.playtime.steps import profiles
from playtime_core.studies.remembering import remembered

bootstrap_archetypes = remembered(archetypes.bootstrap_archetypes)
sensitivity_to_v = remembered(archetypes.sensitivity_to_v)
variance_by_k = remembered(archetypes.variance_by_k)


def as_finished(data: PlaytimeData) -> PlaytimeData:
    """The playtimes, with nobody taken to be still playing."""
    return replace(data, table=data.table.assign(censored=False))


def compare_readings(readings: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """A row for each reading's fits: their shapes, medians and closeness."""
    return (
        pd.concat(readings, names=["reading"])
        .groupby("reading", sort=False)
        .agg(
            games=("shape", "size"),
            mean_shape=("shape", "mean"),
            share_with_a_peak=("shape", lambda shapes: (shapes > 1).mean()),
            median_of_medians_hours=("median_hours", "median"),
            mean_ks=("ks", "mean"),
        )
    )


def shapes_against(readings: Mapping[str, pd.DataFrame], *, reference: str) -> pd.DataFrame:
    """Each game's `shape` under each other `reading`, beside its `reference_shape`."""
    shapes = pd.concat(readings, names=["reading"])[["shape"]].drop(reference).reset_index()
    return shapes.assign(reference_shape=shapes["game"].map(readings[reference]["shape"])).dropna()


def agreement(changes: Mapping[str, tuple[KernelArchetypes, KernelArchetypes]]) -> pd.DataFrame:
    """How far the archetypes after each `change` are from those before it."""
    found = {name: archetypes.compare_archetypes(*models) for name, models in changes.items()}
    return pd.DataFrame(
        {
            "change": name,
            "share_in_the_same_archetype": one.same_archetype,
            "adjusted_rand_index": one.adjusted_rand,
            "share_of_membership_moved": one.membership_shift,
        }
        for name, one in found.items()
    )


def explained_by_four(models: Mapping[str, KernelArchetypes]) -> dict[str, float]:
    """The variance that four archetypes explain, for each model that has games enough."""
    return {
        name: explained
        for name, model in models.items()
        for explained in variance_by_k(model, ks=[1, 4])["explained_variance"][1:]
    }


def peaks_by_v(
    algorithm_1: KernelArchetypes, fits: pd.DataFrame, *, vs: Sequence[float]
) -> pd.DataFrame:
    """For each `v`: the latest peak under both solvers, and Algorithm 1's heaviest `game` in it."""
    rows = []
    for v in vs:
        theirs = profiles.fitted(clone(algorithm_1).set_params(v=v), fits)
        ours = profiles.fitted(clone(algorithm_1).set_params(v=v, solver="auto"), fits)
        peaks, others = (archetypes.archetype_table(one)["peak_hours"] for one in (theirs, ours))
        row = {"v": v, "peak_hours": peaks.max(), "other_solver_peak_hours": others.max()}
        if peaks.max():
            weights = theirs.weights_[peaks.argmax()]
            game = fits.iloc[weights.argmax()]
            row |= {"game": game.name, "players": game["players"], "weight": weights.max()}
        rows.append(row)
    columns = ["v", "peak_hours", "other_solver_peak_hours", "game", "players", "weight"]
    return pd.DataFrame(rows, columns=columns)


def demos_by_archetype(model: KernelArchetypes, is_demo: pd.Series) -> pd.DataFrame:
    """The `titles` of each archetype, and the number and share of `demos` among them."""
    labels = archetypes.membership_table(model)["archetype"]
    return is_demo.groupby(labels, observed=True).agg(
        titles="size", demos="sum", share_of_demos="mean"
    )
