"""Imports run one way, and `report` knows no study."""

import ast
import re
import shutil
from graphlib import TopologicalSorter

import nbformat
import pandas as pd
import pytest

from playtime_core import log
from playtime_core.studies import STUDIES
from tests.editions import ROOT

PACKAGE = ROOT / "playtime_core"
TOY = {
    "__init__.py": """
from playtime_core.report.outline import Study
from playtime_core.studies.reading import ReadingParameters

class ToyParameters(ReadingParameters):
    sides: int = 6

STUDY = Study("toy", __name__, ToyParameters, [], ["events_file"], "Fair?")
""",
    "loading.py": "def prepare(parameters): return []",
}
TOY_CELL = """
import pandas as pd
from playtime_core.studies import open_page

page = open_page("toy/01_dice", globals())
page.show(pd.DataFrame({"face": range(page.parameters.sides)}), "faces", "The faces.")
page.answer("It is fair.")
"""


LAYERS = [
    "errors lazy words stats intervals sizes compiling cache scratch hidden_ids private_paths "
    "sparse_columns",
    "reading",
    "weibull archetypes c45 selection",
    "log",
    "data",
    "engagement risk retention leaving",
    "figures",
    "report",
    "report.html",
    "report.page",
    "report.run",
    "studies",
    "course cli __main__",
]


def layer(module):
    parts = module.split(".")[1:]
    places = {name: place for place, row in enumerate(LAYERS) for name in row.split()}
    return places.get(".".join(parts[:2]), places.get("".join(parts[:1])))


def imports():
    """Each module's imports from the package, wherever they stand in it."""
    paths = {".".join(p.relative_to(ROOT).with_suffix("").parts): p for p in PACKAGE.rglob("*.py")}
    found = {}
    for name, path in paths.items():
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        froms = [node for node in nodes if isinstance(node, ast.ImportFrom)]
        names = {x for n in froms for x in (n.module, *(f"{n.module}.{a.name}" for a in n.names))}
        found[name] = {one for one in names if one in paths or f"{one}.__init__" in paths}
    return found


def test_a_module_imports_only_from_its_own_layer_and_those_under_it():
    upward = [
        (name, other)
        for name, others in imports().items()
        for other in others
        if None not in (layer(name), layer(other)) and layer(other) > layer(name)
    ]
    assert not upward


def test_every_folder_and_file_of_the_package_has_a_place_in_the_layout():
    modules = [name.removesuffix(".__init__") for name in imports()]
    assert [name for name in modules if layer(name) is None] == ["playtime_core"]
    assert layer("playtime_core.a_new_folder.file") is None


def private_uses(code):
    """What this code takes from a log besides the public names of `log/`."""
    private = {name for kind in (log.EventLog, log.Timeline) for name in members(kind)}
    private = {name for name in private if name.startswith("_") and not name.endswith("__")}
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (one.name for one in node.names if one.name.startswith(log.__name__ + "."))
        elif isinstance(node, ast.ImportFrom) and node.module == log.__name__:
            yield from (one.name for one in node.names if one.name not in log.__all__)
        elif isinstance(node, ast.ImportFrom):
            if node.module.startswith((f"{log.__name__}.", "playtime_core.reading.events")):
                yield node.module
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") != "self":
            yield from {node.attr} & private


def members(kind):
    return [*vars(kind), *kind.__annotations__]


def test_the_studies_reach_a_log_only_through_its_public_names():
    sources = {
        path: path.read_text("utf-8")
        for path in PACKAGE.rglob("*.py")
        if path.relative_to(PACKAGE).parts[0] not in ("log", "reading")
    }
    for path in (ROOT / "notebooks").rglob("*.ipynb"):
        cells = nbformat.read(path, as_version=4).cells
        sources[path] = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    assert not [(path.name, use) for path, code in sources.items() for use in private_uses(code)]
    sly = "from playtime_core.log.census import DAY\nfrom playtime_core.log import census\nx._rows"
    assert len(list(private_uses(sly))) == 3


def test_the_studies_methods_use_none_of_each_others():
    methods = {f"playtime_core.{name}" for name in LAYERS[5].split()}
    for name, others in imports().items():
        if (own := ".".join(name.split(".")[:2])) in methods:
            assert {".".join(one.split(".")[:2]) for one in others} & methods <= {own}, name


def test_report_has_no_circle_of_imports():
    graph = {name: others for name, others in imports().items() if ".report." in name}
    assert len(list(TopologicalSorter(graph).static_order())) >= len(graph) > 30


def test_report_names_no_study():
    named = re.compile(rf"""core\.studies|["'/]({"|".join(STUDIES)})["'/]""")
    files = [path for path in (PACKAGE / "report").rglob("*.*") if path.suffix != ".pyc"]
    assert files and not [path.name for path in files if named.search(path.read_text("utf-8"))]


@pytest.mark.slow
def test_a_study_is_added_by_its_folder_its_notebook_and_one_list(playtime, tmp_path):
    for name in ("playtime_core", "notebooks"):
        shutil.copytree(ROOT / name, tmp_path / name)
    studies = tmp_path / "playtime_core/studies"
    (studies / "toy").mkdir()
    for name, code in TOY.items():
        (studies / "toy" / name).write_text(code)
    listed = (studies / "__init__.py").read_text().replace("import diseng", "import toy, diseng")
    (studies / "__init__.py").write_text(
        listed.replace("in (playtime.", "in (toy.STUDY, playtime.")
    )
    notebook = nbformat.read(tmp_path / "notebooks/overview.ipynb", as_version=4)
    notebook.cells[2:] = [nbformat.v4.new_code_cell(TOY_CELL)]
    (tmp_path / "notebooks/toy").mkdir()
    nbformat.write(notebook, tmp_path / "notebooks/toy/01_dice.ipynb")

    done = playtime("report", "toy", "-p", "sides", 4, cwd=tmp_path, PYTHONPATH=str(tmp_path))
    assert (done.returncode, done.stderr) == (0, "")
    assert len(pd.read_csv(tmp_path / "report/tables/faces.csv")) == 4
    assert "The faces." in (tmp_path / "report/toy-01-dice.html").read_text("utf-8")
    assert "It is fair." in (tmp_path / "report/index.html").read_text("utf-8")
