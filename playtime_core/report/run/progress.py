"""How far a report is: one bar with the time left in a terminal, and plain lines anywhere else."""

import sys
import time
from collections.abc import Callable, Mapping
from typing import Any, Self

from playtime_core.report.chapters import Chapter

LINE_SECONDS = 15


class Progress:
    """`names` has what to call each page."""

    def __init__(self, names: Mapping[Chapter, str], announce: Callable[[str], None]) -> None:
        self._names, self._announce = names, announce
        self._shares = dict.fromkeys(names, 0.0)  # Of the pages that may have to run.
        self._times: dict[Chapter, list[float]] = {}
        self._bar: Any = None

    def __enter__(self) -> Self:
        if sys.stdout.isatty():
            from rich import progress  # Only now: a pipe has no use for it.

            left = progress.TimeRemainingColumn(compact=True)
            columns = progress.BarColumn(), left, progress.TextColumn("left {task.description}")
            self._bar = progress.Progress(*columns, transient=True, speed_estimate_period=600)
            self._task = self._bar.add_task("")
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def begin(self, page: Chapter, reason: str) -> None:
        """With no `reason` to run it, the page is reused."""
        self._times[page] = [time.monotonic(), 0]
        if not reason:
            del self._shares[page]
        if not self._bar:
            number = f"[{list(self._names).index(page) + 1}/{len(self._names)}]"
            state = f"running, as {reason}" if reason else "reused"
            self._announce(f"{number} {self._names[page]}: {state}")

    def advance(self, page: Chapter, share: float, heading: str = "") -> None:
        self._shares[page], (started, told) = share, self._times[page]
        if self._bar:
            shares = dict(self._shares)
            from rich.markup import escape

            busy = ", ".join(page.notebook for page, done in shares.items() if 0 < done < 1)
            done = {"completed": sum(shares.values()), "total": len(shares)}
            self._bar.update(self._task, description=escape(busy and f"· {busy}"), **done)
        elif heading and time.monotonic() - started > told + LINE_SECONDS:
            self._times[page][1] = told = told + LINE_SECONDS
            place = f'{share:.0%} of its cells are done, and it is at "{heading}"'
            self._announce(f"      {self._names[page]}, after {told:.0f} s: {place}")
