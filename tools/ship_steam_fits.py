"""Write the fits of the Steam games that the retention study sets a user's game among."""

from pathlib import Path

from playtime_core import fit_games
from playtime_core.studies import Parameters
from playtime_core.studies.playtime.loading import load_playtimes
from playtime_core.studies.retention.steam import STEAM_FITS
from playtime_core.weibull import playtime_shares

playtimes = load_playtimes(Parameters(source="public"))
fits = fit_games(playtimes.data).query("status == 'ok'")
medians = playtime_shares(playtimes.data, fits)["observed_median_hours"]
fits = playtimes.named(fits.join(medians))
columns = ["game", "shape", "scale_hours", "observed_median_hours"]
fits[columns].to_csv(Path(str(STEAM_FITS)), index=False, float_format="%.7g", lineterminator="\n")
