"""Run one notebook through Papermill."""

import json
import logging
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import nbformat
import papermill
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from playtime_core.errors import InputError, NotebookError
from playtime_core.hidden_ids import IDS_FILE
from playtime_core.report.chapters import Chapter
from playtime_core.report.html.library_warnings import without_paths
from playtime_core.report.locations import CHAPTER, DECLARED, IN_REPORT
from playtime_core.report.notebook_files import (
    DECLARATIONS,
    Notebook,
    declarations_of,
    read_notebook,
    tags_of,
)
from playtime_core.report.run.kernels import Kernel
from playtime_core.scratch import scratch_folder

_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def run_notebook(
    source: Notebook,
    page: Chapter,
    values: Mapping[str, Any],
    *,
    home: Path,
    folder: Path | None = None,
    kernel: Kernel,
    declared: Sequence[str] = (),
    lessons: bool = True,
    watch: Callable[[float, str], None] = lambda share, heading: None,
    ids_file: Path | None = None,
    save_failed: Callable[[Notebook], str] = lambda notebook: "",
) -> NotebookNode:
    """Execute a page's notebook in `home` with these values, exporting to any `folder`.

    If any parameters are `declared`, it may read no other. `watch` is told several times a second
    the share of its cells that are done and the heading that it is at, and stops it by raising. If
    it fails, `save_failed` gets it as far as it ran, and gives what the error should add. Without
    `lessons`, the cells tagged `lesson` are left out. Its figures hide the ids in `ids_file`.
    """
    notebook = nbformat.reads(json.dumps(source), as_version=4)
    notebook.metadata.kernelspec = _KERNEL
    left_out = set() if lessons else {"lesson"}
    if page.is_later_sample:
        left_out = {"lesson", "first_sample"}
    notebook.cells = [cell for cell in notebook.cells if left_out.isdisjoint(tags_of(cell))]
    places = [(0.0, page.title)]

    def note_place(cell: NotebookNode, cell_index: int) -> None:
        text = cell.source if cell.cell_type == "markdown" else ""
        headings = re.findall(r"^#+ (.*)", text, re.M)
        places.append((cell_index / (len(notebook.cells) + 1), [places[-1][1], *headings][-1]))

    def execute() -> NotebookNode:
        return papermill.execute_notebook(
            notebook,
            so_far,
            parameters=dict(values),
            kernel_name="python3",
            progress_bar=False,
            request_save_on_cell_execute=False,
            autosave_cell_every=0,
            on_cell_start=note_place,
            km=kernel.manager,
        )

    # A notebook's first cell lists only the parameters that it reads, and takes them all.
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    settings = dict.fromkeys(["PLAYTIME_OUT", IN_REPORT], str(folder or ""))
    settings[DECLARED] = ",".join(declared)
    settings[CHAPTER] = json.dumps(asdict(page))
    settings[IDS_FILE] = str(ids_file or "")
    with scratch_folder() as scratch:
        so_far = Path(scratch, "executed.ipynb")
        try:
            executed = kernel.call(execute, home, settings, lambda: watch(*places[-1]))
            return _without_traces(executed)
        except (papermill.PapermillExecutionError, DeadKernelError) as error:
            raise _explained(error, page.file_name, _saved(so_far, save_failed)) from None


def _saved(so_far: Path, save: Callable[[Notebook], str]) -> str:
    with suppress(OSError):
        notebook = read_notebook(so_far)
        del notebook["metadata"]["papermill"]  # It holds paths, and the parameters again.
        return save(notebook)
    return ""


def _explained(error: Exception, name: str, more: str) -> Exception:
    if not isinstance(error, papermill.PapermillExecutionError):
        return NotebookError(f"{name}: Python stopped, perhaps out of memory.{more}")
    if error.ename == InputError.__name__:
        return InputError(f"{name}: {error.evalue}{more}")
    if error.ename == NotebookError.__name__:  # It names a shared notebook, and its cell.
        return NotebookError(f"{name}: {error.evalue}{more}")
    where = f"{name} failed in code cell {error.exec_count}"
    return NotebookError(f"{where}: {error.ename}: {error.evalue}{more}")


def _without_traces(notebook: NotebookNode) -> NotebookNode:
    """Drop what belongs to one run on one machine: times, and the paths in warnings."""
    declared = declarations_of(notebook)
    notebook.metadata = {"kernelspec": _KERNEL, "language_info": {"name": "python"}}
    if declared:
        notebook.metadata[DECLARATIONS] = declared
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.metadata = {
            key: value
            for key, value in cell.metadata.items()
            if value and key in ("tags", "jupyter")
        }
        if "report" in tags_of(cell):
            cell.metadata["jupyter"] = {"source_hidden": True}
        for output in cell.get("outputs", []):
            if output.get("name") == "stderr":
                output.text = without_paths(output.text)
    return nbformat.from_dict(notebook)
