"""A page's life in a kernel: its parameters, results that are out of date, and an early end."""

import ast
from contextlib import suppress
from typing import Any, NoReturn

from IPython import get_ipython

from playtime_core.errors import InputError
from playtime_core.report.declaration import RunParameters
from playtime_core.report.page.outputs import notice
from playtime_core.report.page.parameter_cells import (
    MARK,
    latest_cells,
    names_in,
    parsed,
    plain_variables,
    values_set,
)

Values = dict[str, Any]


class Stopped(BaseException):
    """It ends the cell that called `page.stop`."""


class Watcher:
    """Sees each cell before it runs, as one of IPython's AST transformers, and again after it.

    It notes the parameters that each variable was computed with, and so can say when a cell reads
    an old one. After `page.stop` it skips the cells that would go on, and none fails.
    """

    def __init__(self, shell: Any, declaration: type[RunParameters]) -> None:
        self.shell, self.declaration = shell, declaration
        self.cells: list[str] = []  # The parameter cells that ran last,
        self.values: Values = {}  # and what they set.
        self.computed_with: dict[str, Values] = {}
        self.assigned: set[str] = set()  # By the cell that is running,
        self.stands_on: Values | None = None  # and the parameters behind what it reads.
        self.skipped: set[str] = set()  # After a stop, the variables that are not to be had.
        self.is_forgiven = False  # Whether the running cell's failure is the stop's doing.
        self.opened_at = 0
        shell.ast_transformers.append(self)
        shell.events.register("post_run_cell", self._after_cell)

    def leave(self) -> None:
        self.shell.ast_transformers.remove(self)
        self.shell.events.unregister("post_run_cell", self._after_cell)
        self._catch()

    def open(self) -> RunParameters:
        """Give the parameters to the cell that is opening the page."""
        history = self.shell.history_manager.input_hist_raw
        self._catch(Stopped)
        self.skipped, self.cells = set(), latest_cells(history)
        if not self.cells:
            parameters = _all_variables(self.shell.user_ns, self.declaration)
        else:
            if not latest_cells(history[self.opened_at :]):
                notice(f'No cell with the line "{MARK}" has run since the last time.')
            parameters = self._checked(just_ran=history[-1 - len(self.cells) : -1] == self.cells)
        self.values = self.stands_on = parameters.changed()
        self.opened_at = len(history)
        self.assigned = names_in(parsed(history[-1]))[1] | {"page"}
        return parameters

    def visit(self, cell: ast.Module) -> ast.Module:
        """Give the code to run in place of `cell`."""
        read, self.assigned = names_in(cell)
        self.stands_on = None
        if "open_page" in read:
            return cell
        if read & self.skipped:
            self._skip()
            return ast.Module([], [])
        self.skipped -= self.assigned
        self.assigned |= {a.asname or a.name for a in ast.walk(cell) if isinstance(a, ast.alias)}
        if sources := [self.computed_with[name] for name in read & self.computed_with.keys()]:
            self.stands_on = self._warn_if_old(sources)
        return cell

    def _after_cell(self, result: Any) -> None:
        if self.is_forgiven:
            result.error_in_exec = None
        has_failed = result and result.error_in_exec  # It may have left its variables as they were.
        for name in () if has_failed else self.assigned:
            self.computed_with.pop(name, None)
            self.computed_with |= {} if self.stands_on is None else {name: self.stands_on}
        self.assigned, self.is_forgiven = set(), False

    def _catch(self, *kinds: type[BaseException]) -> None:
        def end_cell(shell: Any, kind: type, error: BaseException, *_: Any, **__: Any) -> None:
            self.is_forgiven = kind is Stopped or self.stands_on is not None
            if kind is Stopped:
                self.skipped = {"page"}
                self._catch(Stopped, Exception)
            elif self.is_forgiven:
                self._skip(f" ({kind.__name__}: {error})")
            else:
                shell.showtraceback()

        self.shell.set_custom_exc(kinds, end_cell)

    def _skip(self, detail: str = "") -> None:
        self.skipped, self.assigned = self.skipped | self.assigned, set()
        notice(f"Skipped, because the page ended above{detail}. After a change, rerun all cells.")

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
        if (cells := latest_cells(self.shell.history_manager.input_hist_raw)) != self.cells:
            self.cells, self.values = cells, {"the parameters cell": None}
            with suppress(Exception):  # Opening the page will say what is wrong.
                self.values = self._checked().changed()
        new = self.values
        for old in sources:
            if changed := [name for name in old | new if old.get(name, ...) != new.get(name, ...)]:
                notice(
                    f"Out of date: this uses results from before you changed "
                    f"{', '.join(sorted(changed))}. Rerun all cells from the top."
                )
                return old
        return new


def read_parameters(namespace: dict[str, Any], declaration: type[RunParameters]) -> RunParameters:
    """Check the parameters that the notebook has set, and watch its cells from now on."""
    shell = get_ipython()
    if shell is None or shell.user_ns is not namespace:
        return _all_variables(namespace, declaration)
    return (_watcher() or Watcher(shell, declaration)).open()


def stop() -> NoReturn:
    """End the cell, or a script quietly."""
    raise Stopped if _watcher() else SystemExit(0)


def _watcher() -> Watcher | None:
    transformers = getattr(get_ipython(), "ast_transformers", [])
    return next((one for one in transformers if isinstance(one, Watcher)), None)


def _all_variables(namespace: dict[str, Any], declaration: type[RunParameters]) -> RunParameters:
    """In a script, or with no cell marked as the parameters', every variable must be one."""
    try:
        return declaration.checked(plain_variables(namespace, namespace.keys() - {"In", "Out"}))
    except InputError as error:
        raise InputError(f'{error}\nBegin the cell of parameters with the line "{MARK}".') from None
