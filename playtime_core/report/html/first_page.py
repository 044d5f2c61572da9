"""The first page of a report on the user's own data, as HTML and as a message to paste."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from markupsafe import Markup

from playtime_core.report.html.findings import GAMES, Finding, headlines, picture_of
from playtime_core.report.html.records import Records
from playtime_core.report.html.rendering import TEMPLATES
from playtime_core.report.outline import Study
from playtime_core.words import listing

MOST_LEADING = 3
LEADING, STANDING = "Look at first", "Where the game stands"
_MARKDOWN = re.compile(r"[\\`*\[\]<>#|~$@]|&(?=\S)|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


class Plot(NamedTuple):
    """Lines in a box 100 wide and 30 high, with zero at its foot, and the dates at its ends."""

    lines: list[list[str]]
    first: str
    last: str


@dataclass(frozen=True)
class FirstPage:
    """The findings by their weight.

    files: the names of the user's data.
    data: what the log covers. `asides` are its flaws that move no figure by enough to matter.
    notices: news that puts no players at stake, such as that nothing has changed.
    leading: the few with the most players at stake. A change comes before what has long been so.
    figures: findings that are shown only as their plots.
    others: the rest, under their headings.
    doubts: those that several findings share, which then carry their numbers as `marks`. The first
        `widespread` ones bear on several pages, such as whom the figures are of, and stand on top.
    """

    files: list[str]
    data: list[Finding]
    asides: list[str]
    notices: list[Finding]
    leading: list[Finding]
    figures: list[Finding]
    others: dict[str, list[Finding]]
    doubts: list[str]
    widespread: int
    plotted: list[dict[str, Any]]


def arrange(studies: Iterable[Study], records: Records) -> FirstPage:
    found = headlines(records)
    counts = Counter(doubt for finding in found for doubt in finding["doubts"])
    on_pages = {(doubt, finding["page"]) for finding in found for doubt in finding["doubts"]}
    pages = Counter(doubt for doubt, _ in on_pages)
    doubts = [doubt for doubt, count in counts.items() if count > 1]
    doubts.sort(key=lambda doubt: pages[doubt] == 1)
    found = [_with_marks(finding, doubts) for finding in found]
    at_stake = [finding for finding in found if finding["players"]]
    at_stake.sort(key=lambda finding: (finding["part"] != "news", -finding["players"]))
    leading = at_stake[:MOST_LEADING]

    parts: dict[str, list[Finding]] = {"data": [], "news": [], "figures": []}
    others: dict[str, list[Finding]] = {}
    questions = {study.name: study.question for study in studies}
    for finding in found:
        if finding["part"] in parts and not finding["players"]:
            parts[finding["part"]].append(finding)
        elif finding not in leading:
            heading = finding["heading"] or questions[finding["study"]]
            others.setdefault(heading, []).append(finding)
    asides = (text for finding in found for text in finding["asides"] if text not in counts)
    files = (name for record in records.pages.values() for name in record.get("files", []))
    return FirstPage(
        files=list(dict.fromkeys(files)),
        data=parts["data"],
        asides=list(dict.fromkeys(asides)),
        notices=parts["news"],
        leading=leading,
        figures=parts["figures"],
        others=others,
        doubts=doubts,
        widespread=sum(pages[doubt] > 1 for doubt in doubts),
        plotted=[
            bar | {"plot": _plot(bar["series"], bar["dates"]), "finding": finding}
            for finding in found
            for bar in finding["bars"]
            if bar["series"] and bar["value"] is not None
        ],
    )


def as_html(page: FirstPage, records: Records) -> Markup:
    return Markup(
        TEMPLATES.get_template("first_page.html.j2").render(
            page=page,
            leading=LEADING,
            standing=STANDING,
            link=records.link,
            file=records.link_to_file,
            picture=lambda finding: picture_of(finding, records),
            games=records.link_to_file("Look up a game", GAMES),
            stops=records.stops(),
        )
    )


def as_message(page: FirstPage, *, title: str | None) -> str:
    """In Markdown, for a reader who has nothing else: no pictures, links or names of pages."""
    blocks = [f"# {_as_text(title or listing(page.files) or 'What the data shows')}"]
    doubts = [f"Doubt {number}: {doubt}" for number, doubt in enumerate(page.doubts, 1)]
    parts = {
        "The data": [*map(_line, page.data), *doubts[: page.widespread], *page.asides],
        LEADING: [_line(finding) for finding in [*page.notices, *page.leading]],
        STANDING: [_line(finding) for finding in page.figures],
    }
    for heading, found in page.others.items():
        parts.setdefault(heading, []).extend(map(_line, found))
    parts["Doubts"] = doubts[page.widespread :]
    for heading, lines in parts.items():
        if lines:
            blocks += [f"## {_as_text(heading)}", "\n".join(f"- {_as_text(x)}" for x in lines)]
    return "\n\n".join(blocks) + "\n"


def _with_marks(finding: Finding, numbered: list[str]) -> Finding:
    doubts = finding["doubts"]
    return finding | {
        "note": " ".join(finding["notes"]),
        "doubt": " ".join(doubt for doubt in doubts if doubt not in numbered),
        "marks": sorted(numbered.index(doubt) + 1 for doubt in doubts if doubt in numbered),
    }


def _line(finding: Finding) -> str:
    marks = f"(Doubt {listing(map(str, finding['marks']))}.)" if finding["marks"] else ""
    return " ".join([*(finding[part] for part in ("sentence", "doubt", "source", "note")), marks])


def _plot(series: list[float], dates: list[str]) -> Plot:
    """A value that is not known breaks the line. Without dates, the values are evenly spaced."""
    days = [date.fromisoformat(text) for text in dates]
    places = [day.toordinal() for day in days] or list(range(len(series)))
    width = max(places[-1] - places[0], 1)
    top = max([0, *(value for value in series if not math.isnan(value))]) or 1
    lines: list[list[str]] = [[]]
    for place, value in zip(places, series, strict=True):
        if math.isnan(value):
            lines.append([])
        else:
            across, down = 100 - 100 * (places[-1] - place) / width, 30 - 30 * max(value, 0) / top
            lines[-1].append(f"{across:.1f},{down:.1f}")
    ends = [f"{day.day} {day:%b}" for day in days[:1] + days[-1:]] or ["", ""]
    return Plot([line for line in lines if line], *ends)


def _as_text(text: str) -> str:
    """On one line, and with nothing that Markdown would act on."""
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))
