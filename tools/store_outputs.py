"""Rerun notebooks with their defaults, and store the text and tables that nbval compares.

It also notes the notebooks' checksums, by which a report knows them from edited ones.

python -m tools.store_outputs [playtime/02_weibull ...]
"""

import sys

import nbformat

from playtime_core.report.locations import NOTEBOOKS, bundled_notebooks
from playtime_core.report.notebook_files import read_notebook
from playtime_core.report.run.pool import Pool
from playtime_core.report.run.reuse import CHECKSUMS, checksum_lines
from playtime_core.report.run.running import run_notebook
from playtime_core.studies import OUTLINE

with Pool() as pool:
    for name in sys.argv[1:] or bundled_notebooks():
        print(name)
        path = NOTEBOOKS / f"{name}.ipynb"
        source = read_notebook(path)
        with pool.lend(is_ours=True) as kernel:
            chapter = OUTLINE.chapter(name, source)
            notebook = run_notebook(source, chapter, {}, home=path.parent, kernel=kernel)
        for cell in notebook.cells:
            for output in cell.get("outputs", []):
                output.get("data", {}).pop("image/png", None)
        nbformat.write(notebook, path)

ours = {name: read_notebook(NOTEBOOKS / f"{name}.ipynb") for name in bundled_notebooks()}
CHECKSUMS.write_text(checksum_lines(ours))
