"""One studio's own game, from its log alone."""

from playtime_core.lazy import names_from
from playtime_core.report.outline import Study
from playtime_core.studies import credits
from playtime_core.studies.reading import LOG_PARAMETERS
from playtime_core.studies.retention.parameters import RetentionParameters

SIMULATED, LAUNCH = ("Simulated Puzzle",), ("Unnamed Mobile Game",)
SURVEYED = ("Outriders", "Gran Turismo Sport", "Forza Horizon 4")
STUDY = Study(
    name="retention",
    package=__name__,
    parameters=RetentionParameters,
    data_parameters=LOG_PARAMETERS,
    files=["events_file", "players_file"],
    question="Do new players come back?",
    simulated=SIMULATED,
    public=LAUNCH,
    basis={
        "public": "The data is an unverified log of a mobile game's launch, a survey's volunteers "
        "in a racing game, and a test in Cookie Cats. That moved the first gate, where players "
        "must wait or pay, from level 30 (“gate_30”) to level 40 (“gate_40”).",
        "simulated": "The data is one simulated launch.",
    },
    sources=[credits.SIFA, credits.FADER],
    credits=[credits.SESSION_LOGS, credits.LAUNCH, credits.COOKIE_CATS],
)
_HOMES = {
    **dict.fromkeys(["load_log", "load_test"], "loading"),
    **dict.fromkeys(["fit_as_on_steam", "place_on_steam", "steam_games"], "steam"),
}
__getattr__ = names_from(__name__, _HOMES)
