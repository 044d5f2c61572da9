"""Build a report: read the inputs, run the notebooks, render the pages, and publish them."""

import json
import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from playtime_core.errors import InputError
from playtime_core.report import evidence, finished, manifest, publishing
from playtime_core.report.declaration import RunParameters
from playtime_core.report.edits import agreed, with_edits
from playtime_core.report.inputs_read import Inputs
from playtime_core.report.library_warnings import terminal_warnings
from playtime_core.report.notebook_files import (
    Notebook,
    read_notebook,
    with_parameters,
    write_notebook,
)
from playtime_core.report.outline import OVERVIEW, Chapter, Outline
from playtime_core.report.private_paths import without_user_in
from playtime_core.report.rendering import render_page
from playtime_core.report.scheduling import Schedule
from playtime_core.sizes import in_bytes

# What a page is reckoned to need: its libraries, and so many times its input files.
PAGE_BYTES, TIMES_THE_INPUT = 500e6, 10


def choose_studies(outline: Outline, parameters: RunParameters, asked: Sequence[str]) -> list[str]:
    """The studies asked for; else those whose file is named; else all."""
    own = [name for name, study in outline.studies.items() if study.origin(parameters) == "own"]
    for name in asked:
        if name not in outline.studies:
            raise InputError(f"There is no {name} study. Choose from {', '.join(outline.studies)}.")
        if own and name not in own:
            option = outline.studies[name].file_parameter.removesuffix("_file")
            raise InputError(
                f"The file given is for the {own[0]} study. The {name} study needs --{option}."
            )
    return list(asked or own or outline.studies)


def build_report(
    outline: Outline,
    asked: Sequence[str],
    parameters: RunParameters,
    *,
    out: Path,
    notebooks: Path,
    announce: Callable[[str], None],
    top: Path | None = None,
) -> dict[str, Any]:
    """Build in a temporary folder, so that a failure leaves `out` as it was. Give the manifest.

    What was set in `parameters` wins over what was edited in the notebooks' own cells. In a sweep,
    `out` is in the folder `top`.
    """
    parameters = parameters.for_running()
    studies, _ = _with_notebooks(outline, parameters, asked, notebooks)
    parameters = with_edits(parameters, _sources(notebooks, outline.chapters_of(studies)))
    studies, skipped = _with_notebooks(outline, parameters, asked, notebooks)
    for name in skipped:
        announce(f"Note: the {name} study is skipped, as {notebooks} has none of its notebooks.")
    sources = _sources(notebooks, chapters := outline.chapters_of(studies))
    pages = [name for c in chapters for name in (f"{c.stem}.html", c.executed)]
    publishing.check_early(out, [publishing.MANIFEST, *pages], announce, top)
    announce("Reading the data")
    inputs = Inputs(outline)
    for chapter in chapters:
        inputs.of(chapter, parameters)
    with tempfile.TemporaryDirectory() as folder:
        scratch, staged = Path(folder), Path(folder, "report")
        failed = Path(f"{publishing.beside(out, top)}-failed.ipynb")
        used = Schedule(
            sources, notebooks, parameters, scratch, inputs.of, inputs.checksum, announce, failed
        ).run(pages_at_once(parameters, inputs.size_bytes))
        judged = scratch / OVERVIEW.stem / finished.CLAIMS
        claims = finished.read_rows(judged) if judged.is_file() else []
        for chapter, own in used.items():
            inputs.of(chapter, own)
            _move(scratch / chapter.stem, staged)
            executed = without_user_in(
                read_notebook(staged / chapter.executed), own.files().values()
            )
            executed = with_parameters(executed, parameters.for_sharing().given())
            write_notebook(executed, staged / chapter.executed)
            inputs.tell(terminal_warnings(executed), f"{Path(chapter.executed).name}: ")
            origin = outline.studies[chapter.study or studies[0]].origin(own)
            page = render_page(
                executed,
                chapter,
                chapters,
                simulated=origin == "simulated",
                changed=own.for_readers(),
            )
            page = evidence.with_notes(page, chapter, claims)
            (staged / f"{chapter.stem}.html").write_text(page, "utf-8")
        records = (staged / c.record for c in chapters if (staged / c.record).is_file())
        private = [
            name for one in records for name in json.loads(one.read_bytes()).get("private", [])
        ]
        run = manifest.describe_run(studies, parameters, inputs.listed, private) | agreed(used)
        publishing.write_manifest(staged, run)
        publishing.publish(staged, out, announce, top)
    return run


def pages_at_once(parameters: RunParameters, input_bytes: int) -> int:
    """As many as there are workers, and as `memory_limit` has room for."""
    room = in_bytes(parameters.memory_limit) // (PAGE_BYTES + TIMES_THE_INPUT * input_bytes)
    if parameters.size == "paper":
        room //= 4
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(int(room), parameters.workers or cores or 1))


def _with_notebooks(
    outline: Outline, parameters: RunParameters, asked: Sequence[str], folder: Path
) -> tuple[list[str], list[str]]:
    """The studies to run, and those to skip: not asked for, and with no notebook in the folder."""
    chosen = choose_studies(outline, parameters, asked)
    present = [
        name
        for name in chosen
        if any((folder / f"{c.notebook}.ipynb").is_file() for c in outline.studies[name].chapters)
    ]
    run = chosen if asked else present or chosen
    return run, [name for name in chosen if name not in run]


def _sources(folder: Path, chapters: list[Chapter]) -> dict[Chapter, Notebook]:
    paths = {chapter: folder / f"{chapter.notebook}.ipynb" for chapter in chapters}
    for chapter, path in paths.items():
        if not path.is_file():
            raise InputError(
                f"{folder} lacks {chapter.notebook}.ipynb. `playtime notebooks` makes a full set."
            )
    return {chapter: read_notebook(path) for chapter, path in paths.items()}


def _move(folder: Path, staged: Path) -> None:
    for name in publishing.files_in(folder):
        (staged / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).replace(staged / name)
