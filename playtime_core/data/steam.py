"""The two public samples of Steam playtimes, each joined to a public catalogue of the store."""

import ast
import gzip
import html
import re
import warnings
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from playtime_core.data.download import fetch
from playtime_core.data.reviews import fetch_reviewers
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
_APP_ID = re.compile(r"u'id': u'(\d+)'")
_CATALOGUE = ["game", "kind", "genres", "tags", "price", "release_date"]
_LEADING_TAGS = 10  # The store lists tags by falling votes; the last ones are often jokes.


def load_steam() -> PlaytimeData:
    """Read the owners' playtimes. An owner with no playtime counts as having never played."""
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


def load_steam_reviewers() -> PlaytimeData:
    """Read the reviewers' playtimes, in bins. A game's id is its app id.

    Whoever played in the last two weeks counts as still playing.
    """
    rows = pd.read_csv(fetch_reviewers(), dtype={"appid": str})
    table = pd.DataFrame(
        {
            "game": rows["appid"],
            "hours": rows["playtime_minutes"] / 60,
            "censored": rows["playtime_2weeks_minutes"] > 0,
        }
    )
    catalogue = _catalogue_of_apps(fetch(STEAM_FILES[1]), set(rows["appid"]))
    data = read_playtime(table, catalogue=catalogue)
    return replace(data, table=in_bins(data.table))


def in_bins(table: pd.DataFrame) -> pd.DataFrame:
    """Pool whole minutes into bins: of a minute up to 0.1 h, 0.1 h up to 10 h, and then an hour.

    A fit's cost follows the number of distinct playtimes. No bin straddles a whole hour, and its
    `hours` are its players' mean, so the published reading and the total of hours stay exact.
    """
    minutes = np.rint(60 * table["hours"])
    width = np.select([minutes <= 6, minutes <= 600], [1, 6], default=60)
    upper = width * np.ceil(minutes / width)
    rows = table.assign(
        lower_hours=(upper - width) / 60, upper_hours=upper / 60, minutes=minutes * table["players"]
    )
    keys = ["game", "lower_hours", "upper_hours", "censored"]
    bins = rows.groupby(keys, observed=True, as_index=False)[["players", "minutes"]].sum()
    bins["hours"] = bins["minutes"] / bins["players"] / 60
    return bins[[*table.columns, "lower_hours", "upper_hours"]]


def _catalogue_of_apps(path: Path, apps: set[str]) -> pd.DataFrame:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        entries = {
            app[1]: ast.literal_eval(line)
            for line in lines
            if (app := _APP_ID.search(line)) and app[1] in apps
        }
    table = pd.DataFrame([(app, *_facts(entries[app])) for app in entries], columns=_CATALOGUE)
    return table.assign(name=[entry.get("app_name") for entry in entries.values()])


def same_titles(first: pd.Series, second: pd.Series) -> pd.Series:
    """From two samples' names by id, the second's id for each of the first's that it shares.

    Names are compared by their letters and digits. One that a sample has twice is left out.
    """
    ours, theirs = (names.map(_key).drop_duplicates(keep=False) for names in (first, second))
    return ours.map(pd.Series(theirs.index, theirs)).dropna()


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
            rows.append((name, *_facts(found[0])))
    return pd.DataFrame(rows, columns=_CATALOGUE)


def _facts(entry: dict) -> tuple:
    """What a store's entry gives for the columns of the catalogue after `game`."""
    genres = tuple(map(html.unescape, entry.get("genres", ())))
    tags = tuple(entry.get("tags", ()))[:_LEADING_TAGS]
    sold = [str(entry.get(key, "")) for key in ("price", "release_date")]
    return (_kind(genres, entry.get("specs", ())), genres, tags, *sold)


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _kind(genres: tuple[str, ...], specs: list[str]) -> str:
    if "Game demo" in specs:
        return "demo"
    telling = set(genres) - _GENRES_OF_EITHER
    return "tool" if telling and telling <= _SOFTWARE_GENRES else "game"
