"""Notebooks of a few cells under the real names, so that a whole run takes seconds."""

import nbformat

from playtime_core.report.run.edition import build_report
from playtime_core.studies import OUTLINE, Parameters

CHAPTERS = [
    chapter.notebook
    for chapter in OUTLINE.chapters_of(["playtime"])
    if not chapter.compares_samples
]
DATA, FITS, KINDS, ROBUST, OVERVIEW = CHAPTERS
OPENING = """import pandas as pd
from playtime_core.studies import open_page

page = open_page({!r}, globals())
p = page.parameters"""


def write(folder, name, *cells, declares=()):
    tagged = nbformat.v4.new_code_cell(
        "\n".join(["# Parameters of this page", *declares]), metadata={"tags": ["parameters"]}
    )
    code = [OPENING.format(name), *cells] if cells else []
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(
        cells=[tagged, *map(nbformat.v4.new_code_cell, code)], metadata={"kernelspec": kernel}
    )
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, folder / f"{name}.ipynb")


def showing(name, value):
    return f"page.show(pd.DataFrame({{'value': [{value}]}}), {name!r})"


def small_set(folder, declares={}, **cells):  # noqa: B006
    """Pages that are empty, but for the cells given by their number, as in `n2`."""
    for number, name in enumerate(CHAPTERS, 1):
        write(folder, name, *cells.get(f"n{number}", []), declares=declares.get(name, []))
    return folder


def build(folder, out, **values):
    """Give the reason for each page that was run."""
    said = []
    parameters = Parameters.checked(values)
    build_report(OUTLINE.at(folder), ["playtime"], parameters, out=out, announce=said.append)
    lines = (line.split("] ")[1].split(": running, as ") for line in said if "running" in line)
    return dict(lines)
