"""The overview's findings and sources, as HTML and as a message to paste."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from markupsafe import Markup

from playtime_core.report.chapters import Origin
from playtime_core.report.html.records import Records
from playtime_core.report.html.rendering import TEMPLATES
from playtime_core.report.outline import Study
from playtime_core.words import listing

GAMES = "games.html"
_MARKDOWN = re.compile(r"[\\`*\[\]<>#|~$@]|&(?=\S)|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def findings(studies: Iterable[Study], records: Records, *, origin: Origin) -> Markup:
    """Each headline with its picture, doubts and link, and then which pages ended early."""
    parts, doubts = _arranged(studies, records, origin)
    return Markup(
        TEMPLATES.get_template("findings.html.j2").render(
            parts=parts,
            doubts=doubts,
            origin=origin,
            link=records.link,
            file=records.link_to_file,
            games=records.link_to_file("Look up a game", GAMES),
            stops=records.stops(),
        )
    )


def message(studies: Iterable[Study], records: Records, *, title: str | None) -> str:
    """The same in Markdown, without the pictures."""
    parts, doubts = _arranged(studies, records, "own")
    blocks = [f"# {_as_text(title or 'What the data shows')}"]
    for heading, _, found in parts:
        lines = []
        for one in found:
            weeks = ", ".join(
                f"{bar['label']} {bar['text']}" for bar in one["bars"] if bar["points"]
            )
            marks = f"(Doubt {listing(map(str, one['marks']))}.)" if one["marks"] else ""
            file = one["file"] if one["file"] and records.link_to_file("it", one["file"]) else ""
            note = f"That week: {weeks}." if weeks else one["note"]
            lines.append(
                " ".join([one["sentence"], one["doubt"], one["source"], note, file, marks])
            )
        lines += [f"Doubt {n}: {doubt}" for n, doubt in enumerate(doubts, 1) if len(blocks) == 1]
        blocks += [f"## {_as_text(heading)}", "\n".join(f"- {_as_text(line)}" for line in lines)]
    if stops := records.stops():
        names = " ".join(links.striptags() for links, _ in stops)
        blocks += [f"Not answered, for reasons that their pages give: {_as_text(names)}"]
    return "\n\n".join(blocks) + "\n"


def sources(studies: Sequence[Study], *, origin: Origin) -> Markup:
    """The works behind these studies and, for public data, who published it."""
    cited = [one for study in studies for one in study.sources]
    cited += [one for study in studies for one in study.credits if origin == "public"]
    items = Markup("").join(Markup("<li>{}</li>").format(one) for one in dict.fromkeys(cited))
    return Markup("<ul>{}</ul>").format(items)


def headlines(records: Records) -> list[dict[str, Any]]:
    """All of them in their `order`. A later page's takes the place of one on the same exhibit."""
    found = {}
    for one in records.section("headlines"):
        heading, order = records.first_page.get(one["exhibit"], ("", 0))
        found[one["exhibit"], one["game"]] = one | {
            "heading": one["heading"] or heading,
            "order": order if one["order"] is None else one["order"],
        }
    return sorted(found.values(), key=lambda one: one["order"])


def _arranged(
    studies: Iterable[Study], records: Records, origin: Origin
) -> tuple[list[tuple[str, str, list[dict[str, Any]]]], list[str]]:
    """Each heading with what it rests on and its findings; and the doubts that several share.

    A user's findings come in one order, and the built-in data's study by study.
    """
    by_name, found = {study.name: study for study in studies}, headlines(records)
    counts = Counter(doubt for one in found for doubt in one["doubts"])
    shared = [doubt for doubt, count in counts.items() if count > 1 and origin == "own"]
    if origin != "own":
        found.sort(key=lambda one: list(by_name).index(one["study"]))
    parts: dict[tuple[str, str], dict[str, list]] = {}
    for one in found:
        study = by_name[one["study"]]
        goes_by_study = origin != "own" and one["exhibit"] in records.first_page
        heading = study.question if goes_by_study else one["heading"] or study.question
        part = parts.setdefault((heading, study.basis.get(origin, "")), {})
        part.setdefault(one["exhibit"], []).append(one)
    return [
        (*key, [_joined(games, shared) for games in part.values()]) for key, part in parts.items()
    ], shared


def _joined(games: list[dict[str, Any]], numbered: list[str]) -> dict[str, Any]:
    """The first game's sentence leads. What the games' notes share is said once."""

    def of(game: dict[str, Any], text: str) -> str:
        return f"{game['game']}: {text}" if games[1:] else text

    notes = [game["notes"] for game in games]
    shared = [one for one in notes[0] if all(one in others for others in notes)]
    own = [" ".join(one for one in note if one not in shared) for note in notes]
    said = [game["sentence"] for game in games[1:]]
    said += [of(game, text) for game, text in zip(games, own, strict=True) if text]
    doubts = [(game, doubt) for game in games for doubt in game["doubts"]]
    return games[0] | {
        "note": " ".join(said + shared).strip(),
        "source": _source(games[0]["edited"]),
        "doubt": " ".join(of(game, doubt) for game, doubt in doubts if doubt not in numbered),
        "marks": sorted(numbered.index(doubt) + 1 for _, doubt in doubts if doubt in numbered),
        "full": max(game["full"] for game in games),
        "evidence": [game["evidence"] for game in games if game["evidence"]],
        "bars": [
            bar | {"label": of(game, bar["label"]), "points": _points(bar["series"])}
            for game in games
            for bar in game["bars"]
            if bar["label"] and bar["value"] is not None
        ],
    }


def _source(edited: list[str]) -> str:
    if not edited:
        return ""
    if len(edited) == 1:
        return f"From an edited notebook, {edited[0]}."
    return f"From edited notebooks, {listing(edited)}."


def _points(series: list[float]) -> list[str]:
    """In a box 100 wide and 30 high, with zero at its foot and the last value at its right."""
    top, step = max([0, *series]) or 1, 100 / max(len(series) - 1, 1)
    return [
        f"{100 + step * place:.1f},{30 - 30 * max(value, 0) / top:.1f}"
        for place, value in enumerate(series, 1 - len(series))
    ]


def _as_text(text: str) -> str:
    """On one line, and with nothing that Markdown would act on."""
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))
