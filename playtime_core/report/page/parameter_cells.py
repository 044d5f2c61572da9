"""Which cells set a notebook's parameters, and to what.

A kernel is not told a cell's tags, so the cells are known by a comment: the notebook's own by the
line that begins with MARK, and Papermill's by the line that it puts first.
"""

import ast
import re
import threading
from collections.abc import Iterable, Mapping, Sequence
from types import ModuleType
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

MARK = "# Parameters of this page"
_OWN = re.compile(f"^{MARK}", re.MULTILINE)
_PARSING = threading.Lock()
_MAGIC = re.compile(r"^%time |^[%!]+[a-z].*", re.MULTILINE)
_INJECTED = "# Parameters\n"


def latest_cells(history: Sequence[str]) -> list[str]:
    """Of the cells run so far, the last parameters cell and what Papermill injected after it.

    If that cell has no tag, Papermill puts its own at the very top instead.
    """
    own = [place for place, cell in enumerate(history) if _OWN.search(cell)]
    if not own:
        return []
    near = history[own[-1] :] if own[1:] else history
    injected = [cell for cell in near if cell.startswith(_INJECTED)]
    return [history[own[-1]], *injected[-1:]]


def values_set(
    cells: Sequence[str], namespace: Mapping[str, Any], *, just_ran: bool = False
) -> dict[str, Any]:
    """What the cells assign. A line that was deleted leaves its variable behind, but not here.

    Unless they `just_ran`, other cells may have written to the same names, so they are run again
    on a copy of `namespace`.
    """
    scope, assigned = dict(namespace), set()
    for cell in map(parsed, cells):
        if not just_ran:
            exec(compile(cell, "<parameters>", "exec"), scope)
        assigned |= names_in(cell)[1]
    return plain_variables(scope, assigned)


def as_python(cell: str) -> str:
    """A cell's Python, without its magics."""
    return TransformerManager().transform_cell(_MAGIC.sub("", cell))


def parsed(cell: str) -> ast.Module:
    return parse_python(as_python(cell))


def parse_python(code: str) -> ast.Module:
    """One thread at a time: in Python 3.11, two at once can raise a SystemError."""
    with _PARSING:
        return ast.parse(code)


def plain_variables(namespace: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Those of `names` that could be parameters: no helper, function or module."""
    found = {name: namespace[name] for name in sorted(names) if name in namespace}
    return {
        name: value
        for name, value in found.items()
        if not (name.startswith("_") or callable(value) or isinstance(value, ModuleType))
    }


def names_in(cell: ast.AST) -> tuple[set[str], set[str]]:
    """The variables that a cell takes from other cells, and those that it assigns."""
    read: set[str] = set()
    assigned: set[str] = set()

    def visit(node: ast.AST, inner: frozenset[str]) -> None:
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.FunctionDef | ast.Lambda) or hasattr(node, "generators"):
            inner |= _bound_in(node)
        elif isinstance(node, ast.Assign):
            children = [node.value, *node.targets]
        elif isinstance(node, ast.Name) and node.id not in inner | assigned:
            (assigned if isinstance(node.ctx, ast.Store) else read).add(node.id)
        for child in children:
            visit(child, inner)

    visit(cell, frozenset())
    return read, assigned


def _bound_in(scope: ast.AST) -> set[str]:
    nodes = list(ast.walk(scope))
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return stored | {n.arg for n in nodes if isinstance(n, ast.arg)}
