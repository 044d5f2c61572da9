"""What a notebook writes on: computed sentences, and tables and figures with their exports."""

from __future__ import annotations

import base64
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import pandas as pd
from IPython.display import display
from markupsafe import Markup

from playtime_core.errors import InputError
from playtime_core.report import outputs, summary, tables
from playtime_core.report.cluster import use_workers
from playtime_core.report.declaration import RunParameters, nearest
from playtime_core.report.exhibits import Exhibit
from playtime_core.report.keeping import replacing
from playtime_core.report.kernel import Stopped, read_parameters
from playtime_core.report.locations import export_folder, in_report, link_to
from playtime_core.report.outline import SIMULATED, Chapter, Outline, Study
from playtime_core.report.private_paths import without_user_in
from playtime_core.report.tracing import followed
from playtime_core.report.verdicts import Finding, Recovered, Untestable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ON_THE_FILE = re.compile(r"(?<=\.) The file .*?\.(?= [A-Z]|$)")
_NO_FONT = " Boxes stand for letters that no installed font had."


def begin_page(outline: Outline, notebook: str, namespace: dict[str, Any]) -> Page:
    """Check the notebook's parameters, and begin its page."""
    if notebook not in outline.chapters:
        raise InputError(
            f"No page is called {notebook!r}. Did you mean {nearest(notebook, outline.chapters)!r}?"
        )
    parameters = read_parameters(namespace, outline.parameters).for_running()
    use_workers(parameters.workers, parameters.scheduler)
    chapter = outline.chapters[notebook]
    study = outline.studies.get(str(chapter.study))
    return Page(chapter, followed(parameters), export_folder(), study)


