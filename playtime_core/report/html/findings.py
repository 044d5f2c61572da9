"""The pages' headlines as the overview's findings, and the works behind them."""

import base64
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from markupsafe import Markup

from playtime_core.report.chapters import Origin
from playtime_core.report.html.records import Records
from playtime_core.report.html.rendering import TEMPLATES
from playtime_core.report.outline import Place, Study
from playtime_core.words import listing

GAMES = "games.html"
Finding = dict[str, Any]


def by_study(studies: Iterable[Study], records: Records, *, origin: Origin) -> Markup:
    """The findings on built-in data, each with its picture, doubts and link."""
    named = {study.name: study for study in studies}
    found = sorted(headlines(records), key=lambda finding: list(named).index(finding["study"]))
    parts: dict[tuple[str, str], dict[str, list[Finding]]] = {}
    for finding in found:
        study = named[finding["study"]]
        is_ours = finding["exhibit"] in records.first_page
        heading = study.question if is_ours else finding["heading"] or study.question
        part = parts.setdefault((heading, study.basis.get(origin, "")), {})
        part.setdefault(finding["exhibit"], []).append(finding)
    return Markup(
        TEMPLATES.get_template("findings.html.j2").render(
            parts=[(*key, list(map(_joined, part.values()))) for key, part in parts.items()],
            link=records.link,
            file=records.link_to_file,
            picture=lambda finding: picture_of(finding, records),
            games=records.link_to_file("Look up a game", GAMES),
            stops=records.stops(),
        )
    )


def sources(studies: Sequence[Study], *, origin: Origin) -> Markup:
    """The works behind these studies and, for public data, who published it."""
    cited = [work for study in studies for work in study.sources]
    cited += [work for study in studies for work in study.credits if origin == "public"]
    items = Markup("").join(Markup("<li>{}</li>").format(work) for work in dict.fromkeys(cited))
    return Markup("<ul>{}</ul>").format(items)


def headlines(records: Records) -> list[Finding]:
    """All of them in their `order`. A later page's takes the place of one on the same exhibit.

    Of a chapter's several samples, the first speaks for it.
    """
    found: dict[tuple[str, str], Finding] = {}
    for entry in records.section("headlines"):
        earlier = found.get((entry["exhibit"], entry["game"]), {}).get("sample")
        if earlier and entry["sample"] not in ("", earlier):
            continue
        place = records.first_page.get(entry["exhibit"], Place("", 0))
        found[entry["exhibit"], entry["game"]] = entry | {
            "heading": entry["heading"] or place.heading,
            "order": place.order if entry["order"] is None else entry["order"],
            "part": place.part,
            "source": _source(entry["edited"]),
        }
    return sorted(found.values(), key=lambda finding: finding["order"])


def picture_of(finding: Finding, records: Records) -> Markup:
    """The figure that it names, embedded, if there is one."""
    if not (picture := finding["picture"]):
        return Markup()
    path = records.folder / picture["file"]
    if not path.is_file():
        return Markup()
    image = Markup('<img src="data:image/png;base64,{}" alt="{}">')
    words = f"{finding['game']}: {picture['caption']}" if finding["game"] else picture["caption"]
    return image.format(base64.b64encode(path.read_bytes()).decode(), words)


def _joined(games: list[Finding]) -> Finding:
    """Each game has its sentence, with its own notes and doubts. What they share is said once."""

    def of(game: Finding, text: str) -> str:
        return f"{game['game']}: {text}" if games[1:] else text

    everywhere = Counter(note for game in games for note in set(game["notes"]))
    shared = [note for note in games[0]["notes"] if everywhere[note] == len(games)]
    return games[0] | {
        "games": [
            game | {"notes": [note for note in game["notes"] if note not in shared]}
            for game in games
        ],
        "note": " ".join(shared),
        "full": max(game["full"] for game in games),
        "evidence": [game["evidence"] for game in games if game["evidence"]],
        "bars": [
            bar | {"label": of(game, bar["label"])}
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
