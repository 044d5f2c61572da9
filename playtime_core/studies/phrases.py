"""Pieces of the pages' computed sentences."""

from collections.abc import Iterable


def listing(items: Iterable[str]) -> str:
    """Join as "a, b and c"."""
    *most, last = list(items) or ["none"]
    return f"{', '.join(most)} and {last}" if most else last


def standing(low: float, high: float) -> str:
    """Word the interval of a difference, to go before "than"."""
    return "better" if low > 0 else "worse" if high < 0 else "not clearly better or worse"


def players_who(rule: str) -> str:
    """The players who meet a rule, such as "They played on 2 days." or "active days is 2"."""
    if rule.startswith("They "):
        return f"players who {rule.removeprefix('They ').removesuffix('.')}"
    return f"players for whom {rule}"


def duration(hours: float) -> str:
    """Spell a playtime, in minutes where tenths of an hour would say too little."""
    return f"{hours:,.1f} h" if hours >= 0.25 else f"{60 * hours:.2g} min"
