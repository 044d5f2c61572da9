"""What Papermill injects into a page's notebook, and what the report shows of that."""

from dataclasses import dataclass, field
from pathlib import Path

from playtime_core.private_paths import without_user_in
from playtime_core.report.chapters import OWN, Chapter
from playtime_core.report.declaration import RunParameters
from playtime_core.report.notebook_files import Notebook, opens_a_page, with_parameters
from playtime_core.report.page.notebook_values import Values, values_in
from playtime_core.report.run.edits import for_plain_notebook


@dataclass(frozen=True)
class Given:
    """Our `parameters`, and the values of `others` that only a user's notebooks declare."""

    parameters: RunParameters
    others: Values = field(default_factory=dict)

    def for_kernel(self, page: Chapter, notebook: Notebook) -> Values:
        """It runs in the notebook's own folder, so it gets whole paths."""
        return self._values(self.parameters.from_folder(Path.cwd()), page, notebook)

    def for_sharing(self, executed: Notebook, page: Chapter, own: RunParameters) -> Notebook:
        """The notebook with these values, and the paths in its `own`, as they are shared."""
        values = self._values(self.parameters.for_sharing(), page, executed)
        return without_user_in(with_parameters(executed, values), every_spelling(own))

    def _values(self, parameters: RunParameters, page: Chapter, notebook: Notebook) -> Values:
        values, is_plain = parameters.given(), not opens_a_page(notebook)
        declared = (values_in(notebook) or {}) if is_plain or self.others else {}
        if is_plain:
            values = for_plain_notebook(declared, values, type(parameters))
        elif page.game not in ("", OWN):
            values["built_in_game"] = page.game
        elif page.sample:
            values["sample"] = page.sample
        return values | {name: value for name, value in self.others.items() if name in declared}


def every_spelling(parameters: RunParameters) -> list[str]:
    """Their paths, as they were typed and as a kernel gets them."""
    return [*parameters.all_paths(), *parameters.from_folder(Path.cwd()).all_paths()]
