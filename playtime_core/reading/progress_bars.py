"""Progress bars, on standard error and only where that is a terminal."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
from rich.console import Console
from rich.markup import escape
from rich.progress import Progress

QUIET_SECONDS = 1.0


def progress_bar() -> Progress:
    console = Console(stderr=True)
    shown = console.is_terminal and not console.is_jupyter
    return Progress(console=console, transient=True, disable=not shown)


@contextmanager
def watching(db: duckdb.DuckDBPyConnection, label: str) -> Iterator[None]:
    """Show how far the connection's query is, if it takes a while."""
    finished = threading.Event()

    def watch() -> None:
        if finished.wait(QUIET_SECONDS):
            return
        with progress_bar() as bar:
            task = bar.add_task(escape(label), total=100)
            while not finished.wait(0.1):
                bar.update(task, completed=max(db.query_progress(), 0))

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
