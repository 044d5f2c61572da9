"""The captions of a comparison of groups, and what the overview says of it."""

import re
from collections.abc import Iterator

import pandas as pd

from playtime_core.report.exhibits import Exhibit
from playtime_core.report.highlights import Bar, Highlight
from playtime_core.report.records import Records
from playtime_core.studies.retention.steps.groups import UNEVEN

EXHIBITS = {
    "group_players": Exhibit("Who was read, and who is left out.", columns=["outcome", "rows"]),
    "group_sizes": Exhibit(
        "The groups, the baseline first.", columns=["group", "players", "share", "planned_share"]
    ),
    "group_differences": Exhibit(
        "Each group against the baseline, with a 95% interval. A difference is clear if it passes "
        "the allowance for all the comparisons in the table.",
        rows=100,
    ),
    "group_intervals": Exhibit(
        "The differences from the baseline, with 95% intervals. Filled points are the clear ones.",
        "Each group's difference from the baseline, a panel for each outcome.",
    ),
}


def highlights(records: Records, *, named: bool) -> Iterator[Highlight]:
    table = records.table("group_differences", "outcome", "group", "mean", "p_value", "differs")
    sizes = records.table("group_sizes", "game", "randomised", "logged_alike", "p_value")
    if (compared := table.dropna(subset="p_value")).empty or sizes.empty:
        return
    row = compared.sort_values(["differs", "p_value"], ascending=[False, True]).iloc[0]
    rows = table[table["outcome"] == row["outcome"]]
    control, test = rows.iloc[0], sizes.iloc[0]
    day = re.fullmatch(r"retention_(\d+)", row["outcome"]) if rows["mean"].max() <= 1 else None
    ours, theirs = _told_apart(*(one["mean"] * (100 if day else 1) for one in (row, control)))
    if day:
        title = f"Of 100 players, those who play on day {day[1]}"
        result = f"{ours} of 100 players in the group “{row['group']}” play on day {day[1]}"
    else:
        title = f"Average of “{row['outcome'].replace('_', ' ')}”"
        result = f"the a{title[1:]} is {ours} in the group “{row['group']}”"
    start = f"In {test['game']}, " if named else "In your data, "
    if not row["differs"]:
        start += f"no group clearly differs from “{control['group']}”. For instance, "
    verdict = "That gap is unlikely to be luck" if row["differs"] else "That gap could be luck"
    means = row["mean"], control["mean"]
    yield Highlight(
        f"{start}{result}, against {theirs} in “{control['group']}”. {verdict}.",
        "group_differences",
        title,
        [
            Bar(control["group"], abs(control["mean"]), theirs, pale=True),
            Bar(row["group"], abs(row["mean"]), ours),
        ],
        _on_cause(row, test, comparisons=int((table["group"] != control["group"]).sum())),
        full=1 if day else max(map(abs, means)) or 1,
    )


def _on_cause(row: pd.Series, test: pd.Series, *, comparisons: int) -> str:
    among = f"This is the strongest of {comparisons} comparisons. " * (comparisons > 1)
    if not row["differs"]:
        return f"{among}A real difference may be too small to show."
    if not test["randomised"]:
        return f"{among}The groups may differ in other ways, so this does not show a cause."
    if test["p_value"] < UNEVEN or not test["logged_alike"]:
        return f"{among}The split was random, but the counts of players hint at a fault."
    return f"{among}The split was random, so the change is the cause."


def _told_apart(first: float, second: float) -> tuple[str, str]:
    """Both numbers, to the fewest decimals at which they differ."""
    pairs = [(f"{first:,.{digits}f}", f"{second:,.{digits}f}") for digits in range(1, 7)]
    small = int(max(abs(first), abs(second)) < 1)
    return next((pair for pair in pairs[small:] if pair[0] != pair[1]), pairs[0])
