"""How much the catalogue's facts explain of the games' curves.

A label needs 5 games, and a kind of fact 30. A missing fact counts as the mean.
"""

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.preprocessing import MultiLabelBinarizer

from playtime_core.stats import resampled_interval

FEWEST_GAMES = 30
FEWEST_WITH_LABEL = 5
TOGETHER = "all together"


def explained_by_catalogue(
    fits: pd.DataFrame, games: pd.DataFrame, *, resamples: int, seed: int
) -> pd.DataFrame:
    """The share of the variance in log `shape` and log `scale` that each kind of fact explains.

    Each game is predicted by a ridge regression on the other nine tenths of the games that have
    any fact. The interval resamples those games. Below zero, the mean would predict better. It is
    empty if too few games are described. The fits are noisy, so no catalogue could explain all.
    """
    facts = _facts(games.loc[fits.index])
    if not facts:
        return pd.DataFrame()
    every = pd.concat(facts.values(), axis=1)
    truth = np.log(fits.loc[every.index, ["shape", "scale_hours"]].to_numpy())
    model, folds = (
        RidgeCV(np.logspace(-1, 5, 13), alpha_per_target=True),
        KFold(10, shuffle=True, random_state=seed),
    )
    rows: dict[str, dict[str, float]] = {}
    for name, table in (facts | {TOGETHER: every} if len(facts) > 1 else facts).items():
        known = table.reindex(every.index)
        errors = truth - cross_val_predict(model, known.fillna(known.mean()), truth, cv=folds)
        rows[name] = {"games": len(table)}
        for column, what in enumerate(("shape", "scale")):
            share = resampled_interval(
                _explained, errors[:, column], truth[:, column], resamples=resamples, seed=seed
            )
            rows[name] |= dict(zip((what, f"{what}_low", f"{what}_high"), share, strict=True))
    return pd.DataFrame.from_dict(rows, "index").rename_axis("facts")


def _explained(errors: np.ndarray, truth: np.ndarray) -> float:
    centred = truth - truth.sum() / len(truth)
    return 1 - (errors @ errors) / (centred @ centred)


def _facts(games: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Columns of like size for each kind of fact, with a row for each game that has it."""
    price, year = games["price"].dropna(), games["release_year"].dropna()
    facts = {
        "genres": _has_label(games["genres"]),
        "tags": _has_label(games["tags"]),
        "price": pd.DataFrame({"free": 1.0 * (price == 0), "log_price": np.log1p(price)}),
        "release year": (year / 10).to_frame(),
    }
    return {
        name: table.set_axis([f"{name} {n}" for n in range(table.shape[1])], axis=1)
        for name, table in facts.items()
        if len(table) >= FEWEST_GAMES and (table.nunique() > 1).any()
    }


def _has_label(labels: pd.Series) -> pd.DataFrame:
    labels = labels[labels.map(len) > 0]
    table = pd.DataFrame(MultiLabelBinarizer().fit_transform(labels), labels.index, dtype=float)
    return table.loc[:, table.sum() >= FEWEST_WITH_LABEL]
