"""What a notebook writes on: computed sentences, and tables and figures with their exports."""

import base64
import io
import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import pandas as pd
from IPython.display import display
from markupsafe import Markup
from matplotlib.figure import Figure
from PIL import Image

from playtime_core.errors import InputError
from playtime_core.figures.style import styled
from playtime_core.report import tables
from playtime_core.report.cluster import use_workers
from playtime_core.report.contents import CHAPTERS, Chapter
from playtime_core.report.locations import export_folder
from playtime_core.report.parameters import Parameters, check_parameters

SIMULATED = "Simulated data. Nothing on this page is a finding about real players."
_SHELL_NAMES = {"In", "Out"}


def open_page(notebook: str, namespace: dict[str, Any]) -> "Page":
    """Check the parameters that the cells above have set, and begin the notebook's page.

    Give it `globals()`. The first time in a kernel, every variable must be a parameter, so that a
    misspelt one stops the run, under bare Papermill too.
    """
    values = {
        name: value
        for name, value in namespace.items()
        if not (name.startswith("_") or name in _SHELL_NAMES)
        and not (callable(value) or isinstance(value, ModuleType))
    }
    opened_before = any(isinstance(value, Page) for value in values.values())
    for name in values.keys() - Parameters.model_fields.keys():
        # A misspelt name is forgotten, so that the mended cell can run in the same kernel.
        del (values if opened_before else namespace)[name]
    parameters = check_parameters(values)
    use_workers(parameters.workers, parameters.scheduler)
    return Page(CHAPTERS[notebook], parameters, export_folder())


