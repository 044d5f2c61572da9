"""Move a finished report into its folder, touching only files that an earlier report wrote."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from playtime_core.errors import InputError

MANIFEST = "manifest.json"


def files_in(folder: Path) -> list[str]:
    """Every file under a folder, by its relative path."""
    paths = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def check_free(out: Path, names: Iterable[str]) -> None:
    """Refuse when writing these files would replace something that no report wrote."""
    ours = _written_before(out)
    for name in names:
        path = out / name
        taken = [folder for folder in path.parents if folder.is_file()]
        if path.is_dir() or (path.exists() and name not in ours):
            taken.append(path)
        if taken:
            raise InputError(
                f"{taken[0]} is in the way, and no report wrote it. Move it, or choose another "
                "--out."
            )


def publish(staged: Path, out: Path) -> None:
    """Replace the report in `out` by the one in `staged`."""
    names = files_in(staged)
    check_free(out, names)
    for stale in _written_before(out).difference(names):
        (out / stale).unlink()
    # The manifest goes first: if the copying is cut short, the next run knows the files as its own.
    for name in sorted(names, key=lambda name: name != MANIFEST):
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(staged / name, out / name)


def _written_before(out: Path) -> set[str]:
    """The files inside `out` that its manifest lists. Another program's manifest lists none."""
    try:
        manifest = json.loads((out / MANIFEST).read_bytes())
        listed = manifest["files"] if "manifest_format" in manifest else []
    except (OSError, ValueError, KeyError, TypeError):
        return set()
    inside = out.resolve()
    return {
        name
        for name in listed
        if (out / name).is_file() and (out / name).resolve().is_relative_to(inside)
    }
