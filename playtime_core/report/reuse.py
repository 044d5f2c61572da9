"""Whether an earlier run of a page still holds, and why not.

A page is kept with its *needs*: everything that it depended on, each with its value then.
"""

import ast
import json
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from playtime_core import cache
from playtime_core.report import tracing
from playtime_core.report.locations import cache_folder
from playtime_core.report.notebook_files import Notebook, code_of, without_outputs
from playtime_core.report.parameter_cells import names_in, parse_python, parsed
from playtime_core.report.publishing import files_in

_NEEDS, _FILES, _FOLDER = "needs.json", "files/", "the working folder"
_TEMPLATES = "a template"
# Of these libraries we know the versions, and see the files that they open.
_FOLLOWED = {"playtime_core", "IPython", "sklearn", *cache.DECISIVE_PACKAGES} - {
    "duckdb", "papermill", "pyarrow",
} | sys.stdlib_module_names - {
    "ctypes", "ftplib", "http", "importlib", "multiprocessing", "runpy", "socket", "sqlite3",
    "subprocess",
}  # fmt: skip
_UNFOLLOWED_WORDS = {
    "environ", "getenv", "exists", "is_file", "is_dir", "isfile", "isdir", "stat", "getmtime",
    "now", "today", "popen", "eval", "exec", "__import__", "get_ipython", "globals", "vars",
}  # fmt: skip


@dataclass(frozen=True)
class Needs:
    """What one page could depend on, as it is now.

    Every run of it depends on `always`. It depends on `parameters` only if it reads them.
    """

    stem: str
    notebook: Notebook
    always: Mapping[str, object]
    parameters: Mapping[str, object]
    checksum: Callable[[Path], str]

    def restore(self, folder: Path) -> str:
        """Put a kept page's files in `folder` and give "", or give the reason to run it."""
        if what := unfollowed(self.notebook):
            return f"it uses {what}, which may read anything"
        now, nearest = self._fixed() | dict(self.parameters), None
        now |= {_FOLDER: str(Path.cwd()), _TEMPLATES: _templates_checksum()}
        for entry in self._entries():
            if not (kept := cache.load(entry, _read_needs, used=False)):
                continue
            changed = [name for name, value in kept["values"].items() if now.get(name) != value]
            changed = changed or [
                Path(path).name
                for path, then in kept["files"].items()
                if self._content(path) != then
            ]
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

    def keep(self, folder: Path, trace: Mapping[str, Any]) -> None:
        """Keep the files in `folder`, unless something that the page read changed as it ran."""
        files = {path: self._content(path) for path in trace["files"]}
        steady = all(
            state in (tracing.WRITTEN, tracing.state_of(path))
            for path, state in trace["files"].items()
        )
        if not steady or trace["outside"] or unfollowed(self.notebook):
            return
        read = {*trace["read"], *_variables_read(self.notebook)}
        values = self._fixed() | {
            name: one for name, one in self.parameters.items() if name in read
        }
        values |= {_FOLDER: str(Path.cwd())} if trace["relative"] else {}
        values |= {_TEMPLATES: _templates_checksum()} if any(folder.glob("*.html")) else {}
        needs = {"values": values, "files": files}

        def write(archive: ZipFile) -> None:
            archive.writestr(_NEEDS, json.dumps(needs))
            for name in files_in(folder):
                archive.writestr(_FILES + name, (folder / name).read_bytes())

        cache.store(cache.entry(cache_folder(), self.stem, needs), write)

    def _fixed(self) -> dict[str, object]:
        source = cache.digest(without_outputs(self.notebook))
        return {"the notebook": source, **self.always, **cache.SOFTWARE}

    def _entries(self) -> list[Path]:
        """The latest first."""
        used = {}
        with suppress(OSError):
            for path in cache_folder().glob(f"{self.stem}-{'?' * 32}.zip"):
                used[path] = tracing.state_of(str(path)) or [0, 0]
        return sorted(used, key=lambda path: -used[path][1])

    def _content(self, name: str) -> str | None:
        path = Path(name)
        try:
            if path.is_dir():
                return cache.digest(sorted(one.name for one in path.iterdir()))
            return self.checksum(path) if path.is_file() else None
        except OSError:
            return None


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


def unfollowed(notebook: Notebook) -> str:
    """The first thing in its code whose inputs a trace cannot see, if there is one."""
    return next(_unfollowed_in(notebook), "")


def _unfollowed_in(notebook: Notebook) -> Iterator[str]:
    for code in code_of(notebook):
        try:
            nodes = list(ast.walk(parse_python(code)))
        except SyntaxError:
            yield "a magic or a shell command"
            return
        imported = [one.name for n in nodes if isinstance(n, ast.Import) for one in n.names]
        imported += [n.module or "." for n in nodes if isinstance(n, ast.ImportFrom)]
        yield from (name for name in imported if name.split(".")[0] not in _FOLLOWED)
        words = {getattr(n, field, "") for n in nodes for field in ("id", "attr", "name")}
        allowed = {"globals"} if "open_page" in words else set()
        yield from sorted(words & _UNFOLLOWED_WORDS - allowed)


def _variables_read(notebook: Notebook) -> set[str]:
    """A cell may read a parameter as a plain variable, and not from `p`."""
    return {name for code in code_of(notebook) for name in names_in(parsed(code))[0]}
