"""The parameters that a notebook's own cell sets, and those that it gets from shared notebooks."""

import difflib
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from playtime_core.errors import InputError
from playtime_core.report.declaration import RunParameters
from playtime_core.report.notebook_files import Notebook, code_of, read_notebook
from playtime_core.report.page.parameter_cells import values_set

Values = dict[str, Any]
ALIKE = 0.8  # A name so like a parameter's is taken to be a slip of the pen.


def values_in(notebook: Notebook) -> Values | None:
    """What its parameters cell sets. None if only a kernel can tell, or the cell is at fault."""
    try:
        return values_set(code_of(notebook, "parameters"), {})
    except Exception:
        return None


def without_own(values: Mapping[str, Any], declaration: type[RunParameters]) -> Values:
    """Leave out the names that the notebook has for its own use. A likely slip stays, to fail."""
    known = list(declaration.model_fields)
    return {
        name: value
        for name, value in values.items()
        if difflib.get_close_matches(name, known, n=1, cutoff=ALIKE)
    }


def shared_edits(folder: Path, runs: Iterable[str], declaration: type[RunParameters]) -> Values:
    """What was changed in these notebooks' first cells. Paths lead from the current folder."""
    edits: Values = {}
    for path in (folder / name for name in runs):
        if path.is_file():  # Running it says that it is missing.
            try:
                own = declaration.checked(values_in(read_notebook(path)) or {})
            except InputError as error:
                raise InputError(f"{path.name}: {error}") from None
            edits |= own.for_running().from_folder(path.parent).changed()
    return edits


def with_shared(own: RunParameters, shared: Values, given: Collection[str]) -> RunParameters:
    """Add the shared edits, but for those that the notebook changed itself or was `given`."""
    taken = {name: shared[name] for name in shared.keys() - own.changed().keys() - set(given)}
    return own.checked(own.given() | taken) if taken else own
