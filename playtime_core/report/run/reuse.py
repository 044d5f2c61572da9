"""Whether an earlier run of a page still holds, and why not.

One of our pages is kept under all that it declares. An edited notebook may read anything, and so
is never kept.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from playtime_core import cache
from playtime_core.report.notebook_files import Notebook, code_of, without_outputs
from playtime_core.report.outline import Study
from playtime_core.report.page.parameter_cells import names_in, parsed
from playtime_core.report.run.publishing import files_in

# Those of our notebooks. The notebooks themselves cannot tell: a checkout has them open to edits.
CHECKSUMS = Path(__file__).with_name("notebook_checksums.txt")


@dataclass(frozen=True)
class Kept:
    """The files of the page `stem`, for as long as its `needs` have the same values."""

    stem: str
    needs: Mapping[str, object]

    def restore(self, folder: Path) -> str:
        """Put them in `folder` and give "", or give the reason to run the page."""
        if files := cache.load(cache.cache_folder(), (self.stem, self.needs)):
            for name, content in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
            return ""
        if cache.is_afresh():
            return "--fresh was given"
        last = cache.load(cache.cache_folder(), self.stem) or self.needs
        if changed := [name for name, value in self.needs.items() if last.get(name) != value]:
            more = f" and {len(changed) - 3} more" if len(changed) > 3 else ""
            return f"{', '.join(changed[:3])}{more} changed"
        return "no result of it is kept"

    def keep(self, folder: Path) -> None:
        files = {name: (folder / name).read_bytes() for name in files_in(folder)}
        cache.store(cache.cache_folder(), (self.stem, self.needs), files)
        cache.store(cache.cache_folder(), self.stem, self.needs)


def declared(notebooks: Iterable[Notebook], study: Study | None) -> list[str]:
    """The parameters in their first cells, and those that choose and read the study's data."""
    cells = (cell for notebook in notebooks for cell in code_of(notebook, "parameters"))
    own = (name for cell in cells for name in names_in(parsed(cell))[1])
    return sorted({*own, "source", "player_tables", *(study.data_parameters if study else [])})


def source_checksum(notebook: Notebook) -> str:
    return cache.digest(without_outputs(notebook))


def analysis_checksum(notebook: Notebook) -> str:
    """That of its code, but for its parameters and lessons."""
    others = {*code_of(notebook, "parameters"), *code_of(notebook, "lesson")}
    return cache.digest([code for code in code_of(notebook) if code.strip() and code not in others])


def checksum_lines(notebooks: Mapping[str, Notebook]) -> str:
    """What the file CHECKSUMS holds for these."""
    return "".join(
        f"{source_checksum(notebook)}  {analysis_checksum(notebook)}  {name}\n"
        for name, notebook in sorted(notebooks.items())
    )


def is_ours(notebook: Notebook) -> bool:
    """Whether it is as it was released, outputs aside."""
    return source_checksum(notebook) in CHECKSUMS.read_text("utf-8").split()


def has_our_analysis(notebook: Notebook) -> bool:
    """Whether it differs from one of ours at most in its parameters, prose and lessons."""
    return analysis_checksum(notebook) in CHECKSUMS.read_text("utf-8").split()
