"""What a notebook writes on: computed sentences, and tables and figures with their exports."""

import base64
import copy
import json
import math
import os
import sys
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NoReturn

import pandas as pd
from IPython.display import display
from markupsafe import Markup

from playtime_core.errors import InputError
from playtime_core.private_paths import without_user_in
from playtime_core.report import choices, tables
from playtime_core.report.chapters import SIMULATED, Chapter
from playtime_core.report.cluster import use_workers
from playtime_core.report.declaration import RunParameters
from playtime_core.report.html.records import new_record
from playtime_core.report.keeping import replacing
from playtime_core.report.locations import (
    DECLARED,
    NOTEBOOKS,
    export_folder,
    in_report,
    is_bundled,
    link_to,
)
from playtime_core.report.outline import Outline, Study
from playtime_core.report.page import outputs, own_notebook, watcher
from playtime_core.report.page.bars import Bar, recorded_bars, too_few
from playtime_core.report.page.notebook_values import shared_edits, with_shared
from playtime_core.report.verdicts import Findings, as_figures

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OUR_COPY = "This runs the {} of playtime-core. To run yours, start the notebook in its folder."
_NO_FONT = " Boxes stand for letters that no installed font had."


def begin_page(outline: Outline, notebook: str, namespace: dict[str, Any]) -> "Page":
    """Check the notebook's parameters, and begin its page."""
    chapter, home = own_notebook.find_notebook(outline, notebook)
    has_own_names = not is_bundled(chapter)
    own = watcher.read_parameters(namespace, outline.parameters, has_own_names=has_own_names)
    shared = shared_edits(home, chapter.runs, outline.parameters)
    parameters = with_shared(own.for_running(), shared, watcher.injected_names())
    parameters.check_filters()
    use_workers(parameters.workers, parameters.scheduler)
    if not chapter.subject:
        chapter = next(iter(outline.pages_of(chapter, parameters)), chapter)
    study = outline.study(chapter.study) if chapter.study else None
    is_page = not chapter.file_name.startswith("_")
    return Page(chapter, parameters, export_folder() if is_page else None, study, home=home)


