"""Which cells each variable was computed from, and whether any of them has been edited since.

JupyterLab tells a kernel the id of the cell that it runs. Programs that do not, such as Papermill,
go from top to bottom, so nothing of theirs is ever out of date.
"""

import ast
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from playtime_core.errors import InputError
from playtime_core.report.notebook_files import code_of, read_notebook
from playtime_core.report.page.parameter_cells import parsed


class Source(NamedTuple):
    """A cell by its id, or a shared notebook by its path, and the code that it had when it ran."""

    place: str | Path
    code: str


class Lineage:
    """`running` holds the sources of what the running cell computes."""

    def __init__(self) -> None:
        self.running: set[Source] = set()
        self._latest: dict[str, str] = {}
        self._sources: dict[str, set[Source]] = {}

    def begin(self, cell_id: str | None, text: str) -> None:
        self.running = set()
        if cell_id:
            with suppress(SyntaxError):
                self._latest[cell_id] = ast.dump(parsed(text))  # A comment is no change.
                self.running.add(Source(cell_id, self._latest[cell_id]))

    def reads(self, names: Iterable[str]) -> None:
        self.running.update(*(self._sources.get(name, ()) for name in names))

    def runs_notebook(self, path: Path) -> None:
        self.running.add(Source(path.absolute(), _code_in(path)))

    def has_assigned(self, names: Iterable[str]) -> None:
        self._sources |= dict.fromkeys(names, self.running)

    def edited(self, sources: Iterable[Source]) -> str:
        """What has changed among these, in words, or "" if nothing has."""
        for place, code in sources:
            if isinstance(place, Path) and _code_in(place) != code:
                return place.name
            if isinstance(place, str) and self._latest[place] != code:
                return "a cell above"
        return ""


def _code_in(path: Path) -> str:
    with suppress(OSError, InputError):
        return repr(code_of(read_notebook(path)))
    return ""
