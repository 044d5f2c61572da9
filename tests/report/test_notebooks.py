"""Rules that hold for every notebook's source, and its behaviour under bare Papermill."""

import ast
import os
import re
import subprocess
import sys

import nbformat
import pytest

from playtime_core.report.locations import NOTEBOOKS, bundled_notebooks
from playtime_core.report.page.parameter_cells import MARK, latest_cells, names_in
from playtime_core.studies import Parameters

CHAPTERS = bundled_notebooks()


def cells(name, tag=None):
    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return [cell for cell in code if tag is None or tag in cell.metadata.get("tags", [])]


@pytest.mark.parametrize("name", CHAPTERS)
def test_the_parameters_cell_holds_the_declared_defaults(name):
    (cell,) = cells(name, "parameters")
    values = {
        line.targets[0].id: ast.literal_eval(line.value) for line in ast.parse(cell.source).body
    }
    assert cell.source.startswith(MARK) and values and Parameters.checked(values).changed() == {}


@pytest.mark.parametrize(
    ("code", "read", "assigned"),
    [
        ("a = f(b)\nprint(a)", "b f print", "a"),
        ("a = a + 1", "a", "a"),
        ("a = [x for x in b]\ndef f(y): return y + c", "b c", "a"),
        ("for x in b: page.say(x)", "b page", "x"),
    ],
)
def test_the_names_that_a_cell_reads_and_assigns(code, read, assigned):
    assert names_in(ast.parse(code)) == (set(read.split()), set(assigned.split()))


@pytest.mark.parametrize("name", CHAPTERS)
def test_text_outputs_are_stored_and_images_are_not(name):
    kinds = {kind for cell in cells(name) for out in cell.outputs for kind in out.get("data", {})}
    assert kinds == {"text/html", "text/plain"}, "run `make notebooks`"


@pytest.mark.parametrize("name", CHAPTERS)
def test_the_analysis_can_be_read_without_the_report_cells(name):
    """Those are collapsed. Every other cell writes nothing on the page, and needs none of them."""
    from_report = set()
    for cell in cells(name):
        tags, tree = set(cell.metadata.get("tags", [])), ast.parse(cell.source)
        read, assigned = names_in(tree)
        if "report" in tags:
            assert cell.metadata.get("jupyter", {}).get("source_hidden"), cell.source
            from_report |= assigned
        elif not tags & {"parameters", "setup", "lesson"}:
            assert not (read - assigned) & from_report, cell.source
            assert not re.search(r"\bpage\.(?!run|game|origin|folder)\w+\(", cell.source), (
                cell.source
            )
            assert isinstance(tree.body[-1], ast.Expr | ast.FunctionDef), cell.source
            from_report -= assigned


@pytest.mark.slow
def test_bare_papermill_stops_at_a_misspelt_parameter(tmp_path):
    command = [sys.executable, "-m", "papermill", NOTEBOOKS / "playtime/03_archetypes.ipynb"]
    done = subprocess.run(
        [*command, tmp_path / "out.ipynb", "-p", "n_archtypes", "6"],
        env=os.environ | {"HOME": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode != 0
    assert "Did you mean 'n_archetypes'?" in done.stderr


def test_what_papermill_injects_wins_over_a_cell_of_parameters_that_has_no_tag():
    own, injected = f"{MARK}\nseed = 0", "# Parameters\nseed = 1"
    assert latest_cells(["", injected, own]) == latest_cells(["", own, injected]) == [own, injected]
    assert latest_cells(["", own, injected, own]) == [own]
