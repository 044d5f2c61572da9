"""Figures of the leaving study."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator, PercentFormatter

from playtime_core.figures import style
from playtime_core.figures.style import drawing, legend_below, panels, wrap


def _by_level(ax: Axes, levels: pd.Series) -> None:
    names = dict(enumerate(wrap(one, 16, 1) for one in levels))
    ax.xaxis.set_major_locator(MaxNLocator(10, integer=True, min_n_ticks=1))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda place, _: names.get(place, "")))
    if max(map(len, names.values())) > 4:
        ax.tick_params(axis="x", rotation=60)
    ax.set(xlabel="Level")


def _in_per_cent(ax: Axes, label: str) -> None:
    ax.set(ylabel=label, ylim=(0, None))
    ax.yaxis.set_major_formatter(PercentFormatter(1))


@drawing("The share of new players who reach each level, and the chance of stopping there.")
def draw_funnel(table: pd.DataFrame) -> Figure:
    """A table of `level_funnel`."""
    figure, (top, bottom) = panels(2, columns=1, height_inches=2.1, sharex=True)
    place, walls = np.arange(len(table)), table["wall"].to_numpy()
    top.plot(place, table["share"], color=style.FIRST, marker="." if len(table) < 60 else "")
    top.fill_between(place, table["low"], table["high"], color=style.FIRST, alpha=0.2)
    bottom.stairs(
        table["chance"].fillna(0), np.append(place, len(place)) - 0.5, fill=True, color=style.PALE
    )
    bottom.plot(
        place, table["expected"], "--", color=style.INK, label="Expected from its neighbours"
    )
    if walls.any():
        heights, colour = table["chance"][walls], style.SECOND
        bottom.bar(place[walls], heights, 1, color=colour, edgecolor=colour, label="A wall")
    if "stuck" in table and (stuck := table["stuck"].to_numpy()).any():
        bottom.bar(place[stuck], table["chance"][stuck], 1, color=style.FIRST, label="Stuck")
    _in_per_cent(top, "Reach it")
    _in_per_cent(bottom, "Of those, stop there")
    _by_level(bottom, table["level"])
    legend_below(figure)
    return figure


@drawing("The chance of stopping at one level, and at the levels around it.")
def draw_level(table: pd.DataFrame, *, level: str | float, title: str) -> Figure:
    """Some rows of `level_funnel`, of which this `level` is marked."""
    figure, (ax,) = panels(height_inches=2.4)
    place, is_marked = np.arange(len(table)), (table["level"] == level).to_numpy()
    ax.bar(place[~is_marked], table["chance"][~is_marked], color=style.PALE)
    marked = ax.bar(place[is_marked], table["chance"][is_marked], color=style.SECOND)
    ax.bar_label(marked, fmt="{:.0%}", padding=2, fontweight="bold")
    ax.plot(place, table["expected"], "--", color=style.INK, label="Expected")
    ax.margins(y=0.2)
    _in_per_cent(ax, "Stop there")
    _by_level(ax, table["level"])
    ax.xaxis.set_major_locator(FixedLocator(place.tolist()))
    ax.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    ax.grid(axis="x", visible=False)
    ax.set_title(wrap(title, 48))
    ax.legend(loc="best")
    return figure


@drawing("A bar for some players, over one for those they are set against.")
def draw_gap(table: pd.DataFrame, *, title: str) -> Figure:
    """Two rows of `name`, `value` and its `text`. The first is marked."""
    figure, (ax,) = panels(height_inches=1.9)
    bars = ax.barh([0, 1], table["value"], 0.6, color=[style.SECOND, style.PALE])
    ax.bar_label(bars, list(table["text"]), padding=3, fontweight="bold")
    ax.set_yticks([0, 1], [wrap(name, 22, 3) for name in table["name"]])
    ax.set(xticks=[], ylim=(1.5, -0.5))
    ax.margins(x=0.25)
    ax.grid(visible=False)
    figure.suptitle(wrap(title, 48))
    return figure


@drawing("The share of each segment's new players who reach each level.")
def draw_segment_funnels(table: pd.DataFrame) -> Figure:
    """The `share`, from `low` to `high`, by `level` and `value`."""
    figure, (ax,) = panels(height_inches=2.8)
    levels = pd.Index(table["level"].unique())
    for value, rows in table.groupby("value", sort=False):
        place = levels.get_indexer(rows["level"])
        (drawn,) = ax.plot(place, rows["share"], label=f" {wrap(value, 20)}")
        ax.fill_between(place, rows["low"], rows["high"], color=drawn.get_color(), alpha=0.15)
    _in_per_cent(ax, "Reach it")
    _by_level(ax, levels.to_series())
    legend_below(figure)
    return figure


@drawing("A bar of players for each row, over that of the players they are set against.")
def draw_shares(table: pd.DataFrame, *, label: str, legend: tuple[str, str] = ("", "")) -> Figure:
    """The `share` of each `name`, and that of any `others`. `legend` names the two."""
    names = [wrap(name, 26, 3) for name in table["name"]]
    figure, (ax,) = panels(height_inches=0.8 + 0.5 * len(names))
    place, looks = np.arange(len(names)), {"share": style.FIRST, "others": style.PALE}
    for column, name, shift in zip(table.filter(looks), legend, [-0.19, 0.19], strict=False):
        at = place + shift * ("others" in table)
        bars = ax.barh(at, table[column], 0.36, color=looks[column], label=name)
        ax.bar_label(bars, fmt="{:.1%}", padding=3)
    ax.set(xlabel=label, ylim=(len(names) - 0.5, -0.5))
    ax.margins(x=0.2)
    ax.set_yticks(place, names)
    ax.xaxis.set_major_locator(MaxNLocator(4))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.grid(axis="y", visible=False)
    if "others" in table:
        legend_below(figure)
    return figure


@drawing("Revenue for each new player, from cohort to cohort.")
def draw_revenue(table: pd.DataFrame) -> Figure:
    """`per_player`, from `low` to `high`, by `cohort`: a panel for each `day`."""
    days = list(table.groupby("day"))
    figure, axes = panels(len(days), columns=1, height_inches=1.5, sharex=True)
    for ax, (day, rows) in zip(axes, days, strict=True):
        ax.vlines(rows["cohort"], rows["low"], rows["high"], color=style.PALE)
        ax.plot(rows["cohort"], rows["per_player"], color=style.FIRST, marker="o", markersize=3)
        ax.set(ylabel=f"Through day {day}")
        ax.xaxis.set_major_locator(locator := AutoDateLocator(minticks=2))
        ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    axes[0].set(title="Revenue for each new player")
    axes[-1].set(xlabel="When they arrived")
    return figure
