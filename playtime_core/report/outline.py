"""What a report is made of: the studies, and the notebooks that a folder holds."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module, resources
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

from playtime_core.errors import InputError
from playtime_core.report import notebook_folder
from playtime_core.report.chapters import OVERVIEW_NOTEBOOK, Chapter, Origin
from playtime_core.report.declaration import RunParameters
from playtime_core.report.locations import NOTEBOOKS
from playtime_core.report.notebook_files import Notebook, read_notebook, with_tagged_parameters
from playtime_core.words import listing

if TYPE_CHECKING:
    import pandas as pd


class Place(NamedTuple):
    """Where a finding stands on the first page.

    On the user's own data, its `part` may be what the data covers, news of a change, or the
    standing figures.
    """

    heading: str
    order: int
    part: Literal["data", "news", "figures", "findings"] = "findings"


@dataclass(frozen=True)
class Study:
    """A study: the notebooks in the folder of its `name`, and what its `package` declares.

    The package holds `loading.prepare` and `preview` and, if it repeats a paper,
    `published/*.csv`. They are imported on first use, as they bring the numerical libraries. A
    folder that the user has added is a study with no package.

    data_parameters: those that choose and read its data. Each of its pages declares them.
    files: the parameters that name the user's own data, the main one first.
    question, basis: the heading of its findings on the overview, and what those rest on.
    simulated, public: the built-in games of a notebook that names none.
    sources, credits: the works behind its methods, and behind its public data.
    """

    name: str
    package: str | None
    parameters: type[RunParameters]
    data_parameters: Sequence[str]
    files: Sequence[str]
    question: str
    simulated: tuple[str, ...] = ()
    public: tuple[str, ...] = ()
    basis: Mapping[Origin, str] = field(default_factory=dict)
    sources: Sequence[str] = ()
    credits: Sequence[str] = ()

    def origin(self, parameters: RunParameters) -> Origin:
        """Where its data comes from."""
        return "own" if any(getattr(parameters, name) for name in self.files) else parameters.source

    def prepare(self, parameters: RunParameters) -> list[Path]:
        """Download or aggregate its inputs into their caches, and list the files."""
        return import_module(f"{self.package}.loading").prepare(parameters)

    def preview(self, parameters: RunParameters) -> "tuple[pd.DataFrame, list[str]]":
        """The account of the user's rows, and lines on what the study would make of them."""
        return import_module(f"{self.package}.loading").preview(parameters)

    def published(self, what: str) -> "pd.DataFrame":
        """A table of its paper's, such as "claims" or "departures". Empty if it has none."""
        import pandas as pd

        if not self.package:
            return pd.DataFrame()
        path = Path(str(resources.files(self.package)), "published", f"{what}.csv")
        if not path.is_file():
            return pd.DataFrame()
        return pd.read_csv(path, keep_default_na=False, na_values=[""])


@dataclass(frozen=True)
class Outline:
    """The pages that the notebooks in `folder` make.

    studies: ours, by name.
    parameters: the declaration that joins all their parameters.
    added_part: what a folder that is none of our studies is like.
    first_page: the place of each of our findings, by the exhibit behind it.
    """

    studies: Mapping[str, Study]
    parameters: type[RunParameters]
    added_part: Study
    first_page: Mapping[str, Place]
    folder: Path = NOTEBOOKS

    def at(self, folder: Path) -> Self:
        """That of another folder of notebooks."""
        if not folder.is_dir():
            raise InputError(f"There is no folder {folder}. `playtime notebooks` makes one.")
        return replace(self, folder=folder)

    def study(self, name: str) -> Study:
        """One of ours, or else a part that the user has added."""
        return self.studies.get(name) or replace(
            self.added_part, name=name, question=name.replace("_", " ").capitalize()
        )

    def path_of(self, name: str) -> Path:
        """The file of a notebook. A folder that has no overview gets ours."""
        path = self.folder / f"{name}.ipynb"
        return NOTEBOOKS / path.name if name == OVERVIEW_NOTEBOOK and not path.is_file() else path

    @cached_property
    def notebooks(self) -> dict[str, Notebook]:
        """Those that are pages, in the order in which they run. The overview is last."""
        names = {*notebook_folder.pages_in(self.folder), OVERVIEW_NOTEBOOK}
        chapters = sorted(map(Chapter, names), key=self.order_of)
        return {
            one.notebook: with_tagged_parameters(read_notebook(self.path_of(one.notebook)))
            for one in chapters
        }

    @cached_property
    def chapters(self) -> dict[str, Chapter]:
        """The same notebooks, as chapters."""
        found: dict[str, Chapter] = {}
        places: dict[str | None, int] = {}
        for name, notebook in self.notebooks.items():
            part = Chapter(name).study
            found[name] = self.chapter(name, notebook, after=places.get(part, 0))
            places[part] = found[name].place
        return found

    def chapter(self, name: str, notebook: Notebook, *, after: int = 0) -> Chapter:
        """What a notebook declares, and its study's defaults. Its place is `after` that one."""
        study = self.study(str(Chapter(name).study))
        return notebook_folder.chapter_of(name, notebook, study.simulated, study.public, after)

    def shared_with(self, chapter: Chapter) -> dict[str, Notebook]:
        """Those of the notebooks that it runs which exist, by their paths from the folder."""
        home = self.path_of(chapter.notebook).parent
        paths = (Path(os.path.normpath(home / name)) for name in chapter.runs)
        return {
            Path(os.path.relpath(path, self.folder)).as_posix(): read_notebook(path)
            for path in paths
            if path.is_file()
        }

    def order_of(self, page: Chapter) -> tuple:
        """Our studies come first, then the user's folders. Within each, files go by name."""
        ours = list(self.studies)
        rank = ours.index(page.study) if page.study in ours else len(ours)
        subjects = [*page.simulated, *page.public, *page.samples, page.subject]
        by_name = notebook_folder.by_name
        part = by_name(page.study or "")
        return not page.study, rank, part, by_name(page.notebook), subjects.index(page.subject)

    @property
    def parts(self) -> list[str]:
        """The names of the studies and added parts that have any page."""
        return list(dict.fromkeys(one.study for one in self.chapters.values() if one.study))

    def chapters_of(self, parts: Iterable[str]) -> list[Chapter]:
        """The chapters of these parts, and then the overview."""
        wanted = {*parts, None}
        return [chapter for chapter in self.chapters.values() if chapter.study in wanted]

    def pages_of(self, chapter: Chapter, parameters: RunParameters) -> list[Chapter]:
        """The pages that these parameters give a chapter."""
        source, wanted = parameters.source, parameters.built_in_game
        if wanted:
            chapters = [*self.chapters.values(), chapter]
            games = [page.game for other in chapters for page in other.pages(source) if page.game]
            if wanted not in games:
                raise InputError(
                    f"built_in_game is {wanted!r}, but the {source} games are "
                    f"{listing(map(repr, dict.fromkeys(games)))}. Check it, and source."
                )
        if not chapter.study:
            return [chapter]
        origin = self.study(chapter.study).origin(parameters)
        return chapter.pages(origin, wanted, parameters.sample)
