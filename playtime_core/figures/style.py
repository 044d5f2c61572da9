"""The look that all figures share: one palette, one width, and labels that stay plain text."""

import io
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Any, TypeVar, cast

import matplotlib as mpl
import numpy as np
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from matplotlib.container import Container
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter
from PIL import Image

from playtime_core.figures.fonts import FAMILY, add_fonts
from playtime_core.hidden_ids import hide

# Okabe and Ito's colour-blind-safe palette, then two of Paul Tol's.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#882255")
# The colours of that palette, or of one that the user has set, by their place in it.
FIRST, SECOND, THIRD, FOURTH, FIFTH, SIXTH, SEVENTH = (f"C{place}" for place in range(7))
INK, GREY, PALE = "#222222", "#8A8A8A", "#CFCFCF"
CLASS_COLOURS = {"decreasing": SECOND, "stable": FIRST, "increasing": THIRD, "absent": GREY}
DASHES = ("-", "--", "-.", ":")
WIDTH_INCHES = 5.0  # So narrow that the text can be read when a figure is as wide as a phone.
SHOWN_PIXELS = 560

Draw = TypeVar("Draw", bound=Callable[..., Figure])


@contextmanager
def styled() -> Iterator[None]:
    """The report's style, but for what the user has set. A `$` in a label is never a formula."""
    style = {
        **sns.axes_style("whitegrid"),
        **sns.plotting_context("paper", font_scale=1.05),
        "font.family": FAMILY,
        "grid.color": "#EAEAEA",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.titley": 1.0,  # Or every title's place is searched for, at every pass of the layout.
        "legend.frameon": False,
    }
    style = {
        name: one for name, one in style.items() if mpl.rcParams[name] == mpl.rcParamsOrig[name]
    }
    style |= {"text.parse_math": False, "text.usetex": False}
    with mpl.rc_context(style), warnings.catch_warnings():
        # There would be one for each letter. `add_fonts` tells which are missing.
        warnings.filterwarnings("ignore", r"Glyph \d+ .*missing from|Matplotlib currently does not")
        yield


def drawing(description: str) -> Callable[[Draw], Draw]:
    """Draw in the report's style.

    The figure keeps its `table` for the page to export, and a `description` for a reader who cannot
    see it.
    """

    def decorate(draw: Draw) -> Draw:
        @wraps(draw)
        def styled_draw(table: Any, **options: Any) -> Figure:
            with styled():
                figure = draw(table, **options)
                add_fonts(figure)
                for line in (line for axes in figure.axes for line in axes.lines):
                    line.set_color(to_rgba(line.get_color()))  # Or a later palette would change it.
            vars(figure).update(table=table, description=description)
            return figure

        return cast(Draw, styled_draw)

    return decorate


def to_png(figure: Figure) -> bytes:
    """Render with 128 colours, which looks the same in far fewer bytes."""
    canvas, dpi, small = figure.canvas, figure.dpi, io.BytesIO()
    try:
        with styled():  # `savefig` would go through the whole figure twice.
            add_fonts(figure)  # It may have been retitled, or be the user's own.
            figure.set_dpi(170)
            pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    finally:
        figure.set_canvas(canvas)
        figure.set_dpi(dpi)
    image = Image.frombytes("RGBA", size, pixels).convert("RGB")
    image = image.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    image.save(small, "png", optimize=True)
    return small.getvalue()


class _ShownFigure(Figure):
    """Shows as a picture at the end of a cell, though pyplot does not know of it.

    `keys` pairs each mark of its legend with what that stands for, whose colour it follows.
    """

    keys: Sequence[tuple[Any, Any]] = ()

    def draw(self, renderer: Any) -> None:
        for key, drawn in self.keys:
            if isinstance(drawn, Line2D):
                key.set(color=drawn.get_color(), markerfacecolor=drawn.get_markerfacecolor())
            elif colours := np.ravel(drawn.get_facecolor()).tolist():
                key.set_facecolor(colours[:4])
        super().draw(renderer)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return to_png(self), {"width": SHOWN_PIXELS}


