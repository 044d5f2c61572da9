"""The public Steam playtimes, joined by name to a public catalogue of the store."""

import ast
import gzip
import html
import re
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from playtime_core.data.download import fetch
from playtime_core.errors import InputWarning
from playtime_core.reading import PlaytimeData, read_playtime

STEAM_FILES = ("steam.zip", "steam_games.json.gz")
_SOFTWARE_GENRES = {
    "Accounting",
    "Animation & Modeling",
    "Audio Production",
    "Design & Illustration",
    "Education",
    "Photo Editing",
    "Software Training",
    "Utilities",
    "Video Production",
    "Web Publishing",
}
_GENRES_OF_EITHER = {"Early Access", "Free to Play", "Indie"}
# Parsing only the lines that are needed saves seconds in every notebook.
_APP_NAME = re.compile(r"""u'app_name': (u(['"])(?:\\.|(?!\2).)*\2)""")
_LEADING_TAGS = 10  # The store lists tags by falling votes; the last ones are often jokes.


def load_steam() -> PlaytimeData:
    """Read the Steam playtimes. An owner with no playtime counts as having never played."""
    playtimes, store = map(fetch, STEAM_FILES)
    with zipfile.ZipFile(playtimes) as archive:
        played, owned, items = (
            pd.read_csv(archive.open(f"steam/{name}.dat"), sep="\t", keep_default_na=False)
            for name in ("game_play", "game_purchase", "item_info")
        )
    names = items.set_index("Game_ID")["Game Name"]
    pair = ["User_ID", "Game_ID"]
    owned = owned[pair].drop_duplicates().set_index(pair)
    unplayed = owned.index.difference(played.set_index(pair).index).to_frame(index=False)
    rows = pd.concat([played, unplayed.assign(Hours=0.0)], ignore_index=True)
    table = pd.DataFrame(
        {"player": rows.User_ID.astype(str), "game": rows.Game_ID.map(names), "hours": rows.Hours}
    )
    catalogue = match_catalogue(names, read_store(store, names))
    with warnings.catch_warnings(action="ignore", category=InputWarning):  # Alike names differ.
        return read_playtime(table, catalogue=catalogue)


def with_steam_bounds(table: pd.DataFrame) -> pd.DataFrame:
    """Add the interval that each value stands for: the nearest 0.1 h, or from 20 h the nearest 1.

    A playtime under 0.05 h would have been rounded to none, so the first bin reaches down to 0.
    """
    hours = table["hours"].to_numpy()
    lower = np.select([hours > 20, hours > 0.1], [hours - 0.5, hours - 0.05], default=0.0)
    return table.assign(lower_hours=lower, upper_hours=hours + np.where(hours >= 20, 0.5, 0.05))


def read_store(path: Path, names: pd.Series) -> list[dict]:
    """Read the store's entries that may be one of `names`. Each line is a Python literal."""
    wanted = set(map(_key, names))
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [
            ast.literal_eval(line)
            for line in lines
            if (name := _APP_NAME.search(line)) and _key(ast.literal_eval(name[1])) in wanted
        ]


def match_catalogue(names: pd.Series, entries: list[dict]) -> pd.DataFrame:
    """Give what the store says of each name that fits exactly one of its entries.

    Names are compared by their lower-case letters and digits. When several entries fit, the one
    spelled the same is taken; failing that, the game stays unmatched.
    """
    by_key: dict[str, list[dict]] = {}
    for entry in entries:
        by_key.setdefault(_key(entry["app_name"]), []).append(entry)
    rows = []
    for name in names:
        found = by_key.get(_key(name), [])
        if len(found) > 1:
            found = [entry for entry in found if entry["app_name"] == name]
        if len(found) == 1:
            genres = tuple(map(html.unescape, found[0].get("genres", ())))
            tags = tuple(found[0].get("tags", ()))[:_LEADING_TAGS]
            sold = [str(found[0].get(key, "")) for key in ("price", "release_date")]
            rows.append((name, _kind(genres, found[0].get("specs", ())), genres, tags, *sold))
    return pd.DataFrame(rows, columns=["game", "kind", "genres", "tags", "price", "release_date"])


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _kind(genres: tuple[str, ...], specs: list[str]) -> str:
    if "Game demo" in specs:
        return "demo"
    telling = set(genres) - _GENRES_OF_EITHER
    return "tool" if telling and telling <= _SOFTWARE_GENRES else "game"
