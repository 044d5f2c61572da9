"""Notebooks as plain JSON. So a run that reuses every page need not load the slow nbformat."""

import ast
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from playtime_core.errors import InputError

Notebook = dict[str, Any]
INJECTED = "injected-parameters"
DECLARATIONS = "playtime_core"  # The key of what a notebook's metadata says of its page.


def read_notebook(path: Path) -> Notebook:
    """Read a notebook, with each text in one piece."""
    try:
        notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            cell["source"] = "".join(cell["source"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path.name}: It is not a notebook ({error}).") from None
    return notebook


def write_notebook(notebook: Notebook, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)
    path.write_text(text + "\n", "utf-8", errors="replace")


def tags_of(cell: Mapping[str, Any]) -> list[str]:
    return cell.get("metadata", {}).get("tags", [])


def code_of(notebook: Notebook, tag: str | None = None) -> list[str]:
    """The source of its code cells, or of those with one tag."""
    cells = (cell for cell in notebook["cells"] if cell["cell_type"] == "code")
    return [cell["source"] for cell in cells if tag in (None, *tags_of(cell))]


def with_tagged_parameters(notebook: Notebook) -> Notebook:
    """If no cell is tagged `parameters`, tag the first, provided that it only sets plain values."""
    first = next((cell for cell in notebook["cells"] if cell["cell_type"] == "code"), None)
    if first and not code_of(notebook, "parameters") and _sets_plain_values(first["source"]):
        first["metadata"] = first.get("metadata", {}) | {"tags": [*tags_of(first), "parameters"]}
    return notebook


def _sets_plain_values(code: str) -> bool:
    try:
        for line in ast.parse(code).body:
            if not isinstance(line, ast.Assign | ast.AnnAssign) or line.value is None:
                return False
            ast.literal_eval(line.value)
    except (SyntaxError, ValueError, TypeError):
        return False
    return True


def declarations_of(notebook: Notebook) -> Any:
    """What its metadata says of its page."""
    return notebook.get("metadata", {}).get(DECLARATIONS, {})


def opens_a_page(notebook: Notebook) -> bool:
    """False for a plain Papermill notebook, which has no call of ours."""
    return any("open_page(" in code for code in code_of(notebook))


def without_outputs(notebook: Notebook) -> list[Any]:
    """What running it again and saving it would leave unchanged."""
    cells = [
        (c["cell_type"], c["source"], tags_of(c), c.get("attachments")) for c in notebook["cells"]
    ]
    return [*cells, declarations_of(notebook)]


def not_run(notebook: Notebook) -> Notebook:
    """The notebook with its outputs cleared."""
    cleared: dict[str, Any] = {"outputs": [], "execution_count": None}
    cells = [cell | cleared if cell["cell_type"] == "code" else cell for cell in notebook["cells"]]
    return notebook | {"cells": cells}


def with_parameters(executed: Notebook, values: Mapping[str, Any]) -> Notebook:
    """The notebook with this run's values in Papermill's cell, whichever run executed it."""
    cells = [cell for cell in executed["cells"] if INJECTED not in tags_of(cell)]
    if values:
        lines = ["# Parameters", *(f"{name} = {value!r}" for name, value in values.items()), ""]
        cell = {"cell_type": "code", "metadata": {"tags": [INJECTED]}, "source": "\n".join(lines)}
        place = next((i for i, one in enumerate(cells, 1) if "parameters" in tags_of(one)), 0)
        cells.insert(place, cell | {"outputs": []})
    for count, cell in enumerate((one for one in cells if one["cell_type"] == "code"), 1):
        for numbered in (cell, *(out for out in cell["outputs"] if "execution_count" in out)):
            numbered["execution_count"] = count
    return executed | {"cells": [cell | {"id": f"cell-{i}"} for i, cell in enumerate(cells)]}
