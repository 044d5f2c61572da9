"""Playtime distributions, their archetypes, the prediction of disengagement, and retention.

The names here are the public interface. The subpackages serve them and the notebooks.
"""

from typing import TYPE_CHECKING

from playtime_core.lazy import names_from

if TYPE_CHECKING:
    from playtime_core.archetypes import KernelArchetypes as KernelArchetypes
    from playtime_core.archetypes import skl_kernel as skl_kernel
    from playtime_core.c45 import C45Classifier as C45Classifier
    from playtime_core.c45 import to_arff as to_arff
    from playtime_core.engagement import label_engagement as label_engagement
    from playtime_core.errors import InputError as InputError
    from playtime_core.leaving.funnels import level_funnel as level_funnel
    from playtime_core.leaving.last_sessions import last_events as last_events
    from playtime_core.leaving.revenue import revenue_table as revenue_table
    from playtime_core.leaving.signs import early_signs as early_signs
    from playtime_core.leaving.steps import step_funnel as step_funnel
    from playtime_core.log import read_events as read_events
    from playtime_core.reading import read_playtime as read_playtime
    from playtime_core.retention.changes.search import find_changes as find_changes
    from playtime_core.retention.cohorts import retention_table as retention_table
    from playtime_core.retention.curves import fit_retention as fit_retention
    from playtime_core.retention.groups import compare_groups as compare_groups
    from playtime_core.risk.scoring import score_players as score_players
    from playtime_core.selection import CFSSelector as CFSSelector
    from playtime_core.weibull import fit_games as fit_games
    from playtime_core.weibull import fit_mixture as fit_mixture
    from playtime_core.weibull import fit_weibull as fit_weibull

_HOMES = {
    "C45Classifier": "c45",
    "CFSSelector": "selection",
    "InputError": "errors",
    "KernelArchetypes": "archetypes",
    "compare_groups": "retention.groups",
    "early_signs": "leaving",
    "find_changes": "retention.changes.search",
    "fit_games": "weibull",
    "fit_mixture": "weibull",
    "fit_retention": "retention.curves",
    "fit_weibull": "weibull",
    "label_engagement": "engagement",
    "last_events": "leaving",
    "level_funnel": "leaving",
    "read_events": "log",
    "read_playtime": "reading",
    "retention_table": "retention.cohorts",
    "revenue_table": "leaving",
    "score_players": "risk.scoring",
    "skl_kernel": "archetypes",
    "step_funnel": "leaving",
    "to_arff": "c45",
}
__all__ = list(_HOMES)
__getattr__ = names_from(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
