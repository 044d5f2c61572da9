"""Files beside the data that hold no rows, though their suffixes say that they might."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

_KEPT = re.compile(r"-kept-\d+")  # What our copy of an edited file, or its folder, has in its name.
_MOST_LIST_BYTES = 10_000_000


def bystanders(files: Iterable[Path]) -> set[Path]:
    """Those that are an exporter's list of its files, or that playtime-core itself has written."""
    files = list(files)
    found, ours = set(), set()
    for file in files:
        if file.name == ".playtime-checksums":
            ours |= _listed(file, _content(file).get("checksums"))
        elif file.name.endswith("manifest.json"):
            content = _content(file)
            if "manifest_format" in content:
                ours |= _listed(file, content.get("files"))
            elif content.keys() == {"files"}:  # PostHog's.
                found.add(file)
    if ours:
        originals = {_KEPT.sub("", str(path)) for path in ours}
        found |= {file for file in files if _KEPT.sub("", str(file)) in originals}
    return found


def _listed(file: Path, names: Any) -> set[Path]:
    if not isinstance(names, list | dict):
        return set()
    return {file.parent / str(name) for name in names}


def _content(file: Path) -> dict[str, Any]:
    try:
        content = json.loads(file.read_bytes()) if file.stat().st_size < _MOST_LIST_BYTES else {}
    except (OSError, ValueError, RecursionError):
        return {}
    return content if isinstance(content, dict) else {}
