"""The papers' claims, and the one rule that judges them."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import pandas as pd

from playtime_core.report.outline import Study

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


class Finding(NamedTuple):
    """Our figure for a published claim, its 95 % interval, the exhibit, and any caveat."""

    claim: str
    data: str
    value: float
    low: float
    high: float
    evidence: str
    caveat: str = ""

    @classmethod
    def of(
        cls, claim: str, interval: Iterable[float], *, data: str, evidence: str, caveat: str = ""
    ) -> "Finding":
        """From any (value, low, high)."""
        value, low, high = map(float, interval)
        return cls(claim, data, value, low, high, evidence, caveat)


class Untestable(NamedTuple):
    """Why this data cannot test a published claim."""

    claim: str
    data: str
    reason: str


class Recovered(NamedTuple):
    """How much of a simulator's planted truth was found."""

    what: str
    planted: str
    found: str
    evidence: str


Findings = list[Finding | Untestable]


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


def judge(study: Study, findings: Sequence[dict[str, Any]], *, simulated: bool) -> pd.DataFrame:
    """A row for each claim and data set: the published figure, ours, and the claim's verdict.

    A claim that has been `replaced_by` a better measure stands in for it if a page recorded it.
    """
    claims = study.published("claims")
    claims = claims.set_index("id") if len(claims) else claims
    if unknown := {finding["claim"] for finding in findings}.difference(claims.index):
        raise KeyError(f"The {study.name} study has no claim called {sorted(unknown)}")
    for old, new in claims.get("replaced_by", pd.Series()).dropna().items():
        claims = claims.drop(new if any(one["claim"] == old for one in findings) else old)
    rows = []
    for name, claim in claims.iterrows():
        ours = [_checked(finding) for finding in findings if finding["claim"] == name]
        intervals = [(found["low"], found["high"]) for found in ours if "reason" not in found]
        outcome = verdict([] if simulated else intervals, claim["agrees_from"], claim["agrees_to"])
        judged = {"verdict": outcome, "too_close_to_call": outcome == INCONCLUSIVE}
        rows += [
            {"paper": study.name}
            | found
            | claim.to_dict()
            | {"study": study.name, "id": name}
            | judged
            for found in ours or [{"reason": "No page of this run measured it."}]
        ]
    columns = ["study", "id", "claim", "published", "measure", "agrees_from", "agrees_to", "data"]
    columns += ["value", "low", "high", "verdict", "too_close_to_call", "reason", "evidence"]
    columns += ["format", "caveat", "paper"]
    return pd.DataFrame(rows, columns=columns)


def _checked(finding: dict[str, Any]) -> dict[str, Any]:
    """A figure that could not be computed is no evidence either way."""
    if "reason" in finding or not any(math.isnan(finding[key]) for key in ("value", "low", "high")):
        return finding
    return {"data": finding["data"], "reason": "Too little data to compute it."}