class Page:
    """One page of the report. All text given to it is shown as written, never as markup.

    With a `folder`, it exports its tables and figures there, and a record for the overview.
    `origin` says where its data comes from, and `game` whose log it analyses, if anyone's. On
    public playtimes it has a `sample`. Its notebook lies in `home`.
    """

    def __init__(
        self,
        chapter: Chapter,
        parameters: RunParameters,
        folder: Path | None,
        study: Study | None,
        *,
        home: Path = Path(),
    ) -> None:
        self._home = home.absolute()
        self.folder, self.game, self._chapter = folder, chapter.game, chapter
        self.sample = chapter.sample
        self.origin = study.origin(parameters) if study else parameters.source
        self._claims = study.published("claims") if study else pd.DataFrame()
        self._doubts: dict[str, Container[str]] = {}
        self._told: list[str] = []
        self._figures: dict[str, str] = {}
        self._lists_players = parameters.player_tables
        self._record = new_record(chapter, self.origin)
        files = (getattr(parameters, name) for name in (study.files if study else ()))
        self._record["files"] = [Path(file).absolute().name for file in files if file]
        if declared := os.environ.get(DECLARED):
            self.parameters: Any = parameters.limited_to(declared.split(","))
        else:
            self.parameters = parameters
            self._record["parameters"] = parameters.for_sharing().changed()
        self._save()
        if study and self.origin == "simulated":
            outputs.paragraph("banner", SIMULATED, {"notebook_only": True})
        self._top = outputs.paragraph(
            "answer", "Run all cells to see the answer here.", display_id=True
        )

    def run(self, notebook: str, **instead: Any) -> SimpleNamespace:
        """Run a shared notebook, such as "_players.ipynb", and give its variables.

        Its path leads from this notebook's folder. It gets this `page`, and its parameters as `p`,
        but for any that are given `instead`.
        """
        path = self._home / notebook
        if not in_report() and self._home.is_relative_to(NOTEBOOKS) and Path.cwd() != self._home:
            outputs.paragraph("said", _OUR_COPY.format(path.name), {"notebook_only": True})
        page = copy.copy(self) if instead else self  # A copy writes to the same record.
        if instead:
            checked = self.parameters.checked(instead).given()
            page.parameters = self.parameters.model_copy(update=checked)
        variables = {"__name__": "__main__", "page": page, "p": page.parameters}
        watcher.note_notebook(path)
        own_notebook.run_shared(path, variables)
        return SimpleNamespace(**variables)

    def show(
        self,
        item: "pd.DataFrame | Figure | Markup",
        name: str = "",
        caption: str | None = None,
        *,
        shown: pd.DataFrame | None = None,
        formats: str | Mapping[str, str] = {},
        rows: int = 25,
        paper: str | None = None,
        about_game: bool = True,
        in_file: str = "",
    ) -> None:
        """Number a table or a figure, show it, and export it as `name`.

        shown, rows: what to show in place of the exported table, and at most how many rows of it.
        formats: a format such as ".1%" for all numbers, or one for each of some columns.
        paper: the paper's figure or table that this one stands for.
        about_game: false for what is the same for every game or sample, such as an example by hand.
        in_file: a sentence on the exported file, which ends the caption wherever one is written.
        """
        if isinstance(item, Markup):
            outputs.markup(item, name or item.striptags()[:80])
            return
        is_table = isinstance(item, pd.DataFrame | pd.Series)
        figure: Any = None if is_table else getattr(item, "figure", None)  # Axes have one too.
        if not (is_table or hasattr(figure, "savefig")):
            raise InputError(f"page.show takes a DataFrame or a Figure, not {type(item).__name__}.")
        table = item if is_table else getattr(figure, "table", None)
        table = None if table is None else tables.with_plain_labels(table)
        if is_table and self._is_private(table, about_game) and not self._lists_players:
            self.say("The table of single players is left out of this edition (player_tables).")
            return
        caption = caption or name.replace("_", " ")
        link = self._export_table(name, table, about_game)
        if link and in_file:
            caption = f"{caption} {in_file}"
        if is_table:
            shown = tables.flat(table if shown is None else tables.with_plain_labels(shown))
            shown = shown.drop(columns="player") if self._is_private(shown, about_game) else shown
            if len(shown) > rows:
                caption += f" The first {rows} of {len(shown):,} rows."
            heading, text = self._number("Table", name, caption, link, paper)
            specs = dict.fromkeys(shown, formats) if isinstance(formats, str) else formats
            frame = Markup('<figure class="table" id="{}">{}<div class="scroll">{}</div></figure>')
            outputs.markup(frame.format(name, heading, tables.to_html(shown[:rows], specs)), text)
        else:
            file = f"figures/{name}{self._chapter.suffix if about_game else ''}.png"
            self._figures[name] = file
            caption += self._show_picture(figure, name, file, caption)
            heading, text = self._number("Figure", name, caption, link, paper)
            outputs.markup(heading, text, {"closes_figure": True})

    def attach(self, item: pd.DataFrame | str, name: str, caption: str = "") -> None:
        """Export a table that is not shown, or a text under a file's name, and link to it."""
        if isinstance(item, str):
            link = self._export(_plain(name), lambda path: path.write_text(item, "utf-8"))
        else:
            link = self._export_table(name, tables.with_plain_labels(item), about_game=True)
        if link:
            outputs.markup(Markup('<p id="{}">{}{}</p>').format(name, caption, link), caption)

    def say(self, text: str | Iterable[str]) -> None:
        """Add a computed paragraph, or several. An empty one is left out."""
        self._paragraphs("said", text)

    def warn(self, text: str | Iterable[str]) -> None:
        """Add paragraphs that the reader must not miss."""
        self._paragraphs("warning", text)

    def doubt(
        self, text: str | Iterable[str], *, is_slight: bool = False, spares: Container[str] = ()
    ) -> None:
        """Warn of something that bears on the page's headlines, and goes wherever they do.

        If it `is_slight`, the first page tells it once, beside no figure. Nor does it stand beside
        the headlines whose evidence it `spares`.
        """
        texts = _sentences(text)
        self._told += texts
        if not is_slight:
            self._doubts |= dict.fromkeys(texts, spares)
        self.warn(texts)

    def answer(self, text: str | Iterable[str]) -> None:
        """Give the answer to the notebook's question. It goes to the top, and to the overview.

        Of a list of sentences, the overview leaves out those that it has given for another page.
        """
        self._answer(_sentences(text), {})

    def stop(self, text: str | Iterable[str]) -> NoReturn:
        """End the page here, with the reason as its answer. The rest of the report goes on."""
        self._answer(_sentences(text), {"ends_page": True})
        watcher.stop(self._record["answer"])

    def headline(
        self,
        sentence: str,
        bars: Iterable[Bar],
        *,
        title: str,
        evidence: str,
        note: str | Iterable[str] = "",
        doubts: str = "",
        full: float = 1.0,
        heading: str = "",
        order: int | None = None,
        file: str = "",
        players: float = 0,
        picture: str = "",
        replaces: str = "",
    ) -> None:
        """Hand the overview a finding for a reader who knows no statistics.

        `title` says what the `bars` show, and one whose value is `full` fills the picture.
        `evidence` names the exhibit behind it, and `file` an export to link to. The `note` explains
        it. Of a list of sentences, those that several games share are given once. `doubts` add to
        those of the page. Findings come in their `order`, under a `heading` that is by default the
        study's question.

        If so many `players` are at stake, it may lead the first page. `picture` names the figure
        to show there, which this page must have shown. It `replaces` an earlier page's finding on
        the exhibit of that name, or else on the same `evidence`.

        A figure of too few players is withheld. Unless its value is NaN, the sentence is taken to
        quote it, and is withheld too.
        """
        bars = list(bars)
        if few := too_few(bars):
            sentence, note = f"{title}: this cannot be told from only {few}.", ""
            players, picture = 0, ""
            self.warn(f"The overview withholds this finding, as a figure rests on only {few}.")
        near = [text for text, spared in self._doubts.items() if evidence not in spared]
        entry = {
            "sentence": sentence,
            "title": title,
            "notes": _sentences(note),
            "heading": heading,
            "order": order,
            "file": file,
            "bars": recorded_bars(bars),
            "full": float(full),
            "players": abs(float(players)) if math.isfinite(players) else 0,
            "picture": self._picture(picture) if picture else None,
            "doubts": list(dict.fromkeys(_sentences([*near, doubts]))),
            "asides": [text for text in dict.fromkeys(self._told) if text not in near],
        }
        self._note("headlines", evidence, entry, exhibit=replaces or evidence, evidence=evidence)

    def record(self, findings: Findings, *, data: str = "", caveat: str = "") -> None:
        """Pass to the overview our figure for each of these claims, or why there is none.

        `data` names the data set or the reading. By default it is the page's game.
        """
        if self.sample not in data:
            data = f"{self.sample}, {data}" if data else self.sample
        shown_in = dict(self._claims.reindex(columns=["id", "shown_in"]).to_numpy().tolist())
        for claim, found in dict(findings).items():
            if claim not in shown_in:
                raise InputError(f"There is no claim {claim!r} in this study's claims.csv.")
            entry = {"reason": found} if isinstance(found, str) else as_figures(found)
            about = {"id": claim, "data": data or self.game, "caveat": caveat}
            self._note("findings", f"{claim}/{data}", entry | about, evidence=str(shown_in[claim]))

    def record_choices(self, table: pd.DataFrame) -> pd.DataFrame:
        """Pass to the overview the `results` of `Choices`. Give each row with its `verdict`."""
        judged = choices.judge_each(self._claims, table)
        self._record["choices"] = judged.to_csv(index=False, lineterminator="\n").splitlines()
        self._save()
        return judged

    def planted(self, what: str, truth: str, found: str, *, evidence: str) -> None:
        """Tell the overview how much of a simulator's truth was found."""
        self._note(
            "truth", what, {"what": what, "planted": truth, "found": found}, evidence=evidence
        )

    def _note(self, part: str, key: str, entry: dict[str, Any], **more: str) -> None:
        self._record[part][key] = entry | more
        self._save()

    def _picture(self, name: str) -> dict[str, str]:
        if name not in self._figures:
            raise InputError(f"picture is {name!r}. Show a figure of that name first.")
        caption = self._record["exhibits"][name]["caption"]
        address = f"{self._chapter.stem}.html#{name}"
        return {"file": self._figures[name], "caption": caption, "address": address}

    def _paragraphs(self, kind: str, text: str | Iterable[str]) -> None:
        for one in text if isinstance(text, list | tuple | Iterator) else [str(text)]:
            if one:
                outputs.paragraph(kind, one)

    def _answer(self, sentences: list[str], notes: dict[str, bool]) -> None:
        text = " ".join(sentences)
        here = outputs.paragraph("answer", text, {"notebook_only": True, **notes}, display_id=True)

        def mark(changed: str) -> None:
            old = f"Out of date, since you changed {changed}. Rerun all cells. It was: {text}"
            for shown in filter(None, [self._top, here]):
                outputs.paragraph("warning", old, display_id=shown.display_id, update=True)

        if self._top:
            outputs.paragraph("answer", text, display_id=self._top.display_id, update=True)
        self._record |= {"answer": text, "sentences": sentences, "stopped": bool(notes)}
        self._save()
        watcher.note_answer(mark)

    def _show_picture(self, figure: "Figure", name: str, file: str, caption: str) -> str:
        """Give what the caption must add."""
        from playtime_core.figures import fonts, style  # Only now: the overview draws nothing.

        png = style.to_png(figure)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close(figure)  # Or it would show one of its own a second time.
        self._export(file, lambda path: path.write_bytes(png))
        seen = f"{name.replace('_', ' ').capitalize()}: {getattr(figure, 'description', caption)}"
        data = {"image/png": base64.b64encode(png).decode(), "text/plain": seen}
        notes = {"figure": name, "image/png": {"width": style.SHOWN_PIXELS}}
        display(data, raw=True, metadata=notes)
        return _NO_FONT if fonts.add_fonts(figure) else ""

    def _number(
        self, kind: str, name: str, caption: str, link: Markup, paper: str | None
    ) -> tuple[Markup, str]:
        """Give an exhibit's heading. A cell that is run again keeps its number."""
        exhibits = self._record["exhibits"]
        number = 1 + sum(known["label"].startswith(kind) for known in exhibits.values())
        label = exhibits.get(name, {}).get("label", f"{kind} {self._chapter.number}{number}")
        self._note(
            "exhibits", name, {"label": label, "caption": caption, "paper": paper}, name=name
        )
        heading = Markup("<figcaption><b>{}.</b> {}{}</figcaption>").format(label, caption, link)
        return heading, f"{label}. {caption}"

    def _is_private(self, table: pd.DataFrame, about_game: bool) -> bool:
        return about_game and "player" in [*table.columns, *table.index.names]

    def _export_table(self, name: str, table: pd.DataFrame | None, about_game: bool) -> Markup:
        file = f"tables/{_plain(name)}.csv"
        if table is None:
            return Markup()
        if is_private := self._is_private(table, about_game):
            if not self._lists_players:
                return Markup()
            self._record["private"] = sorted({*self._record.get("private", []), file})
            self._save()
        table = tables.flat(table)
        if self.game and about_game and "game" not in table:
            table.insert(0, "game", self.game)
        if self.sample and about_game and "sample" not in table:
            table.insert(0, "sample", self.sample)
        return self._export(file, lambda path: tables.write_csv(table, path), is_private)

    def _save(self) -> None:
        text = json.dumps(without_user_in(self._record, []), indent=1)
        self._export(self._chapter.record, lambda path: path.write_text(text, encoding="utf-8"))

    def _export(
        self, name: str, write: Callable[[Path], object], is_private: bool = False
    ) -> Markup:
        """Have a file written, if there is a folder, and give a link to it."""
        if not self.folder:
            return Markup()
        if in_report():  # The folder is a new one.
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            write(self.folder / name)
        else:
            with replacing(self.folder, name, outputs.notice, is_private=is_private) as path:
                write(path)
        address = link_to(self.folder, name, self._chapter)
        return Markup(' <a href="{}">{}</a>').format(address, Path(name).name)


def _sentences(text: str | Iterable[str]) -> list[str]:
    return [sentence for sentence in ([text] if isinstance(text, str) else text) if sentence]


def _plain(name: str) -> str:
    if not name or Path(name).name != name:
        raise InputError(f"Give a plain name for the file, and not {name!r}.")
    return name
