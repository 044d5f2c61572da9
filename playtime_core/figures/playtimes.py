"""Figures of the playtime data as it is, before any fit."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from playtime_core.figures.style import (
    FIRST,
    GREY,
    SECOND,
    drawing,
    legend_below,
    log_axis,
    panels,
)


@drawing("A falling curve of the number of games against their least number of players.")
def draw_audiences(table: pd.DataFrame, *, min_players: int) -> Figure:
    """`games` with at least so many `players`, on logarithmic axes."""
    figure, (axes,) = panels(height_inches=3)
    sns.lineplot(table, x="players", y="games", drawstyle="steps-pre", marker=".", mew=0, ax=axes)
    axes.axvline(min_players, color=GREY, ls="--", label=f"{min_players} players")
    axes.set(xlabel="Players", ylabel="Games with at least so many")
    log_axis(axes.xaxis)
    log_axis(axes.yaxis)
    axes.legend()
    return figure


@drawing("Rising curves of the share of playtimes up to each length, and of their hours.")
def draw_concentration(table: pd.DataFrame) -> Figure:
    """`share_of_playtimes` up to so many `hours`, and the `share_of_hours` that they hold."""
    figure, (axes,) = panels(height_inches=2.8)
    for column, label, colour, dashes in (
        ("share_of_playtimes", "Share of all playtimes", FIRST, "-"),
        ("share_of_hours", "Share of all hours that they hold", SECOND, "--"),
    ):
        sns.lineplot(table, x="hours", y=column, label=label, color=colour, ls=dashes, ax=axes)
    axes.set(xlabel="Playtimes of up to so many hours", ylabel="Share", ylim=(0, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    log_axis(axes.xaxis)
    legend_below(figure)
    return figure
