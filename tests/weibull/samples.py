"""Seeded samples, and the likelihood written the slow and obvious way."""

import numpy as np
import pandas as pd
from scipy import stats

READINGS = [(None, False), (None, True), (1, False), (1, True)]  # (resolution_hours, censoring)


def draw(seed=0, players=300, *, censoring=False, shape=0.8, scale=6.0, game="g"):
    total, watched = scale * np.random.default_rng(seed).weibull(shape, (2, players))
    watched *= 3 if censoring else np.inf
    hours = np.minimum(total, watched)
    return pd.DataFrame({"game": game, "hours": hours, "censored": watched < total})


def catalogue(games=6, **options):
    return pd.concat([draw(i, game=f"g{i}", **options) for i in range(games)], ignore_index=True)


def for_scipy(table, resolution_hours):
    hours, playing = table["hours"].to_numpy(), table["censored"].to_numpy()
    if resolution_hours is None:
        return stats.CensoredData(uncensored=hours[~playing], right=hours[playing])
    upper = np.ceil(hours / resolution_hours) * resolution_hours
    bins = np.column_stack([upper - resolution_hours, upper])
    return stats.CensoredData(interval=bins[~playing], right=bins[playing].mean(axis=1))


def naive_log_likelihood(law, table, resolution_hours):
    hours, playing = table["hours"].to_numpy(), table["censored"].to_numpy()
    if resolution_hours is None:
        return law.logpdf(hours[~playing]).sum() + law.logsf(hours[playing]).sum()
    upper = np.ceil(hours / resolution_hours) * resolution_hours
    chance = law.sf(upper - resolution_hours) - law.sf(upper)
    return np.log(chance[~playing]).sum() + law.logsf(upper[playing] - resolution_hours / 2).sum()
