"""What the overview says, gathered from the records that the other pages wrote."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from markupsafe import Markup

from playtime_core.report import claims
from playtime_core.report.contents import CHAPTERS, STUDIES, Chapter


@dataclass(frozen=True)
class Records:
    """The pages' answers, exhibits, findings and recovered truths."""

    pages: dict[Chapter, dict[str, Any]]

    @classmethod
    def read(cls, folder: Path | None) -> "Records":
        """Read the records of the pages that have been exported to `folder`."""
        chapters = [chapter for chapter in CHAPTERS.values() if folder and chapter.study]
        paths = {c: Path(str(folder), "notebooks", "records", f"{c.stem}.json") for c in chapters}
        return cls({c: json.loads(path.read_bytes()) for c, path in paths.items() if path.exists()})

    @property
    def studies(self) -> list[str]:
        """The studies that ran."""
        return list(dict.fromkeys(str(chapter.study) for chapter in self.pages))

    def section(self, name: str, study: str | None = None) -> list[dict[str, Any]]:
        """The entries of one section on all pages. Their evidence becomes a link's address."""
        entries = []
        for chapter, record in self.pages.items():
            for entry in record[name].values() if study in (None, chapter.study) else ():
                exhibit = entry.get("evidence", entry.get("name"))
                link = {"evidence": f"{chapter.stem}.html#{exhibit}"} if exhibit else {}
                entries.append(entry | link | {"study": chapter.study})
        return entries

    def link(self, address: str) -> Markup:
        """A link to an exhibit, under its number."""
        labels = {entry["evidence"]: entry["label"] for entry in self.section("exhibits")}
        return Markup('<a href="{}">{}</a>').format(address, labels[address].replace(" ", "\u00a0"))

    def headline(self, study: str) -> str:
        """The first sentence of the answer of each of a study's main pages."""
        pages = (self.pages[c] for c in self.pages if c.study == study and c.in_headline)
        return " ".join(re.split(r"(?<=\.)\s+(?=[A-Z])", page["answer"])[0] for page in pages)

    def answers(self, study: str) -> Markup:
        """Each page's answer, after a link to the page."""
        return Markup("").join(
            Markup('<p><a href="{}.html"><b>{} {}</b></a>. {}</p>').format(
                chapter.stem, chapter.number, chapter.title, record["answer"]
            )
            for chapter, record in self.pages.items()
            if chapter.study == study
        )


def verdict_table(judged: pd.DataFrame, records: Records, *, ours: str) -> pd.DataFrame:
    """One row for each claim, for reading. `ours` heads the column of this run's figures."""
    rows = []
    for _, found in judged.groupby(["study", "id"], sort=False):
        claim = found.iloc[0]
        verdict = Markup('<span class="verdict {}">{}</span><small>{}{}</small>').format(
            claim["verdict"].replace(" ", "-"),
            claim["verdict"],
            Markup("Too close to call<br>") if claim["too_close_to_call"] else "",
            Markup(", ").join(map(records.link, found["evidence"].dropna().unique())),
        )
        words = Markup("<small>{}</small>{}").format(STUDIES[claim["study"]], claim["claim"])
        rows.append((words, claim["published"], _figures(found), verdict))
    return pd.DataFrame(rows, columns=["claim", "published", ours, "verdict"])


def _figures(found: pd.DataFrame) -> Markup:
    claim, measured = found.iloc[0], found[found["reason"].isna()]
    lines = []
    for row in measured.to_dict("records"):
        value, low, high = (format(row[key], claim["format"]) for key in ("value", "low", "high"))
        interval = "" if low == high else f" ({low} to {high})"
        lines.append(
            Markup('<div class="ours"><b>{}</b>{}, {}</div>').format(value, interval, row["data"])
        )
    notes = [f"{claim['measure']}; agrees {_range(claim)}."] if lines else []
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
            list(STUDIES).index(entry["study"]),
            re.sub(r"\d+", lambda number: number[0].zfill(3), entry["paper"].replace("s.", ".")),
        )
    )
    return pd.DataFrame(exhibits, columns=["study", "paper", "caption", "evidence"])


def tally(judged: pd.DataFrame) -> str:
    """How many claims met each verdict, as a clause."""
    judged = judged.drop_duplicates("id")
    counts, close = judged["verdict"].value_counts(), judged["too_close_to_call"].sum()
    plural = {claims.HOLDS: "hold", claims.IN_PART: "hold in part", claims.FAILS: "do not hold"}
    parts = [
        f"{counts[verdict]} {verdict if counts[verdict] == 1 else plural.get(verdict, verdict)}"
        + (f" ({close} too close to call)" if verdict == claims.IN_PART and close else "")
        for verdict in (*plural, claims.UNTESTED)
        if verdict in counts
    ]
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
