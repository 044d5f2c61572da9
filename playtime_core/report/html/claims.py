"""The papers' claims at a glance, each with its detail folded behind it."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from markupsafe import Markup

from playtime_core.report import choices
from playtime_core.report.chapters import Origin
from playtime_core.report.html.finished import data_of
from playtime_core.report.html.records import Records
from playtime_core.report.html.rendering import TEMPLATES
from playtime_core.report.verdicts import CLAUSES, UNTESTED
from playtime_core.words import listing

Terms = Mapping[str, str]


def claims(judged: pd.DataFrame, records: Records, terms: Terms, *, origin: Origin) -> Markup:
    """From the judged claims. Only on public data are the papers' lists open from the start.

    `terms` has an explanation for each pattern. It is given above a paper's claims if they use the
    term, and else in the detail that does.
    """
    papers = [
        _paper(str(name), table, records, terms, origin)
        for name, table in judged.groupby("paper", sort=False)
    ]
    return Markup(TEMPLATES.get_template("claims.html.j2").render(papers=papers, origin=origin))


def _paper(
    name: str, table: pd.DataFrame, records: Records, terms: Terms, origin: Origin
) -> dict[str, Any]:
    each = [rows for _, rows in table.groupby(["study", "id"], sort=False)]
    each.sort(key=lambda rows: list(CLAUSES).index(rows["verdict"].iloc[0]))
    above = _explained(table.loc[table["verdict"] != UNTESTED, "claim"], terms)
    tested = []
    untested: dict[str, list[pd.Series]] = {}
    for rows in each:
        claim = rows.iloc[0]
        if claim["verdict"] == UNTESTED:
            reasons = _told_once(rows["reason"], records).dropna().unique()
            untested.setdefault("" if origin == "simulated" else " ".join(reasons), []).append(
                claim
            )
            continue
        figures = _figures(rows.assign(reason=_told_once(rows["reason"], records)))
        used = _explained([claim["published"], claim["measure"], *rows["data"]], terms)
        links = [records.link(one, claim=claim["id"]) for one in _evidence(rows)]
        tested.append(
            claim.to_dict()
            | {"figures": figures, "terms": [one for one in used if one not in above]}
            | {"links": [link for link in links if link.markup]}
        )
    others = [one for one in _explained(table["claim"], terms) if one not in above]
    return {
        "name": name,
        "verdicts": [rows["verdict"].iloc[0] for rows in each],
        "tally": tally(table),
        "terms": above,
        "tested": tested,
        "untested": untested,
        "untested_terms": others,
    }


def _told_once(reasons: pd.Series, records: Records) -> pd.Series:
    return reasons.map(records.told_once, na_action="ignore")


def _evidence(rows: pd.DataFrame) -> list[str]:
    return list(rows["evidence"].dropna().unique())


def _explained(texts: Iterable[object], terms: Terms) -> list[str]:
    text = " ".join(map(str, texts))
    return [words for pattern, words in terms.items() if re.search(pattern, text, re.IGNORECASE)]


def _figures(found: pd.DataFrame) -> Markup:
    """One claim's figures, the range that would agree, and any caveats."""
    claim, measured = found.iloc[0], found[found["reason"].isna()]
    lines = []
    for row in measured.to_dict("records"):
        value, low, high = (format(row[key], claim["format"]) for key in ("value", "low", "high"))
        interval = "" if low == high else f" ({low} to {high})"
        lines.append(
            Markup('<div class="ours"><b>{}</b>{}{}</div>').format(value, interval, data_of(row))
        )
    notes = [f"{claim['measure']}; agrees {_range(claim)}."] if lines else []
    by_sample = measured.dropna(subset="sample_verdict").drop_duplicates("sample")
    for sample, verdict in by_sample[["sample", "sample_verdict"]].to_numpy():
        notes.append(f"Among the {sample} it {CLAUSES[verdict][0]}.")
    notes += _caveats(measured)
    if claim.get("combinations", 0) > 0:
        notes.append(choices.in_words(claim))
    for reason, alike in found.groupby("reason", sort=False):
        notes.append(
            f"{', '.join(alike['data'])}: {reason}" if len(alike) < len(found) else str(reason)
        )
    small = [Markup("<small>{}</small>").format(note[0].upper() + note[1:]) for note in notes]
    return Markup("").join(lines + small)


def _caveats(measured: pd.DataFrame) -> list[str]:
    """Each once. One that is of a single sample, among several, names it."""
    told = measured[measured["caveat"].fillna("") != ""]
    notes = []
    for caveat, rows in told.groupby("caveat", sort=False):
        is_of_one = rows["sample"].nunique() == 1 and measured["sample"].nunique() > 1
        notes.append(f"{rows['sample'].iloc[0]}: {caveat}" if is_of_one else str(caveat))
    return notes


def _range(claim: pd.Series) -> str:
    low, high = (format(claim[key], claim["format"]) for key in ("agrees_from", "agrees_to"))
    if pd.isna(claim["agrees_to"]):
        return f"at {low} or more"
    return f"at {high} or less" if pd.isna(claim["agrees_from"]) else f"from {low} to {high}"


def tally(judged: pd.DataFrame) -> str:
    """How many claims met each verdict, as a clause."""
    judged = judged.drop_duplicates("id")
    counts = judged["verdict"].value_counts()
    parts = [
        f"{counts[one]} {CLAUSES[one][int(counts[one] > 1)]}" for one in CLAUSES if one in counts
    ]
    text = listing(parts)
    turning = judged.get("depends_on_choices", pd.Series()).eq(True).sum()
    return f"{text}; other reasonable choices can turn {turning} either way" if turning else text
