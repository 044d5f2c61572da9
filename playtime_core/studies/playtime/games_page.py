"""games.html, where a reader looks up a game."""

from pathlib import Path

import jinja2
import numpy as np
import pandas as pd

from playtime_core.report import chapters
from playtime_core.studies.playtime import lookup
from playtime_core.studies.playtime.playtimes import Playtimes
from playtime_core.words import duration

MOST_GAMES = 4_000
WIDTH, HEIGHT = 120, 40  # Of a small curve.
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(
        [Path(__file__).with_name("templates"), Path(chapters.__file__).parent / "html/templates"]
    ),
    autoescape=True,
    trim_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_TEMPLATES.filters |= {"duration": duration, "as": format}


def page_of_games(
    games: pd.DataFrame,
    playtimes: Playtimes,
    fits: pd.DataFrame,
    archetypes: pd.DataFrame | None = None,
) -> str:
    """The page, with the first MOST_GAMES of `list_games`, and the table of their `archetypes`."""
    listed = games.head(MOST_GAMES)
    curves = lookup.small_curves(playtimes, fits.loc[listed.index])
    span = _span_hours(curves)
    lines = [_lines(curve, span) for curve in curves]
    return _TEMPLATES.get_template("games.html.j2").render(
        banner=chapters.SIMULATED if playtimes.truth is not None else "",
        playtimes=playtimes,
        games=games,
        rows=list(zip(listed.itertuples(), lines, strict=True)),
        archetypes={} if archetypes is None else archetypes.to_dict("index"),
        span=span,
        box=(WIDTH, HEIGHT),
        ten_hours=_across(np.array(10), span),
        rules=lookup,
    )


def _span_hours(curves: list[np.ndarray]) -> tuple[float, float]:
    """One axis for all, in whole decades. It holds 10 hours, and the ends of most curves."""
    first, last = np.log10([curve[0, [0, -1]] for curve in curves] or [np.array([1, 10])]).T
    low, high = np.floor(np.quantile(first, 0.25)), np.ceil(np.quantile(last, 0.75))
    return 10 ** min(low, 0), 10 ** max(high, 1)


def _across(hours: np.ndarray, span: tuple[float, float]) -> np.ndarray:
    return np.rint(WIDTH * np.log(hours / span[0]) / np.log(span[1] / span[0])).astype(int)


def _lines(curve: np.ndarray, span: tuple[float, float]) -> list[str]:
    """The observed and the fitted points, as SVG has them."""
    across, down = _across(curve[0], span), np.rint(HEIGHT * (1 - curve[1:])).astype(int)
    return [" ".join(map("{},{}".format, across.tolist(), line)) for line in down.tolist()]
