"""The studies. To add one, give it a folder here, its notebooks, and a place in this list."""

from typing import TYPE_CHECKING, Any

from playtime_core.report.outline import Origin, Outline
from playtime_core.studies import disengagement, playtime, retention

if TYPE_CHECKING:
    from playtime_core.report.pages import Page

STUDIES = {study.name: study for study in (playtime.STUDY, disengagement.STUDY, retention.STUDY)}


class Parameters(*(study.parameters for study in reversed(STUDIES.values()))):  # type: ignore[misc]
    """Every parameter of the report."""

    def origin(self, study: str) -> Origin:
        """Where a study's data comes from."""
        return STUDIES[study].origin(self)


OUTLINE = Outline(STUDIES, Parameters)


def open_page(notebook: str, namespace: dict[str, Any]) -> "Page":
    """Check the notebook's parameters, and begin its page. Give it `globals()`."""
    from playtime_core.report.pages import begin_page  # Only now: the command's help needs less.

    return begin_page(OUTLINE, notebook, namespace)
