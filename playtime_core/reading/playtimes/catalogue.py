"""The optional catalogue: each game's name, kind, genres, tags, price and release year."""

import ast
import re
from contextlib import suppress
from math import nan

import pandas as pd

from playtime_core.errors import InputError
from playtime_core.reading.formats.delimited import take_ragged_lines
from playtime_core.reading.formats.files import Paths, input_files
from playtime_core.reading.formats.lines import reconcile
from playtime_core.reading.formats.opening import Opening, open_sources, refusing_damage
from playtime_core.reading.layouts import find_layout, header_names
from playtime_core.reading.source import Field, Source
from playtime_core.reading.sql import Workspace, workspace
from playtime_core.reading.values import as_text, plain_id
from playtime_core.sizes import AUTO

COLUMNS = ["game", "name", "kind", "genres", "tags", "price", "release_year"]
KINDS = {"demo": "demo", **dict.fromkeys(["tool", "application", "software", "utility"], "tool")}


def read_catalogue(catalogue: Paths | pd.DataFrame | None, encoding: str | None) -> pd.DataFrame:
    """Give the catalogue's cells as text, indexed by game. A game's first row counts."""
    rows: list[tuple] = []
    if catalogue is not None:
        data = catalogue if isinstance(catalogue, pd.DataFrame) else input_files(catalogue)
        with workspace(AUTO) as space:
            for source in open_sources(
                data, space, Opening(header_names("catalogue", {}), encoding)
            ):
                rows += _rows(source, space)
        if not rows and not isinstance(data, pd.DataFrame):
            raise InputError(
                f"The catalogue {data[0].name} holds no rows. Check that the export finished."
            )
    table = pd.DataFrame(rows, columns=COLUMNS, dtype=object)
    return table.dropna(subset="game").drop_duplicates("game").set_index("game")


def _rows(source: Source, space: Workspace) -> list[tuple]:
    layout = find_layout(source, "catalogue", {})
    cells = ", ".join(
        [
            plain_id(_cell(layout.one("game")), is_game=True),
            *(_cell(layout.one(column)) for column in COLUMNS[1:]),
        ]
    )
    with refusing_damage(source.name):
        rows = space.db.execute(f"SELECT {cells} FROM {source.relation()}").fetchall()
    ragged = take_ragged_lines(space.db)
    reconcile(source, len(rows) + sum(count for count, _ in ragged))
    for _, lines in ragged:
        raise InputError(
            f"The catalogue {lines[0]} has the wrong number of fields. Put quotes around a cell "
            "that holds the delimiter, or separate genres with |."
        )
    return rows


def _cell(field: Field | None) -> str:
    return f"to_json({field.sql})" if field and field.type.endswith("]") else as_text(field)


def describe_games(games: pd.DataFrame, catalogue: pd.DataFrame) -> pd.DataFrame:
    """Join the data's games (game, name, never_played) to the catalogue, by id or else by name."""
    ids = games["game"].tolist()
    by_name = {name: game for game, name in catalogue["name"].items()}
    keys = [game if game in catalogue.index else by_name.get(game) for game in ids]
    if len(catalogue) and not any(keys):
        raise InputError(
            f"No game of the catalogue (such as {catalogue.index[0]!r}) is in the data (such as "
            f"{ids[0]!r}). Give the catalogue a game column with the data's own ids or names."
        )
    listed = catalogue.reindex(keys).fillna("")
    names = zip(listed["name"], games["name"].astype(object).fillna(""), ids, strict=True)
    never_played = games["never_played"].astype("Int64")
    described = {
        "name": [next(filter(None, choices)) for choices in names],
        "kind": [KINDS.get(kind.strip().lower(), "game") for kind in listed["kind"]],
        "genres": list(map(_labels, listed["genres"])),
        "tags": list(map(_labels, listed["tags"])),
        "never_played": never_played.where(never_played.gt(0) | never_played.any()).array,
        "price": list(map(_price, listed["price"])),
        "release_year": list(map(_year, listed["release_year"])),
    }
    return pd.DataFrame(described, index=pd.Index(ids, name="game"))


def _price(text: str) -> float:
    """Read "4.99", "$1,299.00", "4,99 €" or "Free to Play". Anything else is unknown."""
    found = re.fullmatch(r"[^\d-]*(\d+|\d{1,3}(?:[.,\s]\d{3})+)(?:[.,](\d{1,2}|\d{4,}))?\D*", text)
    if not found:
        return 0.0 if text.lower().startswith("free") else nan
    return float(re.sub(r"\D", "", found[1]) + "." + (found[2] or "0"))


def _year(text: str) -> float:
    found = re.search(r"(?<!\d)(19|20)\d\d(?=(\d{4})?(?!\d))", text)
    return float(found[0]) if found else nan


def _labels(text: str) -> tuple[str, ...]:
    """Split "Action; RPG", at commas, semicolons or bars, or a list in JSON or Python."""
    labels = re.split("[,;|]", text)
    if text.startswith(("[", "(")):
        with suppress(ValueError, SyntaxError, TypeError):
            labels = [str(label) for label in ast.literal_eval(text) if label is not None]
    return tuple(dict.fromkeys(label.strip() for label in labels if label.strip()))
