"""Write the fits of the Steam games that the retention study sets a user's game among."""

from pathlib import Path

from playtime_core import fit_games
from playtime_core.studies import Parameters
from playtime_core.studies.playtime.loading import load_playtimes
from playtime_core.studies.retention.steps.placing import STEAM_FITS

playtimes = load_playtimes(Parameters(source="public"))
fits = playtimes.named(fit_games(playtimes.data).query("status == 'ok'"))
columns = ["game", "shape", "scale_hours", "median_hours"]
fits[columns].to_csv(Path(str(STEAM_FITS)), index=False, float_format="%.7g", lineterminator="\n")
