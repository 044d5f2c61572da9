"""Notebooks of the user's own, as pages of `playtime report --notebooks`."""

import json
import re
import shutil

import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from playtime_core import InputError, read_events
from playtime_core.data.running_game import RunningGame
from playtime_core.report.locations import NOTEBOOKS
from playtime_core.report.run.edition import build_report
from playtime_core.studies import OUTLINE, Parameters
from tests.editions import ROOT
from tests.report import small

PLAIN = [
    new_markdown_cell("# Rows <b>by</b> event & more"),
    new_code_cell("events_file = None\ntop = 2\nseed = 42\nsource = 'web'"),
    new_code_cell(
        "import pandas as pd\nrows = pd.read_parquet(events_file)\n"
        "print(open('note.txt').read(), top + 1, seed, source, 'cohort' in globals())\n"
        "rows['event'].value_counts().head(top).plot.bar();"
    ),
    new_code_cell("rows.head(top)"),
]


def write(path, *cells):
    """With no metadata at all, as a program may write it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(nbformat.v4.new_notebook(cells=list(cells)), path)


def page_of_the_manual():
    """The cells of its example."""
    section = (ROOT / "docs/notebooks.md").read_text("utf-8").split("## Adding a page")[1]
    text = re.search(r"```py\n(.*?)```", section, re.DOTALL)[1]
    assert len(text.splitlines()) < 20
    heading, *cells = re.split(r"(?m)^# %%.*\n", text)[1:]
    return [new_markdown_cell(heading.strip()), *(new_code_cell(cell.strip()) for cell in cells)]


@pytest.fixture(scope="module")
def events():
    return RunningGame(seed=1, installs_per_day=20, days=35).events


def test_the_folder_is_the_outline(tmp_path):
    names = ["retention/10_late", "retention/9_early", "retention/extra", "a b/One", "loose"]
    hidden = ["retention/_draft", "_old/x", ".ipynb_checkpoints/x", "report/notebooks/x"]
    for name in [*names, *hidden, "report-failed"]:
        write(tmp_path / f"{name}.ipynb", new_markdown_cell(f"Words.\n\n## Of {name[-3:]}"))
    (tmp_path / "report/manifest.json").write_text("{}")
    chapters = OUTLINE.at(tmp_path).chapters.values()
    assert [(one.number, one.title, one.stem) for one in chapters] == [
        ("R9.", "Of rly", "retention-9-early"),
        ("R10.", "Of ate", "retention-10-late"),
        ("R11.", "Of tra", "retention-extra"),
        ("A1.", "Of One", "a-b-One"),
        ("M1.", "Of ose", "more-loose"),
        ("", "How long do players play, and when do they stop?", "index"),
    ]


def test_a_notebook_gets_its_studys_games_unless_it_declares_its_own(tmp_path):
    small.write(tmp_path, name := "disengagement/05_mine", "1")
    assert OUTLINE.at(tmp_path).chapters[name].public == ("Outriders", "Gran Turismo Sport")
    notebook = nbformat.read(path := tmp_path / f"{name}.ipynb", 4)
    notebook.metadata["playtime_core"] = {"public": ["Outriders"]}
    nbformat.write(notebook, path)
    assert OUTLINE.at(tmp_path).chapters[name].public == ("Outriders",)
    notebook.metadata["playtime_core"] = {"games": []}
    nbformat.write(notebook, path)
    with pytest.raises(InputError, match=r"05_mine\.ipynb: In its metadata, playtime_core\.games"):
        list(OUTLINE.at(tmp_path).chapters)


def build(folder, **values):
    parameters = Parameters.checked(values)
    build_report(OUTLINE.at(folder), [], parameters, out=folder.parent / "out", announce=print)


def test_two_notebooks_may_not_be_one_page(tmp_path):
    for name in ("a_b", "a-b"):
        write(tmp_path / f"mine/notes/{name}.ipynb")
    with pytest.raises(InputError, match=r"would both be the page notes-a-b\.html"):
        build(tmp_path / "mine")


@pytest.mark.parametrize("name", ["only", "exclude_players"])
def test_a_filter_that_built_in_data_would_not_obey_is_refused(name, playtime, tmp_path):
    done = playtime("report", "--notebooks", NOTEBOOKS, "-p", name, "a=b", cwd=tmp_path)
    assert done.returncode == 1 and f"{name} chooses among the rows of your own log" in done.stderr


def test_notebooks_that_name_different_logs_are_refused(playtime, tmp_path):
    for name, log in {"retention/02_cohorts": "a.csv", "leaving/05_revenue": "b.csv"}.items():
        small.write(tmp_path / "mine", name, "1", declares=[f"events_file = '../{log}'"])
    done = playtime("report", "--notebooks", "mine", cwd=tmp_path)
    assert done.returncode == 1 and "A report is of one data set" in done.stderr
    assert "mine/a.csv" in done.stderr and "mine/b.csv" in done.stderr


@pytest.mark.slow
def test_pages_of_ones_own(events, playtime, tmp_path):
    """The manual's page, and a plain notebook in a new folder. Paths lead from each notebook."""
    (top := tmp_path / "my [work]").mkdir()
    events.to_parquet(top / "game.parquet")
    write(top / "mine/retention/06_hours.ipynb", *page_of_the_manual())
    write(top / "mine/my_notes/rows.ipynb", *PLAIN)
    (top / "mine/my_notes/note.txt").write_text("Beside it")
    shared = nbformat.read(NOTEBOOKS / "retention/_players.ipynb", 4)
    shared.cells[1].source += "\nevents_file = '../../game.parquet'"
    nbformat.write(shared, top / "mine/retention/_players.ipynb")

    done = playtime("report", "--notebooks", "mine", "-p", "top", 3, cwd=top)
    assert done.returncode == 0, done.stderr
    first = (top / "report/index.html").read_text("utf-8")
    assert 'href="retention-06-hours.html"' in first and "<b>My notes</b>" in first
    assert "Rows &lt;b&gt;by&lt;/b&gt; event &amp; more" in first and "Simulated data." not in first
    assert "From an edited notebook, retention/06_hours.ipynb." in first
    hours = read_events(events).sessions["start"].dt.hour.value_counts()
    assert f"Most sessions begin at {hours.idxmax()}:00." in first
    assert pd.read_csv(top / "report/tables/hours.csv")["sessions"].sum() == hours.sum()

    plain = (top / "report/my-notes-rows.html").read_text("utf-8")
    assert "Beside it 4 42 web False" in plain
    assert plain.count('<img src="data:image/png') == 1 and 'class="dataframe"' in plain
    assert events["player"].iloc[0] not in plain and str(tmp_path) not in plain

    run = json.loads((top / "report/manifest.json").read_bytes())
    assert run["parameters"]["events_file"] == "game.parquet"
    again = ["--notebooks", "mine", "--params", "report/manifest.json", "--out", "again"]
    assert playtime("report", *again, cwd=top).returncode == 0
    assert "Beside it 4 42 web False" in (top / "again/my-notes-rows.html").read_text("utf-8")
    assert "Nothing differs" in playtime("compare", "report", "again", cwd=top).stdout


@pytest.mark.slow
def test_a_page_may_not_take_anothers_table(tmp_path):
    small.write(tmp_path / "mine", small.DATA, small.showing("a", 1))
    small.write(tmp_path / "mine", "playtime/05_copy", small.showing("a", 2))
    with pytest.raises(InputError, match=r"05_copy\.ipynb both export tables/a\.csv"):
        build(tmp_path / "mine")


@pytest.mark.slow
def test_a_copy_that_kept_our_pages_name_is_a_page_of_its_own(tmp_path):
    small.write(tmp_path / "mine", small.DATA, "page.answer('Twice.')")
    shutil.copy(tmp_path / f"mine/{small.DATA}.ipynb", tmp_path / "mine/playtime/02_copy.ipynb")
    build(tmp_path / "mine")
    assert (tmp_path / "out/index.html").read_text("utf-8").count("Twice.") == 2
