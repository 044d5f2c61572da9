"""The overview's findings and sources, as HTML and as a message to paste."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from markupsafe import Markup

from playtime_core.report.declaration import RunParameters
from playtime_core.report.highlights import Brief, Highlight
from playtime_core.report.outline import Origin, Study
from playtime_core.report.records import Records
from playtime_core.report.rendering import TEMPLATES

GAMES = "games.html"
_MARKDOWN = re.compile(r"[\\`*\[\]<>#|~$@]|&(?=\S)|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


class Part(NamedTuple):
    """What one study found."""

    study: str
    brief: Brief
    basis: str
    highlights: list[Highlight]


def gather(studies: Iterable[Study], records: Records, parameters: RunParameters) -> list[Part]:
    """The findings of those studies that ran and have a brief."""
    parts = []
    for study in studies:
        if study.name in records.studies and (brief := study.brief):
            origin = study.origin(parameters)
            found = list(brief.highlights(records, parameters, origin))
            parts.append(Part(study.name, brief, brief.basis.get(origin, ""), found))
    return parts


def findings(parts: list[Part], records: Records) -> Markup:
    """Each finding with its picture and link, and then why any page ended early."""
    return Markup(
        TEMPLATES.get_template("findings.html.j2").render(
            parts=[part for part in parts if part.highlights],
            evidence=records.link_to_exhibit,
            games=records.link_to_file("Look up a game", GAMES),
            stops=records.stops(),
        )
    )


def message(parts: list[Part], records: Records, *, title: str | None) -> str:
    """The same in Markdown, without the pictures."""
    blocks = [f"# {_as_text(title or 'What the data shows')}"]
    for part in parts:
        if lines := [f"- {_as_text(f'{one.sentence} {one.note}')}" for one in part.highlights]:
            blocks += [f"## {part.brief.question}", "\n".join(lines)]
    if stops := [f"- {links.striptags()}: {_as_text(why)}" for links, why in records.stops()]:
        blocks += ["## Not answered", "\n".join(stops)]
    return "\n\n".join(blocks) + "\n"


def sources(studies: Iterable[Study], *, origin: Origin) -> Markup:
    """The works behind these studies and, for public data, who published it."""
    briefs = [brief for study in studies if (brief := study.brief)]
    cited = [one for brief in briefs for one in brief.sources]
    cited += [one for brief in briefs for one in brief.data if origin == "public"]
    items = Markup("").join(Markup("<li>{}</li>").format(one) for one in dict.fromkeys(cited))
    return Markup("<ul>{}</ul>").format(items)


def _as_text(text: str) -> str:
    """On one line, and with nothing that Markdown would act on."""
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))
