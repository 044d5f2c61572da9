"""Running a notebook's code in the test's own process, which is quicker than a kernel."""

from contextlib import suppress

import nbformat

from playtime_core.report.locations import NOTEBOOKS


def run_cells(notebook, values):
    """Run with `values` in place of the parameters cell, up to the end or to `page.stop`."""
    namespace = dict(values)
    with suppress(SystemExit):
        for cell in nbformat.read(NOTEBOOKS / f"{notebook}.ipynb", as_version=4).cells:
            if cell.cell_type == "code" and "parameters" not in cell.metadata.get("tags", []):
                exec(cell.source, namespace)
