"""Where the running notebook is, and the shared notebooks that it runs.

A kernel is not told its notebook's path. JupyterLab and a report start it in the notebook's folder.
Papermill does not, but has the path in its command.
"""

import json
import linecache
import os
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from playtime_core.errors import InputError, NotebookError
from playtime_core.report.chapters import Chapter
from playtime_core.report.locations import CHAPTER, NOTEBOOKS
from playtime_core.report.notebook_files import read_notebook, tags_of
from playtime_core.report.outline import Outline
from playtime_core.report.page.parameter_cells import as_python

_OPENING = "open_page("


class OwnNotebook(NamedTuple):
    """The running notebook's chapter and folder."""

    chapter: Chapter
    folder: Path


def find_notebook(outline: Outline, name: str) -> OwnNotebook:
    """`name` is the one that it gave `open_page`. A copy of one of ours may not have changed it."""
    if told := os.environ.get(CHAPTER):
        return OwnNotebook(Chapter.from_json(json.loads(told)), Path())
    ours = NOTEBOOKS / f"{name}.ipynb"
    places = [_papermills_input(), Path(ours.name), ours]
    if path := next((place for place in places if place and place.is_file()), None):
        return OwnNotebook(outline.chapter(name, read_notebook(path)), path.parent)
    unsaved = {"cells": [{"cell_type": "code", "source": _OPENING}]}
    return OwnNotebook(outline.chapter(name, unsaved), Path())


def _papermills_input() -> Path | None:
    parent = psutil.Process().parent()
    command = parent.cmdline() if parent else []
    if not any(Path(word).stem == "papermill" for word in command[:3]):
        return None
    return next((Path(parent.cwd(), word) for word in command if word.endswith(".ipynb")), None)


def shared_cells(path: Path) -> dict[int, str]:
    """Its code cells by their numbers, but for those that only serve to run it alone."""
    if not path.is_file():
        raise InputError(
            f"This notebook runs {path.name}, and there is no {path} from its folder. "
            "`playtime notebooks` makes a full set."
        )
    cells = [cell for cell in read_notebook(path)["cells"] if cell["cell_type"] == "code"]
    return {
        number: cell["source"]
        for number, cell in enumerate(cells, 1)
        if not ({"parameters", "lesson"} & set(tags_of(cell)) or _OPENING in cell["source"])
    }


def run_shared(path: Path, variables: dict[str, Any]) -> None:
    """Run a shared notebook on these variables. A failure names it, and the cell."""
    for number, source in shared_cells(path).items():
        label, code = f"<{path.name}, code cell {number}>", as_python(source)
        linecache.cache[label] = (len(code), None, code.splitlines(keepends=True), label)
        try:
            exec(compile(code, label, "exec"), variables)
        except InputError:
            raise
        except Exception as error:
            raise NotebookError(
                f"{path.name} failed in code cell {number}: {type(error).__name__}: {error}"
            ) from error