class Page:
    """One page of the report. All text given to it is shown as written, never as markup.

    With a `folder`, it exports its tables and figures there, and a record for the overview.
    """

    def __init__(
        self,
        chapter: Chapter,
        parameters: RunParameters,
        folder: Path | None,
        study: Study | None = None,
    ) -> None:
        self.parameters = parameters
        self.folder = folder
        self._chapter = chapter
        self._known: Mapping[str, Exhibit] = study.exhibits if study else summary.EXHIBITS
        self._data_sets: dict[str, int] = {}
        self._record: dict[str, Any] = {"answer": "", "exhibits": {}, "findings": {}, "truth": {}}
        self._save()
        if study and study.origin(parameters) == "simulated":
            outputs.paragraph("banner", SIMULATED, {"notebook_only": True})
        self._top = outputs.paragraph(
            "answer", "Run all cells to see the answer here.", display_id=True
        )

    def show(
        self,
        item: pd.DataFrame | Figure,
        name: str,
        caption: str | None = None,
        *,
        of: str | None = None,
        shown: pd.DataFrame | None = None,
        **words: object,
    ) -> None:
        """Number a table or a figure, show it, and export it as `name`.

        The study's exhibits.py holds the caption and layout for each of its names, and `words`
        fill the caption's blanks. Any other name takes a `caption`. `of` names the data set, where
        each has an exhibit of its own. `shown` is shown in place of the exported table.
        """
        figure: Any = None
        if isinstance(item, pd.DataFrame | pd.Series):
            table = tables.with_plain_labels(item)
        elif hasattr(getattr(item, "figure", None), "savefig"):  # Axes have a figure too.
            figure, table = item.figure, getattr(item.figure, "table", None)
        else:
            raise InputError(f"page.show takes a DataFrame or a Figure, not {type(item).__name__}.")
        exhibit = self._known.get(name) or Exhibit("")
        words |= {"p": self.parameters, "of": of}
        if exhibit.words and table is not None:
            words |= exhibit.words(table)
        caption = caption or exhibit.caption.format(**words) or name.replace("_", " ")
        description = exhibit.description.format(**words) or caption
        paper = exhibit.paper
        if of is not None:
            number = self._data_sets.setdefault(of, len(self._data_sets) + 1)
            name = f"{name}_{number}"
            paper = dict(enumerate(paper, 1)).get(number) if isinstance(paper, tuple) else paper
        exhibit = replace(exhibit, caption=caption, description=description, paper=paper)
        if figure is not None:
            self._show_figure(name, figure, table, exhibit)
        else:
            self._show_table(name, table, shown, exhibit)

    def attach(self, table: pd.DataFrame, name: str) -> None:
        """Export a table that is not shown, and link to it after its caption."""
        if link := self._export_table(name, table):
            caption = self._known.get(name, Exhibit("")).caption
            outputs.markup(Markup('<p id="{}">{}{}</p>').format(name, caption, link), caption)

    def export(self, text: str, file: str, caption: str) -> None:
        """Write a text file beside the report's pages, and link to it after the caption."""
        if Path(file).name != file:
            raise InputError(f"{file!r} must be a plain file name.")
        if self._export(file, lambda path: path.write_text(text, encoding="utf-8")):
            address = link_to(Path(str(self.folder)), file, self._chapter)
            link = Markup('<p>{} <a href="{}">{}</a></p>').format(caption, address, file)
            outputs.markup(link, caption)

    def say(self, text: str | Iterable[str]) -> None:
        """Add a computed paragraph, or several. An empty one is left out."""
        self._paragraphs("said", text)

    def warn(self, text: str | Iterable[str]) -> None:
        """Add paragraphs that the reader must not miss."""
        self._paragraphs("warning", text)

    def html(self, markup: Markup, text: str = "") -> None:
        """Add markup that is already escaped, with `text` for where HTML cannot be shown."""
        outputs.markup(markup, text or Markup(markup).striptags()[:80])

    def answer(self, text: str) -> None:
        """Give the answer to the notebook's question. It goes to the top, and to the overview."""
        self._answer(text, {})

    def stop(self, text: str) -> NoReturn:
        """End the page here, with the reason as its answer. The rest of the report goes on."""
        self._answer(text, {"ends_page": True})
        raise Stopped(0)

    def record(self, entries: Iterable[Finding | Untestable | Recovered]) -> None:
        """Pass to the overview what was found about the paper's claims, or a planted truth."""
        for entry in entries:
            if isinstance(entry, Recovered):
                self._record["truth"][entry.what] = entry._asdict()
            else:
                self._record["findings"][f"{entry.claim}/{entry.data}"] = entry._asdict()
        self._save()

    def record_choices(self, table: pd.DataFrame) -> None:
        """Pass to the overview the claims under other choices, from `choices.judge_each`."""
        self._record["choices"] = table.to_csv(index=False, lineterminator="\n").splitlines()
        self._save()

    def _paragraphs(self, kind: str, text: str | Iterable[str]) -> None:
        for one in text if isinstance(text, list | tuple | Iterator) else [str(text)]:
            if one:
                outputs.paragraph(kind, one)

    def _answer(self, text: str, notes: dict[str, bool]) -> None:
        outputs.paragraph("answer", text, {"notebook_only": True, **notes})
        if self._top:
            outputs.paragraph("answer", text, display_id=self._top.display_id, update=True)
        self._record |= {"answer": text, "stopped": bool(notes)}
        self._save()

    def _show_table(
        self, name: str, table: pd.DataFrame, shown: pd.DataFrame | None, exhibit: Exhibit
    ) -> None:
        if exhibit.player_level and not self.parameters.player_tables:
            self.say("The table of single players is left out of this edition (player_tables).")
            return
        if shown is None:
            shown = exhibit.view(table) if exhibit.view else table
        shown, caption = tables.flat(shown), exhibit.caption
        if len(shown) > exhibit.rows:
            caption += f" The first {exhibit.rows} of {len(shown):,} rows."
        shown = shown.head(exhibit.rows)[list(exhibit.columns or shown)]
        heading, text = self._caption("Table", name, table, caption, exhibit.paper)
        frame = Markup('<figure class="table" id="{}">{}<div class="scroll">{}</div></figure>')
        formats = dict.fromkeys(shown, exhibit.number_format) if exhibit.number_format else {}
        body = tables.to_html(shown, formats | dict(exhibit.formats or {}))
        outputs.markup(frame.format(name, heading, body), text)

    def _show_figure(
        self, name: str, figure: Figure, table: pd.DataFrame | None, exhibit: Exhibit
    ) -> None:
        from playtime_core.figures import fonts, style  # Only now: the overview draws nothing.

        png = style.to_png(figure)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close(figure)  # Or it would show one of its own a second time.
        caption = exhibit.caption + (_NO_FONT if fonts.add_fonts(figure) else "")
        heading, text = self._caption("Figure", name, table, caption, exhibit.paper)
        self._export(f"figures/{name}.png", lambda path: path.write_bytes(png))
        data = {"image/png": base64.b64encode(png).decode(), "text/plain": exhibit.description}
        notes = {"figure": name, "image/png": {"width": style.SHOWN_PIXELS}}
        display(data, raw=True, metadata=notes)
        outputs.markup(heading, text, {"closes_figure": True})

    def _caption(
        self, kind: str, name: str, table: pd.DataFrame | None, caption: str, paper: object
    ) -> tuple[Markup, str]:
        """Number an exhibit and export its table. A cell that is run again keeps its number."""
        link = self._export_table(name, table)
        exhibits = self._record["exhibits"]
        number = 1 + sum(known["label"].startswith(kind) for known in exhibits.values())
        label = exhibits.get(name, {}).get("label", f"{kind} {self._chapter.number}{number}")
        exhibits[name] = {"name": name, "label": label, "caption": caption, "paper": paper}
        self._save()
        caption = caption if link else _ON_THE_FILE.sub("", caption)
        heading = Markup("<figcaption><b>{}.</b> {}{}</figcaption>").format(label, caption, link)
        return heading, f"{label}. {caption}"

    def _export_table(self, name: str, table: pd.DataFrame | None) -> Markup:
        """Give the link to its file, if one is written."""
        if Path(name).name != name:
            raise InputError(f"The exhibit's name {name!r} must be a plain file name.")
        file, private = f"tables/{name}.csv", self._known.get(name, Exhibit("")).player_level
        if table is None or (private and not self.parameters.player_tables):
            return Markup()
        if not self._export(file, lambda path: tables.write_csv(table, path)):
            return Markup()
        if private:
            self._record["private"] = sorted({*self._record.get("private", []), file})
            self._save()
        address = link_to(Path(str(self.folder)), file, self._chapter)
        return Markup(' <a href="{}">{}.csv</a>').format(address, name)

    def _save(self) -> None:
        text = json.dumps(without_user_in(self._record, []), indent=1)
        self._export(self._chapter.record, lambda path: path.write_text(text, encoding="utf-8"))

    def _export(self, name: str, write: Callable[[Path], object]) -> bool:
        """Have a file written, if there is a folder. In a report, that folder is a new one."""
        if self.folder and in_report():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            write(self.folder / name)
        elif self.folder:
            with replacing(self.folder, name, outputs.notice) as path:
                write(path)
        return bool(self.folder)