class Page:
    """One page of the report. All text given to it is shown as written, never as markup.

    With a `folder`, it exports its tables and figures there, and a record for the overview.
    """

    def __init__(self, chapter: Chapter, parameters: Parameters, folder: Path | None) -> None:
        self.parameters = parameters
        self.folder = folder
        self._chapter = chapter
        self._record: dict[str, Any] = {"answer": "", "exhibits": {}, "findings": {}, "truth": {}}
        if chapter.study and parameters.origin(chapter.study) == "simulated":
            _paragraph("banner", SIMULATED, notebook_only=True)
        self._top = _paragraph("answer", "Run all cells to see the answer here.", display_id=True)

    def say(self, text: str) -> None:
        """Add a computed paragraph."""
        _paragraph("said", text)

    def warn(self, text: str) -> None:
        """Add a paragraph that the reader must not miss."""
        _paragraph("warning", text)

    def answer(self, text: str) -> None:
        """Give the answer to the notebook's question. It goes to the top, and to the overview."""
        _paragraph("answer", text, notebook_only=True)
        if self._top:
            _paragraph("answer", text, display_id=self._top.display_id, update=True)
        self._record["answer"] = text
        self._save()

    def stop(self, text: str) -> NoReturn:
        """End the page here, with the reason as its answer. The rest of the report goes on."""
        self.answer(text)
        raise SystemExit(0)

    def html(self, markup: Markup, text: str) -> None:
        """Add markup that is already escaped, with `text` for where HTML cannot be shown."""
        _show(markup, text)

    def table(
        self,
        name: str,
        table: pd.DataFrame,
        caption: str,
        *,
        rows: int = 25,
        columns: Sequence[str] | None = None,
        shown: pd.DataFrame | None = None,
        formats: Mapping[str, str] | None = None,
        paper: str | None = None,
        player_level: bool = False,
    ) -> None:
        """Export `table` whole as tables/NAME.csv, and show its first `rows` of `columns`.

        `shown` is shown in its place, where the export is no way to read it.
        `formats` gives columns their format specifications. `paper` names the paper's figure or
        table that this one stands for. A `player_level` table obeys the parameter player_tables.
        """
        if player_level and not self.parameters.player_tables:
            self.say("The table of single players is left out of this edition (player_tables).")
            return
        shown = tables.flat(table if shown is None else shown)
        if len(shown) > rows:
            caption += f" The first {rows} of {len(shown):,} rows."
        shown = shown.head(rows)[list(columns or shown)]
        label = self._exhibit("Table", name, table, caption, paper)
        _show(
            Markup('<figure class="table" id="{}">{}<div class="scroll">{}</div></figure>').format(
                name,
                self._caption(label, name, caption),
                tables.to_html(shown, formats or {}),
            ),
            f"{label}. {caption}",
        )

    def figure(
        self,
        name: str,
        draw: Callable[..., Figure],
        table: pd.DataFrame,
        caption: str,
        *,
        description: str,
        paper: str | None = None,
        **options: Any,
    ) -> None:
        """Show `draw(table, **options)`, and export it with its table.

        `description` says what the figure shows to a reader who cannot see it.
        """
        png = _png(draw(table, **options))
        label = self._exhibit("Figure", name, table, caption, paper)
        if path := self._export("figures", f"{name}.png"):
            path.write_bytes(png)
        data = {"image/png": base64.b64encode(png).decode(), "text/plain": description}
        display(data, raw=True, metadata={"figure": name, "image/png": {"width": 720}})
        _show(self._caption(label, name, caption), f"{label}. {caption}", {"closes_figure": True})

    def finding(
        self, claim: str, value: float, low: float, high: float, *, data: str, evidence: str
    ) -> None:
        """Record our figure for a published claim, its 95 % interval and the exhibit behind it."""
        figures = {"value": float(value), "low": float(low), "high": float(high)}
        self._note("findings", {"claim": claim, "data": data}, figures | {"evidence": evidence})

    def untestable(self, claim: str, reason: str, *, data: str) -> None:
        """Record why this data cannot test a published claim."""
        self._note("findings", {"claim": claim, "data": data}, {"reason": reason})

    def recovered(self, what: str, *, planted: str, found: str, evidence: str) -> None:
        """Record how much of a simulator's planted truth was found."""
        details = {"planted": planted, "found": found, "evidence": evidence}
        self._note("truth", {"what": what}, details)

    def _note(self, section: str, key: dict[str, str], details: dict[str, Any]) -> None:
        self._record[section]["/".join(key.values())] = key | details
        self._save()

    def _exhibit(
        self, kind: str, name: str, table: pd.DataFrame, caption: str, paper: str | None
    ) -> str:
        """Number and export an exhibit. A cell that is run again keeps its number."""
        exhibits = self._record["exhibits"]
        number = 1 + sum(known["label"].startswith(kind) for known in exhibits.values())
        label = exhibits.get(name, {}).get("label", f"{kind} {self._chapter.number}{number}")
        if path := self._export("tables", f"{name}.csv"):
            tables.write_csv(table, path)
        self._note("exhibits", {"name": name}, {"label": label, "caption": caption, "paper": paper})
        return label

    def _caption(self, label: str, name: str, caption: str) -> Markup:
        link = Markup(' <a href="tables/{0}.csv">{0}.csv</a>').format(name) if self.folder else ""
        return Markup("<figcaption><b>{}.</b> {}{}</figcaption>").format(label, caption, link)

    def _save(self) -> None:
        if path := self._export("notebooks/records", f"{self._chapter.stem}.json"):
            path.write_text(json.dumps(self._record, indent=1), encoding="utf-8")

    def _export(self, subfolder: str, name: str) -> Path | None:
        if self.folder is None:
            return None
        if Path(name).name != name:
            raise InputError(f"The exhibit's name {name!r} must be a plain file name.")
        (self.folder / subfolder).mkdir(parents=True, exist_ok=True)
        return self.folder / subfolder / name


def _paragraph(kind: str, text: str, *, notebook_only: bool = False, **options: Any) -> Any:
    markup = Markup('<p class="{}">{}</p>').format(kind, text)
    return _show(markup, text, {"notebook_only": True} if notebook_only else {}, **options)


def _show(markup: Markup, text: str, metadata: dict | None = None, **options: Any) -> Any:
    # These classes keep JupyterLab from reading the text between two dollar signs as a formula.
    wrapped = f'<div class="tex2jax_ignore mathjax_ignore">{markup}</div>'
    return display(
        {"text/html": wrapped, "text/plain": text}, raw=True, metadata=metadata, **options
    )


def _png(figure: Figure) -> bytes:
    """Render with 256 colours, which looks the same in a third of the bytes."""
    full, small = io.BytesIO(), io.BytesIO()
    with styled():
        figure.savefig(full, format="png", dpi=170)
    image = Image.open(full).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(small, "png")
    return small.getvalue()
