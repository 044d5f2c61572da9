"""What a report runs in a kernel before a page, so that a used kernel acts as a new one."""

import gc
import os
import warnings
from importlib import import_module

from IPython import get_ipython

from playtime_core.hidden_ids import IDS_FILE


def load(modules: list[str]) -> None:
    """Import what the pages will need. That makes many objects, but little waste."""
    gc.disable()
    try:
        for name in modules:
            import_module(name)
    finally:
        gc.freeze()
        gc.set_threshold(50_000)
        gc.enable()


def begin(home: str, settings: dict[str, str]) -> None:
    """Forget the page before: its variables, its watcher, and the warnings that it has shown."""
    os.chdir(home)
    os.environ.update(settings)
    if os.environ.get(IDS_FILE):
        from playtime_core.report.page import early_masks  # Only now: it loads Matplotlib.

        early_masks.install()
    shell = get_ipython()
    for watcher in [*shell.ast_transformers]:
        watcher.leave()
    with warnings.catch_warnings():  # Entering it is what makes Python forget.
        shell.reset()
    gc.collect()  # Or what the last page left in cycles would stay for good.
    gc.freeze()
