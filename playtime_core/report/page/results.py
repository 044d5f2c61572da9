"""What the other pages found, for the overview."""

import io
import re
from functools import cached_property
from pathlib import Path

import pandas as pd
from markupsafe import Markup

from playtime_core.report import choices, verdicts
from playtime_core.report.chapters import Origin
from playtime_core.report.html import claims, findings, first_page
from playtime_core.report.html.records import Records
from playtime_core.report.outline import Outline, Study
from playtime_core.report.verdicts import FIGURES

_FOUND = ["id", "data", *FIGURES, "reason", "evidence", "caveat", "game", "sample"]


class Results(Records):
    """Tables of what the pages recorded, and the overview's parts. `studies` are those that ran."""

    def __init__(self, outline: Outline, folder: Path | None, terms: claims.Terms) -> None:
        super().__init__(outline, folder)
        names = dict.fromkeys(str(page.study) for page in self.pages) or outline.studies
        self.studies, self._terms = [outline.study(name) for name in names], terms
        origins = (record["origin"] for record in self.pages.values() if record["origin"])
        self.origin: Origin = next(origins, "simulated")

    @property
    def headlines(self) -> pd.DataFrame:
        """A row for each figure of the findings."""
        rows = []
        for finding in findings.headlines(self):
            for bar in finding["bars"]:
                doubts = [*finding["doubts"], *finding["asides"], bar.get("withheld", "")]
                rows.append(finding | bar | {"doubts": " ".join(doubts).strip()})
        columns = ["id", *FIGURES, "players", "doubts", "game", "study", "evidence"]
        return pd.DataFrame(rows, columns=columns).astype({"value": float, "players": "Int64"})

    @cached_property
    def claims(self) -> pd.DataFrame:
        """Every claim, with the pages' figures, its verdict, and how other choices move it."""
        simulated = self.origin == "simulated"
        judged = [
            verdicts.judge(_claims_of(study), self._found(study), simulated=simulated)
            for study in self.studies
        ]
        table = pd.concat([one for one in judged if len(one)] or judged, ignore_index=True)
        others = self._other_choices[: 0 if simulated else None]
        return table.join(choices.summarise(others), on="id")

    @property
    def choices(self) -> pd.DataFrame:
        """A row for each claim, data set and combination of choices. A simulation judges none.

        Without all_choices there is one combination: what the pages themselves found.
        """
        table = self._other_choices
        if table.empty:
            columns = ["id", "data", "sample", *FIGURES]
            found = {study.name: self._found(study)[columns] for study in self.studies}
            table = self._judged(found)
        return table.assign(verdict=verdicts.UNTESTED) if self.origin == "simulated" else table

    @property
    def recovery(self) -> pd.DataFrame:
        """What the simulators planted, and what the pages found of it."""
        columns = ["study", "what", "planted", "found", "evidence"]
        return pd.DataFrame(self.section("truth"), columns=columns)

    @property
    def counterparts(self) -> pd.DataFrame:
        """Our exhibits that stand for one of the papers', in the order of the papers' numbers."""
        names = [study.name for study in self.studies]

        def place(entry: dict) -> tuple[int, str]:
            numbers = re.sub(r"\d+", lambda n: n[0].zfill(3), entry["paper"].replace("s.", "."))
            return names.index(entry["study"]), numbers

        exhibits = sorted((one for one in self.section("exhibits") if one["paper"]), key=place)
        table = pd.DataFrame(exhibits, columns=["study", "paper", "caption", "evidence"])
        return table.drop_duplicates(["study", "paper", "caption"], ignore_index=True)

    @property
    def departures(self) -> pd.DataFrame:
        """Where the studies depart from their papers."""
        tables = {study.name: study.published("departures") for study in self.studies}
        stacked = pd.concat(tables, names=["study", None]).droplevel(1)
        return stacked.reindex(columns=["topic", "paper", "ours", "reason"])

    def findings(self) -> Markup:
        """The headlines, each with its picture."""
        if self.origin == "own":
            return first_page.as_html(first_page.arrange(self.studies, self), self)
        return findings.by_study(self.studies, self, origin=self.origin)

    def message(self, title: str | None = None) -> str:
        """The headlines in Markdown."""
        return first_page.as_message(first_page.arrange(self.studies, self), title=title)

    def at_a_glance(self, judged: pd.DataFrame) -> Markup:
        """A line for each of these `claims`, which opens to its figures."""
        return claims.claims(judged, self, self._terms, origin=self.origin)

    def sources(self) -> Markup:
        return findings.sources(self.studies, origin=self.origin)

    def _found(self, study: Study) -> pd.DataFrame:
        """The study's findings. A page that ended early is the reason for those that it lacks."""
        published, rows = _claims_of(study), {}
        for page, record in self.pages.items():
            if page.study == study.name:
                own = published.loc[published["page"] == page.notebook.rpartition("/")[2], "id"]
                recorded = {one["id"] for one in record["findings"].values()}
                lacking = own[~own.isin(recorded) & bool(record.get("stopped"))]
                ended = {"data": page.subject, "sample": page.sample, "reason": record["answer"]}
                about = {"game": page.game, "sample": page.sample}
                rows[page] = [{"id": claim} | ended for claim in lacking] + [
                    one | about | {"evidence": self._address(page, one)}
                    for one in record["findings"].values()
                ]
        found = pd.DataFrame([row for some in rows.values() for row in some], columns=_FOUND)
        found = found.astype(dict.fromkeys(_FOUND, object) | dict.fromkeys(FIGURES, float))
        found = verdicts.across_games(published, found, [])
        alone = (found.groupby("id")["value"].transform("count") == 1) & (found["game"] != "")
        caveats = ("It rests on one game. " + found["caveat"].fillna("")).str.strip()
        return found.assign(caveat=found["caveat"].mask(alone, caveats))

    @cached_property
    def _other_choices(self) -> pd.DataFrame:
        found = {}
        for study in self.studies:
            tables = [
                pd.read_csv(io.StringIO("\n".join(lines)), dtype=str).assign(sample=page.sample)
                for page, record in self.pages.items()
                if page.study == study.name and (lines := record.get("choices"))
            ]
            if tables:
                table = pd.concat(tables, ignore_index=True).astype(dict.fromkeys(FIGURES, float))
                alike, table["reason"] = choices.choices_in(table), None
                table = verdicts.across_games(_claims_of(study), table, alike)
                found[study.name] = table.drop(columns="reason")
        return self._judged(found)

    def _judged(self, found: dict[str, pd.DataFrame]) -> pd.DataFrame:
        judged = [
            choices.judge_each(_claims_of(study), found[study.name]).assign(study=study.name)
            for study in self.studies
            if study.name in found
        ]
        table = pd.concat(
            [pd.DataFrame(columns=["study", "id", "data", "sample"]), *judged], ignore_index=True
        )
        last = [*FIGURES, "verdict"]
        return table.reindex(columns=[*table.columns.drop(last, "ignore"), *last])


def _claims_of(study: Study) -> pd.DataFrame:
    table = study.published("claims")
    needed = ["id", "page", "agrees_from", "agrees_to", "paper"]
    table = table.reindex(columns=table.columns.union(needed, sort=False))
    table = table.astype({"id": object, "paper": object})
    return table.assign(study=study.name).fillna({"paper": study.name})
