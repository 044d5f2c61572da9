"""Put the pages' files together, and make one table of those of a chapter's games or samples."""

import csv
import io
import json
import shutil
from collections.abc import Mapping
from pathlib import Path

from playtime_core.errors import InputError
from playtime_core.report.chapters import Chapter
from playtime_core.report.run.publishing import files_in


def gather(folders: Mapping[Chapter, Path], target: Path) -> None:
    """Copy each page's files. Two chapters may not export different things under one name."""
    written: dict[str, str] = {}
    for page, folder in folders.items():
        for name in files_in(folder):
            old, new = target / name, folder / name
            old.parent.mkdir(parents=True, exist_ok=True)
            if name not in written:
                shutil.copyfile(new, old)
            elif written[name] != page.notebook:
                if old.read_bytes() != new.read_bytes():
                    raise InputError(
                        f"{written[name]}.ipynb and {page.notebook}.ipynb both export {name}. Give "
                        "the tables and figures of your own page names that no other page has."
                    )
            elif old.suffix == ".csv" and old.read_bytes() != new.read_bytes():
                _stack(old, new, "sample" if page.sample else "game")
            elif old.suffix == ".json":
                _join(old, new)
            written[name] = page.notebook


def _stack(first: Path, second: Path, under: str) -> None:
    """A table with no column `under` is the same twice. A column that one lacks is blank."""
    texts = (path.read_bytes().decode("utf-8-sig") for path in (first, second))
    tables = [csv.DictReader(io.StringIO(text, newline="")) for text in texts]
    columns = dict.fromkeys(name for table in tables for name in table.fieldnames or [])
    if under in columns:
        writer = csv.DictWriter(out := io.StringIO(), list(columns))
        writer.writeheader()
        writer.writerows(row for table in tables for row in table)
        text = out.getvalue()
        first.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig"))


def _join(first: Path, second: Path) -> None:
    """For a file that holds something under `games` for each, as `model.json` does."""
    old, new = (json.loads(path.read_bytes()) for path in (first, second))
    if all(isinstance(one, dict) and isinstance(one.get("games"), dict) for one in (old, new)):
        first.write_text(json.dumps(old | {"games": old["games"] | new["games"]}) + "\n", "utf-8")
