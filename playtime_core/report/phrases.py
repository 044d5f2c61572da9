"""Pieces of the disengagement pages' computed sentences."""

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


def pair_name(pair: tuple[pd.Timestamp, pd.Timestamp]) -> str:
    """Name a pair of periods by their first days."""
    return f"the periods that begin on {pair[0]:%Y-%m-%d} and {pair[1]:%Y-%m-%d}"


def estimates(table: pd.DataFrame, column: str, spec: str) -> list[str]:
    """Spell a column with the interval in its `_low` and `_high` columns."""
    rows = table[[column, f"{column}_low", f"{column}_high"]].to_numpy()
    return ["–" if pd.isna(row[0]) else format(Interval(*row), spec) for row in rows]
