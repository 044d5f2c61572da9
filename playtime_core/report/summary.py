"""The overview's steps, sentences and captions."""

import re
from collections.abc import Iterable

import pandas as pd
from markupsafe import Markup

from playtime_core.report import choices
from playtime_core.report.exhibits import Exhibit
from playtime_core.report.outline import Origin, Study
from playtime_core.report.records import Records
from playtime_core.report.tables import Html
from playtime_core.report.verdicts import CLAUSES, UNTESTED, judge

EXHIBITS = {
    "recovery": Exhibit(
        "What the simulators planted, and what the methods found.",
        columns=["what", "planted", "found", "evidence"],
        rows=100,
    ),
    "claims": Exhibit("Every claim with its figures:"),
    "choices": Exhibit("Each claim under each combination of choices that was run:"),
    "paper_map": Exhibit(
        "Where each figure and table of the papers has its counterpart.",
        columns=["study", "paper", "ours", "caption"],
        rows=100,
    ),
    "departures": Exhibit(
        "Our departures, and the reason for each.",
        columns=["topic", "paper", "ours", "reason"],
        rows=100,
    ),
}


def judge_claims(studies: Iterable[Study], records: Records, *, origin: Origin) -> pd.DataFrame:
    """Every claim of these studies, with the pages' figures, its verdict, and its other choices."""
    judged = [
        judge(study, records.section("findings", study.name), simulated=origin == "simulated")
        for study in studies
    ]
    table = pd.concat([table for table in judged if len(table)] or judged, ignore_index=True)
    others = records.choices()
    return table.join(choices.summarise(others[:0] if origin == "simulated" else others), on="id")


def under_choices(studies: Iterable[Study], records: Records, *, origin: Origin) -> pd.DataFrame:
    """A row for each claim, data set and combination of choices. A simulation judges none.

    Without all_choices there is one combination: what the pages themselves found.
    """
    table = records.choices()
    if table.empty:
        own = {
            study.name: choices.judge_each(
                study,
                (one | {"id": one["claim"]} for one in records.section("findings", study.name)),
            )
            for study in studies
        }
        table = pd.concat(own, names=["study"]).reset_index("study")[list(table)]
    return table.assign(verdict=UNTESTED) if origin == "simulated" else table


def answer(records: Records, *, origin: Origin) -> str:
    """The report's opening: whose data this is, and what follows."""
    if not records.pages:
        return (
            "No study has been exported yet. Run `playtime report`, or set PLAYTIME_OUT to a "
            "folder before starting JupyterLab and run the other notebooks first."
        )
    if origin == "simulated":
        return (
            "The players here are simulated, so this shows what the report looks like, and cannot "
            "say whether the papers hold. For real players, set the parameter source to public, or "
            "give your own files."
        )
    if origin == "own":
        return "These findings come from your own data. Each links to the page that works it out."
    return (
        "What public data on real players shows, and then how far the claims of published papers "
        "hold on it. Each finding links to the page that works it out."
    )


def recovery(records: Records) -> pd.DataFrame:
    """What the simulators planted, and what the pages found of it."""
    columns = ["study", "what", "planted", "found", "evidence"]
    return pd.DataFrame(records.section("truth"), columns=columns)


def on_claims(*, origin: Origin) -> str:
    """How to read the claims."""
    if origin == "simulated":
        return (
            "Simulated data can test none of them. How much of the planted truth the methods "
            "recover is under “What each page found”."
        )
    return (
        f"{'Your' if origin == 'own' else 'Our'} data is not the authors', so a difference does "
        "not prove them wrong. Inconclusive means too close to call; in part, that some "
        "results are; mixed, that they point both ways. Open a claim to see its figures; "
        "in brackets is the range that chance allows (a 95% interval)."
    )


def departures(studies: Iterable[Study]) -> pd.DataFrame:
    """Where these studies depart from their papers."""
    tables = {study.name: study.published("departures") for study in studies}
    stacked = pd.concat(tables, names=["study", None]).droplevel(1)
    return stacked.reindex(columns=["topic", "paper", "ours", "reason"])


def verdict_table(judged: pd.DataFrame, records: Records, *, ours: str) -> pd.DataFrame:
    """One row for each claim, for reading. `ours` heads the column of this run's figures."""
    rows = []
    for _, found in judged.groupby(["study", "id"], sort=False):
        claim = found.iloc[0]
        verdict = Markup('<span class="verdict {}">{}</span><small>{}{}</small>').format(
            claim["verdict"].replace(" ", "-"),
            claim["verdict"],
            Markup("Depends on choices<br>") if claim.get("depends_on_choices") is True else "",
            Markup(", ").join(map(records.link, found["evidence"].dropna().unique())),
        )
        words = Markup("<small>{}</small>{}").format(claim["paper"].capitalize(), claim["claim"])
        rows.append((Html(words), claim["published"], Html(figures_of(found)), Html(verdict)))
    return pd.DataFrame(rows, columns=["claim", "published", ours, "verdict"])


def figures_of(found: pd.DataFrame) -> Markup:
    """One claim's figures, the range that would agree, and any caveats."""
    claim, measured = found.iloc[0], found[found["reason"].isna()]
    lines = []
    for row in measured.to_dict("records"):
        value, low, high = (format(row[key], claim["format"]) for key in ("value", "low", "high"))
        interval = "" if low == high else f" ({low} to {high})"
        lines.append(
            Markup('<div class="ours"><b>{}</b>{}, {}</div>').format(value, interval, row["data"])
        )
    notes = [f"{claim['measure']}; agrees {_range(claim)}."] if lines else []
    notes += list(measured["caveat"].replace("", None).dropna().unique())
    if claim.get("combinations", 0) > 0:
        notes.append(choices.in_words(claim))
    for reason, alike in found.groupby("reason", sort=False):
        notes.append(
            f"{', '.join(alike['data'])}: {reason}" if len(alike) < len(found) else str(reason)
        )
    small = [Markup("<small>{}</small>").format(note[0].upper() + note[1:]) for note in notes]
    return Markup("").join(lines + small)


def _range(claim: pd.Series) -> str:
    low, high = (format(claim[key], claim["format"]) for key in ("agrees_from", "agrees_to"))
    if pd.isna(claim["agrees_to"]):
        return f"at {low} or more"
    return f"at {high} or less" if pd.isna(claim["agrees_from"]) else f"from {low} to {high}"


def counterparts(records: Records) -> pd.DataFrame:
    """Our exhibits that stand for one of the papers', in the order of the papers' numbers."""
    exhibits = [entry for entry in records.section("exhibits") if entry["paper"]]
    exhibits.sort(
        key=lambda entry: (
            records.studies.index(entry["study"]),
            re.sub(r"\d+", lambda number: number[0].zfill(3), entry["paper"].replace("s.", ".")),
        )
    )
    return pd.DataFrame(exhibits, columns=["study", "paper", "caption", "evidence"])


def tally(judged: pd.DataFrame) -> str:
    """How many claims met each verdict, as a clause."""
    judged = judged.drop_duplicates("id")
    counts = judged["verdict"].value_counts()
    parts = [
        f"{counts[one]} {CLAUSES[one][int(counts[one] > 1)]}" for one in CLAUSES if one in counts
    ]
    text = " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
    turning = judged.get("depends_on_choices", pd.Series()).eq(True).sum()
    return f"{text}; other reasonable choices can turn {turning} either way" if turning else text
