"""Figures of the engagement labels."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from playtime_core.figures.style import INK, drawing, label_colours, panels, wrap

# A heat map so pale that dark figures can be read on all of it.
GRID = {
    "cmap": sns.light_palette("#9AA7B4", as_cmap=True),
    "annot": True,
    "annot_kws": {"color": INK},
    "vmin": 0,
    "cbar": False,
    "linewidths": 0.5,
}


@drawing("Bars of the number of players with each label.")
def draw_label_counts(table: pd.DataFrame) -> Figure:
    """Bars of `players` by `label`, a panel for each pair of `periods`."""
    groups = table.groupby("periods", sort=False)
    figure, axes = panels(len(groups), height_inches=2.0, sharey=True)
    palette = label_colours(table["label"])
    for ax, (periods, rows) in zip(axes, groups, strict=True):
        sns.barplot(rows, x="players", y="label", hue="label", palette=palette, saturation=1, ax=ax)
        for bars in ax.containers:
            ax.bar_label(bars, fmt="{:,.0f}", padding=3)  # type: ignore[arg-type]
        ax.set(title=wrap(periods, 22), ylabel="", xlabel="Players")
        ax.margins(x=0.35)
        ax.locator_params(axis="x", nbins=3)
    return figure


@drawing("A grid of players, with the moves that count as a change outlined.")
def draw_moves(table: pd.DataFrame) -> Figure:
    """A grid of `players` by their `first` and `second` group. A changed `label` is outlined."""
    grid = table.pivot_table("players", "first", "second", "sum", fill_value=0)
    groups = range(1, max([*grid.index, *grid.columns], default=1) + 1)
    figure, (ax,) = panels(height_inches=1.4 + 0.3 * len(groups))
    sns.heatmap(grid.reindex(groups, columns=groups, fill_value=0), fmt=",", ax=ax, **GRID)
    colours = label_colours(table["label"])
    for move in table[table["label"] != "stable"].itertuples():
        corner = move.second - 0.96, move.first - 0.96
        ax.add_patch(Rectangle(corner, 0.92, 0.92, fill=False, color=colours[move.label], lw=2))
    ax.set(xlabel="Group in the second period", ylabel="Group in the first period")
    ax.tick_params(axis="y", rotation=0)
    return figure
