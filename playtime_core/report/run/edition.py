"""Build a report: read the inputs, run the notebooks, render the pages, and publish them."""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from playtime_core.errors import InputError
from playtime_core.hidden_ids import refuse_masks
from playtime_core.private_paths import without_user_in
from playtime_core.report import manifest
from playtime_core.report.declaration import EXCLUDED, RunParameters
from playtime_core.report.html import evidence, finished
from playtime_core.report.html.library_warnings import terminal_warnings
from playtime_core.report.html.rendering import render_page
from playtime_core.report.notebook_files import (
    Notebook,
    read_notebook,
    write_notebook,
)
from playtime_core.report.outline import Chapter, Outline
from playtime_core.report.run import publishing
from playtime_core.report.run.edits import agreed, foreseen, with_edits
from playtime_core.report.run.gathering import gather
from playtime_core.report.run.inputs import Inputs
from playtime_core.report.run.masking import Masker
from playtime_core.report.run.pool import Pool
from playtime_core.report.run.progress import Progress
from playtime_core.report.run.scheduling import Schedule, for_sharing
from playtime_core.scratch import scratch_folder
from playtime_core.sizes import in_bytes

MODEL_FILE = "model.json"
# What a page is reckoned to need: its libraries, and so many times its input files.
PAGE_BYTES, TIMES_THE_INPUT = 500e6, 10
# The menu's further links: the file that each needs, and its address.
_EXTRAS = {
    "Look up a game": ("games.html", "games.html"),
    "The papers' figures": ("tables/paper_map.csv", "index.html#paper_map"),
}


def choose_studies(outline: Outline, parameters: RunParameters, asked: Sequence[str]) -> list[str]:
    """The studies asked for; else those whose file is named; else all."""
    own = [name for name, study in outline.studies.items() if study.origin(parameters) == "own"]
    for name in asked:
        if name not in outline.studies:
            raise InputError(f"There is no {name} study. Choose from {', '.join(outline.studies)}.")
        if own and name not in own:
            option = outline.studies[name].files[0].removesuffix("_file")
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
    kernels: Pool | None = None,
) -> dict[str, Any]:
    """Build in a temporary folder, so that a failure leaves `out` as it was. Give the manifest.

    What was set in `parameters` wins over what was edited in the notebooks' own cells. In a sweep,
    `out` is in the folder `top`, and the reports share their `kernels`.
    """
    parameters = parameters.for_running()
    refuse_masks(parameters.changed())
    studies, _ = _with_notebooks(outline, parameters, asked, notebooks)
    parameters = with_edits(parameters, _sources(notebooks, outline.chapters_of(studies)))
    studies, skipped = _with_notebooks(outline, parameters, asked, notebooks)
    for name in skipped:
        announce(f"Note: the {name} study is skipped, as {notebooks} has none of its notebooks.")
    sources = {
        page: notebook
        for chapter, notebook in _sources(notebooks, outline.chapters_of(studies)).items()
        for page in outline.pages_of(chapter, foreseen(parameters, chapter, notebook) or parameters)
    }
    pages = list(sources)
    names = [name for page in pages for name in (f"{page.stem}.html", page.executed)]
    publishing.check_early(out, [publishing.MANIFEST, *names], announce, top)
    announce("Reading the data")
    inputs = Inputs(outline)
    with (
        scratch_folder() as folder,
        nullcontext(kernels) if kernels else Pool() as pool,
    ):
        if parameters.files():  # They take a while to read.
            pool.warm_up(1)
        for page in pages:
            inputs.of(page, foreseen(parameters, page, sources[page]) or parameters)
        scratch, staged = Path(folder), Path(folder, "report")
        failed = Path(f"{publishing.beside(out, top)}-failed.ipynb")
        with Progress(
            {page: page.named(page.notebook, pages) for page in pages}, announce
        ) as shown:
            schedule = Schedule(
                sources, notebooks, parameters, scratch, inputs, pool, shown, failed
            )
            used = schedule.run(lambda: pages_at_once(parameters, inputs.size_bytes))
        gather({page: scratch / page.stem for page in pages}, staged)
        judged = staged / finished.CLAIMS
        claims = finished.read_rows(judged) if judged.is_file() else []
        extras = {text: link for text, (file, link) in _EXTRAS.items() if (staged / file).is_file()}
        for page, own in used.items():
            # An edited page's record does not tell whom it excluded.
            inputs.of(page, own.model_copy(update={EXCLUDED: parameters.excluded()}))
            executed = for_sharing(read_notebook(staged / page.executed), page, parameters, own)
            write_notebook(executed, staged / page.executed)
            inputs.tell(terminal_warnings(executed), f"{Path(page.executed).name}: ")
            origin = outline.studies[page.study or studies[0]].origin(own)
            text = render_page(
                executed, page, pages, origin=origin, changed=own.for_readers(), extras=extras
            )
            text = evidence.with_notes(text, page, claims)
            (staged / f"{page.stem}.html").write_text(text, "utf-8")
        records = [json.loads(path.read_bytes()) for path in staged.glob("notebooks/records/*")]
        private = sorted({name for record in records for name in record.get("private", [])})
        run = manifest.describe_run(studies, parameters, inputs.listed, private) | agreed(used)
        inputs.check_unchanged()
        _share_paths(staged / MODEL_FILE, parameters)
        run = _without_ids(staged, run, Masker(inputs.ids(parameters)), announce)
        publishing.write_manifest(staged, run)
        publishing.publish(staged, out, announce, top)
    return run


def _share_paths(model: Path, parameters: RunParameters) -> None:
    """A model keeps the path of a file of excluded players, which may have a user's name in it."""
    if model.is_file() and parameters.excluded():
        shared = without_user_in(json.loads(model.read_bytes()), parameters.all_paths())
        model.write_text(json.dumps(shared) + "\n", "utf-8")


def _without_ids(
    staged: Path, run: dict[str, Any], masker: Masker, announce: Callable[[str], None]
) -> dict[str, Any]:
    """Mask the ids in all but the private files, and give the manifest without them."""
    masker.folder(staged, spared=run["private"])
    told = [part for part in ("parameters", "page_parameters", "inputs") if part in run]
    run = run | {part: masker.plain(run[part]) for part in told}
    if masker.numbers:
        announce("Note: players' ids stood in names or outputs. They are masked, as in [id 1].")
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
