"""The studies, and what every notebook starts from.

To add a study, give it a folder here, its notebooks, and a place in STUDIES.
"""

from typing import TYPE_CHECKING, Any

from playtime_core.lazy import names_from
from playtime_core.report.outline import Outline
from playtime_core.studies import disengagement, leaving, playtime, retention
from playtime_core.studies.credits import TERMS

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


OUTLINE = Outline(STUDIES, Parameters)
_HOMES = {
    "Bar": "page.pages",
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
