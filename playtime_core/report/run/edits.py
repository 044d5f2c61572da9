"""Parameters that a user has edited in copies of the notebooks."""

from collections.abc import Mapping
from typing import Any

from playtime_core.errors import InputError
from playtime_core.report.declaration import RunParameters
from playtime_core.report.notebook_files import Notebook, code_of
from playtime_core.report.outline import Chapter
from playtime_core.report.page.parameter_cells import values_set


def with_edits(parameters: RunParameters, notebooks: Mapping[Chapter, Notebook]) -> RunParameters:
    """Add the edited values to those that were set, so that an edit holds for every page.

    Where two notebooks were edited to different values, each keeps its own.
    """
    edits: dict[str, list[Any]] = {}
    for chapter, notebook in notebooks.items():
        own = foreseen(parameters, chapter, notebook) or parameters
        for name, value in own.changed().items():
            edits.setdefault(name, []).append(value)
    shared = {name: all_[0] for name, all_ in edits.items() if all_.count(all_[0]) == len(all_)}
    return parameters.checked(shared | parameters.given())


def foreseen(
    parameters: RunParameters, chapter: Chapter, notebook: Notebook
) -> RunParameters | None:
    """The parameters that a notebook will run with, unless only running it can tell."""
    try:
        values = values_set(code_of(notebook, "parameters"), {})
    except Exception:  # It needs its kernel, or is at fault.
        return None
    try:
        return parameters.checked(values | parameters.given())
    except InputError as error:
        raise InputError(f"{chapter.notebook.rpartition('/')[2]}.ipynb: {error}") from None


def agreed(used: Mapping[Chapter, RunParameters]) -> dict[str, Any]:
    """The manifest's `parameters`, which every page had, and any `page_parameters` beside them."""
    pages = {c.notebook: own.for_sharing().model_dump(mode="json") for c, own in used.items()}
    first, *others = pages.values()
    common = {name: one for name, one in first.items() if all(p[name] == one for p in others)}
    rest = {page: {n: own[n] for n in own if n not in common} for page, own in pages.items()}
    return {"parameters": common} | ({"page_parameters": rest} if common != first else {})
