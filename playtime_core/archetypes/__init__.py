"""Kernel archetypal analysis of games' playtime distributions (Sifa et al. 2014)."""

from playtime_core.archetypes.agreement import Agreement, compare_archetypes
from playtime_core.archetypes.divergence import skl_kernel, weibull_kl
from playtime_core.archetypes.enrichment import tag_enrichment
from playtime_core.archetypes.estimator import KernelArchetypes
from playtime_core.archetypes.sensitivity import sensitivity_to_v, variance_by_k
from playtime_core.archetypes.separation import explained_by_catalogue
from playtime_core.archetypes.stability import bootstrap_archetypes
from playtime_core.archetypes.tables import (
    archetype_curves,
    archetype_table,
    convergence_table,
    membership_table,
    nearest_games,
    similar_games,
    spectrum_table,
)

__all__ = [
    "Agreement",
    "KernelArchetypes",
    "archetype_curves",
    "archetype_table",
    "bootstrap_archetypes",
    "compare_archetypes",
    "convergence_table",
    "explained_by_catalogue",
    "membership_table",
    "nearest_games",
    "sensitivity_to_v",
    "similar_games",
    "skl_kernel",
    "spectrum_table",
    "tag_enrichment",
    "variance_by_k",
    "weibull_kl",
]
