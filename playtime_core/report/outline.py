"""What a report is made of: studies, their chapters, and a chapter's page for each game."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module, resources
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from playtime_core.errors import InputError
from playtime_core.report.declaration import RunParameters
from playtime_core.words import listing

if TYPE_CHECKING:
    import pandas as pd

Origin = Literal["simulated", "public", "own"]
OWN = "Your Game"
SIMULATED = "Simulated data. Nothing on this page is a finding about real players."


@dataclass(frozen=True)
class Chapter:
    """A notebook, by its path without the suffix, and its title in the navigation.

    One that analyses a game's log has a page for each of its `simulated` or `public` games. A page
    is the chapter with that `game`. One that only `repeats_paper` stands apart in a user's menu.
    """

    notebook: str
    title: str
    in_headline: bool = False
    simulated: tuple[str, ...] = ()
    public: tuple[str, ...] = ()
    game: str = ""
    repeats_paper: bool = False

    def pages(self, origin: Origin, wanted: str | None = None) -> list[Self]:
        """Its page for the `wanted` game if it has one, and else all its pages."""
        games = {"simulated": self.simulated, "public": self.public, "own": (OWN,)}[origin]
        games = (wanted,) if wanted and wanted in games else games
        return [replace(self, game=game) for game in games] if self.simulated else [self]

    @property
    def study(self) -> str | None:
        """The study that it belongs to. The overview belongs to none."""
        return self.notebook.rpartition("/")[0] or None

    @property
    def suffix(self) -> str:
        """What sets its files apart from those of the chapter's first game."""
        is_later = self.game in self.simulated[1:] + self.public[1:]
        return re.sub(r"\W+", "-", f" {self.game.lower()}") if is_later else ""

    @property
    def stem(self) -> str:
        """The name of its page and of its record."""
        return re.sub("[/_]", "-", self.notebook) + self.suffix if self.study else "index"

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
        return f"notebooks/{self.notebook}{self.suffix}.ipynb"

    @property
    def way_up(self) -> str:
        """The link from its executed notebook to the top of the report."""
        return "../" * (1 + self.notebook.count("/"))

    def named(self, text: str, among: Iterable["Chapter"]) -> str:
        """The text, with the game after it if the chapter has other pages `among` these."""
        has_others = any(one.notebook == self.notebook and one != self for one in among)
        return f"{text} ({self.game})" if has_others else text


OVERVIEW = Chapter("overview", "Overview")


@dataclass(frozen=True)
class Study:
    """A study, as its `package` declares it.

    The package also holds `loading.prepare` and `preview` and, if it repeats a paper,
    `published/*.csv`. They are imported on first use, as they bring the numerical libraries.

    data_parameters: those that choose and read its data. Each of its pages declares them.
    files: the parameters that name the user's own data, the main one first.
    question, basis: the heading of its findings on the overview, and what those rest on.
    sources, credits: the works behind its methods, and behind its public data.
    """

    package: str
    chapters: tuple[Chapter, ...]
    parameters: type[RunParameters]
    data_parameters: Sequence[str]
    files: Sequence[str]
    question: str
    basis: Mapping[Origin, str] = field(default_factory=dict)
    sources: Sequence[str] = ()
    credits: Sequence[str] = ()

    @property
    def name(self) -> str:
        return self.package.rpartition(".")[2]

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

    @property
    def pages(self) -> list[Chapter]:
        """Every page that a report can have. Of those with one name, the game is left blank."""
        return [
            page
            for chapter in self.chapters.values()
            for page in (chapter, *chapter.pages("simulated")[1:], *chapter.pages("public")[1:])
        ]

    def chapters_of(self, names: Iterable[str]) -> list[Chapter]:
        """The chapters of these studies in the order in which they run, and then the overview."""
        wanted = set(names)
        chosen = (study for name, study in self.studies.items() if name in wanted)
        return [*(chapter for study in chosen for chapter in study.chapters), OVERVIEW]

    def pages_of(self, chapter: Chapter, parameters: RunParameters) -> list[Chapter]:
        """The pages that these parameters give a chapter."""
        source, wanted = parameters.source, parameters.built_in_game
        games = [one.game for other in self.chapters.values() for one in other.pages(source)]
        if wanted and wanted not in games:
            raise InputError(
                f"built_in_game is {wanted!r}, but the {source} games are "
                f"{listing(map(repr, filter(None, dict.fromkeys(games))))}. Check it, and source."
            )
        study = self.studies.get(str(chapter.study))
        return chapter.pages(study.origin(parameters), wanted) if study else [chapter]
