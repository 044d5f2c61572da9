"""Figures of how the paper's models scored."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from playtime_core.engagement.baselines import GUESSING, MAJORITY, QUARTILE, THRESHOLD
from playtime_core.engagement.variants import VARIANTS
from playtime_core.figures import style
from playtime_core.figures.labels import GRID
from playtime_core.figures.style import drawing, legend_below, panels, wrap

MODEL_COLOURS = {
    GUESSING: style.PALE,
    MAJORITY: style.GREY,
    QUARTILE: style.INK,
    THRESHOLD: "#555555",
    # Not the classes' own colours, which keep their meaning throughout the report.
    **dict(zip(VARIANTS, (style.SIXTH, style.SEVENTH, style.FIFTH, style.FOURTH), strict=True)),
}


@drawing("Bars of recall, precision, F-measure and accuracy, by label and model.")
def draw_class_measures(table: pd.DataFrame) -> Figure:
    """Bars of `value` (`low` to `high`) by `measure` and `model`, by `label` (Figs. 2-10)."""
    groups = table.groupby("label", sort=False)
    figure, axes = panels(len(groups), columns=1, height_inches=1.8)
    for ax, (label, rows) in zip(axes, groups, strict=True):
        models, measures = rows.groupby("model", sort=False), list(rows["measure"].unique())
        for place, (model, own) in enumerate(models):
            width = 0.8 / len(models)
            centres = own["measure"].map(measures.index) - 0.4 + (place + 0.5) * width
            ax.bar(centres, own["value"], width, color=MODEL_COLOURS.get(model), label=model)
            ax.vlines(centres, own["low"], own["high"], color="#666666", linewidth=1.2)
            if "published" in own and own["published"].notna().any():
                ax.plot(
                    centres,
                    own["published"],
                    "D",
                    mfc="white",
                    mec=style.INK,
                    ms=4,
                    label="the paper",
                    clip_on=False,
                )
        ax.set(title=f"{label.capitalize()}, against the other two", xlabel="", ylabel="")
        ax.set_xticks(range(len(measures)), measures)
        ax.grid(axis="x", visible=False)
        ax.set_ylim(0, 1)
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.set_layout_engine("constrained", hspace=0.08)
    legend_below(figure, columns=3 if table["model"].nunique() > 4 else 4)
    return figure


@drawing("Each model's accuracy as a dot, with its interval.")
def draw_accuracy(table: pd.DataFrame, *, panel: str = "shares") -> Figure:
    """Dots of `value` (`low` to `high`) by `model`, a panel for each value of `panel`."""
    groups = table.groupby(panel, sort=False)
    height_inches = 0.8 + 0.22 * table["model"].nunique()
    figure, axes = panels(len(groups), columns=1, height_inches=height_inches)
    for ax, (kind, rows) in zip(axes, groups, strict=True):
        names = rows["model"].map(lambda name: wrap(name, 34))
        palette = {
            n: MODEL_COLOURS.get(m, style.GREY) for n, m in zip(names, rows["model"], strict=True)
        }
        ax.hlines(names, rows["low"], rows["high"], color=style.GREY)
        sns.scatterplot(
            x=rows["value"], y=names, hue=names, palette=palette, legend=False, ax=ax,
            s=42, edgecolor=style.INK, zorder=3,
        )  # fmt: skip
        ax.set(title=wrap(kind, 30), xlabel="", ylabel="")
        ax.set(xlim=(0, 1.08), ylim=(len(rows) - 0.5, -0.5))
        ax.set_xticks([0, 0.25, 0.5, 0.75, 1])
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes[-1].set_xlabel("Labels exactly right")
    return figure


@drawing("Bars of accuracy, each with its figure, for the paper's tree, ours and two baselines.")
def draw_replication(table: pd.DataFrame) -> Figure:
    """Bars of `value` (`low` to `high`) by `who`, coloured by `model`, a panel for each `test`."""
    groups = table.groupby("test", sort=False)
    figure, axes = panels(len(groups), columns=1, height_inches=1.4)
    for ax, (test, rows) in zip(axes, groups, strict=True):
        names = [wrap(name, 24) for name in rows["who"]]
        colours = [MODEL_COLOURS.get(model, style.FIRST) for model in rows["model"]]
        ax.barh(names, rows["value"], height=0.7, color=colours)
        ax.hlines(names, rows["low"], rows["high"], color=style.INK)
        ends = rows[["value", "high"]].max(axis="columns")
        for place, (value, end) in enumerate(zip(rows["value"], ends, strict=True)):
            ax.text(end + 0.02, place, f"{value:.0%}", va="center")
        ax.set(title=wrap(test, 30), xlim=(0, 1.18), ylim=(len(rows) - 0.5, -0.5), xticks=[])
        ax.grid(visible=False)
    return figure


@drawing("A grid of actual against predicted labels for each model.")
def draw_confusion(table: pd.DataFrame) -> Figure:
    """A grid of `share` by `actual` and `predicted` label for each `model`."""
    groups = table.groupby("model", sort=False)
    figure, axes = panels(len(groups), height_inches=2.0)
    for number, (ax, (model, rows)) in enumerate(zip(axes, groups, strict=True)):
        grid = rows.pivot(index="actual", columns="predicted", values="share")
        sns.heatmap(
            grid, fmt=".0%", vmax=1, ax=ax, **GRID,
            xticklabels=[label[:3] + "." for label in grid], yticklabels=number % 2 == 0,
        )  # fmt: skip
        ax.set(title=wrap(model, 24), xlabel="Predicted", ylabel="" if number % 2 else "Actual")
        ax.tick_params(rotation=0)
    figure.set_layout_engine("constrained", hspace=0.08)
    return figure
