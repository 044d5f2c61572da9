"""Pieces of the pages' computed sentences."""

from collections.abc import Iterable

import pandas as pd

from playtime_core.report.intervals import Interval


def listing(items: Iterable[str]) -> str:
    """Join as "a, b and c"."""
    *most, last = list(items) or ["none"]
    return f"{', '.join(most)} and {last}" if most else last


def standing(low: float, high: float) -> str:
    """Word the interval of a difference, to go before "than"."""
    return "better" if low > 0 else "worse" if high < 0 else "not clearly better or worse"


def duration(hours: float) -> str:
    """Spell a playtime, in minutes where tenths of an hour would say too little."""
    return f"{hours:,.1f} h" if hours >= 0.25 else f"{60 * hours:.2g} min"


def on_peaks(published: pd.DataFrame, recommended: pd.DataFrame) -> str:
    """Say how many of each reading's fits have a peak."""
    ours = f"A peak appears in {(recommended['shape'] > 1).mean():.0%} of the recommended fits"
    if published.empty:
        return f"{ours}. Rounded up to whole hours, as published, no game can be fitted."
    return f"{ours}, and in {(published['shape'] > 1).mean():.0%} under the published reading."


def pair_name(pair: tuple[pd.Timestamp, pd.Timestamp]) -> str:
    """Name a pair of periods by their first days."""
    return f"the periods that begin on {pair[0]:%Y-%m-%d} and {pair[1]:%Y-%m-%d}"


def estimates(table: pd.DataFrame, column: str, spec: str) -> list[str]:
    """Spell a column with the interval in its `_low` and `_high` columns."""
    rows = table[[column, f"{column}_low", f"{column}_high"]].to_numpy()
    return [format(Interval(*row), spec) for row in rows]
