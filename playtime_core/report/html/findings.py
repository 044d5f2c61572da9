"""The overview's findings and sources, as HTML and as a message to paste."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from markupsafe import Markup

from playtime_core.report.html.records import Records
from playtime_core.report.html.rendering import TEMPLATES
from playtime_core.report.outline import Origin, Study

GAMES = "games.html"
_MARKDOWN = re.compile(r"[\\`*\[\]<>#|~$@]|&(?=\S)|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def findings(studies: Iterable[Study], records: Records, *, origin: Origin) -> Markup:
    """Each headline with its picture and link, and then why any page ended early."""
    parts = [(study, found) for study in studies if (found := _of_study(study, records))]
    return Markup(
        TEMPLATES.get_template("findings.html.j2").render(
            parts=parts,
            origin=origin,
            link=records.link,
            games=records.link_to_file("Look up a game", GAMES),
            stops=records.stops(),
        )
    )


def message(studies: Iterable[Study], records: Records, *, title: str | None) -> str:
    """The same in Markdown, without the pictures."""
    blocks = [f"# {_as_text(title or 'What the data shows')}"]
    for study in studies:
        said = (f"{one['sentence']} {one['note']}" for one in _of_study(study, records))
        if lines := [f"- {_as_text(one)}" for one in said]:
            blocks += [f"## {study.question}", "\n".join(lines)]
    if stops := [f"- {links.striptags()}: {_as_text(why)}" for links, why in records.stops()]:
        blocks += ["## Not answered", "\n".join(stops)]
    return "\n\n".join(blocks) + "\n"


def sources(studies: Sequence[Study], *, origin: Origin) -> Markup:
    """The works behind these studies and, for public data, who published it."""
    cited = [one for study in studies for one in study.sources]
    cited += [one for study in studies for one in study.credits if origin == "public"]
    items = Markup("").join(Markup("<li>{}</li>").format(one) for one in dict.fromkeys(cited))
    return Markup("<ul>{}</ul>").format(items)


def headlines(records: Records) -> list[dict[str, Any]]:
    """All of them in their `order`. A later page's takes the place of one on the same exhibit."""
    found = {(one["exhibit"], one["game"]): one for one in records.section("headlines")}
    return sorted(found.values(), key=lambda one: one["order"])


def _of_study(study: Study, records: Records) -> list[dict[str, Any]]:
    """Its headlines, with those of several games on one exhibit side by side."""
    alike: dict[str, list[dict[str, Any]]] = {}
    for one in headlines(records):
        if one["study"] == study.name:
            alike.setdefault(one["exhibit"], []).append(one)
    return [_joined(games) for games in alike.values()]


def _joined(games: list[dict[str, Any]]) -> dict[str, Any]:
    """The first game's sentence leads. What the games' notes share is said once."""

    def of(game: dict[str, Any], text: str) -> str:
        return f"{game['game']}: {text}" if games[1:] else text

    notes = [
        re.split(r"(?<=\.) (?=[A-Z])", f"{game['doubts']} {game['note']}".strip()) for game in games
    ]
    shared = [one for one in notes[0] if all(one in others for others in notes)]
    own = [" ".join(one for one in note if one not in shared) for note in notes]
    said = [game["sentence"] for game in games[1:]]
    said += [of(game, text) for game, text in zip(games, own, strict=True) if text]
    return games[0] | {
        "note": " ".join(said + shared).strip(),
        "full": max(game["full"] for game in games),
        "evidence": [game["evidence"] for game in games if game["evidence"]],
        "bars": [
            bar | {"label": of(game, bar["label"])}
            for game in games
            for bar in game["bars"]
            if bar["label"]
        ],
    }


def _as_text(text: str) -> str:
    """On one line, and with nothing that Markdown would act on."""
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))
