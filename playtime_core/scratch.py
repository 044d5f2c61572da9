"""Temporary folders, which hold players' rows. What a killed process leaves, the next removes."""

import atexit
import os
import shutil
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

_PREFIX = "playtime-"
_LOCK = "in-use.lock"
_LOCKED = "remove-when-unlocked"  # Made after the lock is taken, so that a new folder is safe.
_roots: dict[tuple[int, str], Path] = {}
_making = threading.Lock()


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """A temporary folder that only the user can read."""
    return tempfile.TemporaryDirectory(dir=scratch_root(), ignore_cleanup_errors=True)


def scratch_root() -> Path:
    """The folder that holds all of this process's. Its lock lasts as long as the process."""
    key = os.getpid(), tempfile.gettempdir()
    with _making:
        if key not in _roots or not _roots[key].is_dir():
            _remove_abandoned(Path(tempfile.gettempdir()))
            root = Path(tempfile.mkdtemp(prefix=_PREFIX))
            lock = FileLock(root / _LOCK, thread_local=False)
            with suppress(OSError, NotImplementedError):  # Some network drives have no locks.
                lock.acquire()
                (root / _LOCKED).touch()
            atexit.register(_remove_own, root, lock, os.getpid())
            _roots[key] = root
        return _roots[key]


def _remove_own(root: Path, lock: FileLock, owner: int) -> None:
    if os.getpid() == owner:  # And not a fork of it.
        lock.release()
        shutil.rmtree(root, ignore_errors=True)


def _remove_abandoned(temporary: Path) -> None:
    for root in temporary.glob(f"{_PREFIX}*"):
        with suppress(OSError, NotImplementedError):  # It is in use, or is another user's.
            if not root.is_symlink() and (root / _LOCKED).exists():
                with FileLock(root / _LOCK, timeout=0):
                    pass
                shutil.rmtree(root, ignore_errors=True)
