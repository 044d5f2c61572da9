"""A page's life in a kernel: its parameters, results that are out of date, and an early end."""

import ast
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from IPython import get_ipython

from playtime_core.errors import InputError
from playtime_core.report.declaration import RunParameters
from playtime_core.report.page.lineage import Lineage, Source
from playtime_core.report.page.notebook_values import Values, without_own
from playtime_core.report.page.outputs import notice
from playtime_core.report.page.parameter_cells import (
    MARK,
    latest_cells,
    names_in,
    parsed,
    plain_variables,
    values_set,
)


class Answer(NamedTuple):
    """What a page's answer stands on, and how to `mark` it with the name of what has changed."""

    values: Values | None
    sources: set[Source]
    mark: Callable[[str], None]


class Stopped(BaseException):
    """It ends the cell that called `page.stop`."""


class Watcher:
    """Sees each cell before it runs, as one of IPython's AST transformers, and again after it.

    It notes the parameters and cells that each variable was computed with, and so can say when a
    cell reads an old one. After `page.stop` it skips the cells that would go on, and none fails.
    """

    def __init__(self, shell: Any, declaration: type[RunParameters]) -> None:
        self.shell, self.declaration = shell, declaration
        self.cells: list[str] = []  # The parameter cells that ran last,
        self.values: Values = {}  # and what they set.
        self.computed_with: dict[str, Values] = {}
        self.assigned: set[str] = set()  # By the cell that is running,
        self.computed: set[str] = set()  # those of them that are no imports,
        self.stands_on: Values | None = None  # and the parameters behind what it reads.
        self.skipped: set[str] = set()  # After a stop, the variables that are not to be had.
        self.is_forgiven = False  # Whether the running cell's failure is the stop's doing.
        self.stop_reason = ""
        self.opened_at = 0
        self.has_own_names = False  # Whether the parameters cell may set other names than ours.
        self.lineage = Lineage()
        self.answer: Answer | None = None
        shell.ast_transformers.append(self)
        shell.events.register("pre_run_cell", self._before_cell)
        shell.events.register("post_run_cell", self._after_cell)

    def leave(self) -> None:
        self.shell.ast_transformers.remove(self)
        self.shell.events.unregister("pre_run_cell", self._before_cell)
        self.shell.events.unregister("post_run_cell", self._after_cell)
        self._catch()

    def open(self, has_own_names: bool) -> RunParameters:
        """Give the parameters to the cell that is opening the page."""
        self.has_own_names = has_own_names
        history = self.shell.history_manager.input_hist_raw
        self._catch(Stopped)
        self.skipped, self.cells = set(), latest_cells(history)
        if not self.cells:
            parameters = _all_variables(self.shell.user_ns, self.declaration, has_own_names)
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
        self.lineage.reads(read)
        self._follow_parameters()
        if used := [self.computed_with[name] for name in read & self.computed_with.keys()]:
            self.stands_on = next((old for old in used if old != self.values), self.values)
        if changed := self._changed_since(self.stands_on, self.lineage.running):
            notice(
                f"Out of date: this uses results from before you changed {changed}. Rerun all "
                "cells from the top."
            )
        self.computed |= names_in(cell)[1]  # A magic such as %time brings its code here again.
        return cell

    def _before_cell(self, info: Any) -> None:
        self.lineage.begin(info.cell_id, info.raw_cell)

    def _after_cell(self, result: Any) -> None:
        if self.is_forgiven:
            result.error_in_exec = None
        if not (result and result.error_in_exec):  # Or its variables may be as they were.
            for name in self.assigned:
                self.computed_with.pop(name, None)
                if self.stands_on is not None:
                    self.computed_with[name] = self.stands_on
            self.lineage.has_assigned(self.computed)
        self.assigned, self.computed, self.is_forgiven = set(), set(), False
        if self.answer:
            self._follow_parameters()
            if changed := self._changed_since(self.answer.values, self.answer.sources):
                self.answer.mark(changed)
                self.answer = None

    def _catch(self, *kinds: type[BaseException]) -> None:
        def end_cell(shell: Any, kind: type, error: BaseException, *_: Any, **__: Any) -> None:
            self.is_forgiven = kind is Stopped or self.stands_on is not None
            if kind is Stopped:
                self.skipped = {"page"}
                self._catch(Stopped, Exception)
            elif self.is_forgiven:
                self._skip()
            else:
                shell.showtraceback()

        self.shell.set_custom_exc(kinds, end_cell)

    def _skip(self) -> None:
        self.skipped |= self.assigned
        self.assigned, self.computed = set(), set()
        notice(
            f"Skipped, because the page ended above. {self.stop_reason} After a change, rerun all "
            "cells."
        )

    def _checked(self, *, just_ran: bool = False) -> RunParameters:
        values = values_set(self.cells, self.shell.user_ns, just_ran=just_ran)
        if self.has_own_names:
            values = without_own(values, self.declaration)
        try:
            return self.declaration.checked(values)
        except InputError as error:
            unknown = values.keys() - self.declaration.model_fields.keys()
            hint = " If it is a helper, begin its name with _." if unknown else ""
            raise InputError(f"{error}{hint}") from None

    def _follow_parameters(self) -> None:
        """Take in a parameters cell that has run since the page was opened."""
        if (cells := latest_cells(self.shell.history_manager.input_hist_raw)) != self.cells:
            self.cells, self.values = cells, {"the parameters cell": None}
            with suppress(Exception):  # Opening the page will say what is wrong.
                self.values = self._checked().changed()

    def _changed_since(self, old: Values | None, sources: set[Source]) -> str:
        """The parameters that differ from these now, or else any source that was edited."""
        old, new = self.values if old is None else old, self.values
        changed = [name for name in old | new if old.get(name, ...) != new.get(name, ...)]
        return ", ".join(sorted(changed)) or self.lineage.edited(sources)


