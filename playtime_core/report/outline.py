"""What a report is made of: studies, and their chapters."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module, resources
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from playtime_core.report.declaration import RunParameters

if TYPE_CHECKING:
    import pandas as pd

    from playtime_core.report.exhibits import Exhibit
    from playtime_core.report.highlights import Brief

Origin = Literal["simulated", "public", "own"]
SIMULATED = "Simulated data. Nothing on this page is a finding about real players."


@dataclass(frozen=True)
class Chapter:
    """A notebook, by its path without the suffix, and its title in the navigation."""

    notebook: str
    title: str
    in_headline: bool = False

    @property
    def study(self) -> str | None:
        """The study that it belongs to. The overview belongs to none."""
        return self.notebook.rpartition("/")[0] or None

    @property
    def stem(self) -> str:
        """The name of its page and of its record."""
        return self.notebook.replace("/", "-").replace("_", "-") if self.study else "index"

    @property
    def number(self) -> str:
        """What its captions' numbers begin with, such as `P2.` in Figure P2.1."""
        study, _, name = self.notebook.rpartition("/")
        return f"{study[0].upper()}{int(name[:2])}." if study else ""

    @property
    def record(self) -> str:
        """Where in a report its page tells the overview what it found."""
        return f"notebooks/records/{self.stem}.json"

    @property
    def executed(self) -> str:
        """Where in a report its executed notebook is."""
        return f"notebooks/{self.notebook}.ipynb"

    @property
    def way_up(self) -> str:
        """The link from its executed notebook to the top of the report."""
        return "../" * (1 + self.notebook.count("/"))


OVERVIEW = Chapter("overview", "Overview")


@dataclass(frozen=True)
class Study:
    """A study, as its `package` declares it.

    The package also holds `loading.prepare` and `preview`, `exhibits.EXHIBITS` and, if it repeats a
    paper, `published/*.csv`; and, if it has findings for the overview, `overview.BRIEF`. They are
    imported on first use, as they bring the numerical libraries.
    `file_parameter` names the user's own data for it, as `events_file` does for `--events`.
    With any of `other_files` too, or alone, its data is the user's own.
    """

    package: str
    chapters: tuple[Chapter, ...]
    parameters: type[RunParameters]
    file_parameter: str
    other_files: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.package.rpartition(".")[2]

    @property
    def exhibits(self) -> "Mapping[str, Exhibit]":
        return import_module(f"{self.package}.exhibits").EXHIBITS

    @property
    def brief(self) -> "Brief | None":
        module = f"{self.package}.overview"
        return import_module(module).BRIEF if find_spec(module) else None

    def origin(self, parameters: RunParameters) -> Origin:
        """Where its data comes from."""
        files = (getattr(parameters, name) for name in (self.file_parameter, *self.other_files))
        return "own" if any(files) else parameters.source

    def prepare(self, parameters: RunParameters) -> list[Path]:
        """Download or aggregate its inputs into their caches, and list the files."""
        return import_module(f"{self.package}.loading").prepare(parameters)

    def preview(self, parameters: RunParameters) -> "tuple[pd.DataFrame, list[str]]":
        """The account of the user's rows, and lines on what the study would make of them."""
        return import_module(f"{self.package}.loading").preview(parameters)

    def published(self, what: str) -> "pd.DataFrame":
        """A table of its paper's, such as "claims" or "departures". Empty if it has none."""
        import pandas as pd

        path = Path(str(resources.files(self.package)), "published", f"{what}.csv")
        if not path.is_file():
            return pd.DataFrame()
        return pd.read_csv(path, keep_default_na=False, na_values=[""])


@dataclass(frozen=True)
class Outline:
    """Every study by its name, and the declaration that joins all their parameters."""

    studies: Mapping[str, Study]
    parameters: type[RunParameters]

    @property
    def chapters(self) -> dict[str, Chapter]:
        """Every chapter, by its notebook."""
        return {chapter.notebook: chapter for chapter in self.chapters_of(self.studies)}

    def chapters_of(self, names: Iterable[str]) -> list[Chapter]:
        """The chapters of these studies in the order in which they run, and then the overview."""
        wanted = set(names)
        chosen = (study for name, study in self.studies.items() if name in wanted)
        return [*(chapter for study in chosen for chapter in study.chapters), OVERVIEW]
