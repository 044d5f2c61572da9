"""An executed notebook as one self-contained HTML page."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile
from pathlib import Path

import mistune
from markupsafe import Markup, escape
from math_core import LatexToMathML
from nbconvert import TemplateExporter
from nbconvert.filters import Highlight2HTML
from nbformat import NotebookNode
from pygments.formatters import HtmlFormatter

from playtime_core.report.contents import STUDIES, Chapter
from playtime_core.report.page import SIMULATED

_TEMPLATES = Path(__file__).with_name("templates")


def render_page(
    notebook: NotebookNode,
    chapter: Chapter,
    chapters: Sequence[Chapter],
    *,
    simulated: bool,
    changed: dict[str, object],
) -> str:
    """Render `chapter` among `chapters`. `changed` holds the parameters that were set."""
    cells = list(takewhile(_was_reached, notebook.cells))
    while len(cells) < len(notebook.cells) and cells[-1].cell_type != "code":
        cells.pop()
    notebook = NotebookNode(notebook, cells=cells)
    prose = _Prose(escape=False)
    markdown = mistune.create_markdown(renderer=prose, plugins=["table", "math"])
    markdown.renderer.register("inline_math", lambda _, latex: _mathml(latex, block=False))  # type: ignore[union-attr]
    markdown.renderer.register("block_math", lambda _, latex: _mathml(latex, block=True))  # type: ignore[union-attr]
    for cell in notebook.cells:  # A first pass, to collect the headings.
        if cell.cell_type == "markdown":
            markdown(cell.source)
    exporter = TemplateExporter(
        template_file="page.html.j2",
        extra_template_paths=[str(_TEMPLATES)],
        filters={"prose": markdown, "highlight": Highlight2HTML(pygments_lexer="python")},
    )
    order = [chapters[-1], *chapters[:-1]]
    resources = {
        "chapter": chapter,
        "chapters": order,
        "following": dict(pairwise(order)).get(chapter),
        "studies": STUDIES,
        "headings": list(prose.headings.values()),
        "banner": SIMULATED if simulated else "",
        "changed": changed,
        "code_style": HtmlFormatter(style="friendly").get_token_style_defs(".highlight"),
    }
    return exporter.from_notebook_node(notebook, resources=resources)[0]


def _was_reached(cell: NotebookNode) -> bool:
    """False for the code that follows `Page.stop`."""
    return cell.cell_type != "code" or cell.execution_count is not None or not cell.source.strip()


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
