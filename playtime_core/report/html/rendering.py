"""An executed notebook as one self-contained HTML page."""

import re
from collections.abc import Container, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import jinja2
import mistune
import pygments
from markupsafe import Markup, escape
from math_core import LatexToMathML
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from playtime_core import cache
from playtime_core.report.chapters import SIMULATED, Chapter, Origin
from playtime_core.report.html.library_warnings import page_warnings
from playtime_core.report.notebook_files import INJECTED, Notebook, code_of, opens_a_page, tags_of

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=lambda name: name == "comparison.html.j2",  # A notebook's outputs are markup.
)
_CODE = HtmlFormatter(style="friendly", nowrap=True)
TEMPLATES.filters |= {
    "strip_ansi": lambda text: re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", text),
    "for_readers": page_warnings,
}


def render_page(
    notebook: Notebook,
    chapter: Chapter,
    pages: Sequence[Chapter],
    *,
    origin: Origin,
    changed: dict[str, object],
    extras: Mapping[str, str] = {},
    shared: Mapping[str, Notebook] = {},
    silent: Container[Chapter] = (),
    is_claims_page: bool = False,
) -> str:
    """Render one of `pages`. `changed` holds the parameters that were set.

    `extras` are further links for the menu, by their text. It runs the `shared` notebooks. The
    `silent` pages have nothing to say, and are not in the menu.
    """
    ends = (number for number, cell in enumerate(notebook["cells"], 1) if _ends_page(cell))
    cells = notebook["cells"][: next(ends, None)]
    prose = _Prose(escape=False)
    markdown = mistune.create_markdown(renderer=prose, plugins=["table", "math"])
    markdown.renderer.register("inline_math", lambda _, latex: _mathml(latex, block=False))  # type: ignore[union-attr]
    markdown.renderer.register("block_math", lambda _, latex: _mathml(latex, block=True))  # type: ignore[union-attr]
    for cell in cells:  # A first pass, to collect the headings.
        if cell["cell_type"] == "markdown":
            markdown(cell["source"])
    menu: dict[str, Chapter] = {}  # A page of each chapter, and of the same game if it has one.
    for page in [pages[-1], *pages[:-1]]:
        if page in silent and page != chapter:
            continue
        if page.notebook not in menu or page.subject == chapter.subject:
            menu[page.notebook] = page
    parts: dict[str, list[Chapter]] = {}
    for page in sorted(menu.values(), key=lambda one: one.repeats_paper and origin == "own"):
        is_apart = page.repeats_paper and origin == "own"
        parts.setdefault("The papers' methods" if is_apart else page.study or "", []).append(page)
    order = [page for part in parts.values() for page in part]
    uses_our_data = opens_a_page(notebook) or not chapter.study
    resources = {
        "chapter": chapter,
        "menu": parts,
        "extras": extras,
        "is_first_page": origin == "own" and not chapter.study and not is_claims_page,
        "is_claims_page": is_claims_page,
        "games": [page for page in pages if page.notebook == chapter.notebook],
        "following": dict(pairwise(order)).get(chapter),
        "headings": list(prose.headings.values()),
        "banner": SIMULATED if origin == "simulated" and uses_our_data else "",
        "changed": changed,
        "shared": {name: _analysis_of(one) for name, one in shared.items()},
        "coloured": _coloured([notebook, *shared.values()]),
        "code_style": _CODE.get_token_style_defs(".highlight"),
    }
    return TEMPLATES.get_template("page.html.j2").render(cells=cells, prose=markdown, **resources)


def _analysis_of(notebook: Notebook) -> list[str]:
    others = [code_of(notebook, tag) for tag in ("parameters", "setup", "report", "lesson")]
    return [code for code in code_of(notebook) if not any(code in some for some in others)]


def _coloured(notebooks: Sequence[Notebook]) -> dict[str, str]:
    """The HTML of each cell's code. It is kept, as colouring is the slowest part of rendering."""
    own = (one for book in notebooks for one in book["cells"] if INJECTED not in tags_of(one))
    cells = [one["source"] for one in own if one["cell_type"] == "code"]
    return cache.keep(
        cache.cache_folder(),
        (pygments.__version__, cells),
        lambda: {one: pygments.highlight(one, get_lexer_by_name("python"), _CODE) for one in cells},
    )


def _ends_page(cell: Mapping[str, Any]) -> bool:
    """Whether `page.stop` was called in it."""
    return any("ends_page" in out.get("metadata", {}) for out in cell.get("outputs", []))


class _Prose(mistune.HTMLRenderer):
    """Gives each heading an anchor, and remembers it for the table of contents."""

    def __init__(self, *, escape: bool) -> None:
        super().__init__(escape=escape)
        self.headings: dict[str, tuple[int, str, Markup]] = {}

    def heading(self, text: str, level: int, **attributes: object) -> str:
        anchor = "s-" + re.sub(r"\W+", "-", Markup(text).striptags().lower()).strip("-")
        self.headings[anchor] = (level, anchor, Markup(text))
        return f'<h{level} id="{escape(anchor)}">{text}</h{level}>\n'


def _mathml(latex: str, *, block: bool) -> str:
    formula = LatexToMathML().convert_with_local_state(latex, displaystyle=block)
    return f'<div class="scroll">{formula}</div>' if block else formula
