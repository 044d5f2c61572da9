"""Whether an earlier run of a page still holds, and why not.

A page is kept with its *needs*: everything that it depended on, each with its value then. Only
our own notebooks are kept, as an edited one may read anything.
"""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from playtime_core import cache
from playtime_core.report.locations import cache_folder
from playtime_core.report.notebook_files import Notebook, code_of, without_outputs
from playtime_core.report.publishing import files_in

# Those of our notebooks. The notebooks themselves cannot tell: a checkout has them open to edits.
CHECKSUMS = Path(__file__).with_name("notebook_checksums.txt")
_NEEDS, _FILES = "needs.json", "files/"
_TEMPLATES = "a template"


@dataclass(frozen=True)
class Needs:
    """What one page could depend on, as it is now.

    Every run of it depends on `always`. It depends on `parameters` only if it reads them.
    """

    stem: str
    notebook: Notebook
    always: Mapping[str, object]
    parameters: Mapping[str, object]

    def restore(self, folder: Path) -> str:
        """Put a kept page's files in `folder` and give "", or give the reason to run it."""
        if not is_ours(self.notebook):
            return "its notebook differs from ours"
        now, nearest = {**self._fixed(), **self.parameters, _TEMPLATES: _templates_checksum()}, None
        for entry in self._entries():
            if "the notebook" not in (kept := cache.load(entry, _read_needs, used=False) or {}):
                continue
            changed = [name for name, value in kept.items() if now.get(name) != value]
            if not changed and (files := cache.load(entry, _read_files)):
                for name, content in files.items():
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_bytes(content)
                return ""
            nearest = min(filter(None, [nearest, changed]), key=len, default=None)
        if cache.is_afresh():
            return "--fresh was given"
        if nearest:
            more = f" and {len(nearest) - 3} more" if len(nearest) > 3 else ""
            return f"{', '.join(nearest[:3])}{more} changed"
        return "no result of it is kept"

    def keep(self, folder: Path, read: Collection[str]) -> None:
        """Keep the files in `folder`, of a run that `read` these parameters."""
        if not is_ours(self.notebook):
            return
        needs = self._fixed() | {name: one for name, one in self.parameters.items() if name in read}
        needs |= {_TEMPLATES: _templates_checksum()} if any(folder.glob("*.html")) else {}

        def write(archive: ZipFile) -> None:
            archive.writestr(_NEEDS, json.dumps(needs))
            for name in files_in(folder):
                archive.writestr(_FILES + name, (folder / name).read_bytes())

        cache.store(cache.entry(cache_folder(), self.stem, needs), write)

    def _fixed(self) -> dict[str, object]:
        return {"the notebook": source_checksum(self.notebook), **self.always, **cache.SOFTWARE}

    def _entries(self) -> list[Path]:
        """The latest first."""
        used = {}
        with suppress(OSError):
            for path in cache_folder().glob(f"{self.stem}-{'?' * 32}.zip"):
                used[path] = path.stat().st_mtime_ns
        return sorted(used, key=lambda path: -used[path])


def source_checksum(notebook: Notebook) -> str:
    return cache.digest(without_outputs(notebook))


def is_ours(notebook: Notebook) -> bool:
    """Whether it is as it was released, outputs aside."""
    return source_checksum(notebook) in CHECKSUMS.read_text("utf-8").split()


def reads_exports(notebook: Notebook) -> bool:
    """Whether it may read what the pages before it have exported, as the overview does."""
    return any(".folder" in code or "PLAYTIME_OUT" in code for code in code_of(notebook))


def _templates_checksum() -> str:
    """A notebook that exports HTML depends on the templates. Other pages are rendered anew."""
    folders = ("report", "studies/*")
    paths = (path for folder in folders for path in cache.PACKAGE.glob(f"{folder}/templates/*.*"))
    return cache.digest([path.read_bytes() for path in sorted(paths)])


def _read_needs(archive: ZipFile) -> dict[str, Any]:
    return json.loads(archive.read(_NEEDS))


def _read_files(archive: ZipFile) -> dict[str, bytes]:
    names = (name for name in archive.namelist() if name != _NEEDS)
    return {name.removeprefix(_FILES): archive.read(name) for name in names}
