"""Turn the executed notebooks of a staged report into its HTML pages."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from playtime_core.private_paths import without_user_in
from playtime_core.report.chapters import Chapter
from playtime_core.report.declaration import RunParameters
from playtime_core.report.html import evidence, finished
from playtime_core.report.html.library_warnings import terminal_warnings
from playtime_core.report.html.rendering import render_page
from playtime_core.report.notebook_files import not_run, read_notebook, write_notebook
from playtime_core.report.outline import Outline
from playtime_core.report.run.given import Given, every_spelling

# The menu's further links: the file that each needs, and its address.
_EXTRAS = {
    "Look up a game": ("games.html", "games.html"),
    "The papers' figures": ("tables/paper_map.csv", "index.html#paper_map"),
}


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
    extras = {text: link for text, (file, link) in _EXTRAS.items() if (staged / file).is_file()}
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
        text = render_page(
            executed,
            page,
            pages,
            origin=outline.study(str(page.study or pages[0].study)).origin(own),
            changed=own.for_readers() | without_user_in(given.others, []),
            extras=extras,
            shared=shared,
        )
        (staged / f"{page.stem}.html").write_text(evidence.with_notes(text, page, claims), "utf-8")
