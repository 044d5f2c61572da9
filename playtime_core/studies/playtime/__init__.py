"""The playtime principle (Sifa, Bauckhage and Drachen 2014)."""

from playtime_core.lazy import names_from
from playtime_core.report.outline import Study
from playtime_core.studies import credits
from playtime_core.studies.playtime.parameters import PlaytimeParameters
from playtime_core.studies.reading import PLAYTIME_PARAMETERS

_REPEATS = "This repeats the playtime paper (Sifa, Bauckhage and Drachen, 2014)"
STUDY = Study(
    name="playtime",
    package=__name__,
    parameters=PlaytimeParameters,
    data_parameters=[*PLAYTIME_PARAMETERS, "sample", "resolution_hours", "floor_hours"],
    files=["playtime_file"],
    question="How long do people play a game?",
    basis={
        "public": f"{_REPEATS}, whose six million Steam players are not public. We have two "
        "samples from Steam: owners, with every game that they played, and reviewers, with the "
        "game that they reviewed.",
        "simulated": f"{_REPEATS} on simulated games.",
    },
    sources=[credits.SIFA],
    credits=[credits.STEAM, credits.STEAM_REVIEWS],
)
_HOMES = {
    **dict.fromkeys(["family_claims", "ks_claims", "length_claims"], "claims"),
    **dict.fromkeys(["genre_claims", "peak_claim", "share_claims"], "claims"),
    **dict.fromkeys(["list_games", "place_games"], "lookup"),
    "load_playtimes": "loading",
    "games_in_both": "lookup",
    "page_of_games": "games_page",
    "pair_with_paper": "pairing",
}
__getattr__ = names_from(__name__, _HOMES)
