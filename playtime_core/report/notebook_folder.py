"""Which notebooks of a folder are pages, and what each says of itself."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from playtime_core.errors import InputError
from playtime_core.report.chapters import Chapter, Sample
from playtime_core.report.notebook_files import (
    DECLARATIONS,
    Notebook,
    code_of,
    declarations_of,
    opens_a_page,
)

# A folder with one of these is a report or a Python environment, whose notebooks are no pages.
_OTHER_FOLDERS = {"manifest.json", "pyvenv.cfg", "conda-meta"}
_LEFT_BY_A_RUN = re.compile(r"report[^/]*-failed\.ipynb|.*-kept-\d+(\.ipynb)?")
_HEADING = re.compile(r"^#{1,6} +(.+?)[ #]*$", re.MULTILINE)
_RUN = re.compile(r"""^[^#\n]*\.run\(\s*["']([^"']+\.ipynb)["']""", re.MULTILINE)


class _Declared(BaseModel):
    """What a notebook's metadata may hold under DECLARATIONS. `Chapter` explains each."""

    model_config = ConfigDict(extra="forbid")

    simulated: tuple[str, ...] = ()
    public: tuple[str, ...] = ()
    samples: tuple[Sample, ...] = ()
    compares_samples: bool = False
    is_key: bool = True
    repeats_paper: bool = False


def pages_in(folder: Path) -> Iterator[str]:
    """Their paths from the folder, without the suffix. A name that begins with _ is no page."""
    for root, folders, files in os.walk(folder):
        if Path(root) != folder and _OTHER_FOLDERS & {*folders, *files}:
            folders.clear()
            continue
        folders[:] = filter(_is_listed, folders)
        for name in filter(_is_listed, files):
            if name.endswith(".ipynb"):
                yield Path(root, name).relative_to(folder).as_posix().removesuffix(".ipynb")


def _is_listed(name: str) -> bool:
    return not (name.startswith((".", "_")) or _LEFT_BY_A_RUN.fullmatch(name))


def by_name(name: str) -> tuple[list[str | int], str]:
    """A key that sorts as a file manager does, with 9 before 10."""
    pieces = re.split(r"(\d+)", name.casefold())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], name


def chapter_of(
    name: str, notebook: Notebook, simulated: tuple[str, ...], public: tuple[str, ...], after: int
) -> Chapter:
    """These games are the defaults. Its place is its file's number, if that comes `after`."""
    file = name.rpartition("/")[2]
    number = re.match(r"\d+", file)
    chapter = Chapter(
        name,
        title=_first_heading(notebook) or file,
        place=max(int(number[0]) if number else 0, after + 1),
        runs=tuple(dict.fromkeys(_RUN.findall("\n".join(code_of(notebook))))),
    )
    if chapter.study and opens_a_page(notebook):
        chapter = replace(chapter, simulated=simulated, public=public)
    try:
        declared = _Declared.model_validate(declarations_of(notebook))
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, [DECLARATIONS, *problem["loc"]]))
        raise InputError(f"{file}.ipynb: In its metadata, {where}: {problem['msg']}.") from None
    return replace(chapter, **declared.model_dump(exclude_unset=True))


def _first_heading(notebook: Notebook) -> str:
    texts = (cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "markdown")
    return next((found[1] for text in texts if (found := _HEADING.search(text))), "")
