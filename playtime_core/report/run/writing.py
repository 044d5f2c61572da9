"""Turn the executed notebooks of a staged report into its HTML pages."""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path

from playtime_core.private_paths import without_user_in
from playtime_core.report.chapters import OVERVIEW, Chapter
from playtime_core.report.declaration import RunParameters
from playtime_core.report.html import evidence, finished
from playtime_core.report.html.library_warnings import terminal_warnings
from playtime_core.report.html.rendering import render_page
from playtime_core.report.notebook_files import (
    Notebook,
    not_run,
    read_notebook,
    tags_of,
    write_notebook,
)
from playtime_core.report.outline import Outline
from playtime_core.report.run.given import Given, every_spelling

CLAIMS_PAGE, CLAIMS_TAG = "claims.html", "claims"
_OVERVIEW_PAGE = f"{OVERVIEW.stem}.html"


def write_pages(
    outline: Outline,
    used: Mapping[Chapter, RunParameters],
    given: Given,
    staged: Path,
    tell: Callable[[Iterable[str], str], None],
) -> None:
    """`used` has each page's parameters. `tell` gets the warnings that each notebook printed."""
    pages, judged = list(used), staged / finished.CLAIMS
    claims = finished.read_rows(judged) if judged.is_file() else []
    is_own = outline.study(str(pages[0].study)).origin(used[pages[0]]) == "own"
    has_claims_page = is_own and bool(_split(read_notebook(staged / OVERVIEW.executed))[1]["cells"])
    claims_page = CLAIMS_PAGE if has_claims_page else _OVERVIEW_PAGE
    extras = _extras(staged, claims_page)
    silent = [page for page in pages if is_own and _has_nothing_to_say(staged / page.record)]
    for page, own in used.items():
        executed = given.for_sharing(read_notebook(staged / page.executed), page, own)
        write_notebook(executed, staged / page.executed)
        tell(terminal_warnings(executed), f"{Path(page.executed).name}: ")
        shared = {
            name: without_user_in(not_run(notebook), every_spelling(own))
            for name, notebook in outline.shared_with(page).items()
        }
        for name, notebook in shared.items():
            if not name.startswith("../"):  # So that the executed notebook can be run again.
                write_notebook(notebook, staged / "notebooks" / name)
        render = partial(
            render_page,
            chapter=page,
            pages=pages,
            origin=outline.study(str(page.study or pages[0].study)).origin(own),
            changed=own.for_readers() | without_user_in(given.others, []),
            extras=extras,
            shared=shared,
            silent=silent,
        )
        if has_claims_page and not page.study:
            executed, rest = _split(executed)
            (staged / CLAIMS_PAGE).write_text(render(rest, is_claims_page=True), "utf-8")
        text = evidence.with_notes(render(executed), page, claims, back=claims_page)
        (staged / f"{page.stem}.html").write_text(text, "utf-8")


def _split(overview: Notebook) -> tuple[Notebook, Notebook]:
    """On the user's own data, its cells from the one tagged `claims` make a page of their own."""
    cells = overview["cells"]
    starts = (place for place, cell in enumerate(cells) if CLAIMS_TAG in tags_of(cell))
    start = next(starts, len(cells))
    return overview | {"cells": cells[:start]}, overview | {"cells": cells[start:]}


def _extras(staged: Path, claims_page: str) -> dict[str, str]:
    """The menu's further links, by their text."""
    links = {}
    if claims_page == CLAIMS_PAGE:
        links["The papers' claims"] = CLAIMS_PAGE
    if (staged / "games.html").is_file():
        links["Look up a game"] = "games.html"
    if (staged / "tables/paper_map.csv").is_file() and claims_page != CLAIMS_PAGE:
        links["The papers' figures"] = f"{claims_page}#paper_map"
    return links


def _has_nothing_to_say(path: Path) -> bool:
    record = json.loads(path.read_bytes()) if path.is_file() else {}
    return bool(record.get("stopped")) and not record["headlines"]
