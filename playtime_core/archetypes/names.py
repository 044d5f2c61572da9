"""Plain names for archetypes, read off their curves."""

from bisect import bisect
from collections import Counter

from playtime_core.archetypes.mixture import Mixture

LENGTHS = ["Very short", "Short", "Medium", "Long", "Very long"]
LENGTH_LIMITS_HOURS = [1, 3, 8, 20]


def name_curves(curves: list[Mixture]) -> list[str]:
    """Distinct names such as "Short, fading" and "Long, peaked".

    The first word places the median. The second says whether the density falls from the start or
    rises to a peak. Namesakes also get their median, and if that is the same, a number.
    """
    medians = [curve.quantile_hours(0.5) for curve in curves]
    names = [
        LENGTHS[bisect(LENGTH_LIMITS_HOURS, median)]
        + (", peaked" if curve.peak_hours() else ", fading")
        for curve, median in zip(curves, medians, strict=True)
    ]
    names = _tell_apart(names, [f"({float(f'{median:.2g}'):g} h)" for median in medians])
    return _tell_apart(names, [f"no. {i + 1}" for i in range(len(names))])


def _tell_apart(names: list[str], suffixes: list[str]) -> list[str]:
    uses = Counter(names)
    pairs = zip(names, suffixes, strict=True)
    return [f"{name} {suffix}" if uses[name] > 1 else name for name, suffix in pairs]
