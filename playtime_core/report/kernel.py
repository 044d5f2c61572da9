"""A page's life in a kernel: its parameters, results that are out of date, and an early end."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from IPython import get_ipython

from playtime_core.errors import InputError
from playtime_core.report.declaration import RunParameters
from playtime_core.report.outputs import notice
from playtime_core.report.parameter_cells import (
    MARK,
    latest_cells,
    names_in,
    parsed,
    plain_variables,
    values_set,
)

Values = dict[str, Any]


class Stopped(SystemExit):
    """Raised by `page.stop`. It ends a script quietly, and in a kernel it ends the cell."""


class Watcher:
    """Sees each cell before it runs, as one of IPython's AST transformers.

    It follows the variables that depend on the parameters, and so can say when a cell reads one
    that was computed with others. After `page.stop` it skips the cells that would go on.
    """

    def __init__(self, shell: Any, declaration: type[RunParameters]) -> None:
        self.shell, self.declaration = shell, declaration
        self.cells: list[str] = []  # The parameter cells that ran last,
        self.values: Values = {}  # and what they set.
        self.computed_with: dict[str, Values] = {}
        self.before_cell: dict[str, Values] = {}
        self.skipped: set[str] | None = None  # After a stop, the variables that are not to be had.
        self.opened_at = 0
        shell.ast_transformers.append(self)
        shell.events.register("post_run_cell", self._after_cell)

    @property
    def history(self) -> list[str]:
        return self.shell.history_manager.input_hist_raw

    def open(self) -> RunParameters:
        """Give the parameters to the cell that is opening the page."""
        self.skipped, self.cells = None, latest_cells(self.history)
        if not self.cells:
            parameters = _all_variables(self.shell.user_ns, self.declaration)
        else:
            if not latest_cells(self.history[self.opened_at :]):
                notice(f'No cell with the line "{MARK}" has run since the last time.')
            parameters = self._checked(
                just_ran=self.history[-1 - len(self.cells) : -1] == self.cells
            )
        self.values, self.opened_at = parameters.changed(), len(self.history)
        assigned = names_in(parsed(self.history[-1]))[1]
        self.computed_with |= dict.fromkeys(assigned | {"page"}, self.values)
        return parameters

    def visit(self, cell: ast.Module) -> ast.Module:
        """Give the code to run in place of `cell`."""
        self.before_cell = dict(self.computed_with)
        if _calls(cell, "open_page"):
            return cell
        read, assigned = names_in(cell)
        if self.skipped is not None:
            if read & self.skipped:
                self._skip(assigned)
                return ast.Module([], [])
            self.skipped -= assigned
        sources = [self.computed_with[name] for name in read & self.computed_with.keys()]
        imported = {one.asname or one.name for one in ast.walk(cell) if isinstance(one, ast.alias)}
        for name in assigned | imported:
            self.computed_with.pop(name, None)
        if sources:
            self.computed_with |= dict.fromkeys(assigned, self._warn_if_old(sources))
        may_fail = sources and self.skipped is not None
        return _guarded(cell, assigned) if may_fail or _calls(cell, "stop") else cell

    @contextmanager
    def guard(self, assigned: list[str]) -> Iterator[list]:
        """End a cell with no error at `page.stop`, or when it fails after one. Keeps its value."""
        try:
            yield []
        except Stopped:
            self.skipped = {"page"}
        except Exception as error:
            if self.skipped is None:
                raise
            self._skip(set(assigned), f" ({type(error).__name__}: {error})")

    def _skip(self, assigned: set[str], detail: str = "") -> None:
        self.skipped = assigned | (self.skipped or set())
        notice(f"Skipped, because the page ended above{detail}. After a change, rerun all cells.")

    def _after_cell(self, result: Any) -> None:
        """A cell that failed may have left its variables as they were."""
        if result and result.error_in_exec:
            self.computed_with |= self.before_cell

    def _checked(self, *, just_ran: bool = False) -> RunParameters:
        values = values_set(self.cells, self.shell.user_ns, just_ran=just_ran)
        try:
            return self.declaration.checked(values)
        except InputError as error:
            unknown = values.keys() - self.declaration.model_fields.keys()
            hint = " If it is a helper, begin its name with _." if unknown else ""
            raise InputError(f"{error}{hint}") from None

    def _warn_if_old(self, sources: list[Values]) -> Values:
        """Warn if a source is out of date. Give the values that the cell's results stand on."""
        if (cells := latest_cells(self.history)) != self.cells:
            self.cells, self.values = cells, {"the parameters cell": None}
            with suppress(Exception):  # Opening the page will say what is wrong.
                self.values = self._checked().changed()
        new = self.values
        for old in sources:
            if differing := [
                name for name in old | new if old.get(name, ...) != new.get(name, ...)
            ]:
                notice(
                    f"Out of date: this uses results from before you changed "
                    f"{', '.join(sorted(differing))}. Rerun all cells from the top."
                )
                return old
        return new


def read_parameters(namespace: dict[str, Any], declaration: type[RunParameters]) -> RunParameters:
    """Check the parameters that the notebook has set, and watch its cells from now on."""
    shell = get_ipython()
    if shell is None or shell.user_ns is not namespace:
        return _all_variables(namespace, declaration)
    return (watcher() or Watcher(shell, declaration)).open()


def watcher() -> Watcher | None:
    """This kernel's watcher, once a page has been opened."""
    return next((one for one in get_ipython().ast_transformers if isinstance(one, Watcher)), None)


def _all_variables(namespace: dict[str, Any], declaration: type[RunParameters]) -> RunParameters:
    """In a script, or with no cell marked as the parameters', every variable must be one."""
    try:
        return declaration.checked(plain_variables(namespace, namespace.keys() - {"In", "Out"}))
    except InputError as error:
        raise InputError(f'{error}\nBegin the cell of parameters with the line "{MARK}".') from None


def _calls(cell: ast.AST, name: str) -> bool:
    """Whether the cell calls `name`, as a function or as a method of `page`."""
    called = (ast.unparse(node.func) for node in ast.walk(cell) if isinstance(node, ast.Call))
    return not {name, f"page.{name}"}.isdisjoint(called)


def _guarded(cell: ast.Module, assigned: set[str]) -> ast.Module:
    """The cell inside `Watcher.guard`, with its last expression still shown."""
    guard = f"__import__({__name__!r}, fromlist='_').watcher().guard({sorted(assigned)!r})"
    outer: Any = ast.parse(
        f"with {guard} as _last: _last.append(None)\n_last.pop() if _last else None"
    )
    keep, body = outer.body[0].body[0], cell.body
    if isinstance(body[-1], ast.Expr):
        keep.value.args, body = [body[-1].value], body[:-1]
    outer.body[0].body = [*body, keep]
    return outer
