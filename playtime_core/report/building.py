"""Build a report: read the inputs, run the notebooks, render the pages, and publish them."""

import json
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import nbformat

from playtime_core.errors import InputError
from playtime_core.report import manifest, publishing
from playtime_core.report.contents import STUDIES, Chapter, chapters_of
from playtime_core.report.inputs import prepare_inputs
from playtime_core.report.parameters import Parameters
from playtime_core.report.rendering import render_page
from playtime_core.report.running import run_notebook


def choose_studies(parameters: Parameters, asked: Sequence[str]) -> list[str]:
    """The studies asked for; else those whose file is named; else both."""
    own = [study for study in STUDIES if parameters.origin(study) == "own"]
    if own and asked and not set(asked) <= set(own):
        option = "--events" if own == ["playtime"] else "--playtime"
        raise InputError(f"The file given is for the {own[0]} study. The other one needs {option}.")
    return list(asked or own or STUDIES)


def build_report(
    studies: Sequence[str],
    parameters: Parameters,
    *,
    out: Path,
    notebooks: Path,
    announce: Callable[[str], None],
) -> dict[str, Any]:
    """Build in a temporary folder, so that a failure leaves `out` as it was. Give the manifest."""
    chapters = chapters_of(studies)
    for chapter in chapters:
        if not (notebooks / f"{chapter.notebook}.ipynb").is_file():
            raise InputError(
                f"{notebooks} lacks {chapter.notebook}.ipynb. `playtime notebooks` makes a full "
                "set."
            )
        pages = [publishing.MANIFEST, f"{chapter.stem}.html", _executed_name(chapter)]
        publishing.check_free(out, pages)
    announce("Reading the data")
    inputs = manifest.checksums(prepare_inputs(studies, parameters))
    with tempfile.TemporaryDirectory() as folder:
        staged = Path(folder)
        for number, chapter in enumerate(chapters, start=1):
            announce(f"[{number}/{len(chapters)}] {chapter.notebook}")
            _build_page(chapter, chapters, parameters, notebooks, staged)
        files = sorted([*publishing.files_in(staged), publishing.MANIFEST])
        run = manifest.describe_run(studies, parameters, inputs, files)
        (staged / publishing.MANIFEST).write_text(json.dumps(run, indent=1) + "\n", "utf-8")
        publishing.publish(staged, out)
    return run


def _build_page(
    chapter: Chapter, chapters: list[Chapter], parameters: Parameters, notebooks: Path, staged: Path
) -> None:
    changed = parameters.changed()
    executed = run_notebook(notebooks / f"{chapter.notebook}.ipynb", changed, staged)
    path = staged / _executed_name(chapter)
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(executed, path)
    page = render_page(
        executed,
        chapter,
        chapters,
        simulated=parameters.origin(str(chapters[0].study)) == "simulated",
        changed={name: _for_readers(name, value) for name, value in changed.items()},
    )
    (staged / f"{chapter.stem}.html").write_text(page, "utf-8")


def _executed_name(chapter: Chapter) -> str:
    return f"notebooks/{chapter.notebook}.ipynb"


def _for_readers(name: str, value: object) -> object:
    """A page names a file, but not the folders above it."""
    return Path(str(value)).name if name.endswith("_file") or name == "catalogue" else value
