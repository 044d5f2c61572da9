"""The top of a decision tree."""

import pandas as pd
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from playtime_core.figures.style import GREY, drawing, label_colours, panels, wrap


@drawing("The first levels of a tree, each test with its branches under it.")
def draw_tree_top(table: pd.DataFrame) -> Figure:
    """The first levels of a tree's outline, each node below its parent (Xie et al., Fig. 1)."""
    texts = pd.Series(
        {
            node.node: (f"{wrap(node.tests, 30, 3)}\n" if node.tests else "")
            + f"{node.share:.0%} of {node.players:,} {node.label}"
            for node in table.itertuples()
        }
    )
    lines = texts.str.count("\n") + 2  # With one for the box and the gap.
    rows, colours = lines.cumsum() - lines / 2, label_colours(table["label"])
    figure, (ax,) = panels(height_inches=0.1 + 0.155 * lines.sum())
    for node in table.itertuples():
        x, y = node.depth, rows[node.node]
        if node.depth:
            ax.plot([x - 0.9, x - 0.9, x], [rows[node.parent], y, y], color=GREY, linewidth=1)
            ax.text(x - 0.1, y - 0.1, node.branch, fontsize=9, ha="right", va="bottom")
        tint = [0.8 + 0.2 * part for part in to_rgb(colours[node.label])]
        box = {"facecolor": "white" if node.tests else tint, "edgecolor": GREY, "boxstyle": "round"}
        ax.text(x, y, texts[node.node], fontsize=9, va="center", bbox=box, in_layout=False)
    ax.set(xlim=(-0.1, max(table["depth"].max(), 3) + 3), ylim=(lines.sum(), 0))
    ax.set_axis_off()
    return figure
