"""The one check before a report is published: no file but a list of players keeps their ids."""

import calendar
import html
import json
import re
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from playtime_core.hidden_ids import PlayerIds, tokens_in, words_in
from playtime_core.report.declaration import RunParameters
from playtime_core.report.locations import NOTEBOOKS
from playtime_core.report.notebook_files import Notebook, read_notebook, write_notebook
from playtime_core.report.run.publishing import files_in

_CSV_FIELD = re.compile(r'"((?:[^"]+|"")*+)"|[^,\r\n]+')
_HTML_PART = re.compile(
    r"<style\b.*?</style>|(?P<opening><script\b[^>]*>)(?P<script>.*?)(?=</script>)"
    r"""|(?P<tag></?[a-zA-Z](?:"[^"]*"|'[^']*'|[^>"'])*+>)|(?P<text>.[^<]*)""",
    re.DOTALL,
)
_SHOWN_ATTRIBUTE = re.compile(
    r"""(\s(alt|title|href|id|value|aria-label|data-[\w-]+)=(["']))(?!data:)(.*?)(?=\3)""",
    re.DOTALL,
)
_MARKUP = ("text/html", "image/svg+xml")
_gathered: ContextVar[list[PlayerIds] | None] = ContextVar("gathered", default=None)


@contextmanager
def gathering_ids() -> Iterator[list[PlayerIds]]:
    """Within this, whatever reads a user's file adds its ids to the list."""
    found: list[PlayerIds] = []
    token = _gathered.set(found)
    try:
        yield found
    finally:
        _gathered.reset(token)


def gathered_ids() -> list[PlayerIds] | None:
    """That list, if any is being gathered."""
    return _gathered.get()


def ids_to_hide(found: Sequence[PlayerIds], parameters: RunParameters) -> PlayerIds:
    """All of them. The words of our notebooks, and of a title, a path or a zone, are no ids."""
    if not found:
        return PlayerIds()
    typed = [value for value in parameters.changed().values() if isinstance(value, str)]
    ordinary = _page_words().union(words_in(typed), *(part.ordinary for part in found))
    return PlayerIds([name for part in found for name in part.ids], ordinary)


@cache
def _page_words() -> set[str]:
    paths = NOTEBOOKS.rglob("[!.]*.ipynb")
    sources = [cell["source"] for path in paths for cell in read_notebook(path)["cells"]]
    dates = [*calendar.month_name, *calendar.month_abbr, *calendar.day_name, *calendar.day_abbr]
    return tokens_in([*sources, *dates])


class Masker:
    """Gives an id the same mask in every file. Its number tells only when it was first met."""

    def __init__(self, ids: PlayerIds) -> None:
        self.ids = ids
        self.numbers: dict[str, int] = {}
        self._masked: dict[str, str] = {}

    def folder(self, folder: Path, *, spared: Container[str]) -> None:
        """Mask the text and the name of each file."""
        if not self.ids.ids:
            return
        for name in files_in(folder):
            if name not in spared:
                self._file(folder / name)
                if (masked := self.text(name)) != name:
                    (folder / masked).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).replace(folder / masked)

    def text(self, text: str) -> str:
        if text not in self._masked:
            self._masked[text] = self.ids.mask(text, self.numbers)
        return self._masked[text]

    def plain(self, item: Any) -> Any:
        """What JSON can hold. Its numbers stay as they are."""
        if isinstance(item, dict):
            return {self.text(key): self.plain(value) for key, value in item.items()}
        if isinstance(item, list):
            return list(map(self.plain, item))
        return self.text(item) if isinstance(item, str) else item

    def notebook(self, notebook: Notebook) -> Notebook:
        """Its code, prose and outputs. A picture's text was masked as it was drawn."""
        return notebook | {"cells": list(map(self._cell, notebook["cells"]))}

    def markup(self, text: str) -> str:
        return _HTML_PART.sub(self._html_part, text)

    def _file(self, path: Path) -> None:
        try:
            text = path.read_bytes().decode()
        except UnicodeDecodeError:  # A picture, or another file that is not text.
            return
        if path.suffix == ".ipynb":
            notebook = read_notebook(path)
            if (masked := self.notebook(notebook)) != notebook:
                write_notebook(masked, path)
            return
        ways = {".csv": self._csv, ".json": self._json, ".html": self.markup, ".svg": self.markup}
        if (new := ways.get(path.suffix, self.text)(text)) != text:
            path.write_bytes(new.encode())

    def _csv(self, text: str) -> str:
        def field(found: re.Match[str]) -> str:
            if found[1] is None:
                return self.text(found[0])
            return '"' + self.text(found[1].replace('""', '"')).replace('"', '""') + '"'

        return _CSV_FIELD.sub(field, text)

    def _json(self, text: str) -> str:
        try:
            content = json.loads(text)
        except ValueError:
            return self.text(text)
        masked = self.plain(content)
        return text if masked == content else json.dumps(masked) + "\n"

    def _cell(self, cell: dict[str, Any]) -> dict[str, Any]:
        masked = cell | {"source": self.text(cell["source"])}
        if "outputs" in cell:
            masked["outputs"] = list(map(self._output, cell["outputs"]))
        return masked

    def _output(self, output: dict[str, Any]) -> dict[str, Any]:
        told = ("text", "evalue", "traceback", "metadata")
        masked = output | {part: self.plain(output[part]) for part in told if part in output}
        if "data" in output:
            masked["data"] = {kind: self._data(kind, data) for kind, data in output["data"].items()}
        return masked

    def _data(self, kind: str, data: Any) -> Any:
        if kind in _MARKUP:
            return self.markup("".join(data))
        return data if kind.startswith(("image/", "application/pdf")) else self.plain(data)

    def _html_part(self, part: re.Match[str]) -> str:
        if part["text"]:
            return self._escaped(part["text"])
        if part["tag"]:
            return _SHOWN_ATTRIBUTE.sub(self._attribute, part["tag"])
        return part["opening"] + self.text(part["script"]) if part["opening"] else part[0]

    def _attribute(self, found: re.Match[str]) -> str:
        opening, name, _, value = found.groups()
        if name != "href":
            return opening + self._escaped(value)
        address = unquote(html.unescape(value))
        masked = self.text(address)
        return opening + (value if masked == address else quote(masked, safe="/#:?="))

    def _escaped(self, text: str) -> str:
        plain = html.unescape(text)
        masked = self.text(plain)
        return text if masked == plain else html.escape(masked)
