"""What the overview says, gathered from the records that the other pages wrote."""

import io
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from markupsafe import Markup

from playtime_core.report.evidence import anchor_of
from playtime_core.report.locations import in_report, link_to
from playtime_core.report.outline import OVERVIEW, Chapter, Outline
from playtime_core.report.tables import Html, read_csv

_SENTENCE_END = re.compile(r"(?<=\.)\s+(?=[A-Z])")
_TOLD = "The reason is given above."


@dataclass(frozen=True)
class Records:
    """The pages' answers, exhibits, findings and recovered truths, as exported to `folder`."""

    pages: dict[Chapter, dict[str, Any]]
    folder: Path = Path()

    @classmethod
    def of(cls, outline: Outline, folder: Path | None) -> "Records":
        """Read the records of the pages that have run."""
        if folder is None:
            return cls({})
        paths = {c: folder / c.record for c in outline.chapters.values() if c.study}
        found = {c: json.loads(path.read_bytes()) for c, path in paths.items() if path.exists()}
        return cls(found, folder)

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

    def choices(self) -> pd.DataFrame:
        """The claims under other choices, from the pages that judged them so."""
        figures = dict.fromkeys(["value", "low", "high"], float)
        tables = [
            pd.read_csv(io.StringIO("\n".join(lines)), dtype=str).assign(study=chapter.study)
            for chapter, record in self.pages.items()
            if (lines := record.get("choices"))
        ]
        table = pd.concat(
            [pd.DataFrame(columns=["study", "id", "data"]), *tables], ignore_index=True
        )
        last = [*figures, "verdict"]
        return table.reindex(columns=[*table.columns.drop(last, "ignore"), *last]).astype(figures)

    def table(self, name: str, *columns: str) -> pd.DataFrame:
        """An exhibit's table. It has no rows if no page exported it with these columns."""
        path = self.folder / "tables" / f"{name}.csv"
        if self._showing(name) and path.is_file():
            table = read_csv(path, text=["game", "group", "outcome"])
            if set(columns) <= set(table):
                return table
        return pd.DataFrame(columns=list(columns))

    def link(self, address: str, *, claim: str | None = None) -> Html:
        """A link to an exhibit under its number. Where no pages are made, it leads to the table."""
        labels = {entry["evidence"]: entry["label"] for entry in self.section("exhibits")}
        if address not in labels:
            return Html(Markup())
        page, _, name = address.partition("#")
        label = labels[address].replace(" ", "\u00a0")
        anchor = anchor_of(claim, name) if claim else name
        target = (page, f"#{anchor}") if in_report() else (f"tables/{name}.csv", "")
        return Html(self._anchor(label, *target))

    def link_to_exhibit(self, name: str) -> Markup:
        """The same by the exhibit's name alone."""
        chapter = self._showing(name)
        return self.link(f"{chapter.stem}.html#{name}").markup if chapter else Markup()

    def link_to_file(self, text: str, file: str) -> Markup:
        """Nothing, unless a page exported that file."""
        return (
            self._anchor(text, file) if self.pages and (self.folder / file).is_file() else Markup()
        )

    def stops(self) -> list[tuple[Markup, str]]:
        """Links to the pages that ended early, and why. No sentence comes twice."""
        alike: dict[str, list[Markup]] = {}
        for chapter, record in self.pages.items():
            if record.get("stopped"):
                alike.setdefault(record["answer"], []).append(self._link_to_page(chapter))
        found: list[tuple[Markup, str]] = []
        for why, links in alike.items():
            found.append((Markup(", ").join(links), _without(why, [told for _, told in found])))
        return found

    def told_once(self, text: str) -> str:
        """The text, with a pointer in place of what `stops` has said."""
        return _without(text, [one["answer"] for one in self.pages.values() if one.get("stopped")])

    def headline(self, study: str) -> str:
        """The first sentence of the answer of each of a study's main pages that ran to its end."""
        pages = [self.pages[c] for c in self.pages if c.study == study and c.in_headline]
        pages = [page for page in pages if not page.get("stopped")] or pages[:1]
        return " ".join(_SENTENCE_END.split(page["answer"])[0] for page in pages)

    def answers(self, study: str | None = None, *, once: bool = False) -> Markup:
        """Each page's answer, after a link to the page. With `once`, as `told_once` gives it."""
        return Markup("").join(
            Markup("<p><b>{}</b>. {}</p>").format(
                self._link_to_page(chapter),
                self.told_once(record["answer"]) if once else record["answer"],
            )
            for chapter, record in self.pages.items()
            if study in (None, chapter.study)
        )

    def _showing(self, name: str) -> Chapter | None:
        return next((c for c, record in self.pages.items() if name in record["exhibits"]), None)

    def _link_to_page(self, chapter: Chapter) -> Markup:
        return self._anchor(f"{chapter.number} {chapter.title}", f"{chapter.stem}.html")

    def _anchor(self, text: str, file: str, fragment: str = "") -> Markup:
        """A link, or the bare text if the file is not there. A report makes its pages last."""
        if not (in_report() or (self.folder / file).exists()):
            return Markup("{}").format(text)
        address = link_to(self.folder, file, OVERVIEW) + fragment
        return Markup('<a href="{}">{}</a>').format(address, text)


def _without(text: str, told: list[str]) -> str:
    old = {sentence for one in told for sentence in _SENTENCE_END.split(one)}
    sentences = _SENTENCE_END.split(text)
    new = [sentence for sentence in sentences if sentence not in old]
    return text if new == sentences else " ".join([*new, _TOLD])
