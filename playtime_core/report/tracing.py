"""Follows which parameters a report's notebook reads, as an extension of its kernel."""

import atexit
import gc
import json
import os
from pathlib import Path
from typing import Any

from playtime_core.report.declaration import RunParameters

TRACE = "PLAYTIME_TRACE"  # Names the file that the trace is written to after each cell.
_followed: list[RunParameters] = []
_read: set[str] = set()
_trace: dict[str, Any] = {"parameters": None}


def followed(parameters: RunParameters) -> RunParameters:
    """A copy for the notebook, whose reads count, unlike those of the page's own workings."""
    _trace["parameters"] = parameters.changed()
    _followed[:] = [parameters.model_copy()]
    return _followed[0]


def load_ipython_extension(shell: Any) -> None:
    target = Path(os.environ[TRACE])

    def save(_: object) -> None:
        target.write_text(json.dumps(_trace | {"read": sorted(_read)}), "utf-8")

    gc.set_threshold(50_000)  # Loading libraries and drawing make many objects, but little waste.
    atexit.register(gc.freeze)
    RunParameters.__getattribute__ = _note_parameter  # type: ignore[method-assign,assignment]
    shell.events.register("post_run_cell", save)


def _note_parameter(parameters: RunParameters, name: str) -> Any:
    if _followed and parameters is _followed[0]:
        fields = type(parameters).model_fields.keys()
        _read.update(fields if name == "__dict__" else fields & {name})
    return object.__getattribute__(parameters, name)
