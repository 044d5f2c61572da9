"""A claim under every combination of a study's reasonable choices."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import pandas as pd

from playtime_core.report.verdicts import FAILS, FIGURES, HOLDS, Findings, as_figures, verdict

_NO_CHOICE = ["study", "id", "data", "sample", *FIGURES, "verdict"]
SUMMARY = ["combinations", "holds_in", "fails_in", "moved_most_by", "depends_on_choices"]


class Choices:
    """What an analyst could as well have chosen, and what the claims come to under each.

    Give each choice as `name=(values, reason)`, with the report's own value first.
    """

    def __init__(self, **choices: tuple[Sequence[Any], str]) -> None:
        self.values = {name: list(dict.fromkeys(values)) for name, (values, _) in choices.items()}
        self.table = pd.DataFrame(
            {"choice": name, "values": ", ".join(map(_text, self.values[name])), "reason": reason}
            for name, (_, reason) in choices.items()
        )
        self._rows: dict[str, dict[str, Any]] = {}

    def combinations(self, *names: str) -> Iterator[dict[str, Any]]:
        """Every way to make the choices of these names."""
        for values in product(*(self.values[name] for name in names)):
            yield dict(zip(names, values, strict=True))

    def note(self, made: Mapping[str, Any], findings: Findings, *, data: str) -> None:
        """Keep what was found in some `data` with these choices `made`."""
        for claim, found in findings.items():
            row = {"id": claim, "data": data} | {name: _text(one) for name, one in made.items()}
            if not isinstance(found, str):
                self._rows[repr(row)] = row | as_figures(found)

    @property
    def results(self) -> pd.DataFrame:
        """A row for each claim and combination. A choice that plays no part in it is blank."""
        return pd.DataFrame(list(self._rows.values()))


def judge_each(claims: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Give each row that has its figures a verdict, by the ranges of the published `claims`."""
    about = ["id", "data", "sample"] if "sample" in table else ["id", "data"]
    table = table.reindex(columns=[*about, *choices_in(table), *FIGURES])
    table = table.dropna(subset=FIGURES).reset_index(drop=True)
    ranges = claims.reindex(columns=["id", "agrees_from", "agrees_to"]).astype({"id": object})
    limits = table[["id", "low", "high"]].astype({"id": object}).merge(ranges, "left", "id")
    verdicts = [verdict([(low, high)], *agrees) for _, low, high, *agrees in limits.to_numpy()]
    return table.assign(verdict=verdicts)


def choices_in(table: pd.DataFrame) -> list[str]:
    """The columns that hold choices."""
    return [name for name in table if name not in _NO_CHOICE]


def summarise(table: pd.DataFrame) -> pd.DataFrame:
    """The columns SUMMARY for each `id` of `judge_each`. A row of it is a combination.

    A choice's pull is the mean range of the figure while only that choice changes. A claim
    depends on choices when, in one data set, it holds under some and fails under others.
    """
    summary = {}
    for claim, rows in table.groupby("id", sort=False):
        varied = [name for name in choices_in(rows) if rows[name].nunique() > 1]
        pulls = pd.Series({name: _pull(rows, name, varied) for name in varied}, dtype=float)
        counts = rows["verdict"].value_counts()
        summary[claim] = (
            len(rows),
            counts.get(HOLDS, 0),
            counts.get(FAILS, 0),
            pulls.idxmax() if pulls.max() > 0 else None,
            any({HOLDS, FAILS} <= set(own) for _, own in rows.groupby("data")["verdict"]),
        )
    return pd.DataFrame.from_dict(summary, "index", columns=SUMMARY).rename_axis("id")


def in_words(summary: pd.Series) -> str:
    """One claim's row of `summarise`."""
    count, holds, fails, mover, _ = summary[SUMMARY]
    moved = "" if pd.isna(mover) else f"; {mover} moves it most"
    unclear = f", and {rest:.0f} cannot tell" if (rest := count - holds - fails) else ""
    counted = f"it holds in {holds:.0f} and fails in {fails:.0f}{unclear}"
    return f"Of {count:.0f} combinations of choices and data, {counted}{moved}."


def _pull(rows: pd.DataFrame, name: str, varied: list[str]) -> float:
    others = ["data", *(other for other in varied if other != name)]
    values = rows.groupby(others, dropna=False)["value"]
    return (values.max() - values.min())[values.size() > 1].mean()


def _text(value: object) -> str:
    return "none" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
