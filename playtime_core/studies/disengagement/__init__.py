"""Predicting disengagement (Xie, Kudenko, Devlin and Cowling 2014)."""

from playtime_core.lazy import names_from
from playtime_core.report.outline import Study
from playtime_core.studies import credits
from playtime_core.studies.disengagement.parameters import DisengagementParameters
from playtime_core.studies.reading import LOG_PARAMETERS

SIMULATED = ("Simulated Football", "Simulated Music")
PUBLIC = ("Outriders", "Gran Turismo Sport")
_REPEATS = "This repeats the disengagement paper (Xie, Kudenko, Devlin and Cowling, 2014)"
STUDY = Study(
    name="disengagement",
    package=__name__,
    parameters=DisengagementParameters,
    data_parameters=[*LOG_PARAMETERS, "period"],
    files=["events_file"],
    question="Who is about to stop playing?",
    simulated=SIMULATED,
    public=PUBLIC,
    basis={
        "public": f"{_REPEATS} on two games, whose players volunteered for a survey.",
        "simulated": f"{_REPEATS} on simulated logs.",
    },
    sources=[credits.XIE],
    credits=[credits.SESSION_LOGS],
)
_HOMES = {
    **dict.fromkeys(["load_log", "load_launch", "pick_periods", "pick_dates", "recipe"], "loading"),
    **dict.fromkeys(["accuracy_claims", "size_claims", "size_ratios", "tree_sizes"], "claims"),
    "recruitment_effect": "recruitment",
}
__getattr__ = names_from(__name__, _HOMES)
