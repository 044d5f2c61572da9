"""Run one notebook through Papermill, in this very interpreter."""

import asyncio
import logging
import os
import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from playtime_core.errors import InputError, NotebookError
from playtime_core.report.html.library_warnings import without_paths
from playtime_core.report.keeping import replacing
from playtime_core.report.locations import DECLARED, IN_REPORT
from playtime_core.report.notebook_files import read_notebook, write_notebook
from playtime_core.report.private_paths import without_user_in

# OpenMP's and OpenBLAS's threads spin while they wait for each other, which on busy cores is most
# of the time. Our matrices are small, and joblib already shares the work.
_ENVIRONMENT = {"OMP_WAIT_POLICY": "passive", "OPENBLAS_NUM_THREADS": "1"}
# Loading libraries and drawing make many objects, but little waste.
_FIRST = "exec('import atexit, gc; gc.set_threshold(50_000); atexit.register(gc.freeze)', {})"


def run_notebook(
    source: Path,
    values: Mapping[str, Any],
    folder: Path | None,
    *,
    watch: Callable[[str], None] = lambda place: None,
    declared: Sequence[str] = (),
    if_failed: Path | None = None,
    starts: int = 3,
) -> NotebookNode:
    """Execute a notebook with these parameter values, exporting to `folder` if there is one.

    `watch` is told several times a second how far it is, and stops it by raising. If any parameters
    are `declared`, it may read no other. If it fails, it is saved as far as it got in `if_failed`.
    A kernel gets several `starts`, since another process can take its ports before it opens them.
    """
    notebook = nbformat.read(source, as_version=4)
    kernels: list[AsyncKernelManager] = []
    places, headings = ["starting"], [source.stem]

    def note_place(cell: NotebookNode, cell_index: int) -> None:
        if cell.cell_type == "markdown":
            headings.extend(re.findall(r"^#+ (.*)", cell.source, re.MULTILINE))
        share = cell_index / (len(notebook.cells) + 1)
        places.append(f'{share:.0%} of its cells are done, and it is at "{headings[-1]}"')

    class OwnKernel(AsyncKernelManager):
        """Sees no installed kernel, so that "python3" is the interpreter that runs this code."""

        def __init__(self, **options: Any) -> None:
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)
            self.shutdown_wait_time = 0.5  # Now and then a kernel that is done is slow to leave.
            kernels.append(self)

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            environment = _ENVIRONMENT | os.environ | {DECLARED: ",".join(declared)}
            # The user's IPython profile and start-up file stay out of it.
            environment |= {"TMPDIR": scratch, "IPYTHONDIR": scratch, "PYTHONSTARTUP": ""}
            environment |= dict.fromkeys(["PLAYTIME_OUT", IN_REPORT], str(folder or ""))
            await super().start_kernel(**options | {"env": environment, "stderr": DEVNULL})

    # A notebook's first cell lists only the parameters that matter most to it, and takes them all.
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    # On the main thread nbclient would take Ctrl-C for itself, and wait for the cell to end.
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(1) as thread:
        so_far = Path(scratch, "executed.ipynb")
        run = thread.submit(
            papermill.execute_notebook,
            notebook,
            so_far,
            parameters=dict(values),
            kernel_name="python3",
            progress_bar=False,
            request_save_on_cell_execute=False,
            autosave_cell_every=0,
            on_cell_start=note_place,
            kernel_manager_class=OwnKernel,
            extra_arguments=[
                "--HistoryManager.enabled=False",
                f"--IPKernelApp.exec_lines={_FIRST}",
            ],
        )
        thread.submit(lambda: asyncio.get_event_loop().close())  # nbclient leaves its own open.
        try:
            while not wait([run], timeout=0.05).done:
                watch(places[-1])
        finally:
            _kill_unless_done(run, kernels)
        try:
            executed = run.result()
        except (papermill.PapermillExecutionError, DeadKernelError) as error:
            raise _explained(error, source.name, _saved(so_far, if_failed, values)) from None
        except RuntimeError as error:
            if places[1:]:
                raise
            if starts == 1:
                raise NotebookError(f"{source.name}: Python would not start. {error}.") from None
            again: dict[str, Any] = {"watch": watch, "declared": declared, "if_failed": if_failed}
            return run_notebook(source, values, folder, starts=starts - 1, **again)
    return _without_traces(executed)


def _saved(so_far: Path, target: Path | None, values: Mapping[str, Any]) -> str:
    lines = [""]
    with suppress(OSError):
        if target:
            notebook = read_notebook(so_far)
            del notebook["metadata"]["papermill"]  # It holds paths, and the parameters again.
            paths = [
                one for one in values.values() if isinstance(one, str) and Path(one).is_absolute()
            ]
            with replacing(target.parent, target.name, lines.append) as path:
                write_notebook(without_user_in(notebook, paths), path)
            lines.append(f"The notebook, as far as it ran, is in {target}")
    return "\n".join(lines)


def _explained(error: Exception, name: str, more: str) -> Exception:
    if not isinstance(error, papermill.PapermillExecutionError):
        return NotebookError(f"{name}: Python stopped, perhaps out of memory.{more}")
    if error.ename == InputError.__name__:
        return InputError(f"{name}: {error.evalue}{more}")
    where = f"{name} failed in code cell {error.exec_count}"
    return NotebookError(f"{where}: {error.ename}: {error.evalue}{more}")


def _kill_unless_done(run: Future, kernels: list[AsyncKernelManager]) -> None:
    while not run.done():  # Again and again, since the kernel may be yet to start.
        for kernel in kernels:
            if process := getattr(kernel.provisioner, "process", None):
                process.kill()
        wait([run], timeout=0.05)


def _without_traces(notebook: NotebookNode) -> NotebookNode:
    """Drop what belongs to one run on one machine: times, and the paths in warnings."""
    notebook.metadata = {
        "kernelspec": notebook.metadata.kernelspec,
        "language_info": {"name": "python"},
    }
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.metadata = {
            key: value
            for key, value in cell.metadata.items()
            if value and key in ("tags", "jupyter")
        }
        for output in cell.get("outputs", []):
            if output.get("name") == "stderr":
                output.text = without_paths(output.text)
    return nbformat.from_dict(notebook)
