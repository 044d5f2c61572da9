"""A specification curve."""

import pandas as pd
from matplotlib.figure import Figure

from playtime_core.figures import style
from playtime_core.figures.style import drawing, legend_below, panels, wrap

_COLOURS = {"holds": style.FIRST, "inconclusive": style.GREY, "does not hold": style.SECOND}


@drawing("A claim's figure under each combination of choices, above marks of those choices.")
def draw_choices(table: pd.DataFrame, *, claim: pd.Series) -> Figure:
    """Each combination's `value` (`low` to `high`) and `verdict` in order, above its choices.

    `claim` is the row of the study's claims, for the range that agrees and the format.
    """
    table = table.sort_values("value", kind="stable", ignore_index=True)
    choices = table.drop(columns=["id", "value", "low", "high", "verdict"])
    marks = {
        f"{name.replace('_', ' ')}: {wrap(value, 24, 1)}": made == value
        for name, made in choices.loc[:, choices.nunique() > 1].items()
        for value in sorted(
            made.dropna().unique(), key=lambda text: (len(text.split(".")[0]), text)
        )
    }
    heights = [2.0, 0.3 + 0.17 * len(marks)]
    figure, (curve, below) = panels(
        2, columns=1, height_inches=sum(heights) / 2 + 0.3, sharex=True, height_ratios=heights
    )
    colours = table["verdict"].map(_COLOURS)
    curve.vlines(table.index, table["low"], table["high"], colors=colours, linewidth=1)
    for verdict, rows in table.groupby("verdict"):
        curve.scatter(rows.index, rows["value"], s=14, color=_COLOURS[str(verdict)], label=verdict)
    for edge in claim[["agrees_from", "agrees_to"]].dropna():
        curve.axhline(edge, color=style.INK, ls="--", lw=1, label="edge of agreement")
    figure.suptitle(wrap(claim["claim"], 60, 3), fontsize="medium")
    curve.yaxis.set_major_formatter(lambda value, _: format(value, claim["format"]))
    for row, made in enumerate(marks.values()):
        below.scatter(table.index[made], [row] * made.sum(), c=colours[made], marker="|", s=45)
    below.set_yticks(range(len(marks)), list(marks))
    below.set(xticks=[], ylim=(max(len(marks), 1) - 0.5, -0.5))
    below.set_xlabel("Combinations of choices,\nin order of their result")
    legend_below(figure, columns=4)
    return figure
