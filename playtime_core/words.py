"""Pieces of computed sentences."""

import difflib
from collections.abc import Iterable
from datetime import date
from decimal import Decimal


def listing(items: Iterable[str]) -> str:
    """Join as "a, b and c"."""
    *most, last = list(items) or ["none"]
    return f"{', '.join(most)} and {last}" if most else last


def standing(low: float, high: float) -> str:
    """Word the interval of a difference, to go before "than"."""
    return "better" if low > 0 else "worse" if high < 0 else "not clearly better or worse"


def trait(condition: str) -> str:
    """Spell a table's `where` or `mirror`, such as "platform=ios", as: platform “ios”."""
    attribute, _, value = condition.partition("=")
    return f"{attribute} “{value}”"


def duration(hours: float) -> str:
    """Spell a playtime, in minutes where tenths of an hour would say too little."""
    return f"{hours:,.1f} h" if hours >= 0.25 else f"{60 * hours:.2g} min"


def dates(first: date, last: date) -> str:
    """Spell a span as "from 3 March to 9 April 2025", or as "on 3 March 2025"."""
    end = f"{last.day} {last:%B %Y}"
    if first == last:
        return f"on {end}"
    if first.year != last.year:
        return f"from {first.day} {first:%B %Y} to {end}"
    if first.month != last.month:
        return f"from {first.day} {first:%B} to {end}"
    return f"from {first.day} to {end}"


def of_100(share: float) -> str:
    """So many of 100. Only none is 0, and only all is 100."""
    spelt = (f"{100 * share:.{digits}f}" for digits in range(4))
    return next((one for one in spelt if 0 < float(one) < 100), f"{100 * share:.0f}")


def money(amount: float, currency: str | None) -> str:
    """With two decimals, or as many as give two digits."""
    digits = next((n for n in range(2, 7) if abs(amount) >= 10.0 ** (1 - n)), 2)
    return f"{amount:,.{0 if abs(amount) >= 100 else digits}f} {currency or ''}".strip()


def plain_number(value: float) -> str:
    """All its digits, with no exponent. Adding 0.0 drops the sign of -0.0."""
    return format(Decimal(repr(float(value) + 0.0)), "f").removesuffix(".0")


def nearest(word: object, valid: Iterable[str]) -> str:
    """The valid word that is most like `word`."""
    by_lower = {option.lower(): option for option in valid}
    return by_lower[difflib.get_close_matches(str(word).lower(), by_lower, n=1, cutoff=0)[0]]
