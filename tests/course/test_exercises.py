"""Each student's notebook is run untouched. Then every exercise is answered, well and badly."""

import ast
import io
import re
from contextlib import redirect_stdout

import pytest

from playtime_core.course.exercises import EXERCISES
from playtime_core.course.student_copy import student_copy
from playtime_core.report.locations import NOTEBOOKS
from playtime_core.report.notebook_files import code_of, read_notebook, tags_of
from playtime_core.studies import OUTLINE
from tests.course.wrong_answers import WRONG

ORIGINALS = {
    name: read_notebook(NOTEBOOKS / f"{name}.ipynb")
    for name, chapter in OUTLINE.chapters.items()
    if name != "overview" and not chapter.compares_samples
}
QUICK = {"resamples": 20, "balanced_samples": 1, "folds": 2, "restarts": 2, "max_players": 1000}
OTHER = {"seed": 7, "min_players": 40, "tree_confidence": 0.4, "players_per_class": 500}
OTHER |= {"max_leaves": 5, "n_archetypes": 3, "kernel_w": 1.0, "session_gap_minutes": 10}


def solutions(notebook):
    cells = (cell for cell in ORIGINALS[notebook]["cells"] if "solution" in tags_of(cell))
    return {tags_of(cell)[1]: cell["source"] for cell in cells}


def reads_the_data(notebook):
    return any(EXERCISES[name].variables for name in solutions(notebook))


def printed(code, namespace):
    with redirect_stdout(io.StringIO()) as out:
        exec(code, namespace)
    return out.getvalue()


def wrong_answer(name, solution):
    if isinstance(WRONG[name], str):
        return f"{name} = {WRONG[name]}"
    old, new = WRONG[name]
    assert old in solution
    lines = ast.parse(solution.replace(old, new)).body
    return "\n".join(ast.unparse(line) for line in lines if not isinstance(line, ast.Assert))


def test_every_exercise_has_one_solution_and_a_wrong_answer():
    solved = [name for notebook in ORIGINALS for name in solutions(notebook)]
    assert solved == list(WRONG) and set(solved) == set(EXERCISES)


@pytest.mark.parametrize("notebook", ORIGINALS)
def test_three_or_more_numbered_questions_each_come_before_their_solution(notebook):
    cells = ORIGINALS[notebook]["cells"]
    asked = [
        re.findall(r"\*\*Exercise (\d+)\.\*\*", cells[place - 1]["source"])
        for place, cell in enumerate(cells)
        if "solution" in tags_of(cell)
    ]
    assert len(asked) >= 3 and asked == [[str(number + 1)] for number in range(len(asked))]
    assert any(EXERCISES[name].cases for name in solutions(notebook)), "none is a step to write"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("notebook", "values"),
    [pytest.param(name, OTHER, id=f"{name}-other") for name in ORIGINALS]
    + [pytest.param(name, {}, id=name) for name in ORIGINALS if reads_the_data(name)],
)
def test_only_the_right_answers_pass(notebook, values, monkeypatch):
    monkeypatch.setattr("playtime_core.figures.style.to_png", lambda figure: b"")
    copy, namespace = student_copy(ORIGINALS[notebook]), QUICK | values
    cells = [code for code in code_of(copy) if code not in code_of(copy, "parameters")]
    untouched = {code: printed(code, namespace) for code in cells}  # `page.stop` would raise.

    for (name, solution), check in zip(
        solutions(notebook).items(), code_of(copy, "check"), strict=True
    ):
        assert untouched[check].startswith(f"{name}: not yet. Put your answer")
        # On a copy, so that a solution needs only what the student has.
        solved = printed(f"{solution}\n{check}", dict(namespace))
        assert solved.splitlines()[-1] == f"{name}: right."
        failed = printed(f"{wrong_answer(name, solution)}\n{check}", dict(namespace))
        assert re.fullmatch(
            rf"{name}: not yet\. (It fails with .*\. )?Hint: {re.escape(EXERCISES[name].hint)}",
            failed[failed.index(f"{name}: ") :].strip(),
            re.DOTALL,
        )
