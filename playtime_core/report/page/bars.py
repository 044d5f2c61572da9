"""The figures of a headline, and when one rests on too few players to be given."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import pandas as pd

from playtime_core.intervals import FEWEST_PLAYERS
from playtime_core.report.verdicts import as_figures
from playtime_core.words import of_100


class Bar(NamedTuple):
    """A figure of a headline: its `value`, or (value, low, high), and the `players` behind it.

    With no `label` it is not drawn. `text` spells it, by default as so many of 100. A `pale` one is
    there for comparison. With a `series` of values, indexed by date, the first page plots it among
    the standing figures.
    """

    id: str
    label: str
    value: float | Iterable[float]
    players: int | None = None
    text: str = ""
    pale: bool = False
    series: Iterable[float] = ()


def too_few(bars: Sequence[Bar]) -> str:
    """The players of the first figure that has a value and rests on too few, in words. Else ""."""
    known = (bar for bar in bars if not math.isnan(as_figures(bar.value)["value"]))
    return next(filter(None, map(_few_players, known)), "")


def recorded_bars(bars: Sequence[Bar]) -> list[dict[str, Any]]:
    """For a page's record. If a figure that has a value is withheld, so are all."""
    figures = []
    for bar in bars:
        value = as_figures(bar.value)
        known: dict[str, Any] = {"value": value["value"]}
        if few := _few_players(bar) or too_few(bars):
            known = {"value": None, "withheld": f"It rests on only {few}."}
        elif isinstance(bar.value, Iterable):
            known = dict(value)
        index = getattr(bar.series, "index", None)
        days = index if isinstance(index, pd.DatetimeIndex) else []
        look = {
            "players": None if bar.players is None else int(bar.players),
            "text": bar.text or of_100(value["value"]),
            "pale": bool(bar.pale),
            "series": list(map(float, bar.series)),
            "dates": [f"{day:%Y-%m-%d}" for day in days],
        }
        figures.append(bar._asdict() | known | look)
    return figures


def _few_players(bar: Bar) -> str:
    if bar.players is None or bar.players >= FEWEST_PLAYERS:
        return ""
    return "1 player" if bar.players == 1 else f"{bar.players:.0f} players"
