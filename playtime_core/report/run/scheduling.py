"""Get each page's files: from the cache where they still hold, and else by running it."""

import json
import pickle
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from playtime_core import cache
from playtime_core.report.chapters import Chapter
from playtime_core.report.declaration import EXCLUDED, RunParameters
from playtime_core.report.html.records import new_record
from playtime_core.report.keeping import replacing
from playtime_core.report.locations import is_bundled
from playtime_core.report.notebook_files import Notebook, code_of, write_notebook
from playtime_core.report.outline import Outline
from playtime_core.report.run import reuse
from playtime_core.report.run.gathering import gather
from playtime_core.report.run.given import Given
from playtime_core.report.run.inputs import Inputs
from playtime_core.report.run.masking import Masker
from playtime_core.report.run.pool import Pool
from playtime_core.report.run.progress import Progress
from playtime_core.report.run.publishing import files_in
from playtime_core.sizes import in_bytes


class Job(NamedTuple):
    """A page, and the parameters that it will have if those are known.

    It may be `kept`, unless there is a `reason` why it always runs.
    """

    page: Chapter
    own: RunParameters | None
    kept: reuse.Kept | None
    reason: str
    earlier: list[Chapter]


@dataclass
class Schedule:
    """The pages of one report. Each gets a folder of its own in `scratch`, named by its stem.

    `pages` has the parameters that each will have, where those are known.
    """

    outline: Outline
    pages: Mapping[Chapter, RunParameters | None]
    given: Given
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
                if reason := job.kept.restore(folder) if job.kept else job.reason:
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
        for place, (page, own) in enumerate(self.pages.items()):
            notebooks = self._notebooks_of(page)
            earlier = []
            if not page.study or any(map(_reads_exports, notebooks.values())):
                earlier = [one for one in [*self.pages][:place] if one.notebook != page.notebook]
                if jobs and jobs[-1].page.notebook != page.notebook:
                    yield jobs
                    jobs = []
            reason = _why_it_runs(page, notebooks)
            kept = self._kept(page, own, earlier) if own and not reason else None
            jobs.append(
                Job(page, own, kept, reason or "only a kernel can tell its parameters", earlier)
            )
        yield jobs

    def _notebooks_of(self, page: Chapter) -> dict[str, Notebook]:
        """Its own and then those that it runs, by their paths from the folder."""
        own = {f"{page.notebook}.ipynb": self.outline.notebooks[page.notebook]}
        return own | self.outline.shared_with(page)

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
        notebooks, values = self._notebooks_of(page).values(), own.model_dump(mode="json")
        values[EXCLUDED] = own.for_sharing().excluded()  # Its checksum sees an edit of their file.
        exports = [
            (name, self.inputs.checksum(self.scratch / one.stem / name))
            for one in earlier
            for name in files_in(self.scratch / one.stem)
            if name != one.executed
        ]
        needs = {
            "the notebook": cache.digest(
                (list(map(reuse.source_checksum, notebooks)), asdict(page))
            ),
            "the input": cache.digest((page.game, self.inputs.of(page, own))),
            "another page": cache.digest(exports),
        }
        return reuse.Kept(page.stem, needs | {name: values[name] for name in self._declared(page)})

    def _declared(self, page: Chapter) -> list[str]:
        study = self.outline.study(page.study) if page.study else None
        return reuse.declared(self._notebooks_of(page).values(), study)

    def _parameters_of(self, job: Job) -> RunParameters:
        """Only its kernel can tell what an edited notebook ran with."""
        own, record = (
            job.own or self.given.parameters,
            self.scratch / job.page.stem / job.page.record,
        )
        told = None if job.kept else json.loads(record.read_bytes()).get("parameters")
        if told is None:
            return own
        home = self.outline.path_of(job.page.notebook).parent
        found = own.checked(told).for_running().from_folder(home)
        as_given = self.given.parameters.given() | own.model_dump(
            include={"built_in_game", "sample"}
        )
        return own.checked(found.given() | as_given)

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
        own, notebook = job.own or self.given.parameters, self.outline.notebooks[page.notebook]
        is_own = page.study and self.outline.study(page.study).origin(own) == "own"
        most_bytes = in_bytes(own.memory_limit) / 2  # The next page needs room too.
        try:
            with self.kernels.lend(is_ours=bool(job.kept), most_bytes=most_bytes) as kernel:
                executed = run_notebook(
                    notebook,
                    page,
                    self.given.for_kernel(page, notebook),
                    home=self.outline.path_of(page.notebook).parent,
                    folder=folder,
                    kernel=kernel,
                    declared=self._declared(page) if job.kept else [],
                    lessons=not is_own,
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
        else:
            self._note_edits(page, folder / page.record)

    def _note_edits(self, page: Chapter, path: Path) -> None:
        """Add to its record the notebooks whose analysis is not ours. A plain one gets a record."""
        record = json.loads(path.read_bytes()) if path.is_file() else new_record(page, None)
        notebooks = self._notebooks_of(page).items()
        record["edited"] = [name for name, one in notebooks if not reuse.has_our_analysis(one)]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(record, indent=1), "utf-8")

    def _write_ids(self) -> None:
        """For the kernels, which keep them out of figures."""
        if (ids := self.inputs.ids(self.given.parameters)).ids:
            self._ids_file = self.scratch / "ids.pickle"
            self._ids_file.write_bytes(pickle.dumps(ids))

    def _save_failed(self, job: Job, notebook: Notebook) -> str:
        """It may be sent to someone for help, so it is as free of ids and paths as a report."""
        own, target, lines = job.own or self.given.parameters, self.if_failed, [""]
        notebook = self.given.for_sharing(notebook, job.page, own)
        with replacing(target.parent, target.name, lines.append) as path:
            write_notebook(Masker(self.inputs.ids(own)).notebook(notebook), path)
        return "\n".join([*lines, f"The notebook, as far as it ran, is in {target}"])


def _why_it_runs(page: Chapter, notebooks: Mapping[str, Notebook]) -> str:
    """Why nothing of it is kept, given its notebook and those that it runs. "" if all are ours."""
    edited = [name for name, notebook in notebooks.items() if not reuse.is_ours(notebook)]
    if not is_bundled(page):
        return "it is a notebook of your own"
    if f"{page.notebook}.ipynb" in edited:
        return "its notebook differs from ours"
    if len(notebooks) <= len(page.runs):
        return "a notebook that it runs is missing"
    return f"{edited[0]} differs from ours" if edited else ""


def _reads_exports(notebook: Notebook) -> bool:
    """Whether it may read what the pages before it have exported, as the overview does."""
    return any(".folder" in code or "PLAYTIME_OUT" in code for code in code_of(notebook))
