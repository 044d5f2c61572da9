"""Where the bundled notebooks and a notebook's exports are."""

import os
from pathlib import Path
from urllib.parse import quote

from playtime_core.report.chapters import Chapter

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the notebooks inside the package; a checkout has them beside it.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
NOTEBOOKS = _ROOT / "notebooks"
IN_REPORT = "PLAYTIME_IN_REPORT"  # Set for the notebooks that `playtime report` runs.
CHAPTER = "PLAYTIME_CHAPTER"  # For each of those, its Chapter in JSON.
DECLARED = "PLAYTIME_DECLARED"  # For one of ours, the parameters that it may read.


def export_folder() -> Path | None:
    """The folder that a running notebook exports to: PLAYTIME_OUT, or none."""
    folder = os.environ.get("PLAYTIME_OUT")
    return Path(folder) if folder else None


def in_report() -> bool:
    """Whether the running notebook is to be saved in a report, and made a page of."""
    return bool(os.environ.get(IN_REPORT))


def link_to(folder: Path, name: str, chapter: Chapter) -> str:
    """The address of an exported file, from where the running notebook will be read."""
    if in_report():
        return chapter.way_up + quote(name)
    try:
        return quote(Path(os.path.relpath(folder / name)).as_posix())
    except ValueError:  # On another drive.
        return (folder / name).absolute().as_uri()


def is_bundled(chapter: Chapter) -> bool:
    """Whether one of our notebooks has its name."""
    return (NOTEBOOKS / f"{chapter.notebook}.ipynb").is_file()


def bundled_notebooks() -> list[str]:
    """Ours, the shared ones too, by their paths without the suffix."""
    paths = [*NOTEBOOKS.glob("*.ipynb"), *NOTEBOOKS.glob("[!.]*/*.ipynb")]
    return sorted(path.relative_to(NOTEBOOKS).with_suffix("").as_posix() for path in paths)
