"""Build a report: read the inputs, run the notebooks, render the pages, and publish them."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from playtime_core.errors import InputError
from playtime_core.hidden_ids import refuse_masks
from playtime_core.private_paths import without_user_in
from playtime_core.report import manifest
from playtime_core.report.chapters import Chapter
from playtime_core.report.declaration import EXCLUDED, RunParameters
from playtime_core.report.html.records import RECORDS
from playtime_core.report.locations import is_bundled
from playtime_core.report.notebook_files import (
    opens_a_page,
)
from playtime_core.report.outline import Outline
from playtime_core.report.run import publishing
from playtime_core.report.run.edits import agreed, foreseen, refuse_mixed_data, with_edits
from playtime_core.report.run.gathering import gather
from playtime_core.report.run.given import Given, every_spelling
from playtime_core.report.run.inputs import Inputs
from playtime_core.report.run.masking import Masker
from playtime_core.report.run.pool import Pool
from playtime_core.report.run.progress import Progress
from playtime_core.report.run.scheduling import Schedule
from playtime_core.report.run.writing import write_pages
from playtime_core.scratch import scratch_folder
from playtime_core.sizes import in_bytes

MODEL_FILE = "model.json"
_FULL_SET = "`playtime notebooks` makes a full set."
# What a page is reckoned to need: its libraries, and so many times its input files.
PAGE_BYTES, TIMES_THE_INPUT = 500e6, 10


def choose_parts(outline: Outline, parameters: RunParameters, asked: Sequence[str]) -> list[str]:
    """Those asked for. Else the studies whose file is named, or all; and the user's own parts."""
    own = [name for name, study in outline.studies.items() if study.origin(parameters) == "own"]
    added = [name for name in outline.parts if name not in outline.studies]
    for name in asked:
        if name not in [*outline.studies, *added]:
            choices = ", ".join([*outline.studies, *added])
            raise InputError(f"There is no {name} study. Choose from {choices}.")
        if name not in outline.parts:
            raise InputError(f"{outline.folder} has no notebook in {name}/. {_FULL_SET}")
        if own and name not in [*own, *added]:
            option = outline.studies[name].files[0].removesuffix("_file")
            raise InputError(
                f"The file given is for the {own[0]} study. The {name} study needs --{option}."
            )
    return list(asked or [*(own or outline.studies), *added])


def build_report(
    outline: Outline,
    asked: Sequence[str],
    parameters: RunParameters,
    *,
    out: Path,
    announce: Callable[[str], None],
    others: Mapping[str, Any] = {},
    top: Path | None = None,
    kernels: Pool | None = None,
) -> dict[str, Any]:
    """Build in a temporary folder, so that a failure leaves `out` as it was. Give the manifest.

    What was set in `parameters` wins over what was edited in the notebooks' own cells. `others` are
    for parameters that only the user's notebooks declare. In a sweep, `out` is in the folder `top`,
    and the reports share their `kernels`.
    """
    parameters = parameters.for_running()
    refuse_masks(parameters.changed() | dict(others))
    chapters = outline.chapters_of(choose_parts(outline, parameters, asked))
    parameters = with_edits(outline, parameters, chapters)
    parameters.check_filters()
    parts = _with_notebooks(outline, choose_parts(outline, parameters, asked), asked, announce)
    pages = _pages(outline, parameters, parts)
    names = [name for page in pages for name in (f"{page.stem}.html", page.executed)]
    publishing.check_early(out, [publishing.MANIFEST, *names], announce, top)
    announce("Reading the data")
    inputs, given = Inputs(outline), Given(parameters, dict(others))
    with scratch_folder() as folder, nullcontext(kernels) if kernels else Pool() as pool:
        if parameters.files():  # They take a while to read.
            pool.warm_up(1)
        for page, own in pages.items():
            inputs.of(page, own if own and _opens_page(outline, page) else parameters)
        scratch, staged = Path(folder), Path(folder, "report")
        failed = Path(f"{publishing.beside(out, top)}-failed.ipynb")
        with Progress(
            {page: page.named(page.notebook, pages) for page in pages}, announce
        ) as shown:
            schedule = Schedule(outline, pages, given, scratch, inputs, pool, shown, failed)
            used = schedule.run(lambda: pages_at_once(parameters, inputs.size_bytes))
        for name in outline.added_part.files:
            refuse_mixed_data(name, {page: getattr(own, name) for page, own in used.items()})
        gather({page: scratch / page.stem for page in pages}, staged)
        for page, own in used.items():
            if _opens_page(
                outline, page
            ):  # An edited page's record does not tell whom it excluded.
                inputs.of(page, own.model_copy(update={EXCLUDED: parameters.excluded()}))
        write_pages(outline, used, given, staged, inputs.tell)
        records = [json.loads(path.read_bytes()) for path in staged.glob(RECORDS)]
        private = sorted({name for record in records for name in record.get("private", [])})
        run = manifest.describe_run(parts, parameters, inputs.listed, private) | agreed(used)
        if others:
            run["own_parameters"] = without_user_in(dict(others), [])
        inputs.check_unchanged()
        _share_paths(staged / MODEL_FILE, parameters)
        run = _without_ids(staged, run, Masker(inputs.ids(parameters)), announce)
        publishing.write_manifest(staged, run)
        publishing.publish(staged, out, announce, top)
    return run


