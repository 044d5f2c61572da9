"""Get each page's files: from the cache where they still hold, and else by running it."""

import shutil
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_EXCEPTION, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playtime_core import cache
from playtime_core.report.declaration import RunParameters
from playtime_core.report.edits import foreseen
from playtime_core.report.inputs_read import Read
from playtime_core.report.notebook_files import Notebook, write_notebook
from playtime_core.report.outline import Chapter
from playtime_core.report.publishing import files_in
from playtime_core.report.reuse import Needs, reads_exports

PROGRESS_SECONDS = 15


@dataclass
class Schedule:
    """The pages of one report. Each gets a folder of its own in `scratch`, named by its stem.

    `inputs_of` describes the files that a page's study reads under the given parameters.
    """

    notebooks: Mapping[Chapter, Notebook]
    sources: Path
    parameters: RunParameters
    scratch: Path
    inputs_of: Callable[[Chapter, RunParameters], Read]
    checksum: Callable[[Path], str]
    announce: Callable[[str], None]
    if_failed: Path
    _stopped: threading.Event = field(default_factory=threading.Event)

    def run(self, at_once: int) -> dict[Chapter, RunParameters]:
        """Give the parameters that each page had. The first failure stops the other pages."""
        pages: dict[Chapter, Future[RunParameters]] = {}
        with ThreadPoolExecutor(at_once) as threads:
            try:
                for chapter, notebook in self.notebooks.items():
                    earlier = list(pages) if not chapter.study or reads_exports(notebook) else []
                    _finish([pages[one] for one in earlier])
                    own = foreseen(self.parameters, chapter, notebook)
                    needs = self._needs(chapter, own, earlier) if own else None
                    pages[chapter] = threads.submit(self._page, chapter, own, needs, earlier)
                _finish(list(pages.values()))
            finally:
                self._stopped.set()
        return {chapter: page.result() for chapter, page in pages.items()}

    def _needs(self, chapter: Chapter, own: RunParameters, earlier: list[Chapter]) -> Needs:
        always = {"the input": cache.digest(self.inputs_of(chapter, own))}
        if earlier:
            exports = self._exports(earlier).items()
            always["another page"] = cache.digest([(n, self.checksum(p)) for n, p in exports])
        values = own.model_dump(mode="json")
        return Needs(chapter.stem, self.notebooks[chapter], always, values)

    def _exports(self, chapters: list[Chapter]) -> dict[str, Path]:
        return {
            name: self.scratch / one.stem / name
            for one in chapters
            for name in files_in(self.scratch / one.stem)
            if name != one.executed
        }

    def _page(
        self,
        chapter: Chapter,
        own: RunParameters | None,
        needs: Needs | None,
        earlier: list[Chapter],
    ) -> RunParameters:
        if self._stopped.is_set():
            raise CancelledError
        folder = self.scratch / chapter.stem
        folder.mkdir()
        reason = needs.restore(folder) if needs else "only its kernel can tell its parameters"
        number = f"[{list(self.notebooks).index(chapter) + 1}/{len(self.notebooks)}]"
        self.announce(
            f"{number} {chapter.notebook}: {f'running, as {reason}' if reason else 'reused'}"
        )
        if own and not reason:
            return own
        trace = self._execute(chapter, folder, self._exports(earlier))
        told = trace.get("parameters")  # Nothing, if the notebook opens no page.
        used = (own or self.parameters) if told is None else self.parameters.checked(told)
        if needs and own and trace and used.changed() == own.changed():
            files = self.inputs_of(chapter, own).files.items()
            with suppress(OSError):  # An input may have changed, or gone, as the page ran.
                if all(self.checksum(Path(path)) == then for path, then in files):
                    needs.keep(folder, trace["read"])
        return used

    def _execute(self, chapter: Chapter, folder: Path, others: dict[str, Path]) -> dict[str, Any]:
        """Run it beside copies of the `others`' files, and leave only its own. Give its trace."""
        from playtime_core.report.running import run_notebook  # Only now: it is slow to load.

        started, told = time.monotonic(), 0

        def watch(place: str) -> None:
            nonlocal told
            if self._stopped.is_set():
                raise CancelledError
            if time.monotonic() - started > told + PROGRESS_SECONDS:
                told += PROGRESS_SECONDS
                self.announce(f"      {chapter.notebook}, after {told} s: {place}")

        for name, path in others.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / name)
        source, values = self.sources / f"{chapter.notebook}.ipynb", self.parameters.given()
        trace: dict[str, Any] = {}
        executed = run_notebook(
            source, values, folder, watch=watch, trace=trace, if_failed=self.if_failed
        )
        write_notebook(executed, folder / chapter.executed)
        for name, path in others.items():
            if (folder / name).is_file() and self.checksum(folder / name) == self.checksum(path):
                (folder / name).unlink()
        return trace


def _finish(pages: list[Future]) -> None:
    """Wait for these pages, or raise the first failure among them."""
    done = wait(pages, return_when=FIRST_EXCEPTION).done
    for page in pages:
        if page in done:
            page.result()
