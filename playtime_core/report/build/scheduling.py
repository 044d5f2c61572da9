"""Get each page's files: from the cache where they still hold, and else by running it."""

import json
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_EXCEPTION, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from playtime_core import cache
from playtime_core.report.build import reuse
from playtime_core.report.build.edits import foreseen
from playtime_core.report.build.gathering import gather
from playtime_core.report.build.inputs import Inputs
from playtime_core.report.build.publishing import files_in
from playtime_core.report.declaration import RunParameters
from playtime_core.report.notebook_files import Notebook, code_of, write_notebook
from playtime_core.report.outline import OWN, Chapter

PROGRESS_SECONDS = 15


def with_game(values: Mapping[str, object], page: Chapter) -> dict[str, object]:
    """What Papermill injects into a page's notebook."""
    return {**values} | ({} if page.game in ("", OWN) else {"built_in_game": page.game})


@dataclass
class Schedule:
    """The pages of one report. Each gets a folder of its own in `scratch`, named by its stem."""

    notebooks: Mapping[Chapter, Notebook]
    sources: Path
    parameters: RunParameters
    scratch: Path
    inputs: Inputs
    announce: Callable[[str], None]
    if_failed: Path
    _stopped: threading.Event = field(default_factory=threading.Event)

    def run(self, at_once: int) -> dict[Chapter, RunParameters]:
        """Give the parameters that each page had. The first failure stops the other pages."""
        pages: dict[Chapter, Future[RunParameters]] = {}
        with ThreadPoolExecutor(at_once) as threads:
            try:
                for page, notebook in self.notebooks.items():
                    waits = not page.study or _reads_exports(notebook)
                    earlier = [one for one in pages if waits and one.notebook != page.notebook]
                    _finish([pages[one] for one in earlier])
                    own = foreseen(self.parameters, page, notebook)
                    kept = (
                        self._kept(page, own, earlier) if own and reuse.is_ours(notebook) else None
                    )
                    pages[page] = threads.submit(self._page, page, own, kept, earlier)
                _finish(list(pages.values()))
            finally:
                self._stopped.set()
        return {page: done.result() for page, done in pages.items()}

    def _kept(self, page: Chapter, own: RunParameters, earlier: list[Chapter]) -> reuse.Kept:
        notebook, values = self.notebooks[page], own.model_dump(mode="json")
        exports = [
            (name, self.inputs.checksum(self.scratch / one.stem / name))
            for one in earlier
            for name in files_in(self.scratch / one.stem)
            if name != one.executed
        ]
        needs = {
            "the notebook": reuse.source_checksum(notebook),
            "the input": cache.digest((page.game, self.inputs.of(page, own))),
            "another page": cache.digest(exports),
        }
        return reuse.Kept(page.stem, needs | {name: values[name] for name in self._declared(page)})

    def _declared(self, page: Chapter) -> list[str]:
        return reuse.declared(
            self.notebooks[page], self.inputs.outline.studies.get(str(page.study))
        )

    def _page(
        self,
        page: Chapter,
        own: RunParameters | None,
        kept: reuse.Kept | None,
        earlier: list[Chapter],
    ) -> RunParameters:
        if self._stopped.is_set():
            raise CancelledError
        folder = self.scratch / page.stem
        folder.mkdir()
        reason = kept.restore(folder) if kept else "its notebook differs from ours"
        number = f"[{list(self.notebooks).index(page) + 1}/{len(self.notebooks)}]"
        name = page.named(page.notebook, self.notebooks)
        self.announce(f"{number} {name}: {f'running, as {reason}' if reason else 'reused'}")
        if reason:
            self._execute(page, earlier, declared=self._declared(page) if kept else [])
        if not (own and kept):  # Only its kernel can tell what an edited notebook ran with.
            record = folder / page.record
            told = json.loads(record.read_bytes()).get("parameters") if record.exists() else None
            used = (own or self.parameters).changed() if told is None else told
            game = {"built_in_game": (own or self.parameters).built_in_game}
            return self.parameters.checked(used | game).for_running()
        with suppress(OSError):  # An input may have changed, or gone, as the page ran.
            files = self.inputs.of(page, own).files.items()
            if reason and all(self.inputs.checksum(Path(path)) == then for path, then in files):
                kept.keep(folder)
        return own

    def _execute(self, page: Chapter, earlier: list[Chapter], *, declared: list[str]) -> None:
        """Run it beside copies of the `earlier` pages' files, and leave only its own."""
        from playtime_core.report.build.running import run_notebook  # Only now: it is slow to load.

        started, told = time.monotonic(), 0

        def watch(place: str) -> None:
            nonlocal told
            if self._stopped.is_set():
                raise CancelledError
            if time.monotonic() - started > told + PROGRESS_SECONDS:
                told += PROGRESS_SECONDS
                self.announce(f"      {page.notebook}, after {told} s: {place}")

        folder, checksum = self.scratch / page.stem, self.inputs.checksum
        gather({one: self.scratch / one.stem for one in earlier}, folder)
        others = {folder / name: checksum(folder / name) for name in files_in(folder)}
        executed = run_notebook(
            self.sources / f"{page.notebook}.ipynb",
            with_game(self.parameters.given(), page),
            folder,
            declared=declared,
            watch=watch,
            if_failed=self.if_failed,
        )
        write_notebook(executed, folder / page.executed)
        for path, then in others.items():
            if path.is_file() and checksum(path) == then:
                path.unlink()


def _reads_exports(notebook: Notebook) -> bool:
    """Whether it may read what the pages before it have exported, as the overview does."""
    return any(".folder" in code or "PLAYTIME_OUT" in code for code in code_of(notebook))


def _finish(pages: list[Future]) -> None:
    """Wait for these pages, or raise the first failure among them."""
    done = wait(pages, return_when=FIRST_EXCEPTION).done
    for page in pages:
        if page in done:
            page.result()
