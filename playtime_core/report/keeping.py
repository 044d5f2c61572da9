"""The rule for all that we write: a file may go only if we wrote it and nobody has changed it.

A checksum tells. A report has them in its manifest, and single files in RECEIPTS beside them.
"""

import hashlib
import json
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from filecmp import cmp
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

RECEIPTS = ".playtime-checksums"


def checksum_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def checksums_in(path: Path) -> dict[str, Any]:
    """Those of a manifest or of RECEIPTS. There are none in format 1, or after damage."""
    try:
        return dict(json.loads(path.read_bytes())["checksums"])
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def make_private(path: Path) -> None:
    """Let only the user read a file, if its drive keeps such rights."""
    with suppress(OSError):
        path.chmod(0o600)


def private_in(manifest: Path) -> list[str]:
    """The files that a manifest says hold players' ids."""
    try:
        return list(json.loads(manifest.read_bytes())["private"])
    except (OSError, ValueError, KeyError, TypeError):
        return []


def would_be_lost(path: Path, checksum: object, new: Path) -> bool:
    """Whether the file is neither as we wrote it nor the same as the `new` one, if there is one."""
    if not path.is_file() or (new.is_file() and cmp(path, new, shallow=False)):
        return False
    # A manifest holds its own checksum, which was taken with that place empty.
    return checksum_of(path.read_bytes().replace(str(checksum).encode(), b"")) != checksum


def free_name(stem: Path, suffix: str = "") -> Path:
    """Where to keep what would be lost: `stem`-kept-1, or else the next number."""
    names = (Path(f"{stem}-kept-{number}{suffix}") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


@contextmanager
def replacing(
    folder: Path, name: str, announce: Callable[[str], object], *, is_private: bool = False
) -> Iterator[Path]:
    """Give a path to write to. When that file is whole, it takes the place of `folder`/`name`."""
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
        yield (new := Path(scratch, path.name))
        if is_private:
            make_private(new)
        with sole_use(folder):
            known = checksums_in(folder / RECEIPTS)
            if would_be_lost(path, known.get(name), new):
                kept = shutil.copy2(path, free_name(path.with_suffix(""), path.suffix))
                if is_private:
                    make_private(Path(kept))
                announce(f"The earlier {path.name} may hold your changes. It is kept as {kept}")
            known[name] = checksum_of(new.read_bytes())
            new.replace(path)
            new.write_text(json.dumps({"checksums": known}, indent=1), "utf-8")
            new.replace(folder / RECEIPTS)


@contextmanager
def sole_use(folder: Path) -> Iterator[list[int]]:
    """Make other runs wait. The lock leaves no file, and lasts while any process holds it."""
    if sys.platform == "win32":  # A folder cannot be locked there.
        yield []
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some network drives have no locks.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield [descriptor]
    finally:
        os.close(descriptor)
