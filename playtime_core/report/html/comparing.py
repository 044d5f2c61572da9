"""One page that sets finished reports side by side."""

import base64
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from playtime_core.private_paths import without_names
from playtime_core.report.html.finished import Finished, read_rows, same_table
from playtime_core.report.html.rendering import TEMPLATES

PAGE = "index.html"
MOST_ROWS, SMALL_TABLE_ROWS = 100, 12


class Section(NamedTuple):
    """The `rows` on which the reports differ. `noun` is what one of them is called."""

    title: str
    noun: str
    rows: dict[str, list[str]]


def comparison(reports: list[Finished], *, out: Path, failures: list[str]) -> tuple[str, str]:
    """The page for the folder `out`, and its summary. `failures` names reports not built."""
    sections = [
        Section(title, noun, _differing([getattr(report, part) for report in reports]))
        for title, noun, part in (
            ("Parameters", "parameter", "settings"),
            ("Inputs", "input", "inputs"),
            ("Software", "version", "versions"),
            ("The overview's figures", "headline", "headlines"),
            ("What the pages found", "answer", "answers"),
            ("Verdicts on the papers", "verdict", "verdicts"),
            ("Measures behind the claims", "measure", "figures"),
        )
    ]
    tables = _moved_tables(reports)
    summary = _summary(sections, tables) if len(reports) > 1 else "There is nothing to compare."
    names = names_of([report.folder for report in reports])
    page = TEMPLATES.get_template("comparison.html.j2").render(
        summary=summary,
        columns=[
            {"name": name, "simulated": report.simulated, "link": _link(report.folder, out)}
            for name, report in zip(names, reports, strict=True)
        ],
        sections=[section for section in _in_order(sections) if section.rows],
        most_rows=MOST_ROWS,
        pictures=list(_pictures(reports, tables)),
        small_tables=list(_small_tables(reports, tables)),
        tables=[Path(name).name for name in tables],
        failures=failures,
    )
    return page, summary


def _in_order(sections: list[Section]) -> list[Section]:
    """What the reports found of the game comes first."""
    return sorted(sections, key=lambda section: section.noun != "headline")


def _differing(parts: list[Mapping[str, str]]) -> dict[str, list[str]]:
    rows = {name: [one.get(name, "–") for one in parts] for part in parts for name in part}
    return {name: values for name, values in rows.items() if len(set(values)) > 1}


def _moved_tables(reports: list[Finished]) -> list[str]:
    moved = []
    for name in sorted({n for report in reports for n in report.files if n.startswith("tables/")}):
        found = [path for report in reports if (path := report.file(name))]
        if len(found) < len(reports) or not all(same_table(found[0], one) for one in found[1:]):
            moved.append(name)
    return moved


def _summary(sections: list[Section], tables: list[str]) -> str:
    def counted(counts: Mapping[str, int]) -> str:
        parts = [f"{n} {noun}{'s' * (n > 1)}" for noun, n in counts.items() if n]
        return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))

    given = counted({section.noun: len(section.rows) for section in sections[:3]})
    found = counted({one.noun: len(one.rows) for one in sections[3:]} | {"table": len(tables)})
    if not (given or found):
        return "Nothing differs: these reports have the same parameters, inputs and results."
    cause = f"They differ in {given}." if given else "They have the same parameters and inputs."
    if not found:
        return f"{cause} No result moved."
    if any(section.rows for section in sections if section.noun == "verdict"):
        return f"{cause} What moved: {found}."
    return f"{cause} What moved: {found}, but no verdict."


def _pictures(reports: list[Finished], moved: list[str]) -> Iterator[dict[str, Any]]:
    """The figures that two reports or more have, and whose numbers differ."""
    exhibits = {
        name + chapter.suffix: (name, chapter, exhibit)
        for report in reports
        for chapter, record in report.records.items()
        for name, exhibit in record["exhibits"].items()
    }
    for file, (name, chapter, exhibit) in exhibits.items():
        paths = [report.file(f"figures/{file}.png") for report in reports]
        images = [path and base64.b64encode(path.read_bytes()).decode() for path in paths]
        table = f"tables/{name}.csv"
        has_table = any(report.file(table) for report in reports)
        if (table in moved if has_table else len(set(images)) > 1) and sum(map(bool, images)) > 1:
            captions = [
                report.records.get(chapter, {}).get("exhibits", {}).get(name, exhibit)["caption"]
                for report in reports
            ]
            title = f"{chapter.number} {name.replace('_', ' ')} {chapter.subject}".strip()
            panels = [(i, image, captions[i]) for i, image in enumerate(images) if image]
            yield {"title": title, "key": chapter.is_key, "panels": panels}


def _small_tables(reports: list[Finished], moved: list[str]) -> Iterator[dict[str, Any]]:
    """The short tables of the main pages that differ. None of them is a table of players."""
    shown = {
        name: chapter
        for report in reports
        for chapter, record in report.records.items()
        for name, exhibit in record["exhibits"].items()
        if chapter.is_key and exhibit["label"].startswith("Table")
    }
    for name, chapter in shown.items():
        if (file := f"tables/{name}.csv") in moved:
            found = enumerate(report.file(file) for report in reports)
            panels = [(i, rows) for i, path in found if path and (rows := read_rows(path))]
            if all(len(rows) <= SMALL_TABLE_ROWS and "player" not in rows[0] for _, rows in panels):
                yield {"title": f"{chapter.number} {name.replace('_', ' ')}", "panels": panels}


def names_of(folders: list[Path]) -> list[str]:
    """The least of their paths that tells them apart, or else their numbers."""
    paths = [Path(without_names(str(path), path)) for path in map(Path.resolve, folders)]
    for depth in range(1, max(len(path.parts) for path in paths) + 1):
        names = ["/".join(path.parts[-depth:]) for path in paths]
        if len(set(names)) == len(set(map(Path.resolve, folders))):
            return names
    return [f"{path.name} ({number})" for number, path in enumerate(paths, 1)]


def _link(folder: Path, out: Path) -> str:
    """Nothing, if the way there has a user's name in it."""
    try:
        way = Path(os.path.relpath(folder.resolve(), out.resolve())).as_posix()
        link = quote(f"{way}/{PAGE}")
    except ValueError:  # On another drive.
        way, link = str(folder.resolve()), (folder / PAGE).resolve().as_uri()
    return link if without_names(way, folder.resolve()) == way else ""