def read_parameters(
    namespace: dict[str, Any], declaration: type[RunParameters], *, has_own_names: bool
) -> RunParameters:
    """Check the parameters that the notebook has set, and watch its cells from now on."""
    shell = get_ipython()
    if shell is None or shell.user_ns is not namespace:
        return _all_variables(namespace, declaration, has_own_names)
    return (_watcher() or Watcher(shell, declaration)).open(has_own_names)


def injected_names() -> set[str]:
    """The parameters that Papermill has set."""
    cells = watcher.cells[1:] if (watcher := _watcher()) else []
    return {name for cell in cells for name in names_in(parsed(cell))[1]}


def note_notebook(path: Path) -> None:
    """The running cell's results stand on this shared notebook, as it is now."""
    if watcher := _watcher():
        watcher.lineage.runs_notebook(path)


def note_answer(mark: Callable[[str], None]) -> None:
    """Have the running cell's answer marked, once anything behind it changes."""
    if watcher := _watcher():
        watcher.answer = Answer(watcher.stands_on, watcher.lineage.running, mark)


def stop(reason: str) -> NoReturn:
    """End the cell, or a script quietly."""
    if not (watcher := _watcher()):
        raise SystemExit(0)
    watcher.stop_reason = reason
    raise Stopped


def _watcher() -> Watcher | None:
    transformers = getattr(get_ipython(), "ast_transformers", [])
    return next((one for one in transformers if isinstance(one, Watcher)), None)


def _all_variables(
    namespace: dict[str, Any], declaration: type[RunParameters], has_own_names: bool
) -> RunParameters:
    """In a script, or with no cell marked as the parameters', every variable is taken for one."""
    values = plain_variables(namespace, namespace.keys() - {"In", "Out"})
    try:
        return declaration.checked(without_own(values, declaration) if has_own_names else values)
    except InputError as error:
        raise InputError(f'{error}\nBegin the cell of parameters with the line "{MARK}".') from None
