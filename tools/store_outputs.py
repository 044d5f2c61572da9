"""Rerun notebooks with their defaults, and store the text and tables that nbval compares.

It also notes the notebooks' checksums, by which a report knows them from edited ones.

python -m tools.store_outputs [playtime/02_weibull ...]
"""

import sys

import nbformat

from playtime_core.report.locations import NOTEBOOKS
from playtime_core.report.notebook_files import read_notebook
from playtime_core.report.run.pool import Pool
from playtime_core.report.run.reuse import CHECKSUMS, source_checksum
from playtime_core.report.run.running import run_notebook
from playtime_core.studies import OUTLINE

for name in sys.argv[1:] or OUTLINE.chapters:
    print(name)
    path = NOTEBOOKS / f"{name}.ipynb"
    with Pool() as pool, pool.lend(is_ours=True) as kernel:
        notebook = run_notebook(path, {}, None, kernel=kernel)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop("image/png", None)
    nbformat.write(notebook, path)

ours = {name: read_notebook(NOTEBOOKS / f"{name}.ipynb") for name in OUTLINE.chapters}
CHECKSUMS.write_text("".join(f"{source_checksum(one)}  {name}\n" for name, one in ours.items()))
