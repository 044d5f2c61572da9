"""The papers' claims, and the one rule that judges them."""

import math
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from playtime_core.stats import benjamini_hochberg

HOLDS, IN_PART, FAILS = "holds", "holds in part", "does not hold"
MIXED, FAILS_IN_PART = "mixed", "fails in part"
INCONCLUSIVE, UNTESTED = "inconclusive", "cannot be tested on this data"
# Every verdict in the order of reading, and how to say it of one claim and of several.
CLAUSES = {
    HOLDS: ("holds", "hold"),
    IN_PART: ("holds in part", "hold in part"),
    MIXED: ("is mixed", "are mixed"),
    FAILS_IN_PART: ("fails in part", "fail in part"),
    FAILS: ("does not hold", "do not hold"),
    INCONCLUSIVE: ("is inconclusive", "are inconclusive"),
    UNTESTED: (UNTESTED, UNTESTED),
}
_TOO_LITTLE = "Too little data to compute it."
_COLUMNS = [
    "study", "id", "claim", "published", "measure", "agrees_from", "agrees_to", "data", "value",
    "low", "high", "verdict", "too_close_to_call", "reason", "evidence", "format", "caveat",
    "paper", "sample", "sample_verdict",
]  # fmt: skip
FIGURES = ["value", "low", "high"]
# By the id of a claim: our figure, with its 95 % interval if it has one, or why there is none.
Findings = Mapping[str, Iterable[float] | float | str]


def as_figures(found: Iterable[float] | float) -> dict[str, float]:
    three = found if isinstance(found, Iterable) else [found] * 3
    return dict(zip(FIGURES, map(float, three), strict=True))


def verdict(intervals: Sequence[tuple[float, float]], agrees_from: float, agrees_to: float) -> str:
    """Judge a claim by our intervals, one for each data set or reading.

    An interval agrees with the paper if it lies inside the range, disagrees if it lies outside, and
    is unclear if it reaches an edge, so that a tie wins nothing. Agreement and disagreement count
    alike. A bound that is NaN does not limit the range.
    """
    if not intervals:
        return UNTESTED
    if math.isnan(agrees_from) and math.isnan(agrees_to):
        raise ValueError("A claim that is measured needs a range, or it could not fail.")
    limits = [(round(low, 9), round(high, 9)) for low, high in intervals]
    inside = [not (low <= agrees_from or high >= agrees_to) for low, high in limits]
    outside = [high < agrees_from or low > agrees_to for low, high in limits]
    if any(inside) and any(outside):
        return MIXED
    if any(inside):
        return HOLDS if all(inside) else IN_PART
    if any(outside):
        return FAILS if all(outside) else FAILS_IN_PART
    return INCONCLUSIVE


def across_games(claims: pd.DataFrame, found: pd.DataFrame, alike: Sequence[str]) -> pd.DataFrame:
    """Do to the pages' figures what no one game's page can, as the claims' `across_games` asks.

    That is to refuse a claim on one game alone, or to allow for the number of games that were
    tested. Rows that are `alike` in these columns are one test of several games.
    """
    rules = found["id"].map(
        claims.reindex(columns=["id", "across_games"]).set_index("id").squeeze(1)
    )
    found, measured = found.copy(), found["value"].notna()
    games = found["data"].where(measured).groupby(found["id"]).transform("nunique")
    alone = measured & (rules == "two or more") & (games == 1)
    found["reason"] = found["reason"].astype(object).mask(alone, "It takes two games or more.")
    found.loc[alone, FIGURES] = math.nan
    tests = found[measured & (rules == "q-value")].groupby(["id", *alike], dropna=False)["value"]
    for _, p_values in tests:
        found.loc[p_values.index, FIGURES] = benjamini_hochberg(p_values).repeat(3).reshape(-1, 3)
    return found


def judge(claims: pd.DataFrame, found: pd.DataFrame, *, simulated: bool) -> pd.DataFrame:
    """A row for each of the published `claims` and data set: their figure, ours, and the verdict.

    `found` has an `id`, and FIGURES or a `reason`. A figure that is NaN is no evidence either way.
    The `verdict` is on all of a claim's rows, and `sample_verdict` on those of one `sample`.
    """
    table = claims.reset_index(names="place").merge(found, "left", "id", suffixes=("_of", ""))
    table = table.sort_values("place", kind="stable", ignore_index=True)
    blank = table[FIGURES].isna().any(axis=1)
    why = table["data"].notna().map({True: _TOO_LITTLE, False: "No page of this run measured it."})
    table["reason"] = table["reason"].astype(object)
    table.loc[blank & table["reason"].isna(), "reason"] = why
    table.loc[blank, FIGURES] = math.nan
    table[["evidence", "caveat"]] = table[["evidence", "caveat"]].astype(object).mask(blank, axis=0)

    def verdict_on(rows: pd.DataFrame) -> str:
        intervals = [] if simulated else rows[["low", "high"]].dropna().itertuples(index=False)
        return verdict(list(intervals), *rows[["agrees_from", "agrees_to"]].iloc[0])

    table["verdict"] = table["id"].map(
        {name: verdict_on(rows) for name, rows in table.groupby("id")}
    )
    table = table.reindex(columns=table.columns.union(["sample"], sort=False))
    table["sample_verdict"] = None
    for (_, sample), rows in table.groupby(["id", "sample"]):
        if sample:
            table.loc[rows.index, "sample_verdict"] = verdict_on(rows)
    return table.assign(too_close_to_call=table["verdict"] == INCONCLUSIVE).reindex(
        columns=_COLUMNS
    )
