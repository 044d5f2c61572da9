"""What a page puts under a cell, and the notes on it that rendering reads."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context
from itertools import count
from typing import Any

from IPython import get_ipython
from IPython.display import display
from markupsafe import Markup


def paragraph(kind: str, text: str, notes: dict | None = None, **options: Any) -> Any:
    """Show text as a paragraph of the class `kind`. `options` go to IPython's `display`."""
    return markup(Markup('<p class="{}">{}</p>').format(kind, text), text, notes, **options)


def notice(text: str) -> None:
    """Tell the person at the notebook something that is no part of the page."""
    box = Markup('<div class="alert alert-warning">{}</div>').format(text)
    markup(box, text, {"notebook_only": True})


@contextmanager
def working_on(name: str) -> Iterator[None]:
    """Count the seconds of a long step under its cell, where a person is there to see them."""
    finished = threading.Event()

    def tick() -> None:
        line = None
        for seconds in count(1):
            if finished.wait(1):
                break
            text = {"text/plain": f"Computing {name}: {seconds} s"}
            line = line or display(text, raw=True, display_id=True)
            line.update(text, raw=True)
        if line:
            line.update({"text/html": "", "text/plain": ""}, raw=True)

    # Papermill and other programs that run notebooks take no input.
    if getattr(getattr(get_ipython(), "kernel", None), "_allow_stdin", False):
        threading.Thread(target=copy_context().run, args=[tick], daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def markup(html: Markup, text: str, notes: dict | None = None, **options: Any) -> Any:
    """Show markup that is already escaped, with `text` for where HTML cannot be shown."""
    # These classes keep JupyterLab from reading the text between two dollar signs as a formula.
    wrapped = f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'
    return display({"text/html": wrapped, "text/plain": text}, raw=True, metadata=notes, **options)
