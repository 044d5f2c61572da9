"""The records that the pages wrote for the overview, and its links to those pages."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from markupsafe import Markup

from playtime_core.report.chapters import OVERVIEW, Chapter
from playtime_core.report.locations import in_report, link_to
from playtime_core.report.markup import Html
from playtime_core.report.outline import Outline
from playtime_core.words import listing

RECORDS = "notebooks/records/*.json"
_TOLD = "The reason is given with the findings."


class Records:
    """The record of each of the `pages` that have exported to `folder`."""

    def __init__(self, outline: Outline, folder: Path | None) -> None:
        self.folder = folder or Path()
        self.first_page = outline.first_page
        self.pages = read_records(outline, folder.glob(RECORDS) if folder else [])

    def section(self, name: str) -> list[dict[str, Any]]:
        """The entries of one section on all pages. Their evidence becomes a link's address."""
        return [
            entry
            | {"study": page.study, "game": page.game, "evidence": self._address(page, entry)}
            | {"page": page.stem, "sample": page.sample, "edited": record.get("edited", [])}
            for page, record in self.pages.items()
            for entry in record.get(name, {}).values()
        ]

    def link(self, address: str, *, claim: str | None = None) -> Html:
        """A link to an exhibit under its number. Where no pages are made, it leads to the table."""
        file, _, name = address.partition("#")
        for page, record in self.pages.items():
            if file == f"{page.stem}.html" and name in record["exhibits"]:
                label = record["exhibits"][name]["label"].replace(" ", "\u00a0")
                anchor = anchor_of(claim, name) if claim else name
                target = (file, f"#{anchor}") if in_report() else (f"tables/{name}.csv", "")
                return Html(self._anchor(page.named(label, self.pages), *target))
        return Html(Markup())

    def link_to_file(self, text: str, file: str) -> Markup:
        """Nothing, unless a page exported that file."""
        return (
            self._anchor(text, file) if self.pages and (self.folder / file).is_file() else Markup()
        )

    def stops(self) -> list[tuple[Markup, str]]:
        """Links to the pages that ended early, and why. No sentence comes twice."""
        alike: dict[tuple[str, ...], list[Markup]] = {}
        for chapter, record in self.pages.items():
            if record.get("stopped"):
                alike.setdefault(tuple(record["sentences"]), []).append(self._link_to_page(chapter))
        found: list[tuple[Markup, str]] = []
        told: list[str] = []
        for sentences, links in alike.items():
            found.append((Markup(" ").join(links), _without(sentences, told)))
            told += sentences
        return found

    def told_once(self, text: str) -> str:
        """The text or, if it is a page's answer, that with a pointer for what `stops` has said."""
        records = self.pages.values()
        told = [one for record in records if record.get("stopped") for one in record["sentences"]]
        answers = {record["answer"]: record["sentences"] for record in records}
        return _without(answers.get(text, [text]), told)

    def answers(self) -> Markup:
        """Each page's answer after a link to the page, less what `stops` has said."""
        each = Markup("<p><b>{}</b> {}</p>").format
        return Markup("").join(
            each(self._link_to_page(page), self.told_once(record["answer"]))
            for page, record in self.pages.items()
        )

    def shared_doubts(self) -> Markup:
        """Those on the findings of several pages, such as whom they are of, with those pages."""
        pages: dict[str, dict[str, None]] = {}
        for page, record in self.pages.items():
            for finding in record["headlines"].values():
                for doubt in finding.get("doubts", []):
                    pages.setdefault(doubt, {})[page.number.rstrip(".")] = None
        each = Markup('<p class="warning">On {}: {}</p>').format
        return Markup("").join(
            each(listing(numbers), doubt) for doubt, numbers in pages.items() if len(numbers) > 1
        )

    def _address(self, own: Chapter, entry: dict[str, Any]) -> str | None:
        """Of the exhibit that an entry names: on its own page, or else on the first that has it."""
        name = entry.get("evidence", entry.get("name"))
        showing = (page for page in (own, *self.pages) if name in self.pages[page]["exhibits"])
        return next((f"{page.stem}.html#{name}" for page in showing), None)

    def _link_to_page(self, page: Chapter) -> Markup:
        title = page.named(f"{page.number} {page.title}", self.pages)
        return self._anchor(title, f"{page.stem}.html")

    def _anchor(self, text: str, file: str, fragment: str = "") -> Markup:
        """A link, or the bare text if the file is not there. A report makes its pages last."""
        if not (in_report() or (self.folder / file).exists()):
            return Markup("{}").format(text)
        address = link_to(self.folder, file, OVERVIEW) + fragment
        return Markup('<a href="{}">{}</a>').format(address, text)


def anchor_of(claim: str, exhibit: str) -> str:
    """Where on its page a claim's link lands."""
    return f"{exhibit}--{claim}"


def new_record(page: Chapter, origin: str | None) -> dict[str, Any]:
    """That of a page which has yet to say anything. A plain notebook's data has no known origin."""
    about = {"chapter": asdict(page), "game": page.game, "origin": origin}
    sections: dict[str, Any] = {part: {} for part in ("exhibits", "findings", "headlines", "truth")}
    return about | {"answer": "", "sentences": []} | sections


def read_records(outline: Outline, paths: Iterable[Path]) -> dict[Chapter, dict[str, Any]]:
    """These records by their pages, in the report's order. The overview's is left out.

    One of an earlier release does not describe its page, which is then ours of that name.
    """
    found = {}
    for path in paths:
        record = json.loads(path.read_bytes())
        record.setdefault("sentences", [record["answer"]])
        if "chapter" in record:
            found[Chapter.from_json(record["chapter"])] = record
        else:
            pages = (replace(one, game=record.get("game", "")) for one in outline.chapters.values())
            found |= {page: record for page in pages if page.stem == path.stem}
    return {page: found[page] for page in sorted(found, key=outline.order_of) if page.study}


def _without(sentences: Sequence[str], told: Sequence[str]) -> str:
    new = [sentence for sentence in sentences if sentence not in told]
    return " ".join(sentences if len(new) == len(sentences) else [*new, _TOLD])
