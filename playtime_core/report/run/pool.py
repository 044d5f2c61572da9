"""The kernels of one command. Ours share them, and an edited notebook gets one to itself."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from playtime_core.report.run.kernels import Kernel

_PAGE, _DRAWING = "playtime_core.report.page.pages", "playtime_core.figures.style"


class Pool:
    def __init__(self) -> None:
        self._idle: list[Kernel] = []
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self._idle:
            self._idle.pop().close()

    def warm_up(self, count: int, *, drawing: bool = True) -> None:
        """Have so many kernels load their libraries, while the command does other work."""
        with self._lock:
            self._idle += [_new(drawing) for _ in range(count - len(self._idle))]

    @contextmanager
    def lend(self, *, is_ours: bool, most_bytes: float = math.inf) -> Iterator["Kernel"]:
        """What an edited notebook does to a kernel cannot be undone, nor can a failure.

        Nor does a process give back all of its memory, so one that outgrows `most_bytes` is ended.
        """
        with self._lock:
            suited = [one for one in self._idle if is_ours or not one.is_used]
            kernel = suited[-1] if suited else _new(drawing=False)
            self._idle = [one for one in self._idle if one is not kernel]
        is_sound = False
        try:
            yield kernel
            is_sound = is_ours and kernel.resident_bytes() <= most_bytes
        finally:
            if is_sound:
                with self._lock:
                    self._idle.append(kernel)
            else:
                kernel.close()


def _new(drawing: bool) -> "Kernel":
    from playtime_core.report.run.kernels import Kernel  # Only now: a reused page needs none.

    return Kernel(_PAGE, _DRAWING) if drawing else Kernel(_PAGE)
