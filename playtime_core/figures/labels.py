"""Figures of the engagement labels."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from playtime_core.figures.style import CLASS_COLOURS, INK, drawing, panels, wrap

# A heat map so pale that dark figures can be read on all of it.
GRID = {
    "cmap": sns.light_palette("#9AA7B4", as_cmap=True),
    "annot": True,
    "annot_kws": {"color": INK},
    "vmin": 0,
    "cbar": False,
    "linewidths": 0.5,
}


@drawing
def draw_label_counts(table: pd.DataFrame) -> Figure:
    """Bars of `players` by `label`, a panel for each `game` and pair of `periods`."""
    groups = table.groupby(["game", "periods"], sort=False)
    figure, axes = panels(len(groups), height_inches=2.0, sharey=True)
    for ax, ((game, periods), rows) in zip(axes, groups, strict=True):
        sns.barplot(
            rows, x="players", y="label", hue="label", palette=CLASS_COLOURS, saturation=1, ax=ax
        )
        for bars in ax.containers:
            ax.bar_label(bars, fmt="{:,.0f}", padding=3)  # type: ignore[arg-type]
        ax.set(title=f"{wrap(game, 22)}\n{wrap(periods, 22)}", ylabel="", xlabel="Players")
        ax.margins(x=0.35)
        ax.locator_params(axis="x", nbins=3)
    return figure


@drawing
def draw_quartile_moves(table: pd.DataFrame) -> Figure:
    """For each `game`, a grid of `players` by `first` and `second` quartile, `label`s outlined."""
    groups = table.groupby("game", sort=False)
    figure, axes = panels(len(groups), height_inches=2.6)
    for ax, (game, rows) in zip(axes, groups, strict=True):
        grid = rows.pivot(index="first", columns="second", values="players")
        sns.heatmap(grid, fmt=",", ax=ax, **GRID)
        for move in rows[rows["label"] != "stable"].itertuples():
            corner, colour = (move.second - 0.96, move.first - 0.96), CLASS_COLOURS[move.label]
            ax.add_patch(Rectangle(corner, 0.92, 0.92, fill=False, color=colour, linewidth=2))
        ax.set(title=wrap(game, 22), xlabel="Second period's quartile")
        ax.set(ylabel="First period's quartile")
        ax.tick_params(axis="y", rotation=0)
    return figure
