"""Where a claim's link lands: on its exhibit, under a note that gives the claim's own figure.

A claim's figure is often a difference or a share of what its exhibit shows. The note is seen only
by a reader who came by that link.
"""

import re
from collections.abc import Iterable, Mapping

from markupsafe import Markup, escape

from playtime_core.report.chapters import Chapter
from playtime_core.report.html.finished import data_of, figure_of
from playtime_core.report.html.records import anchor_of

_NEEDED = ("id", "claim", "measure", "data", "value", "low", "high", "format", "evidence")
_NOTE = Markup(
    '<div class="measured" id="{}"><p><b>The claim:</b> {}<br><b>Measured here:</b> {}.{}<br>'
    '<a href="{}#s-the-papers-claims">Back to the claims</a></p></div>'
)


def with_notes(
    page: str, chapter: Chapter, claims: Iterable[Mapping[str, str]], *, back: str
) -> str:
    """Put the notes into a rendered page. `claims` are the rows of claims.csv, shown on `back`."""
    rows: dict[tuple[str, str], list[Mapping[str, str]]] = {}
    for row in claims:
        if all(name in row for name in _NEEDED) and row["value"]:
            file, _, exhibit = row["evidence"].partition("#")
            if file == f"{chapter.stem}.html":
                rows.setdefault((row["id"], exhibit), []).append(row)
    for (claim, exhibit), found in rows.items():
        if start := re.search(rf'<figure[^>]* id="{re.escape(escape(exhibit))}">', page):
            note = _note(anchor_of(claim, exhibit), found, back)
            page = f"{page[: start.end()]}{note}{page[start.end() :]}"
    return page


def _note(anchor: str, rows: list[Mapping[str, str]], back: str) -> Markup:
    figures = (Markup("<br><b>{}</b>{}").format(figure_of(row), data_of(row)) for row in rows)
    first = rows[0]
    return _NOTE.format(anchor, first["claim"], first["measure"], Markup("").join(figures), back)
