"""A Jupyter kernel of this very interpreter, which can serve several of our pages in turn."""

import os
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

import psutil
from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop

from playtime_core.errors import NotebookError
from playtime_core.scratch import scratch_folder

STARTS = 3  # Another process can take a kernel's ports before it has opened them.
# OpenMP's and OpenBLAS's threads spin while they wait for each other, which on busy cores is most
# of the time. Our matrices are small, and joblib already shares the work.
_ENVIRONMENT = {"OMP_WAIT_POLICY": "passive", "OPENBLAS_NUM_THREADS": "1"}
_FOLDERS = ["PLAYTIME_CACHE", "PLAYTIME_DATA"]  # A kernel leaves the folder that they lead from.
_WARM = "__import__('playtime_core.report.page.warm', fromlist='_')"


class _Client(AsyncKernelClient):
    """It stays connected, so that no page after the first waits for a handshake."""

    is_ready = False

    def start_channels(self, *arguments: Any, **options: Any) -> None:
        if not self.is_ready:
            super().start_channels(*arguments, **options)

    async def wait_for_ready(self, timeout: float | None = None) -> None:
        if not self.is_ready:
            await super().wait_for_ready(timeout)
        self.is_ready = True


class _Manager(AsyncKernelManager):
    """Sees no installed kernel, so that "python3" is the interpreter that runs this code."""

    def __init__(self) -> None:
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        self.client_factory = _Client
        self.connected: Any = None

    def client(self, **options: Any) -> Any:
        self.connected = self.connected or super().client(**options)
        return self.connected


class Kernel:
    """It starts at once, and loads the `modules` while its owner does other work.

    All talk with it is on a thread of its own: on the main one, nbclient would take Ctrl-C for
    itself, and wait for the cell to end.
    """

    def __init__(self, *modules: str) -> None:
        self.manager, self.is_used, self._is_killed = _Manager(), False, False
        self._scratch = scratch_folder()
        self._thread = ThreadPoolExecutor(1)
        self._started = self._thread.submit(self._on_loop, self._start, modules)

    def call(
        self, work: Callable[[], Any], home: Path, settings: Mapping[str, str], watch: Callable
    ) -> Any:
        """Give it a clean slate in the folder `home`, with these environment `settings`. Do `work`.

        `watch` is called several times a second meanwhile, and ends the kernel by raising.
        """

        def begin_and_work() -> Any:
            self._started.result()
            arguments = str(home.absolute()), dict(settings)
            self.manager.client().execute(f"{_WARM}.begin{arguments!r}", silent=True)
            return work()

        self.is_used, done = True, self._thread.submit(begin_and_work)
        try:
            while not wait([done], timeout=0.05).done:
                watch()
        finally:
            self._kill_until(done)
        return done.result()

    def resident_bytes(self) -> int:
        process = getattr(self.manager.provisioner, "process", None)
        return psutil.Process(process.pid).memory_info().rss if process else 0

    def close(self) -> None:
        self._kill_until(self._started)
        self._thread.submit(self._on_loop, self._end)
        self._thread.submit(lambda: ensure_event_loop().close())
        self._thread.shutdown()
        self._scratch.cleanup()

    async def _start(self, modules: tuple[str, ...]) -> None:
        # The user's IPython profile and start-up file stay out of it.
        own = dict.fromkeys(["TMPDIR", "IPYTHONDIR"], self._scratch.name) | {"PYTHONSTARTUP": ""}
        own |= {
            name: str(Path(os.environ[name]).absolute()) for name in _FOLDERS if os.getenv(name)
        }
        options = {"env": _ENVIRONMENT | os.environ | own, "stderr": DEVNULL}
        for left in reversed(range(STARTS)):
            await self.manager.start_kernel(
                extra_arguments=["--HistoryManager.enabled=False"], **options
            )
            try:
                (client := self.manager.client()).start_channels()
                await client.wait_for_ready(60)
                client.execute(f"{_WARM}.load({list(modules)!r})", silent=True)
                return
            except RuntimeError as error:
                await self._end()
                if not left or self._is_killed:
                    raise NotebookError(f"Python would not start. {error}.") from None
                self.manager = _Manager()

    async def _end(self) -> None:
        if self.manager.connected:
            self.manager.connected.stop_channels()
        with suppress(Exception):  # It may have died, or never have started.
            await self.manager.shutdown_kernel(now=True)

    def _kill_until(self, done: Future) -> None:
        while not done.done():  # Again and again, since the kernel may be yet to start.
            self._is_killed = True
            if process := getattr(self.manager.provisioner, "process", None):
                process.kill()
            wait([done], timeout=0.05)

    @staticmethod
    def _on_loop(function: Callable, *arguments: Any) -> None:
        ensure_event_loop().run_until_complete(function(*arguments))
