"""Single games beside their fitted Weibull, a panel for each."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from playtime_core.figures.style import (
    FIRST,
    GREY,
    INK,
    PALE,
    SECOND,
    drawing,
    legend_below,
    log_axis,
    panels,
    wrap,
)

_FIT = {"color": FIRST, "label": "Weibull fit"}
_DOTS = {"color": INK, "s": 9, "linewidth": 0, "label": "Observed"}


@drawing("Hourly histograms of playtime for example games, each with two fitted curves.")
def draw_histograms(table: pd.DataFrame) -> Figure:
    """Each `game`'s `observed_share` by `hour`, with the `published` and `recommended` fits."""
    figure, games = _by_game(table, x="Hours played", y="Share of players")
    for rows, axes in games:
        bins = np.arange(0.5, rows["hour"].max() + 1).tolist()
        sns.histplot(
            rows, x="hour", weights="observed_share", bins=bins, color=PALE, lw=0, alpha=1, ax=axes
        )
        axes.containers[0].set_label("Observed")
        line = {"data": rows, "x": "hour", "ax": axes}
        sns.lineplot(y="published", color=SECOND, ls="--", label="Fit as published", **line)
        sns.lineplot(y="recommended", color=FIRST, label="Recommended fit", **line)
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.locator_params(axis="y", nbins=5, steps=[1, 2, 5, 10])
    return _finished(figure)


@drawing("Falling Kaplan–Meier steps for each game, with its fitted Weibull.")
def draw_survival(table: pd.DataFrame) -> Figure:
    """Each `game`'s `kaplan_meier` and `fitted_survival` by `hours`."""
    figure, games = _by_game(table, x="Hours played", y="Share who play longer", sharey=True)
    for rows, axes in games:
        line = {"data": rows, "x": "hours", "ax": axes}
        sns.lineplot(
            y="kaplan_meier", drawstyle="steps-post", color=INK, label="Kaplan–Meier", **line
        )
        sns.lineplot(y="fitted_survival", **_FIT, **line)
        axes.set_ylim(0, 1.02)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        log_axis(axes.xaxis, most_ticks=4)
    return _finished(figure)


@drawing("Observed rates of stopping as dots, with the fitted hazard as a line.")
def draw_hazards(table: pd.DataFrame) -> Figure:
    """Each `game`'s `observed_hazard` and `fitted_hazard` by `hours`."""
    figure, games = _by_game(table, x="Hours played", y="Rate of stopping, per hour")
    for rows, axes in games:
        sns.scatterplot(rows, x="hours", y="observed_hazard", ax=axes, **_DOTS)
        sns.lineplot(rows, x="hours", y="fitted_hazard", ax=axes, **_FIT)
        log_axis(axes.xaxis, most_ticks=4)
        log_axis(axes.yaxis, most_ticks=5)
    return _finished(figure)


@drawing("Observed playtimes on Weibull paper, with the fit as a straight line.")
def draw_probability_plots(table: pd.DataFrame) -> Figure:
    """Each `game`'s `observed` and `fitted` log cumulative hazard by `hours`."""
    figure, games = _by_game(table, x="Hours played", y="log(−log(share who play longer))")
    for rows, axes in games:
        sns.scatterplot(rows, x="hours", y="observed", ax=axes, **_DOTS | {"color": GREY})
        sns.lineplot(rows, x="hours", y="fitted", ax=axes, **_FIT)
        log_axis(axes.xaxis, most_ticks=4)
    return _finished(figure)


def _by_game(
    table: pd.DataFrame, *, x: str, y: str, sharey: bool = False
) -> tuple[Figure, Iterator[tuple[pd.DataFrame, Axes]]]:
    games = dict(iter(table.groupby("game", sort=False, observed=True)))
    figure, axes = panels(
        max(len(games), 1), height_inches=1.9 if len(games) > 2 else 2.7, sharey=sharey
    )
    for game, panel in zip(games, axes, strict=False):
        panel.set_title(wrap(game, 24), fontsize="medium")
    figure.supylabel(y, fontsize="medium")
    for panel in axes[-2:]:
        panel.set_xlabel(x)
    for panel in axes[:-2]:
        panel.set_xlabel(" ")
    return figure, zip(games.values(), axes, strict=False)


def _finished(figure: Figure) -> Figure:
    for axes in figure.axes:
        axes.set_ylabel("")
    legend_below(figure)
    return figure