def panels(
    count: int = 1, *, columns: int = 2, height_inches: float = 3.2, **options: object
) -> tuple[Figure, list[Axes]]:
    """A figure of the common width with `count` panels, each row `height_inches` high."""
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = _ShownFigure(figsize=(WIDTH_INCHES, rows * height_inches), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **options).flat)  # type: ignore[call-overload]
    for spare, above in zip(axes[count:], axes[count - columns :], strict=False):
        spare.remove()
        above.tick_params(labelbottom=True)
    return figure, axes[:count]


def colours(names: Iterable[str]) -> dict[str, str]:
    """Give each distinct name the palette's next colour."""
    return {name: f"C{place}" for place, name in enumerate(dict.fromkeys(names))}


def label_colours(labels: Iterable[str]) -> dict[str, str]:
    """The paper's labels keep their colours throughout the report. Any others get the next ones."""
    others = sorted(set(labels) - CLASS_COLOURS.keys())
    return CLASS_COLOURS | {name: f"C{place}" for place, name in enumerate(others, 3)}


def wrap(label: object, width: int = 28, lines: int = 2) -> str:
    """Fold a long name. A wide letter, as of Chinese, counts twice.

    What does not fit is cut from the middle of the last line, since names often differ at the end.
    """
    rest = " ".join(hide(str(label)).split())  # Once folded or cut, an id could not be found.
    if wide := sum(unicodedata.east_asian_width(letter) in "WF" for letter in rest):
        width = width * len(rest) // (len(rest) + wide)
    folded: list[str] = []
    while len(rest) > width and len(folded) < lines - 1:
        words = re.match(rf".{{1,{width}}}(?= )|.{{0,{width - 1}}}[_/-]", rest)
        folded.append(words[0] if words else rest[:width])
        rest = rest.removeprefix(folded[-1]).lstrip()
    if len(rest) > width:
        rest = f"{rest[: (width - 1) // 2]}…{rest[-(width // 2) :]}"
    return "\n".join([*folded, rest])


def cloud(points: int) -> dict[str, Any]:
    """The look of a scatter's dots: the fewer, the larger."""
    return {"s": np.clip(2000 / max(points, 1), 8, 36), "alpha": 0.65, "linewidth": 0}


def log_axis(axis: Axis, *, most_ticks: int = 9) -> None:
    """Make an axis logarithmic, with ticks as plain numbers. Call it after drawing."""
    axis.axes.set(**{f"{axis.axis_name}scale": "log"})  # type: ignore[attr-defined]
    axis.axes.autoscale_view()
    decades = abs(np.diff(np.log10(axis.get_view_interval()))[0])
    finest_first = ((1, 1.5, 2, 3, 4, 5, 6, 7, 8), (1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3))
    steps = next((steps for steps in finest_first if len(steps) * decades <= most_ticks), (1,))
    axis.set_major_locator(LogLocator(subs=steps, numticks=most_ticks + 1))
    axis.set_major_formatter(StrMethodFormatter("{x:,.7g}"))
    axis.set_minor_locator(NullLocator())


def legend_below(figure: Figure, *, columns: int = 3) -> None:
    """Replace the panels' legends by one under the figure, where it covers nothing.

    It gets as many of `columns` as fit, and the figure grows to make room for it.
    """
    entries: dict[str, Artist] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= {
            name: one for name, one in zip(labels, handles, strict=True) if name not in entries
        }
        if legend := axes.get_legend():
            legend.remove()
    look: dict[str, Any] = {"loc": "outside lower center", "columnspacing": 1.2}
    for count in range(columns, 0, -1):
        legend = figure.legend(list(entries.values()), list(entries), ncols=count, **look)
        width, height = np.divide(legend.get_window_extent().size, figure.dpi)
        if width <= figure.get_figwidth() or count == 1:
            break
        legend.remove()
    drawn = (one[0] if isinstance(one, Container) else one for one in entries.values())
    vars(figure)["keys"] = list(zip(figure.legends[-1].legend_handles, drawn, strict=True))
    figure.set_figheight(figure.get_figheight() + height)
