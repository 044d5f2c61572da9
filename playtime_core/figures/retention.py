"""Figures of the retention study."""

from collections.abc import Collection
from itertools import cycle

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from playtime_core.figures import style
from playtime_core.figures.style import drawing, legend_below, log_axis, panels, wrap

_MODELS = {
    "beta-geometric": (style.FIRST, "-"),
    "Weibull": (style.SECOND, "--"),
    "power law": (style.THIRD, ":"),
    "two kinds": (style.FOURTH, "-."),
    "plateau": (style.FIFTH, "-"),
}
MOST_PANELS = 12


def _in_per_cent(ax: Axes, label: str) -> None:
    ax.set(ylabel=label, ylim=(0, None))
    ax.yaxis.set_major_formatter(PercentFormatter(1))


@drawing("Sessions' lengths as observed, and by one Weibull and by two.")
def draw_session_curves(table: pd.DataFrame) -> Figure:
    """The `observed`, `one_weibull` and `two_weibulls` shares by `minutes`."""
    figure, (ax,) = panels(height_inches=2.6)
    ax.plot("minutes", "observed", data=table, color=style.PALE, linewidth=5, label="Observed")
    ax.plot("minutes", "one_weibull", data=table, color=style.FIRST, label="One Weibull")
    ax.plot("minutes", "two_weibulls", "--", data=table, color=style.SECOND, label="Two Weibulls")
    ax.set(xlabel="Minutes")
    log_axis(ax.xaxis)
    _in_per_cent(ax, "Sessions that last longer")
    legend_below(figure)
    return figure


@drawing("The Steam games by median playtime and shape, with this game marked.")
def draw_steam_map(table: pd.DataFrame, *, ours: pd.DataFrame) -> Figure:
    """Games by `observed_median_hours`, `shape` and `archetype`, with the `game`s of `ours`."""
    figure, (ax,) = panels(height_inches=3.2)
    kinds = table.groupby("archetype")["observed_median_hours"].median().sort_values().index
    for kind, marker in zip(kinds, cycle("oXsP")):
        rows = table[table["archetype"] == kind]
        look = {"s": 16, "alpha": 0.6, "marker": marker, "linewidth": 0, "label": kind}
        ax.scatter(rows["observed_median_hours"], rows["shape"], **look)
    for row in ours.itertuples():
        ax.plot(
            row.observed_median_hours, row.shape, "*", color=style.INK, ms=16, label=wrap(row.game)
        )
    ax.set(xlabel="Observed median playtime (hours)", ylabel="Fitted shape")
    log_axis(ax.xaxis)
    log_axis(ax.yaxis)
    legend_below(figure)
    return figure


@drawing("The share of players who play on each day, and on or after it.")
def draw_retention_curves(table: pd.DataFrame) -> Figure:
    """The `share`, from `low` to `high`, by `day` and `definition`."""
    figure, (ax,) = panels(height_inches=2.6)
    for line, (definition, rows) in zip(["-", "--"], table.groupby("definition"), strict=False):
        (drawn,) = ax.plot(rows["day"], rows["share"], line, marker=".", label=f"Play {definition}")
        ax.fill_between(rows["day"], rows["low"], rows["high"], color=drawn.get_color(), alpha=0.2)
    ax.set(xlabel="Day N")
    ax.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    _in_per_cent(ax, "Players")
    legend_below(figure)
    return figure


