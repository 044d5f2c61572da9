"""Where a game stands among the Steam games."""

from importlib import resources

import numpy as np
import pandas as pd
from scipy.stats import quantile_test

from playtime_core import archetypes
from playtime_core.archetypes import KernelArchetypes
from playtime_core.data.steam import with_steam_bounds
from playtime_core.report.page.remembering import remember
from playtime_core.weibull import fit_games

STEAM_FITS = resources.files("playtime_core.studies.retention") / "steam_fits.csv"
STEAM_FLOOR_HOURS = 0.1


def steam_games() -> pd.DataFrame:
    """The public edition's fits, with each game's `archetype`. `make replication` writes them."""
    with STEAM_FITS.open("rb") as file:
        fits = pd.read_csv(file, index_col="game", keep_default_na=False)
    return fits.assign(archetype=archetypes.membership_table(_archetypes(fits))["archetype"])


def _archetypes(fits: pd.DataFrame) -> KernelArchetypes:
    return remember(KernelArchetypes().fit)(fits[["shape", "scale_hours"]])


def fit_as_on_steam(totals: pd.DataFrame) -> pd.Series:
    """Fit what Steam would show of `hours` and `censored`: rounded, and none under 0.1 h."""
    seen = totals[totals["hours"] >= STEAM_FLOOR_HOURS].reset_index(drop=True)
    hours = seen["hours"].round(1).where(seen["hours"] < 20, seen["hours"].round())
    if seen.empty:
        return pd.Series({"status": "no playtime", "players": 0, "still_playing": 0})
    rows = with_steam_bounds(seen.assign(game="", hours=hours))
    return fit_games(rows, min_hour_bins=0).iloc[0]


def place_on_steam(totals: pd.DataFrame, fit: pd.Series) -> pd.DataFrame:
    """One row: the share of Steam games with a `shorter` observed median, and what the fit is like.

    Steam shows the hours so far, so those of players who are still playing count as they are.
    """
    steam, hours = steam_games(), totals["hours"][totals["hours"] >= STEAM_FLOOR_HOURS]
    medians = [hours.median(), *quantile_test(hours).confidence_interval()]
    shorter = np.searchsorted(np.sort(steam["observed_median_hours"]), medians) / len(steam)
    own = pd.DataFrame([fit[["shape", "scale_hours"]]], dtype=float)
    model = _archetypes(steam.drop(columns="archetype"))
    alike = archetypes.similar_games(steam, shape=fit["shape"], scale_hours=fit["scale_hours"], n=3)
    return own.assign(
        observed_median_hours=medians[0],
        **dict(zip(["shorter", "shorter_low", "shorter_high"], shorter, strict=True)),
        archetype=archetypes.membership_table(model, own)["archetype"],
        most_similar="; ".join(alike["game"]),
    ).reset_index(drop=True)
