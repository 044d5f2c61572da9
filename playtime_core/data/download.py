"""The public data files: where they are published, and a checked, cached download."""

import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import platformdirs

from playtime_core.cache import sha256_of
from playtime_core.errors import InputError

RETRIES = 3
REVIEWERS_FILE = "steam_reviewers.csv.gz"  # It is published nowhere: reviews.py makes it.


@dataclass(frozen=True)
class PublicFile:
    """A file pinned by its address and its SHA-256."""

    url: str
    sha256: str


def on_github(repository: str, commit: str, path: str) -> str:
    """The address of a file at one commit."""
    return f"https://raw.githubusercontent.com/{repository}/{commit}/{quote(path)}"


_TELEMETRY = ("digital-wellbeing/gametime-longitudinal", "c6ee3e78c658c0387bdce5e0deb6a0eed4fec994")
PUBLIC_FILES = {
    "steam.zip": PublicFile(
        on_github(
            "caserec/Datasets-for-Recommender-Systems",
            "4180b4dc4103452c591a1718560d29bdf1f48540",
            "Processed Datasets/Steam/steam.zip",
        ),
        "befdc608cb06f83b97f9d7a34437ca3d76a8ad648dd9304d837ebe3fdf92a77e",
    ),
    "steam_games.json.gz": PublicFile(
        on_github(
            "robertlizatovic/game_recsystem",
            "7656304e0d46cc72a52ea6974d71db4ca2d607d7",
            "data/steam_games.json.gz",
        ),
        "717f4653a26585fec8f463f59311a654127c2ed66b07b9f78b4c0ce64961c740",
    ),
    "telemetry-outriders.csv.gz": PublicFile(
        on_github(*_TELEMETRY, "Data/telemetry-outriders.csv.gz"),
        "2f4c948bf22930a8ebd7ee0db4ace7968df7ba5bd6ff0eedf6a08f6e5c7f12de",
    ),
    "telemetry-gran-turismo-sport.csv.gz": PublicFile(
        on_github(*_TELEMETRY, "Data/telemetry-gran-turismo-sport.csv.gz"),
        "5d5af043bde2201bb07c9314ea0c36338e9f6e16b7c860fc03c754071d409718",
    ),
    "telemetry-forza-horizon-4.csv.gz": PublicFile(
        on_github(*_TELEMETRY, "Data/telemetry-forza-horizon-4.csv.gz"),
        "00d7ac48cb1f289559ef94642fd3f0e71ab97f6be5cc8df83b0e64477719b03a",
    ),
    "gamelaunch.rda": PublicFile(
        on_github(
            "PeerChristensen/cohorts",
            "6002d8bd08868477d7447d52ce58fed7c986e826",
            "data/gamelaunch.rda",
        ),
        "2cccf702945be482910a07652c666245484fd368fdc2316a74efb477afd18c1a",
    ),
    "herocoli-1.31.csv": PublicFile(
        on_github(
            "CyberCRI/dataanalysis-herocoli-redmetrics",
            "abd2e73f3ec6a5088be3302074d5b4b2a1d65362",
            "data/1.31.csv",
        ),
        "b4ab783816e3452049cfc7e01d23c7d67987539307ed749be2149663d6da5acb",
    ),
    "cookie_cats.csv": PublicFile(
        on_github(
            "ghaskari/cookie-cats-ab-test",
            "6f566d8e6f1079bbc0362614c5f15bcf4326c80c",
            "cookie_cats.csv",
        ),
        "75790e24d93c35a5b90aeaa9029845d8b2fed26ae2062c9a26171e7ea4f7be0f",
    ),
}


def data_folder() -> Path:
    """The folder of downloaded files: PLAYTIME_DATA, or else the user's cache folder."""
    return Path(os.environ.get("PLAYTIME_DATA") or platformdirs.user_cache_dir("playtime-core"))


def fetch(name: str) -> Path:
    """Give the path of a public file, downloading it unless the cache already holds it.

    A file of that name with other contents is never replaced: it may be the user's own.
    """
    source, path = PUBLIC_FILES[name], data_folder().expanduser().resolve() / name
    remedy = f"Save {source.url} as {path}, or set PLAYTIME_DATA to a folder that holds {name}."
    if path.exists():
        if sha256_of(path) != source.sha256:
            raise InputError(f"{path} is not the published file: its SHA-256 differs. {remedy}")
        return path
    import pooch  # Only now, because importing it in a notebook prints a warning about widgets.

    def download(url: str, target: str, owner: pooch.Pooch) -> None:
        # Pooch made the file for its owner alone. Made anew, it has the usual mode.
        Path(target).unlink()
        pooch.HTTPDownloader()(url, target, owner)

    files = pooch.Pooch(
        path.parent, "", {name: source.sha256}, {name: source.url}, retry_if_failed=RETRIES
    )
    try:
        files.fetch(name, downloader=download)
    except (OSError, ValueError) as error:
        if str(error).startswith("SHA256 hash"):
            raise InputError(f"The download of {name} has the wrong SHA-256. {remedy}") from error
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"Could not download {name} ({cause}). {remedy}") from error
    return path
