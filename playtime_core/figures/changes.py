"""A game's days, and the changes in them."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from playtime_core.figures import style
from playtime_core.figures.style import drawing, legend_below, panels, wrap

_LAYERS = {
    "staying_players": ("Staying", style.FIRST),
    "returning_players": ("Returning", style.FIFTH),
    "new_players": ("New", style.THIRD),
}


def _date_axis(ax: Axes) -> None:
    ax.xaxis.set_major_locator(locator := AutoDateLocator(minticks=2, maxticks=8))
    ax.xaxis.set_major_formatter(ConciseDateFormatter(locator, show_offset=False))


@drawing("Each day's players, stacked as staying, returning and new.")
def draw_daily_players(table: pd.DataFrame) -> Figure:
    """The table of `daily_figures`."""
    figure, (ax,) = panels(height_inches=2.4)
    below = 0 * table["active_players"]
    for column, (label, colour) in _LAYERS.items():
        if column in table:
            above = below + table[column].fillna(0)
            ax.fill_between(table["day"], below, above, step="mid", color=colour, lw=0, label=label)
            below = above
    ax.set(ylabel="Players", ylim=(0, None))
    _date_axis(ax)
    legend_below(figure)
    return figure


@drawing("Each figure that changed, day by day, in its group and among the other players.")
def draw_change(table: pd.DataFrame) -> Figure:
    """A panel for each `change`: its `group` and the `rest` by `day`.

    The rows also give its `figure`, `title`, `where` and `since`.
    """
    changes = [rows for _, rows in table.groupby("change")]
    height_inches = 2 if len(changes) == 1 else 1.15
    figure, axes = panels(len(changes), columns=1, height_inches=height_inches, sharex=True)
    for ax, rows in zip(axes, changes, strict=True):
        first = rows.iloc[0]
        days = rows.set_index("day")[["group", "rest"]].asfreq("D")
        if first["where"]:
            ax.plot(days["rest"], color=style.GREY, linewidth=1, label="The rest")
        colour = style.SECOND if first["where"] else style.FIRST
        ax.plot(days["group"], color=colour, label=wrap(first["where"] or "Everyone"))
        ax.axvline(first["since"], color=style.INK, linestyle="--", linewidth=0.8)
        ax.set(title=wrap(first["title"], 60, 1), ylim=(min(0, days["group"].min()), None))
        if first["figure"] not in ("new_players", "revenue"):
            ax.yaxis.set_major_formatter(
                PercentFormatter(1, decimals=0 if ax.get_ylim()[1] > 0.1 else None)
            )
        _date_axis(ax)
    legend_below(figure)
    return figure
