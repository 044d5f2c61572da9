"""Predicting disengagement (Xie, Kudenko, Devlin and Cowling 2014)."""

from playtime_core.lazy import names_from
from playtime_core.report.outline import Study
from playtime_core.studies import credits
from playtime_core.studies.disengagement.parameters import DisengagementParameters
from playtime_core.studies.reading import LOG_PARAMETERS

SIMULATED = ("Simulated Football", "Simulated Music")
PUBLIC = ("Outriders", "Gran Turismo Sport")
_CLAIM = (
    "Xie, Kudenko, Devlin and Cowling (2014) report that a decision tree, given only a count of "
    "each thing that a player did, reliably picks out those who will play less next month, and "
    "that this carries over to other genres."
)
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
        "public": f"{_CLAIM} Their two games had thousands of kinds of event, and are not public. "
        "We repeat their method on a shooter and a racing game, whose logs have only a few kinds, "
        "and whose players volunteered for a survey.",
        "simulated": f"{_CLAIM} We repeat their method here on simulated logs.",
    },
    sources=[credits.XIE, credits.RUNGE],
    credits=[credits.SESSION_LOGS],
)
_HOMES = {
    **dict.fromkeys(["load_log", "load_launch", "pick_periods", "pick_dates", "recipe"], "loading"),
    **dict.fromkeys(["accuracy_claims", "size_claims", "size_ratios", "tree_sizes"], "claims"),
    "recruitment_effect": "recruitment",
}
__getattr__ = names_from(__name__, _HOMES)
