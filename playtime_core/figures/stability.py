"""Figures of how firm the archetypes are."""

from itertools import cycle

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from playtime_core.figures.style import (
    DASHES,
    FIRST,
    GREY,
    SECOND,
    colours,
    drawing,
    legend_below,
    log_axis,
    panels,
)


@drawing("The sizes of the kernel's positive and negative eigenvalues, by rank.")
def draw_spectrum(table: pd.DataFrame) -> Figure:
    """The size of each `eigenvalue`, by its place within its `part`."""
    figure, (axes,) = panels(height_inches=3)
    sized = table.assign(size=table["eigenvalue"].abs()).sort_values("size", ascending=False)
    sized["place"] = sized.groupby(sized["eigenvalue"] > 0).cumcount() + 1
    looks = {"kept": (FIRST, "o"), "negligible": (GREY, "s"), "negative": (SECOND, "X")}
    for part, rows in sized.groupby("part"):
        colour, marker = looks[str(part)]
        look = {"color": colour, "marker": marker, "s": 20, "linewidth": 0}
        sns.scatterplot(rows, x="place", y="size", label=str(part).capitalize(), ax=axes, **look)
    axes.set(xlabel="Rank among eigenvalues of the same sign", ylabel="Size of the eigenvalue")
    log_axis(axes.yaxis)
    legend_below(figure)
    return figure


@drawing("Each archetype's share of games and fitted median against V.")
def draw_sensitivity(table: pd.DataFrame, *, names: list[str]) -> Figure:
    """Each `archetype`'s `share` and `median_hours` at each `v`."""
    figure, (shares, medians) = panels(2, height_inches=2.6)
    for (name, colour), dashes, marker in zip(colours(names).items(), cycle(DASHES), cycle("oXsP")):
        rows = table[table["archetype"] == name].sort_values("v")
        for axes, column in ((shares, "share"), (medians, "median_hours")):
            axes.plot(rows["v"], rows[column], dashes, marker=marker, color=colour, label=name)
    shares.set(xlabel="V", ylabel="Share of games", ylim=(0, None))
    medians.set(xlabel="V", ylabel="Median playtime (hours)")
    shares.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    for axis in (shares.xaxis, medians.xaxis, medians.yaxis):
        log_axis(axis, most_ticks=5)
    legend_below(figure, columns=2)
    return figure
