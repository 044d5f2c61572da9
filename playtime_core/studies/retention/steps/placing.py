"""Where a game stands among the Steam games, if the two can be compared."""

from importlib import resources

import numpy as np
import pandas as pd
from scipy.stats import quantile_test

from playtime_core import archetypes
from playtime_core.archetypes import KernelArchetypes
from playtime_core.data.reading.event_log import EventLog
from playtime_core.data.steam import with_steam_bounds
from playtime_core.studies.remembering import remembered
from playtime_core.studies.retention.steps.arrivals import Followed
from playtime_core.studies.retention.steps.lengths import LEAST, share_without_length
from playtime_core.weibull import fit_games

STEAM_FITS = resources.files("playtime_core.studies.retention") / "steam_fits.csv"
STEAM_FLOOR_HOURS = 0.1
LEAST_DAYS, MOST_PLAYING, MOST_UNTIMED = 56, 0.25, 0.5
NEW, TIMED = "players seen from their first day", "a length for most sessions"


def steam_games() -> pd.DataFrame:
    """The public edition's fits, with each game's `archetype`. `make replication` writes them."""
    with STEAM_FITS.open("rb") as file:
        fits = pd.read_csv(file, index_col="game", keep_default_na=False)
    return fits.assign(archetype=archetypes.membership_table(_archetypes(fits))["archetype"])


@remembered
def _archetypes(fits: pd.DataFrame) -> KernelArchetypes:
    return KernelArchetypes().fit(fits[["shape", "scale_hours"]])


def fit_as_on_steam(totals: pd.DataFrame) -> pd.Series:
    """Fit what Steam would show of these `total_hours`: rounded, and nothing under 0.1 h."""
    seen = totals[totals["hours"] >= STEAM_FLOOR_HOURS].reset_index(drop=True)
    hours = seen["hours"].round(1).where(seen["hours"] < 20, seen["hours"].round())
    if seen.empty:
        return pd.Series({"status": "no playtime", "players": 0, "still_playing": 0})
    rows = with_steam_bounds(seen.assign(game="", hours=hours))
    return fit_games(rows, min_players=LEAST, min_hour_bins=0).iloc[0]


def likeness(log: EventLog, followed: Followed, fit: pd.Series, *, recruited: bool) -> pd.DataFrame:
    """What a fair comparison `needs`, what was `found`, and whether that `passes`."""
    whom = "new players" if followed.are_new else "perhaps existing ones"
    playing = fit["still_playing"] / fit["players"] if fit["players"] else np.nan
    untimed, still = share_without_length(log), f"{playing:.0%}" if fit["players"] else "not known"
    checks = [
        (NEW, "a survey's volunteers" if recruited else whom, followed.are_new and not recruited),
        (f"{LEAST_DAYS} days of log", f"{followed.days:,} days", followed.days >= LEAST_DAYS),
        (f"at most {MOST_PLAYING:.0%} still playing", still, playing <= MOST_PLAYING),
        (TIMED, f"{1 - untimed:.0%}", untimed < MOST_UNTIMED),
        (f"a fit to {LEAST} players", f"{fit['players']:,.0f} players", fit["status"] == "ok"),
    ]
    return pd.DataFrame(checks, columns=["needs", "found", "passes"])


def place(totals: pd.DataFrame, fit: pd.Series) -> pd.DataFrame:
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
