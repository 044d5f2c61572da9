"""The studies, and what every notebook starts from.

To add a study, give it a folder here, its notebooks, and a place in STUDIES.
"""

from typing import TYPE_CHECKING, Any

from playtime_core.lazy import names_from
from playtime_core.report.outline import Outline, Study
from playtime_core.studies import disengagement, leaving, playtime, retention
from playtime_core.studies.credits import TERMS
from playtime_core.studies.first_page import FIRST_PAGE

if TYPE_CHECKING:
    import pandas as pd

    from playtime_core.report.page.pages import Page
    from playtime_core.report.page.results import Results

STUDIES = {
    study.name: study
    for study in (playtime.STUDY, disengagement.STUDY, retention.STUDY, leaving.STUDY)
}


class Parameters(*(study.parameters for study in reversed(STUDIES.values()))):  # type: ignore[misc]
    """Every parameter of the report."""


# A folder that the user adds can load a log or playtimes as any of our studies does.
_ADDED_PART = Study(
    name="",
    package=None,
    parameters=Parameters,
    data_parameters=[],
    files=list(dict.fromkeys(name for study in STUDIES.values() for name in study.files)),
    question="",
    simulated=retention.STUDY.simulated,
    public=retention.STUDY.public,
)
OUTLINE = Outline(STUDIES, Parameters, _ADDED_PART, FIRST_PAGE)
_HOMES = {
    "Bar": "page.bars",
    "Choices": "choices",
    "foldable_tree": "html.trees",
    "remember": "page.remembering",
}
__getattr__ = names_from("playtime_core.report", _HOMES)


def open_page(notebook: str, namespace: dict[str, Any]) -> "Page":
    """Check the notebook's parameters, and begin its page. Give it `globals()`."""
    from playtime_core.report.page.pages import begin_page  # Only now: the command needs less.

    return begin_page(OUTLINE, notebook, namespace)


def load_results(page: "Page") -> "Results":
    """What the other notebooks have exported to the page's folder."""
    from playtime_core.report.page.results import Results

    return Results(OUTLINE, page.folder, TERMS)


def published(study: str, table: str) -> "pd.DataFrame":
    """A table of a study's paper, such as its "claims"."""
    return STUDIES[study].published(table)
