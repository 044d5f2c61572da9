"""Figures of archetypes. They take their colours in the order of their medians."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from playtime_core.figures.style import (
    DASHES,
    FIRST,
    GREY,
    INK,
    PALE,
    cloud,
    colours,
    drawing,
    legend_below,
    panels,
    wrap,
)


@drawing("The same cloud of points several times, each in a polygon of more archetypes.")
def draw_hulls(table: pd.DataFrame) -> Figure:
    """Points (`x`, `y`) and the polygon of their archetypes, a panel for each `k`."""
    points, corners = (table[table["kind"] == kind] for kind in ("point", "archetype"))
    figure, axes = panels(corners["k"].nunique(), columns=4, height_inches=1.45)
    for (k, rows), panel in zip(corners.groupby("k"), axes, strict=True):
        rows = rows.iloc[np.argsort(np.arctan2(*(rows[c] - rows[c].mean() for c in "yx")))]
        sns.scatterplot(points, x="x", y="y", color=GREY, s=4, linewidth=0, ax=panel)
        sns.scatterplot(rows, x="x", y="y", color=FIRST, s=22, ax=panel)
        panel.fill(rows["x"], rows["y"], facecolor=(FIRST, 0.12), edgecolor=FIRST)
        panel.set_title(f"k = {k:g}")
        panel.set_axis_off()
    return figure


@drawing("The residual sum of squares falling and levelling off over the iterations.")
def draw_convergence(table: pd.DataFrame) -> Figure:
    """The `rss` at each `iteration`, and the `least` that was reached, if it is given."""
    figure, (axes,) = panels(height_inches=2.6)
    sns.lineplot(table, x="iteration", y="rss", marker="o" * (len(table) < 3), ax=axes)
    axes.set(xlabel="Iteration", ylabel="Residual sum of squares")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if "least" in table:
        axes.axhline(table["least"].iloc[0], color=GREY, ls="--")
        axes.set_ylim(0, None)
    return figure


@drawing("Density and survival over the first hours for each archetype.")
def draw_archetype_curves(table: pd.DataFrame) -> Figure:
    """Each `archetype`'s `density` and `survival` by `hours`."""
    figure, (density, survival) = panels(2, height_inches=2.8)
    palette = colours(table["archetype"])
    for (name, colour), dashes in zip(palette.items(), cycle(DASHES)):
        line = {"x": "hours", "color": colour, "ls": dashes, "label": name}
        for column, axes in (("density", density), ("survival", survival)):
            sns.lineplot(table[table["archetype"] == name], y=column, ax=axes, **line)
    density.set(xlabel="Hours played", ylabel="Density of stopping, per hour", ylim=(0, None))
    survival.set(xlabel="Hours played", ylabel="Share who play longer", ylim=(0, 1))
    survival.yaxis.set_major_formatter(PercentFormatter(1))
    legend_below(figure, columns=2)
    return figure


@drawing("Games as points inside a polygon whose corners are the archetypes.")
def draw_simplex(table: pd.DataFrame, *, names: Sequence[str]) -> Figure:
    """Each game at the mean of the archetypes' corners, weighted by its columns `names`."""
    figure, (axes,) = panels(height_inches=3.4)
    angles = np.pi / 2 + np.pi / len(names) - 2 * np.pi * np.arange(len(names)) / len(names)
    corners = np.column_stack([np.cos(angles), np.sin(angles)])
    x, y = (table[list(names)].to_numpy() @ corners).T
    axes.fill(*corners.T, fill=False, edgecolor=PALE)
    palette, hue = colours(names), table["archetype"].astype(str).to_numpy()
    sns.scatterplot(x=x, y=y, hue=hue, palette=palette, legend=False, ax=axes, **cloud(len(x)))
    for name, (across, up) in zip(names, corners.round(6), strict=True):
        side = ("right", "center", "left")[int(np.sign(across)) + 1]
        axes.text(1.06 * across, 1.12 * up, wrap(name, 12, 3), ha=side, va="center", color=INK)
    width, height = np.abs(corners).max(axis=0).clip(0.3) + np.array([0.6, 0.25])
    axes.set(xlim=(-width, width), ylim=(-height, height), aspect="equal")
    axes.set_axis_off()
    return figure


@drawing("Explained variance rising with the number of archetypes.")
def draw_variance_by_k(table: pd.DataFrame, *, chosen: int) -> Figure:
    """The `explained_variance` at each `n_archetypes`."""
    figure, (axes,) = panels(height_inches=2.8)
    sns.lineplot(table, x="n_archetypes", y="explained_variance", marker="o", ax=axes)
    axes.axvline(chosen, color=GREY, ls="--")
    axes.set(xlabel="Number of archetypes", ylabel="Variance explained", ylim=(-0.03, 1.03))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


@drawing("The density of each archetype over the first hours, in a panel for each sample.")
def draw_archetypes_by_sample(table: pd.DataFrame) -> Figure:
    """Each `archetype`'s `density` by `hours`, for each `sample`. It can be read when small."""
    figure, axes = panels(table["sample"].nunique(), columns=1, height_inches=1.9, sharex=True)
    figure.set_figwidth(4.4)
    for (sample, rows), panel in zip(table.groupby("sample", sort=False), axes, strict=True):
        for (name, colour), dashes in zip(colours(rows["archetype"]).items(), cycle(DASHES)):
            curve = rows[rows["archetype"] == name]
            panel.plot(curve["hours"], curve["density"], color=colour, ls=dashes, label=name)
        panel.set(title=str(sample).capitalize(), ylabel="Stop in that hour", ylim=(0, None))
        panel.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        panel.legend(loc="upper right", fontsize="small")
    axes[-1].set(xlabel="Hours played", xlim=(0, None))
    axes[-1].xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure
