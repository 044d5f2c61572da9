"""The computed sentences of a comparison of groups."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from playtime_core.studies.intervals import Interval
from playtime_core.studies.retention.steps import groups

NO_GROUP = (
    "No groups were compared. Set group to a column of the log, such as a build, a platform or "
    "the arm of a test, or give a table of players with --players."
)


def on_players(test: groups.Test) -> Iterator[str]:
    if lacking := test.players[test.group].isna().sum():
        yield f"Players with no {test.group} are left out: {lacking:,}."
    if test.in_several_groups:
        yield f"Players seen in several groups count in their first: {test.in_several_groups:,}."


def on_gaps(test: groups.Test) -> Iterator[str]:
    """Warnings of data that one group lacks more than another."""
    if test.untimed:
        yield f"Hours are not compared. Sessions with no usable length are {_span(test.untimed)}."
    if test.unlogged:
        yield (
            f"The players who are not in the log are {_span(test.unlogged)}. The log's outcomes "
            "leave them out, which can tilt those."
        )


def _span(shares: Mapping[str, float]) -> str:
    ranked = sorted(shares, key=shares.__getitem__)
    return ", but ".join(f"{shares[name]:.0%} in “{name}”" for name in (ranked[-1], ranked[0]))


def on_sizes(test: groups.Test, sizes: pd.DataFrame) -> str:
    """The warning of uneven arms, where the groups may be those of a test."""
    p_value = sizes["p_value"].iloc[0]
    if p_value >= groups.UNEVEN or not (test.randomised or len(sizes) == 2):
        return ""
    start = "The arms are" if test.randomised else "If these are the arms of a test, they are"
    return (
        f"{start} further from their planned sizes than chance would leave them (p "
        f"{f'= {p_value:.3f}' if p_value >= 0.001 else '< 0.001'}). Check how players were "
        "assigned and logged, or set planned_shares if the split was meant."
    )


def outcome_in_words(outcome: str) -> str:
    if day := re.fullmatch(r"retention_(\d+)", outcome):
        return f"day-{day[1]} retention"
    return outcome.replace("_in_first_week", " in the first week")


def are_shares(test: groups.Test) -> set[str]:
    return {name for name in test.outcomes if test.players[name].dropna().isin([0, 1]).all()}


def on_baseline(test: groups.Test, sizes: pd.DataFrame) -> str:
    how = ", going by the groups' names. Set control to choose another" * (test.control is None)
    return f"The baseline is “{sizes['group'].iloc[0]}”{how}."


def differences_to_read(test: groups.Test, table: pd.DataFrame) -> pd.DataFrame:
    """Shares are in per cent, and their differences in points."""
    shares, control, rows = are_shares(test), table["group"].iloc[0], []
    for row in table.itertuples():
        spec = ".1%" if row.outcome in shares else f",.{_decimals(table, row.outcome)}f"
        is_control = row.group == control
        verdict = "yes" if row.differs else "too few to tell" if row.too_few else "no"
        rows.append(
            {
                "outcome": outcome_in_words(row.outcome),
                "group": row.group,
                "players": row.players,
                "mean": format(row.mean, spec) if row.players else "–",
                "difference": "baseline" if is_control else _difference(table, row, shares),
                "clear": "" if is_control else verdict,
            }
        )
    return pd.DataFrame(rows)


def groups_answer(test: groups.Test, table: pd.DataFrame, sizes: pd.DataFrame) -> str:
    control, shares = table["group"].iloc[0], are_shares(test)
    clear = table[table["differs"]].sort_values("p_value", kind="stable")
    if table["p_value"].isna().all():
        return (
            f"In {test.name}, there are too few players or events to tell whether any group "
            f"differs from “{control}”."
        )
    few, untold = table["too_few"].sum(), ""
    if few:
        untold = (
            f" In {few} of the {few + table['p_value'].count()} comparisons with “{control}”, "
            "there are too few players or events to tell."
        )
    if clear.empty:
        return (
            f"In {test.name}, no group clearly differs from “{control}”. That does not show that "
            f"they are equal: the intervals say how large a difference could hide.{untold}"
        )
    verbs = ("lowers", "raises") if test.randomised else ("goes with lower", "goes with higher")
    parts = [
        f"“{row.group}” {verbs[int(row.difference > 0)]} {outcome_in_words(row.outcome)}: "
        f"{_difference(table, row, shares)}"
        for row in clear.head(3).itertuples()
    ]
    more = f" The table has {len(clear) - 3} more." if len(clear) > 3 else ""
    if not test.randomised:
        cause = (
            "These are associations: the groups may differ in other ways. If chance assigned "
            "them, set randomised."
        )
    elif on_sizes(test, sizes):
        cause = "The test was randomised, but its arms are uneven, which casts some doubt on it."
    elif test.unlogged:
        cause = "The test was randomised, but the log lacks more of one arm, which casts doubt."
    else:
        cause = "The test was randomised, so the change is the cause."
    return f"In {test.name}, against “{control}”, {'; '.join(parts)}.{more} {cause}{untold}"


def _decimals(table: pd.DataFrame, outcome: str) -> int:
    """Two, or enough to show two digits of the outcome's narrowest interval."""
    width = (table["high"] - table["low"])[table["outcome"] == outcome].min()
    return max(2, 1 - int(np.floor(np.log10(width)))) if width > 0 else 2


def _difference(table: pd.DataFrame, row: Any, shares: set[str]) -> str:
    found = row.difference, row.low, row.high
    if row.outcome in shares:
        return format(Interval(*(100 * one for one in found)), "+z.2f").replace(" (", " points (")
    return format(Interval(*found), f"+z,.{_decimals(table, row.outcome)}f")
