"""Where a studio's players leave, and what goes with staying."""

from playtime_core.lazy import names_from
from playtime_core.report.outline import Study
from playtime_core.studies import credits
from playtime_core.studies.leaving.parameters import LeavingParameters
from playtime_core.studies.reading import LOG_PARAMETERS

SIMULATED = ("Simulated Puzzle",)
STUDY = Study(
    name="leaving",
    package=__name__,
    parameters=LeavingParameters,
    data_parameters=[*LOG_PARAMETERS, "session_gap_minutes"],
    files=["events_file"],
    question="Where do players leave, and what goes with staying?",
    simulated=SIMULATED,
    basis={
        "public": "The data is one small educational game. We have no public log with revenue or "
        "attributes over weeks, so the other parts of this study are shown on simulated data only.",
        "simulated": "The data is the same simulated launch, event by event.",
    },
    credits=[credits.HERO_COLI],
)
__getattr__ = names_from(__name__, {"load_log": "loading"})
