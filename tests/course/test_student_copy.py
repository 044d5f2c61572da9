"""`playtime notebooks --student`, and its notebooks in a real kernel."""

import nbformat
import pytest
from click.testing import CliRunner

from playtime_core.cli import app
from playtime_core.report.locations import NOTEBOOKS
from playtime_core.report.notebook_files import code_of, read_notebook
from playtime_core.studies import OUTLINE
from tests.kernel import opened


def hand_out(folder):
    return CliRunner().invoke(app, ["notebooks", str(folder), "--student"])


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    assert hand_out(folder).exit_code == 0
    return folder


@pytest.mark.parametrize("name", OUTLINE.chapters)
def test_a_copy_is_the_notebook_without_solutions_and_outputs(course, name):
    nbformat.validate(nbformat.read(course / f"{name}.ipynb", as_version=4))
    copy, original = (read_notebook(folder / f"{name}.ipynb") for folder in (course, NOTEBOOKS))
    solutions = code_of(original, "solution")
    kept = [cell["source"] for cell in original["cells"] if cell["source"] not in solutions]
    sources = [cell["source"] for cell in copy["cells"]]
    assert [source for source in sources if source in kept] == kept
    assert not set(solutions) & set(sources)
    assert not any(cell.get("outputs") for cell in copy["cells"])
    assert len(code_of(copy, "exercise")) == len(code_of(copy, "check")) == len(solutions)


def test_a_students_work_is_not_overwritten(tmp_path):
    work = tmp_path / "retention/04_groups.ipynb"
    work.parent.mkdir()
    work.write_text("my answers")
    done = hand_out(tmp_path)
    assert done.exit_code == 1 and "04_groups.ipynb exists already" in done.output
    assert list(tmp_path.rglob("*.ipynb")) == [work] and work.read_text() == "my answers"


@pytest.mark.slow
def test_in_a_kernel_a_copy_runs_untouched_answered_and_after_an_early_stop(course, tmp_path):
    with opened("playtime/01_data", tmp_path, course) as lab:
        assert lab.answer().count(": not yet.") == 4
        answer = "games_left = (kept['players'] >= 2 * p.min_players).sum()"
        assert "games_left: right." in lab.run(answer, lab.cell('check("games_left"')).text
        lab.set("min_players = 10**9")
        stopped = lab.run()
        assert not stopped.error and "my_status: not yet." in stopped.text
