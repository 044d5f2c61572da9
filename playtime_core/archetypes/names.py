"""Plain names for archetypes, read off their curves."""

from bisect import bisect
from collections import Counter

from playtime_core.archetypes.mixture import Mixture

LENGTHS = ["Very short", "Short", "Medium", "Long", "Very long"]
LENGTH_LIMITS_HOURS = [1, 3, 8, 20]
# The playtime that a tenth of the players pass, in medians.
LOYAL_TAIL, SHARP_TAIL = 7, 2


def name_curves(curves: list[Mixture]) -> list[str]:
    """Distinct names such as "Short, fading" and "Long, peaked".

    The first word places the median. The second says whether the density falls from the start or
    rises to a peak. One that turns within the first hour is "soon fading": whole hours show only
    its fall. Namesakes are told apart by their tails ("Short, with a loyal few"), or else by their
    medians ("About 4.3 h, fading"), and only then by a number.
    """
    medians = [curve.quantile_hours(0.5) for curve in curves]
    lengths = [LENGTHS[bisect(LENGTH_LIMITS_HOURS, median)] for median in medians]
    peaks = [curve.peak_hours() for curve in curves]
    forms = ["peaked" if peak > 1 else "soon fading" if peak else "fading" for peak in peaks]
    for i in _namesakes(lengths, forms):
        tail = curves[i].quantile_hours(0.9) / medians[i]
        if tail >= LOYAL_TAIL:
            forms[i] = "with a loyal few"
        elif tail <= SHARP_TAIL and forms[i] == "peaked":
            forms[i] = "sharply peaked"
    for i in _namesakes(lengths, forms):
        lengths[i] = _about(medians[i])
    for i in _namesakes(lengths, forms):
        forms[i] += f" no. {i + 1}"
    return [f"{length}, {form}" for length, form in zip(lengths, forms, strict=True)]


def _namesakes(lengths: list[str], forms: list[str]) -> list[int]:
    names = list(zip(lengths, forms, strict=True))
    uses = Counter(names)
    return [i for i, name in enumerate(names) if uses[name] > 1]


def _about(hours: float) -> str:
    amount, unit = (hours, "h") if hours >= 1 else (60 * hours, "min")
    return f"About {float(f'{amount:.2g}'):g} {unit}"
