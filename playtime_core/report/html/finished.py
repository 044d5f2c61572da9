"""A finished report of any release, read back for comparison."""

import csv
import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path, PurePath
from typing import Any

from playtime_core.errors import InputError
from playtime_core.report.chapters import OWN, Chapter
from playtime_core.report.html.records import RECORDS, read_records
from playtime_core.report.manifest import MANIFEST, read_run
from playtime_core.report.outline import Outline

CLAIMS = "tables/claims.csv"


@dataclass(frozen=True)
class Finished:
    """Each mapping goes from a row's heading to what this report says there."""

    folder: Path
    simulated: bool
    settings: dict[str, str]
    inputs: dict[str, str]
    versions: dict[str, str]
    verdicts: dict[str, str]
    figures: dict[str, str]
    records: dict[Chapter, dict[str, Any]]
    files: list[str]

    @classmethod
    def read(cls, outline: Outline, folder: Path) -> "Finished":
        folder = folder.parent if folder.is_file() else folder
        if not (folder / MANIFEST).is_file():
            raise InputError(f"{folder} is not a finished report: it has no {MANIFEST}.")
        run = read_run(folder / MANIFEST)
        try:
            return cls._of(outline, folder, run)
        except (KeyError, TypeError, ValueError, OSError) as error:
            why = f"{type(error).__name__}: {error}"
            raise InputError(f"{folder} is not a whole report ({why}). Build it again.") from None

    @classmethod
    def _of(cls, outline: Outline, folder: Path, run: dict[str, Any]) -> "Finished":
        parameters = outline.parameters.checked(run["parameters"])
        values = parameters.model_dump(mode="json") | parameters.for_readers()
        values |= run.get("own_parameters", {})
        for page, own in run.get("page_parameters", {}).items():
            shown = own | outline.parameters.checked(own).for_readers()
            values |= {f"{name}, in {page}": value for name, value in shown.items()}
        records = [folder / name for name in run["files"] if PurePath(name).match(RECORDS)]
        claims = read_rows(folder / CLAIMS) if CLAIMS in run["files"] else []
        return cls(
            folder,
            any(outline.study(name).origin(parameters) == "simulated" for name in run["studies"]),
            {"studies": ", ".join(run["studies"])}
            | {name: json.dumps(value, ensure_ascii=False) for name, value in values.items()},
            {
                f"{file['name'] or 'A file'} ({file['sha256'][:8]})": "read"
                for file in run["inputs"]
            },
            run["versions"],
            {row["claim"]: row["verdict"] for row in claims},
            {
                f"{row['claim']} ({row['measure']}; {row['data']})": figure_of(row)
                for row in claims
                if row["value"]
            },
            read_records(outline, records),
            run["files"],
        )

    @property
    def answers(self) -> dict[str, str]:
        answers = {}
        for page, record in self.records.items():
            title = f"{page.number} {page.title}"
            answers[f"{title} ({page.subject})" if page.subject else title] = record["answer"]
        return answers

    @property
    def headlines(self) -> dict[str, str]:
        path = self.file("tables/headlines.csv")
        rows = [row | {"format": _format_of(row)} for row in (read_rows(path) if path else [])]
        return {
            f"{row['id']} ({row['game'] or row['study']})": " ".join(
                [figure_of(row) if row["value"] else "withheld", row["doubts"]]
            ).strip()
            for row in rows
        }

    def file(self, name: str) -> Path | None:
        """A file that it wrote, unless that has been removed."""
        path = self.folder / name
        inside = path.resolve().is_relative_to(self.folder.resolve())
        return path if name in self.files and inside and path.is_file() else None


def _format_of(headline: Mapping[str, str]) -> str:
    """Four digits, or all those of a whole number of thousands."""
    return ",.0f" if abs(float(headline["value"] or 0)) >= 1000 else ",.4g"


def same_table(first: Path, second: Path) -> bool:
    """Equal but for timings and rounding."""
    cells = zip_longest(_cells(first), _cells(second), fillvalue="")
    return first.read_bytes() == second.read_bytes() or all(_same(*pair) for pair in cells)


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def _cells(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        rows = csv.reader(file)
        header = next(rows, [])
        yield from header
        for row in rows:
            yield from (
                x for name, x in zip(header, row, strict=False) if not name.endswith("_seconds")
            )


def _same(first: str, second: str) -> bool:
    if first == second or "." not in first + second:  # Whole numbers may be ids.
        return first == second
    try:
        return math.isclose(float(first), float(second), rel_tol=1e-6, abs_tol=1e-9)
    except ValueError:
        return False


def figure_of(row: Mapping[str, str]) -> str:
    """The figure and interval in a row of claims.csv."""
    spec = row["format"].removeprefix("'")  # As guarded against spreadsheets.
    value, low, high = (
        format(float(row[key] or row["value"]), spec) for key in ("value", "low", "high")
    )
    return value if low == high else f"{value} ({low} to {high})"


def data_of(row: Mapping[str, str]) -> str:
    """What that figure was measured on, to follow it. A user's one game needs no name."""
    return "" if row["data"] in ("", OWN) else f", {row['data']}"
