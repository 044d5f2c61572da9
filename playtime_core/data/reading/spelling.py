"""Settle the decimal mark and the date order from all of the values, or ask."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from playtime_core.data.reading.account import Entry, Reason
from playtime_core.data.reading.layouts import Names, find_layout
from playtime_core.data.reading.scanning import Scanner, Table
from playtime_core.data.reading.source import Source
from playtime_core.data.reading.values import COMMA_NUMBER, POINT_NUMBER, SLASHED_DATE, Spelling
from playtime_core.errors import InputError

NUMBER_ROLES = ["playtime", "count", "counters", "progress"]

# What a value `x` is evidence for: one convention, "either", or nothing.
_DECIMAL_EVIDENCE = f"""CASE WHEN NOT regexp_matches(x, '[.,]') THEN NULL
    WHEN regexp_full_match(x, {COMMA_NUMBER})
    THEN if(regexp_full_match(x, {POINT_NUMBER}), 'either', ',')
    WHEN regexp_full_match(x, {POINT_NUMBER}) THEN '.' END"""
_FIRST, _SECOND = (f"TRY_CAST(regexp_extract(x, {SLASHED_DATE}, {i}) AS INT)" for i in (1, 2))
_DATE_EVIDENCE = f"""CASE WHEN {_FIRST} <= 12 AND {_SECOND} <= 12 THEN 'either'
    WHEN {_FIRST} <= 31 AND {_SECOND} <= 12 THEN 'dmy'
    WHEN {_FIRST} <= 12 AND {_SECOND} <= 31 THEN 'mdy' END"""


def scan_until_settled(
    scan: Callable[[Spelling], list[Entry]],
    scanner: Scanner,
    kind: str,
    named: Names,
    spelling: Spelling,
) -> tuple[Spelling, list[Entry]]:
    """Scan, and scan again if values turn up that need a convention. Most inputs have none."""
    while True:
        entries = scan(spelling)
        reasons = {reason for reason, _, _ in entries}
        if Reason.NEEDS_DATE_ORDER in reasons:
            evidence = _survey(scanner, kind, named, ["time"], _DATE_EVIDENCE)
            spelling = replace(spelling, date_order=_date_order(scanner.name, evidence))
        elif Reason.NEEDS_DECIMAL in reasons:
            evidence = _survey(scanner, kind, named, NUMBER_ROLES, _DECIMAL_EVIDENCE)
            spelling = replace(spelling, decimal=_decimal(scanner.name, evidence))
        else:
            return spelling, entries


def _survey(
    scanner: Scanner, kind: str, named: Names, roles: Sequence[str], evidence: str
) -> dict[str, str]:
    merge = "SELECT evidence, min(x) FROM parts GROUP BY evidence"
    scanner.scan(partial(_queries, kind, named, roles, evidence), [Table("spellings", merge)])
    return dict(scanner.space.db.execute("FROM spellings WHERE evidence IS NOT NULL").fetchall())


def _queries(
    kind: str, named: Names, roles: Sequence[str], evidence: str, source: Source
) -> tuple[str, dict[str, str]]:
    layout = find_layout(source, kind, named)
    texts = [one.sql for role in roles for one in layout.all(role) if one.type == "VARCHAR"]
    values = f"SELECT unnest([{', '.join(texts)}]::VARCHAR[]) AS x FROM {source.relation()}"
    summary = f"SELECT {evidence} AS evidence, min(x) AS x FROM rows GROUP BY ALL"
    return values, {"spellings": summary}


def _date_order(name: str, evidence: Mapping[str, str]) -> str:
    remedy = "Set date_order to dmy (day first) or mdy (month first)."
    if "dmy" in evidence and "mdy" in evidence:
        raise InputError(
            f"{name} has dates both day first ({evidence['dmy']!r}) and month first "
            f"({evidence['mdy']!r}). {remedy} Dates that do not fit will be set aside."
        )
    if set(evidence) == {"either"}:
        raise InputError(
            f"{name}: {evidence['either']!r} could be day first or month first. {remedy}"
        )
    return "mdy" if "mdy" in evidence else "dmy"


def _decimal(name: str, evidence: Mapping[str, str]) -> str:
    if "either" in evidence and ("." in evidence) == ("," in evidence):
        raise InputError(
            f"{name}: the mark in {evidence['either']!r} could set off decimals or thousands. "
            "Set decimal to '.' or ',', whichever the file uses for decimals."
        )
    return "," if "," in evidence else "."
