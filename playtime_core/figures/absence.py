"""Figures of the models that predict absence."""

from itertools import cycle

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from playtime_core.figures import style
from playtime_core.figures.style import drawing, legend_below, panels

_COLOURS = {
    "one-line rule": style.FIFTH,
    "logistic regression": style.THIRD,
    "tree": style.SEVENTH,
    "gradient boosting": style.SIXTH,
}
_CURVES = (
    ("ROC", "false_alarm_rate", "recall", "Present players flagged", "Absent players found"),
    (
        "Precision and recall",
        "recall",
        "precision",
        "Absent players found",
        "Flagged who are absent",
    ),
    ("Lift", "share_contacted", "lift", "Players flagged", "Times the overall rate"),
)


@drawing("ROC, precision-recall and lift curves of the four models.")
def draw_ranking_curves(table: pd.DataFrame) -> Figure:
    """The ROC, precision-recall and lift curves of each `model`, from `ranking_curves`."""
    figure, axes = panels(len(_CURVES), height_inches=2.2)
    for ax, (title, x, y, xlabel, ylabel) in zip(axes, _CURVES, strict=True):
        for (model, rows), dashes in zip(table.groupby("model", sort=False), cycle(style.DASHES)):
            ax.plot(rows[x], rows[y], dashes, color=_COLOURS[model], label=model)
        ax.set(title=title, xlabel=xlabel, ylabel=ylabel, xlim=(0, 1))
        ax.set_ylim(0, 1.05 * table["lift"].max() if y == "lift" else 1.02)
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        ax.set_xticks([0, 0.5, 1])
        if y != "lift":
            ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    legend_below(figure, columns=2)
    return figure


@drawing("Observed against predicted absence for each model, beside a diagonal.")
def draw_calibration(table: pd.DataFrame) -> Figure:
    """The `rate` (`rate_low` to `rate_high`) against the `predicted`, a panel a `model`."""
    groups = table.groupby("model", sort=False)
    figure, axes = panels(len(groups), height_inches=2.1, sharey=True)
    limit = min(1.0, 1.1 * table[["predicted", "rate_high"]].max(axis=None))
    for ax, (model, rows) in zip(axes, groups, strict=True):
        ax.axline((0, 0), slope=1, color=style.GREY, linestyle=":")
        ax.vlines(rows["predicted"], rows["rate_low"], rows["rate_high"], color=_COLOURS[model])
        sns.scatterplot(rows, x="predicted", y="rate", color=_COLOURS[model], zorder=3, ax=ax)
        ax.set(title=model.capitalize(), xlabel="Predicted absence", ylabel="Observed absence")
        ax.set(xlim=(0, limit), ylim=(0, limit))
        ax.locator_params(nbins=3)
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure
