"""Parameters that a user has edited in copies of the notebooks, or declared in their own."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from playtime_core.errors import InputError
from playtime_core.report.chapters import Chapter
from playtime_core.report.declaration import RunParameters
from playtime_core.report.locations import is_bundled
from playtime_core.report.notebook_files import opens_a_page
from playtime_core.report.outline import Outline
from playtime_core.report.page.notebook_values import (
    Values,
    shared_edits,
    values_in,
    with_shared,
    without_own,
)


def with_edits(
    outline: Outline, parameters: RunParameters, chapters: Iterable[Chapter]
) -> RunParameters:
    """Add the edited values to those that were set, so that an edit holds for every page.

    Where two notebooks were edited to different values, each keeps its own, unless those are the
    report's data. The values in a plain notebook are its defaults, and only its data counts.
    """
    data = outline.added_part.files
    edits: dict[str, dict[Chapter, Any]] = {}
    for chapter in chapters:
        is_plain = not opens_a_page(outline.notebooks[chapter.notebook])
        for name, value in (foreseen(outline, parameters, chapter) or parameters).changed().items():
            if name in data or not is_plain:
                edits.setdefault(name, {})[chapter] = value
    shared = {}
    for name, values in edits.items():
        first, *others = values.values()
        if name in data:
            refuse_mixed_data(name, values)
        if name in data or all(value == first for value in others):
            shared[name] = first
    return parameters.checked(shared | parameters.given())


def refuse_mixed_data(name: str, paths: Mapping[Chapter, str | None]) -> None:
    """Stop if these pages have different files for the parameter `name`."""
    found = {path and Path(path).expanduser().resolve(): page for page, path in paths.items()}
    if len(found) > 1:
        first, second, *_ = found.values()
        raise InputError(
            f"A report is of one data set, but {name} is {paths[first]!r} for "
            f"{first.notebook}.ipynb and {paths[second]!r} for {second.notebook}.ipynb. Name the "
            f"same file in both, or give --{name.removesuffix('_file')}."
        )


def foreseen(outline: Outline, parameters: RunParameters, chapter: Chapter) -> RunParameters | None:
    """The parameters that a notebook will run with, unless only running it can tell.

    A path in a notebook leads from its own folder, and in the result from the current one.
    """
    notebook, given = outline.notebooks[chapter.notebook], parameters.given()
    home = outline.path_of(chapter.notebook).parent
    if (values := values_in(notebook)) is None:
        return None
    if not opens_a_page(notebook):
        values = _suited(values, outline.parameters)
    elif not is_bundled(chapter):
        values = without_own(values, outline.parameters)
    try:
        own = parameters.checked(values | given).for_running().from_folder(home)
    except InputError as error:
        raise InputError(f"{chapter.file_name}: {error}") from None
    own = with_shared(own, shared_edits(home, chapter.runs, outline.parameters), given)
    return parameters.checked(own.given() | given)


def for_plain_notebook(
    declared: Values, values: Values, declaration: type[RunParameters]
) -> Values:
    """Those of the `values` that it declares. One like `source = "web"` means something else."""
    suited = _suited(declared, declaration)
    return {
        name: value
        for name, value in values.items()
        if name in declared and (name in suited or not declared[name])
    }


def own_parameters(outline: Outline, values: Mapping[str, Any]) -> Values:
    """Those of the typed `values` that are not ours, but that a user's notebook declares."""
    others = [name for name in values if name not in outline.parameters.model_fields]
    found: Values = {}
    for chapter in outline.chapters.values() if others else ():
        if not is_bundled(chapter):
            declared = values_in(outline.notebooks[chapter.notebook]) or {}
            found |= {n: _typed(values[n], declared[n]) for n in others if n in declared}
    return found


def agreed(used: Mapping[Chapter, RunParameters]) -> dict[str, Any]:
    """The manifest's `parameters`, which every page had, and any `page_parameters` beside them."""
    pages = {c.notebook: own.for_sharing().model_dump(mode="json") for c, own in used.items()}
    first, *others = pages.values()
    common = {name: one for name, one in first.items() if all(p[name] == one for p in others)}
    if common == first:
        return {"parameters": common}
    rest = {page: {n: own[n] for n in own if n not in common} for page, own in pages.items()}
    return {"parameters": common, "page_parameters": rest}


def _suited(values: Values, declaration: type[RunParameters]) -> Values:
    """Those that our parameters of the same names could have."""
    suited = {}
    for name, value in values.items():
        with suppress(InputError):
            declaration.checked({name: value})
            suited[name] = value
    return suited


def _typed(value: Any, default: Any) -> Any:
    """Text stays text if the default is. Otherwise it becomes a number or a list, if it can."""
    if isinstance(default, str):
        return value
    if isinstance(default, list) and isinstance(value, str):
        value = [item.strip() for item in value.strip("[]").split(",") if item.strip()]
    if isinstance(value, list):
        return [
            _typed(item, default[0] if default and isinstance(default, list) else None)
            for item in value
        ]
    if isinstance(value, str):
        with suppress(yaml.YAMLError):
            read = yaml.safe_load(value)
            return read if isinstance(read, int | float | None) else value
    return value
