"""The report's pages, in the order in which they run."""

from collections.abc import Iterable
from dataclasses import dataclass

STUDIES = {"playtime": "Playtime", "disengagement": "Disengagement"}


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


CHAPTERS = {
    chapter.notebook: chapter
    for chapter in (
        Chapter("playtime/01_data", "Data"),
        Chapter("playtime/02_weibull", "Weibull fits", in_headline=True),
        Chapter("playtime/03_archetypes", "Archetypes", in_headline=True),
        Chapter("playtime/04_robustness", "Robustness"),
        Chapter("disengagement/01_labels", "Labels"),
        Chapter("disengagement/02_trees", "Trees"),
        Chapter("disengagement/03_evaluation", "Evaluation", in_headline=True),
        Chapter("disengagement/04_players_at_risk", "Players at risk", in_headline=True),
        Chapter("overview", "Overview"),
    )
}


def chapters_of(studies: Iterable[str]) -> list[Chapter]:
    """The chapters of these studies, and then the overview."""
    return [chapter for chapter in CHAPTERS.values() if chapter.study in {*studies, None}]
