"""Figures of the fits of a whole catalogue."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from playtime_core.figures.style import (
    FIRST,
    GREY,
    SECOND,
    cloud,
    drawing,
    legend_below,
    log_axis,
    panels,
    wrap,
)

READING_COLOURS = {"as published": SECOND, "recommended": FIRST}


@drawing("Each game's Weibull shape against its scale, for each reading.")
def draw_parameter_space(table: pd.DataFrame) -> Figure:
    """Every game's `shape` and `scale_hours`, a panel for each `reading`."""
    figure, axes = panels(table["reading"].nunique(), height_inches=2.8, sharex=True, sharey=True)
    for (reading, rows), panel in zip(table.groupby("reading"), axes, strict=True):
        colour = READING_COLOURS[str(reading)]
        sns.scatterplot(
            rows, x="scale_hours", y="shape", color=colour, ax=panel, **cloud(len(rows))
        )
        panel.axhline(1, color=GREY, ls="--", lw=1)
        panel.set(title=str(reading).capitalize(), xlabel="Scale (hours)", ylabel="Shape")
    log_axis(axes[0].xaxis, most_ticks=5)
    log_axis(axes[0].yaxis)
    return figure


@drawing("Cumulative curves of the games' KS statistics, with a line at the paper's mean.")
def draw_ks(table: pd.DataFrame, *, published_mean: float) -> Figure:
    """The share of games whose `ks` is no greater than each value, for each `reading`."""
    figure, (axes,) = panels(height_inches=2.7)
    for reading, rows in table.groupby("reading"):
        label = str(reading).capitalize()
        sns.ecdfplot(rows, x="ks", color=READING_COLOURS[str(reading)], label=label, ax=axes)
    axes.axvline(published_mean, color=GREY, ls="--", label="The paper's mean")
    axes.set(xlabel="KS statistic", ylabel="Share of games at or below", xlim=(0, None))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    legend_below(figure)
    return figure


@drawing("Bars of the share of games that each family fits best.")
def draw_best_families(table: pd.DataFrame) -> Figure:
    """The `share` of games that each `family` fits best, a panel for each `resolution`."""
    figure, axes = panels(table["resolution"].nunique(), columns=1, height_inches=1.7, sharex=True)
    for (name, rows), panel in zip(table.groupby("resolution", sort=False), axes, strict=True):
        sns.barplot(rows, x="share", y="family", color=FIRST, saturation=1, errorbar=None, ax=panel)
        panel.bar_label(panel.containers[0], fmt="{:.0%}", padding=3)  # type: ignore[arg-type]
        panel.set(title=str(name).capitalize(), xlim=(0, 1.12), ylabel="")
        panel.set_xlabel("Share of games that it fits best")
        panel.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


@drawing("Each game's shape under other readings against its recommended shape.")
def draw_shapes_compared(table: pd.DataFrame, *, reference: str) -> Figure:
    """Each game's `shape` under each `reading` against its `reference_shape`."""
    figure, axes = panels(table["reading"].nunique(), height_inches=2.3, sharex=True, sharey=True)
    for (reading, rows), panel in zip(table.groupby("reading", sort=False), axes, strict=True):
        sns.scatterplot(
            rows, x="reference_shape", y="shape", color=FIRST, ax=panel, **cloud(len(rows))
        )
        panel.set(xlabel=reference, ylabel="Fitted shape")
        panel.set_title(wrap(str(reading).capitalize(), 24), fontsize="medium")
    limits = table[["shape", "reference_shape"]].stack().agg(["min", "max"]) * [0.9, 1.1]
    for panel in axes:
        panel.plot(limits, limits, color=GREY, lw=1, ls="--")
    log_axis(axes[0].xaxis, most_ticks=5)
    log_axis(axes[0].yaxis, most_ticks=5)
    return figure
