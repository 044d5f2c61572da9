"""Running a notebook's code in the test's own process, which is quicker than a kernel."""

import io
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

import matplotlib
import pandas as pd
import pytest
from joblib import parallel_config

from playtime_core.report.locations import DECLARED, IN_REPORT, NOTEBOOKS
from playtime_core.report.notebook_files import code_of, read_notebook
from playtime_core.report.page import outputs, own_notebook, pages
from playtime_core.report.run.reuse import declared
from playtime_core.studies import OUTLINE


@dataclass
class Ran:
    """A notebook's `variables`, what it `showed` as HTML, and its `figures` and `files` by name."""

    variables: dict
    showed: list = field(default_factory=list)
    figures: dict = field(default_factory=dict)
    files: dict = field(default_factory=dict)
    said: str = ""

    def __getitem__(self, name):
        return self.variables[name]

    @property
    def answer(self):
        return self["page"]._record["answer"]

    @property
    def headlines(self):
        return self["page"]._record["headlines"]

    @property
    def tables(self):
        return {Path(name).stem for name in self.files if name.startswith("tables/")}

    def table(self, name):
        return pd.read_csv(io.BytesIO(self.files[f"tables/{name}.csv"]))


def run_cells(notebook, values, *, edits=(), until=None, out=None, lessons=False):
    """Run with `values` in place of the parameters cell, to the end, `page.stop` or a cell's text.

    `edits` maps some text of its cells, or a shared notebook's, to what a reader types in its
    place. As in a report, an unedited notebook may read only the parameters that it declares. No
    picture is rendered, and the `lessons` are run only if asked for.
    """
    source, ran = read_notebook(NOTEBOOKS / f"{notebook}.ipynb"), Ran(dict(values))
    chapter = OUTLINE.chapter(notebook, source)
    shared = OUTLINE.shared_with(chapter).values()
    cells = [code for code in code_of(source) if code not in code_of(source, "parameters")]
    cells = [code for code in cells if lessons or code not in code_of(source, "lesson")]
    for old in dict(edits):
        everywhere = [*cells, *(code for book in shared for code in code_of(book))]
        assert sum(old in code for code in everywhere) == 1, old

    def edited(code):
        for old, new in dict(edits).items():
            code = code.replace(old, new)
        return code

    def shared_cells(path, read=own_notebook.shared_cells):
        return {number: edited(code) for number, code in read(path).items()}

    def display(data, **options):
        ran.showed.append(data["text/html"])
        ran.said += data["text/plain"] + "\n"

    def show_picture(page, figure, name, *_):
        ran.figures[name] = figure
        return ""

    with ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        out = Path(out or stack.enter_context(tempfile.TemporaryDirectory()))
        stack.enter_context(parallel_config()), stack.enter_context(matplotlib.rc_context())
        names = declared([source, *shared], OUTLINE.studies.get(chapter.study))
        patch.setenv(DECLARED, "" if edits else ",".join(names))
        patch.setenv("PLAYTIME_OUT", str(out)), patch.setenv(IN_REPORT, "yes")
        patch.setattr(own_notebook, "shared_cells", shared_cells)
        patch.setattr(outputs, "display", display)
        patch.setattr(pages.Page, "_show_picture", show_picture)
        with suppress(SystemExit):
            for code in map(edited, cells):
                exec(code, ran.variables)
                if until and until in code:
                    break
        ran.files = {p.relative_to(out).as_posix(): p.read_bytes() for p in out.rglob("*.*")}
    return ran