@drawing("A triangle of retention by cohort and day.")
def draw_triangle(table: pd.DataFrame) -> Figure:
    """The `share` of each `cohort` by `day`, starred if it is of only some of its `players`."""
    cells = table.pivot(index="cohort", columns="day", values=["share", "players"])
    shares, sizes = 100 * cells["share"].drop(columns=0), cells["players"].max(axis=1)
    partial = cells["players"].drop(columns=0).lt(sizes, axis=0) & shares.notna()
    texts = shares.map("{:.0f}".format) + np.where(partial, "*", "")
    figure, (ax,) = panels(height_inches=1 + 0.22 * len(shares))
    names = [
        f"{str(cohort).removesuffix(' 00:00:00')} ({size:,.0f})" for cohort, size in sizes.items()
    ]
    most = np.nanmax(shares.to_numpy(), initial=1)
    tints = sns.light_palette(to_rgb(style.FIRST), as_cmap=True)
    sns.heatmap(
        shares, vmin=0, vmax=1.2 * most, cmap=tints, annot=texts, fmt="", cbar=False,
        linewidths=1, xticklabels=True, yticklabels=names, ax=ax,
    )  # fmt: skip
    note = "\n* of only some of the cohort's players" * bool(partial.any(axis=None))
    ax.set(xlabel=f"Day N{note}", ylabel="Cohort (players)")
    ax.tick_params(axis="y", rotation=0)
    ax.grid(visible=False)
    return figure


@drawing("Retention on the chosen days, from cohort to cohort.")
def draw_cohort_curves(table: pd.DataFrame) -> Figure:
    """The `share`, from `low` to `high`, by `cohort`: a line for each `day`."""
    figure, (ax,) = panels(height_inches=3)
    for day, rows in table.groupby("day"):
        (drawn,) = ax.plot(
            rows["cohort"], rows["share"], marker="o", markersize=3, label=f"Day {day}"
        )
        ax.vlines(rows["cohort"], rows["low"], rows["high"], color=drawn.get_color(), alpha=0.5)
    if pd.api.types.is_datetime64_any_dtype(table["cohort"]):
        ax.xaxis.set_major_locator(locator := AutoDateLocator(minticks=2))
        ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    ax.set(xlabel="Cohort")
    _in_per_cent(ax, "Play on that day")
    legend_below(figure, columns=6)
    return figure


@drawing("Daily retention, with five fitted curves and a band to the projected day.")
def draw_projection(table: pd.DataFrame) -> Figure:
    """By `day`: the `observed` and `adjusted` shares, each model's, and `low` to `high`."""
    figure, (ax,) = panels()
    ax.fill_between(table["day"], table["low"], table["high"], color=style.PALE, label="Band")
    ax.plot(table["day"], table["observed"], "x", color=style.GREY, markersize=3, label="Seen")
    ax.plot(table["day"], table["adjusted"], "o", color=style.INK, markersize=3, label="Adjusted")
    for model, (colour, line) in _MODELS.items():
        ax.plot(table["day"], table[model], line, color=colour, label=model[0].upper() + model[1:])
    ax.set(xlabel="Day")
    log_axis(ax.xaxis)
    _in_per_cent(ax, "New players who play on that day")
    legend_below(figure, columns=4)
    return figure


@drawing("Each group's difference from the baseline, a panel for each outcome.")
def draw_differences(table: pd.DataFrame, *, shares: Collection[str] = ()) -> Figure:
    """Each `group`'s `difference`, from `low` to `high`, by `outcome`. `shares` go in points."""
    outcomes = list(table.groupby("outcome", sort=False))[:MOST_PANELS]
    names = [wrap(name, 20, 6) for name in table["group"].unique()[1:]]
    row_inches = 0.3 + 0.15 * max((name.count("\n") for name in names), default=0)
    figure, axes = panels(len(outcomes), height_inches=1 + row_inches * len(names), sharey=True)
    for ax, (outcome, rows) in zip(axes, outcomes, strict=True):
        found = rows[["difference", "low", "high"]][1:].to_numpy() * (
            100 if outcome in shares else 1
        )
        place, fill = (
            np.arange(len(names)),
            np.where(rows["differs"][1:], style.FIRST, "white").tolist(),
        )
        ax.axvline(0, color=style.GREY)
        ax.hlines(place, found[:, 1], found[:, 2], color=style.FIRST)
        ax.scatter(found[:, 0], place, facecolors=fill, edgecolors=style.FIRST, zorder=3)
        ax.set(title=wrap(str(outcome).replace("_", " "), 18), ylim=(len(names) - 0.5, -0.5))
        ax.set(xlabel="Points" if outcome in shares else "Difference in mean")
        ax.set_yticks(place, names)
        ax.locator_params(axis="x", nbins=3)
    return figure
