"""Playtime distributions, their archetypes, and the prediction of disengagement."""

from playtime_core.errors import InputError

__all__ = ["InputError"]
