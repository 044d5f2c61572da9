"""A notebook as a page of the report, and the names of that page's files."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

Origin = Literal["simulated", "public", "own"]
Sample = Literal["owners", "reviewers"]
OWN = "Your Game"
SIMULATED = "Simulated data. Nothing on this page is a finding about real players."
OVERVIEW_NOTEBOOK = "overview"
LOOSE_PART = "more"  # The part of the menu for the notebooks that lie in no subfolder.


@dataclass(frozen=True)
class Chapter:
    """A notebook, by its path without the suffix. With a `game` or a `sample`, it is its page.

    title: its first heading.
    place: its number within its part.
    simulated, public: the built-in games whose logs it analyses, each on a page of its own.
        By default they are its study's. With no simulated game, it runs once.
    samples: the public samples that it analyses, each on a page of its own. With none, it runs
        once, on the owners.
    compares_samples: whether it is a page only in a report on all the public samples.
    runs: the shared notebooks that it runs, by their paths from its own folder.
    is_key: whether a comparison of reports leads with its exhibits.
    repeats_paper: whether it stands apart in the menu of a report on the user's data.
    """

    notebook: str
    title: str = field(default="", compare=False)
    place: int = field(default=0, compare=False)
    simulated: tuple[str, ...] = field(default=(), compare=False)
    public: tuple[str, ...] = field(default=(), compare=False)
    runs: tuple[str, ...] = field(default=(), compare=False)
    is_key: bool = field(default=True, compare=False)
    repeats_paper: bool = field(default=False, compare=False)
    game: str = ""
    samples: tuple[str, ...] = field(default=(), compare=False)
    compares_samples: bool = field(default=False, compare=False)
    sample: str = ""

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        """What `dataclasses.asdict` was given."""
        lists = {name: tuple(value) for name, value in fields.items() if isinstance(value, list)}
        return cls(**{**fields, **lists})

    def pages(
        self, origin: Origin, wanted: str | None = None, sample: str | None = None
    ) -> list[Self]:
        """Its page for the `wanted` game or the `sample` if it has one, and else all its pages."""
        if self.compares_samples and (origin != "public" or sample):
            return []
        if self.samples and origin == "public":
            return [replace(self, sample=name) for name in ([sample] if sample else self.samples)]
        if not self.simulated:
            return [self]
        games = {"simulated": self.simulated, "public": self.public, "own": (OWN,)}[origin]
        if wanted and wanted in games:
            games = (wanted,)
        return [replace(self, game=game) for game in games]

    @property
    def study(self) -> str | None:
        """Its part of the menu: a study, or a folder of the user's. The overview has none."""
        if self.notebook == OVERVIEW_NOTEBOOK:
            return None
        return self.notebook.partition("/")[0] if "/" in self.notebook else LOOSE_PART

    @property
    def file_name(self) -> str:
        return f"{self.notebook.rpartition('/')[2]}.ipynb"

    @property
    def subject(self) -> str:
        """The game or the sample that it is the page of, if any."""
        return self.game or self.sample

    @property
    def is_later_sample(self) -> bool:
        """If so, its page leaves out the cells tagged `lesson` or `first_sample`."""
        return self.sample in self.samples[1:]

    @property
    def suffix(self) -> str:
        """What sets its files apart from those of the chapter's first game or sample."""
        is_later = self.game in self.simulated[1:] + self.public[1:] or self.is_later_sample
        return re.sub(r"\W+", "-", f" {self.subject.lower()}") if is_later else ""

    @property
    def stem(self) -> str:
        """The name of its page and of its record."""
        if not self.study:
            return "index"
        name = self.notebook if "/" in self.notebook else f"{LOOSE_PART}/{self.notebook}"
        return re.sub(r"[\W_]+", "-", name) + self.suffix

    @property
    def number(self) -> str:
        """What its captions' numbers begin with, such as `P2.` in Figure P2.1."""
        return f"{self.stem[0].upper()}{self.place}." if self.study else ""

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
        """The text, with its subject after it if the chapter has other pages `among` these."""
        has_others = any(one.notebook == self.notebook and one != self for one in among)
        return f"{text} ({self.subject})" if has_others else text


OVERVIEW = Chapter(OVERVIEW_NOTEBOOK)
