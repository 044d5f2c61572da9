"""Steam's reviews, downloaded a game at a time and reduced to three numbers for each review.

The source also holds the authors' Steam ids and their words. Neither is ever written to disk.
"""

import gzip
import hashlib
import json
import shutil
import sys
import time
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from http.client import HTTPException
from importlib import resources
from pathlib import Path
from urllib.request import urlopen

from filelock import FileLock

from playtime_core.data.download import RETRIES, REVIEWERS_FILE, data_folder, on_github
from playtime_core.errors import InputError

HEADER = b"appid,playtime_minutes,playtime_2weeks_minutes\n"
TIMEOUT_SECONDS = 60
LINES_OF_PROGRESS = 20


@dataclass(frozen=True)
class Reviews:
    """Where each app's `review_<app>.json` is, and the SHA-256 of the reduction's plain text."""

    url: str
    apps: Sequence[int]
    megabytes: int
    sha256: str


_APPS = resources.files("playtime_core.data").joinpath("reviewed_apps.txt").read_text("utf-8")
REVIEWS = Reviews(
    on_github("woctezuma/steam-reviews-data", "a96411fdc4d31eaa32ad9ef4ba0f7db8b253d65e", ""),
    [int(app) for app in _APPS.split()],
    840,
    "be6f3b0917f88f37401163c192e8b3ee20ec7aecffb9e99c038f06e01ab4443c",
)
_WITHOUT = "To do without the reviewers, set the parameter sample to owners."


def fetch_reviewers() -> Path:
    """Give the path of the reduced file, making it unless the cache already holds it.

    Each game's numbers are kept as they arrive, so an interrupted download goes on where it
    stopped. A file of that name with other contents is never replaced: it may be the user's own.
    """
    path = data_folder().expanduser().resolve() / REVIEWERS_FILE
    if not path.exists():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{path}.lock"):
                if not path.exists():  # Another notebook may have made it meanwhile.
                    _download(path)
        except (OSError, HTTPException) as error:
            raise InputError(
                f"Could not download Steam's reviews from {REVIEWS.url} into {path.parent} "
                f"({type(error).__name__}: {error}). Run it again to go on where it stopped, or "
                f"set PLAYTIME_DATA to a folder that holds {REVIEWERS_FILE}. {_WITHOUT}"
            ) from error
    if _checksum_of_text(path) != REVIEWS.sha256:
        raise InputError(
            f"{path} is not the reduction of Steam's reviews: its SHA-256 differs. Move it away, "
            "and it will be made again."
        )
    return path


def _download(path: Path) -> None:
    folder = path.with_name(f"{path.name}.parts")
    folder.mkdir(exist_ok=True)
    parts = {app: folder / f"{app}.csv" for app in sorted(REVIEWS.apps)}
    missing = [app for app, part in parts.items() if not part.exists()]
    _say(
        f"Downloading Steam's reviews: {len(parts):,} files, {REVIEWS.megabytes:,} MB in all. "
        f"Files still to come: {len(missing):,}. Only the playtimes are kept. You can "
        f"stop, and go on later. {_WITHOUT}"
    )
    for app in _with_progress(missing, len(parts)):
        _write_whole(parts[app], _reduced(app))
    text = HEADER + b"".join(part.read_bytes() for part in parts.values())
    is_right = hashlib.sha256(text).hexdigest() == REVIEWS.sha256
    if is_right:
        _write_whole(path, gzip.compress(text, mtime=0))
    shutil.rmtree(folder)
    if not is_right:
        raise InputError(
            f"The reviews from {REVIEWS.url} have the wrong SHA-256, so none is kept. {_WITHOUT}"
        )


def _reduced(app: int) -> bytes:
    """One game's rows of the reduced file."""
    url = f"{REVIEWS.url}review_{app}.json"
    content = _read(url)
    try:
        authors = [review["author"] for review in json.loads(content)["reviews"].values()]
        minutes = sorted(
            (int(author["playtime_forever"]), int(author["playtime_last_two_weeks"]))
            for author in authors
        )
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(
            f"{url} did not give a file of reviews. Run it again to go on from there. {_WITHOUT}"
        ) from None
    return "".join(f"{app},{total},{recent}\n" for total, recent in minutes).encode()


def _read(url: str, retries: int = RETRIES) -> bytes:
    try:
        with urlopen(url, timeout=TIMEOUT_SECONDS) as reply:
            return reply.read()
    except (OSError, HTTPException):
        if not retries:
            raise
    time.sleep(2 ** (RETRIES - retries))
    return _read(url, retries - 1)


def _with_progress(missing: list[int], total: int) -> Iterator[int]:
    step = max(1, total // LINES_OF_PROGRESS)
    for done, app in enumerate(missing, total - len(missing) + 1):
        yield app
        if done % step == 0 or done == total:
            _say(f"  {done:,} of {total:,} files ({done / total:.0%})")


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def _write_whole(path: Path, content: bytes) -> None:
    """An interruption leaves either the whole file or none."""
    unfinished = path.with_name(f"{path.name}.unfinished")
    unfinished.write_bytes(content)
    unfinished.replace(path)


def _checksum_of_text(path: Path) -> str | None:
    """That of the uncompressed text, since two compressors need not give the same bytes."""
    try:
        return hashlib.sha256(gzip.decompress(path.read_bytes())).hexdigest()
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return None