def _with_notebooks(
    outline: Outline, chosen: list[str], asked: Sequence[str], announce: Callable[[str], None]
) -> list[str]:
    """Those of the chosen parts that have any. Say what is left out."""
    if not (parts := [name for name in chosen if name in outline.parts]):
        raise InputError(f"{outline.folder} has no notebook for this data. {_FULL_SET}")
    for name in chosen:
        if name not in parts:
            announce(
                f"Note: the {name} study is skipped, as {outline.folder} has none of its notebooks."
            )
    for chapter in outline.chapters.values():
        if chapter.study not in parts and not is_bundled(chapter):
            why = "is not among those named" if asked else "does not read this data"
            announce(f"Note: {chapter.notebook}.ipynb is skipped, as {chapter.study} {why}.")
    return parts


def _pages(
    outline: Outline, parameters: RunParameters, parts: list[str]
) -> dict[Chapter, RunParameters | None]:
    """Each page, with the parameters that it will have where those are known."""
    pages: dict[Chapter, RunParameters | None] = {}
    stems: dict[str, Chapter] = {}
    for chapter in outline.chapters_of(parts):
        own = foreseen(outline, parameters, chapter)
        found = outline.pages_of(chapter, own or parameters)
        if not (found or is_bundled(chapter)):  # Its page will say that no built-in game suits it.
            found = [chapter]
        for page in found:
            if (other := stems.setdefault(page.stem.casefold(), page)) != page:
                raise InputError(
                    f"{other.notebook}.ipynb and {page.notebook}.ipynb would both be the page "
                    f"{page.stem}.html. Rename one."
                )
            pages[page] = own
    return pages


def _opens_page(outline: Outline, page: Chapter) -> bool:
    """If it does not, the values in its notebook are not for our readers."""
    return opens_a_page(outline.notebooks[page.notebook])


def _share_paths(model: Path, parameters: RunParameters) -> None:
    """A model keeps the path of a file of excluded players, which may have a user's name in it."""
    if model.is_file() and parameters.excluded():
        shared = without_user_in(json.loads(model.read_bytes()), every_spelling(parameters))
        model.write_text(json.dumps(shared) + "\n", "utf-8")


def _without_ids(
    staged: Path, run: dict[str, Any], masker: Masker, announce: Callable[[str], None]
) -> dict[str, Any]:
    """Mask the ids in all but the private files, and give the manifest without them."""
    masker.folder(staged, spared=run["private"])
    told = [
        part
        for part in ("parameters", "page_parameters", "own_parameters", "inputs")
        if part in run
    ]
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
