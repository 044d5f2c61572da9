"""Get each page's files: from the cache where they still hold, and else by running it."""

import json
import pickle
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from playtime_core import cache
from playtime_core.private_paths import without_user_in
from playtime_core.report.declaration import EXCLUDED, RunParameters
from playtime_core.report.keeping import replacing
from playtime_core.report.notebook_files import Notebook, code_of, with_parameters, write_notebook
from playtime_core.report.outline import OWN, Chapter
from playtime_core.report.run import reuse
from playtime_core.report.run.edits import foreseen
from playtime_core.report.run.gathering import gather
from playtime_core.report.run.inputs import Inputs
from playtime_core.report.run.masking import Masker
from playtime_core.report.run.pool import Pool
from playtime_core.report.run.progress import Progress
from playtime_core.report.run.publishing import files_in

_EDITED = "its notebook differs from ours"


class Job(NamedTuple):
    """A page, the parameters that it will have if those are known, and where it may be `kept`."""

    page: Chapter
    own: RunParameters | None
    kept: reuse.Kept | None
    earlier: list[Chapter]


def with_game(values: Mapping[str, object], page: Chapter) -> dict[str, object]:
    """What Papermill injects into a page's notebook."""
    return {**values} | ({} if page.game in ("", OWN) else {"built_in_game": page.game})


def for_sharing(
    executed: Notebook, page: Chapter, parameters: RunParameters, own: RunParameters
) -> Notebook:
    """The notebook with the run's `parameters`, and the paths in its `own`, as they are shared."""
    executed = without_user_in(executed, own.all_paths())
    return with_parameters(executed, with_game(parameters.for_sharing().given(), page))


