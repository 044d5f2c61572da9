"""A notebook open in one real kernel, to edit and run again as a user of JupyterLab does."""

import os
from contextlib import contextmanager
from dataclasses import dataclass, field

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from playtime_core.report.locations import NOTEBOOKS


@dataclass
class Shown:
    """What some cells showed."""

    text: str = ""
    html: str = ""
    error: str = ""
    traceback: list = field(default_factory=list)
    kinds: set = field(default_factory=set)


class Lab:
    def __init__(self, client, path):
        self.client = client
        self.cells = [c.source for c in nbformat.read(path, 4).cells if c.cell_type == "code"]
        self.defaults = self.cells[0]

    def set(self, *lines):
        """Make these the only additions to the parameters cell."""
        self.cells[0] = "\n".join([self.defaults, *lines])

    def cell(self, containing):
        return next(cell for cell in self.cells if containing in cell)

    def run(self, *cells):
        """Run these cells, or else all, up to the first error."""
        shown = Shown()

        def collect(message):
            content = message["content"]
            data = content.get("data", {})
            shown.text += data.get("text/plain", content.get("text", "")) + "\n"
            shown.html += data.get("text/html", "")
            shown.kinds |= set(data)

        for cell in cells or self.cells:
            with self._as_cell(cell):
                reply = self.client.execute_interactive(cell, output_hook=collect, timeout=600)
            reply = reply["content"]
            if reply["status"] != "ok":
                shown.error = f"{reply['ename']}: {reply['evalue']}"
                shown.traceback = reply["traceback"]
                break
        return shown

    @contextmanager
    def _as_cell(self, text):
        """Send the id of one of the notebook's cells with it, as JupyterLab does."""
        notes = {"cellId": f"cell-{self.cells.index(text)}"} if text in self.cells else {}
        self.client.session.metadata = notes
        yield
        self.client.session.metadata = {}

    def answer(self):
        """Run all cells. Give all that they said, which must be without error or notice."""
        shown = self.run()
        assert not shown.error and "alert-warning" not in shown.html, shown.error or shown.text
        return shown.text

    def value(self, expression):
        return self.run(f"print({expression})").text.strip()


@contextmanager
def opened(notebook, cwd, folder=NOTEBOOKS, **environment):
    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    environment = os.environ | {"PLAYTIME_CACHE": str(cwd / "cache"), **environment}
    manager.start_kernel(
        cwd=cwd, env=environment, extra_arguments=["--HistoryManager.enabled=False"]
    )
    client = manager.client()
    client.start_channels()
    try:
        client.wait_for_ready(timeout=120)
        yield Lab(client, folder / f"{notebook}.ipynb")
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
