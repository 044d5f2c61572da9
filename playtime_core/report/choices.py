"""A claim under every combination of a study's reasonable choices."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import pandas as pd

from playtime_core.report.outline import Study
from playtime_core.report.verdicts import FAILS, HOLDS, Finding, Untestable, verdict

_FIGURES = ["value", "low", "high"]
_NO_CHOICE = ["study", "id", "data", *_FIGURES, "verdict"]
SUMMARY = ["combinations", "holds_in", "fails_in", "moved_most_by", "depends_on_choices"]


class Choice(NamedTuple):
    """What an analyst could as well have chosen, and why. The report's own value comes first."""

    values: Sequence[Any]
    reason: str


Choices = Mapping[str, Choice]


def combinations(choices: Choices, *names: str) -> Iterator[dict[str, Any]]:
    """Every way to make the choices of these names."""
    for values in product(*(dict.fromkeys(choices[name].values) for name in names)):
        yield dict(zip(names, values, strict=True))


def declared(choices: Choices) -> pd.DataFrame:
    """A row for each choice."""
    return pd.DataFrame(
        {"choice": name, "values": ", ".join(dict.fromkeys(map(_text, values))), "reason": reason}
        for name, (values, reason) in choices.items()
    )


def under(made: Mapping[str, Any], findings: Iterable[Finding | Untestable]) -> list[dict]:
    """Rows for `judge_each`, from what was found with these choices `made`."""
    chosen = {name: _text(value) for name, value in made.items()}
    measured = (one for one in findings if isinstance(one, Finding))
    return [
        {"id": one.claim, "data": one.data, **chosen}
        | {name: getattr(one, name) for name in _FIGURES}
        for one in measured
    ]


def judge_each(study: Study, rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """Give each row that has its figures a verdict. A choice that plays no part is blank."""
    table = pd.DataFrame(list(rows))
    table = table.reindex(columns=["id", "data", *choices_in(table), *_FIGURES])
    table = table.dropna(subset=_FIGURES).reset_index(drop=True)
    ranges = study.published("claims").reindex(columns=["id", "agrees_from", "agrees_to"])
    limits = table[["id", "low", "high"]].astype({"id": object})
    limits = limits.merge(ranges.astype({"id": object}), "left", "id")
    verdicts = [verdict([(low, high)], *agrees) for _, low, high, *agrees in limits.to_numpy()]
    return table.assign(verdict=verdicts)


def headlines(
    study: Study, table: pd.DataFrame, ids: Iterable[str]
) -> Iterator[tuple[pd.Series, pd.DataFrame]]:
    """Each of these claims that was measured, and its rows of `judge_each`."""
    claims = study.published("claims").set_index("id")
    for name in ids:
        if len(rows := table[table["id"] == name]):
            yield claims.loc[name], rows.dropna(axis="columns", how="all")


def caption(claim: pd.Series) -> str:
    """For the specification curve of one of `headlines`."""
    measure = claim["measure"][0].upper() + claim["measure"][1:]
    return f"{measure}. The marks under a point show its choices, and any line its 95% interval."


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
    return f"Of {count:.0f} combinations {counted}{moved}."


def _pull(rows: pd.DataFrame, name: str, varied: list[str]) -> float:
    others = ["data", *(other for other in varied if other != name)]
    values = rows.groupby(others, dropna=False)["value"]
    return (values.max() - values.min())[values.size() > 1].mean()


def _text(value: object) -> str:
    return "none" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
