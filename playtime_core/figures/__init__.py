"""One function a figure: a table in, a Figure out."""

from playtime_core.lazy import names_from

_FIGURES = {
    "absence": "ranking_curves calibration",
    "archetypes": "hulls convergence archetype_curves archetypes_by_sample simplex variance_by_k",
    "changes": "daily_players change",
    "choices": "choices",
    "curves": "histograms survival hazards probability_plots",
    "decision_tree": "tree_top",
    "evaluation": "class_measures accuracy confusion replication",
    "fits": "parameter_space ks best_families shapes_compared",
    "labels": "label_counts moves",
    "leaving": "funnel level gap segment_funnels shares revenue",
    "playtimes": "audiences concentration",
    "retention": "session_curves steam_map retention_curves triangle "
    "cohort_curves projection differences",
    "stability": "spectrum sensitivity",
}
_HOMES = {f"draw_{name}": home for home, names in _FIGURES.items() for name in names.split()}
__all__ = list(_HOMES)
__getattr__ = names_from(__name__, _HOMES)
