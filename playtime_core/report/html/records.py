"""The records that the pages wrote for the overview, and its links to those pages."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from markupsafe import Markup

from playtime_core.report.html.evidence import anchor_of
from playtime_core.report.locations import in_report, link_to
from playtime_core.report.outline import OVERVIEW, Chapter, Outline
from playtime_core.report.tables import Html

_SENTENCE_END = re.compile(r"(?<=\.)\s+(?=[A-Z])")
_TOLD = "The reason is given above."


class Records:
    """The record of each of the `pages` that have exported to `folder`."""

    def __init__(self, outline: Outline, folder: Path | None) -> None:
        self.folder = folder or Path()
        self.pages: dict[Chapter, dict[str, Any]] = {}
        for page in outline.pages:
            if folder and page.study and (folder / page.record).exists():
                record = json.loads((folder / page.record).read_bytes())
                self.pages[replace(page, game=record.get("game", ""))] = record

    def section(self, name: str) -> list[dict[str, Any]]:
        """The entries of one section on all pages. Their evidence becomes a link's address."""
        return [
            entry | {"study": page.study, "game": page.game, "evidence": self._address(page, entry)}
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

    def answers(self) -> Markup:
        """Each page's answer after a link to the page, less what `stops` has said."""
        each = Markup("<p><b>{}</b>. {}</p>").format
        return Markup("").join(
            each(self._link_to_page(page), self.told_once(record["answer"]))
            for page, record in self.pages.items()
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


def _without(text: str, told: list[str]) -> str:
    old = {sentence for one in told for sentence in _SENTENCE_END.split(one)}
    sentences = _SENTENCE_END.split(text)
    new = [sentence for sentence in sentences if sentence not in old]
    return text if new == sentences else " ".join([*new, _TOLD])