@dataclass
class Schedule:
    """The pages of one report. Each gets a folder of its own in `scratch`, named by its stem."""

    notebooks: Mapping[Chapter, Notebook]
    sources: Path
    parameters: RunParameters
    scratch: Path
    inputs: Inputs
    kernels: Pool
    progress: Progress
    if_failed: Path
    _ids_file: Path | None = None
    _stopped: threading.Event = field(default_factory=threading.Event)
    _choosing: threading.Lock = field(default_factory=threading.Lock)

    def run(self, at_once: Callable[[], int]) -> dict[Chapter, RunParameters]:
        """Give the parameters that each page had. The first failure stops the other pages."""
        used: dict[Chapter, RunParameters] = {}
        for jobs in self._stages():
            waiting = {}
            for job in jobs:
                (folder := self.scratch / job.page.stem).mkdir()
                if reason := job.kept.restore(folder) if job.kept else _EDITED:
                    waiting[job.page] = job, reason
                else:
                    self.progress.begin(job.page, "")
            if waiting:
                self._work_through(waiting, min(at_once(), len(waiting)))
            used |= {job.page: self._parameters_of(job) for job in jobs}
        return used

    def _stages(self) -> Iterator[list[Job]]:
        """A notebook that reads the other pages' exports begins a stage, after all before it."""
        jobs: list[Job] = []
        for place, (page, notebook) in enumerate(self.notebooks.items()):
            waits = not page.study or _reads_exports(notebook)
            earlier = [one for one in [*self.notebooks][:place] if one.notebook != page.notebook]
            if waits and jobs and jobs[-1].page.notebook != page.notebook:
                yield jobs
                jobs = []
            own, earlier = foreseen(self.parameters, page, notebook), earlier * waits
            kept = self._kept(page, own, earlier) if own and reuse.is_ours(notebook) else None
            jobs.append(Job(page, own, kept, earlier))
        yield jobs

    def _work_through(self, waiting: dict[Chapter, tuple[Job, str]], workers: int) -> None:
        """Each worker stays with one study, whose code it has compiled and loaded.

        When no study is left to itself, it helps from the end of the list.
        """
        studies: dict[int, str | None] = {}

        def work(worker: int) -> None:
            while not self._stopped.is_set():
                with self._choosing:
                    if not waiting:
                        return
                    own = [page for page in waiting if page.study == studies.get(worker, "")]
                    free = [page for page in waiting if page.study not in studies.values()]
                    page = [*own, *free, *reversed(waiting)][0]
                    if own or free:
                        studies[worker] = page.study
                    job, reason = waiting.pop(page)
                self.progress.begin(page, reason)
                self._execute(job)

        self._write_ids()
        self.kernels.warm_up(workers, drawing=any(page.study for page in waiting))
        with ThreadPoolExecutor(workers) as threads:
            try:
                runs = [threads.submit(work, worker) for worker in range(workers)]
                for run in wait(runs, return_when=FIRST_EXCEPTION).done:
                    run.result()
            except BaseException:
                self._stopped.set()
                raise

    def _kept(self, page: Chapter, own: RunParameters, earlier: list[Chapter]) -> reuse.Kept:
        notebook, values = self.notebooks[page], own.model_dump(mode="json")
        values[EXCLUDED] = own.for_sharing().excluded()  # Its checksum sees an edit of their file.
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

    def _parameters_of(self, job: Job) -> RunParameters:
        """Only its kernel can tell what an edited notebook ran with."""
        own, record = job.own or self.parameters, self.scratch / job.page.stem / job.page.record
        if job.kept or not record.exists():
            return own
        told = json.loads(record.read_bytes())["parameters"]
        return own.checked(told | {"built_in_game": own.built_in_game}).for_running()

    def _execute(self, job: Job) -> None:
        """Run it beside copies of the earlier pages' files, and leave only its own."""
        from playtime_core.report.run.running import run_notebook  # Only now: it is slow to load.

        def watch(share: float, heading: str) -> None:
            if self._stopped.is_set():
                raise CancelledError
            self.progress.advance(page, share, heading)

        page, folder, checksum = job.page, self.scratch / job.page.stem, self.inputs.checksum
        gather({one: self.scratch / one.stem for one in job.earlier}, folder)
        others = {folder / name: checksum(folder / name) for name in files_in(folder)}
        study = self.inputs.outline.studies.get(str(page.study))
        try:
            with self.kernels.lend(is_ours=bool(job.kept)) as kernel:
                executed = run_notebook(
                    self.sources / f"{page.notebook}.ipynb",
                    with_game(self.parameters.given(), page),
                    folder,
                    kernel=kernel,
                    declared=self._declared(page) if job.kept else [],
                    lessons=not study or study.origin(job.own or self.parameters) != "own",
                    watch=watch,
                    ids_file=self._ids_file,
                    save_failed=partial(self._save_failed, job),
                )
        finally:  # A change would also be the cause of a failure.
            self.inputs.check_unchanged()
        self.progress.advance(page, 1)
        write_notebook(executed, folder / page.executed)
        for path, then in others.items():
            if path.is_file() and checksum(path) == then:
                path.unlink()
        if job.kept:
            job.kept.keep(folder)

    def _write_ids(self) -> None:
        """For the kernels, which keep them out of figures."""
        if (ids := self.inputs.ids(self.parameters)).ids:
            self._ids_file = self.scratch / "ids.pickle"
            self._ids_file.write_bytes(pickle.dumps(ids))

    def _save_failed(self, job: Job, notebook: Notebook) -> str:
        """It may be sent to someone for help, so it is as free of ids and paths as a report."""
        own, target, lines = job.own or self.parameters, self.if_failed, [""]
        notebook = for_sharing(notebook, job.page, self.parameters, own)
        with replacing(target.parent, target.name, lines.append) as path:
            write_notebook(Masker(self.inputs.ids(own)).notebook(notebook), path)
        return "\n".join([*lines, f"The notebook, as far as it ran, is in {target}"])


def _reads_exports(notebook: Notebook) -> bool:
    """Whether it may read what the pages before it have exported, as the overview does."""
    return any(".folder" in code or "PLAYTIME_OUT" in code for code in code_of(notebook))
