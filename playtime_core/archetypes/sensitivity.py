"""What changes when a model is fitted again with another k or V."""

import warnings
from collections.abc import Iterable

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone

from playtime_core.archetypes.agreement import compare_archetypes
from playtime_core.archetypes.estimator import KernelArchetypes
from playtime_core.archetypes.tables import model_games
from playtime_core.errors import InputError, InputWarning


def variance_by_k(model: KernelArchetypes, *, ks: Iterable[int] = range(1, 9)) -> pd.DataFrame:
    """Fit the model's games again with each number of archetypes in `ks`.

    Columns: `n_archetypes`, `rss`, `explained_variance` and `smallest_share` (of games, among the
    archetypes). Numbers above that of the distinct games are left out.
    """
    most = len(model_games(model).drop_duplicates())
    refits = _refit(model, "n_archetypes", [k for k in ks if k <= most])
    return pd.DataFrame(
        {
            "n_archetypes": refit.n_archetypes,
            "rss": refit.rss_,
            # One archetype explains nothing, which rounding must not turn into "-0.00".
            "explained_variance": round(refit.explained_variance_, 12) + 0.0,
            "smallest_share": np.bincount(refit.labels_, minlength=refit.n_archetypes).min()
            / len(refit.labels_),
        }
        for refit in refits
    )


def sensitivity_to_v(
    model: KernelArchetypes, *, vs: Iterable[float] = (0.25, 0.5, 1.0, 2.0, 4.0)
) -> pd.DataFrame:
    """Fit the model's games again with each V in `vs`, and pair the archetypes with the model's.

    A row for each `v` and `archetype` (named as in `model`), with the refit's `share`,
    `median_hours`, `peak_hours` and `jaccard`. The columns `same_archetype`, `adjusted_rand`,
    `explained_variance` and `discarded_share` describe the whole refit, and repeat within a `v`.
    """
    tables = []
    for refit in _refit(model, "v", list(vs)):
        agreement = compare_archetypes(model, refit)
        table = agreement.table[
            ["other_share", "other_median_hours", "other_peak_hours", "jaccard"]
        ]
        table = table.rename(columns=lambda name: name.removeprefix("other_")).reset_index()
        table.insert(0, "v", refit.v)
        tables.append(
            table.assign(
                same_archetype=agreement.same_archetype,
                adjusted_rand=agreement.adjusted_rand,
                explained_variance=refit.explained_variance_,
                discarded_share=refit.discarded_share_,
            )
        )
    return pd.concat(tables, ignore_index=True)


def _refit(model: KernelArchetypes, option: str, values: list) -> list[KernelArchetypes]:
    games = model_games(model)
    if not values:
        raise InputError(f"There is no value of {option} to try on {len(games)} games. Give one.")
    copies = [clone(model).set_params(**{option: value}) for value in values]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", InputWarning)  # They would advise on values only tried.
        return Parallel(prefer="threads")(delayed(copy.fit)(games) for copy in copies)
