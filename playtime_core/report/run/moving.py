"""Move a staged report over the one before it. This takes only renames, and can be done twice.

It runs as a process of its own, on the standard library alone, so that it ends even if the command
is killed. If the machine itself stops meanwhile, the next run into that folder finishes the move.
"""

import json
import shutil
import sys
from pathlib import Path

MANIFEST = "manifest.json"
READY = ".playtime-ready"


def move_in(out: Path) -> None:
    """Move the report in `out`/READY into `out`, if there is one. Its manifest goes last."""
    ready = out / READY
    if (ready / MANIFEST).exists():
        names = listed_in(ready)
        for stale in written_before(out) - names:
            (out / stale).unlink()
        for name in sorted(names, key=lambda name: name == MANIFEST):
            if (ready / name).exists():
                (ready / name).replace(out / name)
    shutil.rmtree(ready, ignore_errors=True)


def listed_in(folder: Path) -> set[str]:
    """The files inside `folder` that its manifest lists. Another program's manifest lists none."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        listed = manifest["files"] if "manifest_format" in manifest else []
    except (OSError, ValueError, KeyError, TypeError):
        return set()
    root = folder.resolve()
    return {name for name in listed if (root / name).resolve().is_relative_to(root)}


def written_before(out: Path) -> set[str]:
    """Those of them that are there."""
    return {name for name in listed_in(out) if (out / name).is_file()}


if __name__ == "__main__":
    move_in(Path(sys.argv[1]))
