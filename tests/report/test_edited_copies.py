"""Reports from copies of the notebooks that a user has edited."""

import json
import re
import shutil

import nbformat
import pandas as pd
import pytest

from playtime_core import InputError
from playtime_core.report.html.library_warnings import page_warnings, without_paths
from playtime_core.report.locations import NOTEBOOKS
from playtime_core.report.run.edits import agreed, with_edits
from playtime_core.report.run.publishing import files_in
from playtime_core.studies import OUTLINE, Parameters
from tests.editions import QUICK, ROOT
from tests.report import small

FITS, KINDS = "playtime/02_weibull", "playtime/03_archetypes"


@pytest.fixture
def mine(tmp_path):
    return shutil.copytree(NOTEBOOKS, tmp_path / "mine")


def edit(folder, name, *, parameters="", last_cell=None):
    notebook = nbformat.read(folder / f"{name}.ipynb", as_version=4)
    notebook.cells[1].source += f"\n{parameters}"
    notebook.cells += [nbformat.v4.new_code_cell(last_cell)] if last_cell else []
    nbformat.write(notebook, folder / f"{name}.ipynb")


def merged(folder, **given):
    outline = OUTLINE.at(folder)
    return with_edits(outline, Parameters.checked(given), outline.chapters.values()).given()


def test_an_edit_holds_for_every_page_unless_the_command_sets_it(mine):
    edit(
        mine,
        KINDS,
        parameters="%pwd\nfrom pathlib import Path\nn_archetypes = 6\ncatalogue = Path('c')",
    )
    catalogue = str(mine / "playtime/c")  # A path leads from its notebook's folder.
    assert merged(mine) == {"n_archetypes": 6, "catalogue": catalogue}
    assert merged(mine, n_archetypes=4) == {"n_archetypes": 4, "catalogue": catalogue}


def test_notebooks_that_disagree_keep_their_own_values_and_the_manifest_says_so(mine):
    edit(mine, KINDS, parameters="seed = 1")
    edit(mine, FITS, parameters="seed = 2")
    assert merged(mine) == {}
    run = agreed({OUTLINE.chapters[n]: Parameters(seed=s) for n, s in {KINDS: 1, FITS: 2}.items()})
    assert run["page_parameters"] == {KINDS: {"seed": 1}, FITS: {"seed": 2}}
    assert set(run["parameters"]) == set(Parameters.model_fields) - {"seed"}


def test_a_typo_in_a_copy_is_named_with_its_notebook(mine):
    edit(mine, KINDS, parameters="n_archetype = 3")
    with pytest.raises(InputError, match=r"03_archetypes\.ipynb: Unknown parameter 'n_archetype'"):
        merged(mine)


def test_a_page_shows_warnings_without_their_paths_and_not_those_for_programmers():
    printed = "/home/me/a.py:12: ConvergenceWarning: Still falling.\n  model.fit(x)\n" * 2
    printed += "C:\\me\\b.py:3: FutureWarning: Will change.\n  f()\nplain text\n"
    assert without_paths(printed).endswith("falling.\nFutureWarning: Will change.\nplain text\n")
    assert page_warnings(without_paths(printed)) == ["ConvergenceWarning: Still falling."]


@pytest.mark.slow
def test_the_command_wins_over_an_edit_and_the_report_says_what_ran(mine, playtime, tmp_path):
    fit = "KernelArchetypes(3, max_iter=1, tol=0).fit(fits);"
    edit(mine, KINDS, parameters="n_archetypes = 6", last_cell=fit)
    shutil.copy(ROOT / "data/examples/simulated-playtime.csv", tmp_path / "games.csv")
    command = ["report", "--playtime", "games.csv", "--notebooks", "mine", *QUICK]
    for options, k in [(["-p", "n_archetypes", 4], 4), ([], 6)]:
        done = playtime(*command, *options, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        report = tmp_path / "report"
        run = json.loads((report / "manifest.json").read_bytes())
        assert run["parameters"]["n_archetypes"] == k and "page_parameters" not in run
        assert [
            len(pd.read_csv(report / f"tables/{t}.csv")) for t in ("archetypes", "stability")
        ] == [k, k]
        pages = {page.name: page.read_text("utf-8") for page in report.glob("*.html")}
        del pages["games.html"]  # It is no notebook's page.
        assert all(("<code>n_archetypes = 6</code>" in page) == (k == 6) for page in pages.values())

        warning = "ConvergenceWarning: The RSS was still falling"
        assert f"03_archetypes.ipynb: {warning}" in done.stderr
        assert f'<p class="warning">{warning}' in pages["playtime-03-archetypes.html"]


@pytest.mark.slow
def test_a_failed_notebook_is_named_and_the_previous_report_stays(simulated, playtime, tmp_path):
    shutil.copytree(simulated, tmp_path / "report")
    assert playtime("notebooks", "mine", cwd=tmp_path).returncode == 0
    edit(tmp_path / "mine", "playtime/01_data", last_cell="1 / 0")

    done = playtime("report", "--notebooks", "mine", "-p", "seed", 5, cwd=tmp_path)
    assert done.returncode == 1
    assert re.fullmatch(
        r"Error: 01_data.ipynb failed in code cell \d+: ZeroDiv.*\n.*report-failed.ipynb\n",
        done.stderr,
    )
    failed = nbformat.read(tmp_path / "report-failed.ipynb", as_version=4)
    assert failed.cells[-1].outputs[0].ename == "ZeroDivisionError"
    assert files_in(tmp_path / "report") == files_in(simulated)
    assert all(
        (tmp_path / "report" / name).read_bytes() == (simulated / name).read_bytes()
        for name in files_in(simulated)
    )
    assert "exists already" in playtime("notebooks", "mine", cwd=tmp_path).stderr


@pytest.mark.slow
def test_a_study_with_no_notebooks_is_skipped_unless_it_is_named(playtime, tmp_path):
    small.small_set(tmp_path / "old")
    done = playtime(
        "report", "--notebooks", "old", cwd=tmp_path, PLAYTIME_CACHE=str(tmp_path / "c")
    )
    assert done.returncode == 0 and "the retention study is skipped" in done.stdout
    assert json.loads((tmp_path / "report/manifest.json").read_bytes())["studies"] == ["playtime"]
    done = playtime("report", "retention", "--notebooks", "old", cwd=tmp_path)
    assert done.returncode == 1 and "has no notebook in retention/" in done.stderr
