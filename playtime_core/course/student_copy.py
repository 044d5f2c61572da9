"""A student's copy of a notebook, with a blank and a check in place of each solution."""

from playtime_core.course.exercises import EXERCISES, TOLERANCE
from playtime_core.report.notebook_files import Notebook, not_run, tags_of

_HOW = f"""\
**How to work.** Run the cells from the top. At each exercise, put your answer in place of `...`,
and run the check under it. A count must be exact, and any other number within {TOLERANCE:.1%}.
Write your predictions down first: they are for discussion, and are not checked. Give your own
variables new names, since later cells use those of the page. "The core" is `playtime_core`, the
package that does the same work at scale."""


def student_copy(notebook: Notebook) -> Notebook:
    """Drop every output and every cell tagged `solution`. Its other tag names the exercise."""
    cells = []
    for cell in notebook["cells"]:
        if "solution" in tags_of(cell):
            cells += [new for tag in tags_of(cell) if tag in EXERCISES for new in _to_do(tag)]
        else:
            cells.append(cell)
    if any("exercise" in tags_of(cell) for cell in cells):
        place = 1 + max(i for i, cell in enumerate(cells) if "setup" in tags_of(cell))
        cells[place:place] = [
            _code("import-check", "setup", "from playtime_core.course import check"),
            {"cell_type": "markdown", "id": "how-to-work", "metadata": {}, "source": _HOW},
        ]
    return not_run(notebook | {"cells": cells})


def _to_do(name: str) -> list[dict]:
    exercise = EXERCISES[name]
    blank = f"{name} = ..."
    if exercise.cases:
        blank = f"def {name}({', '.join(exercise.arguments)}):\n    return ..."
    arguments = ", ".join([f'"{name}"', name, *(f"{one}={one}" for one in exercise.variables)])
    return [
        _code(name, "exercise", f"{blank}  # Give {exercise.form}."),
        _code(f"check-{name}", "check", f"check({arguments})"),
    ]


def _code(cell_id: str, tag: str, source: str) -> dict:
    return {"cell_type": "code", "id": cell_id, "metadata": {"tags": [tag]}, "source": source}
