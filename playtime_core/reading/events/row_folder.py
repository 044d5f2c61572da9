"""The temporary folder that holds a log's parsed rows."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from playtime_core.scratch import scratch_root

PIECE_BYTES = 1 << 16


class Folder:
    """A temporary folder that goes with its last user. Pickle carries its files, piece by piece."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="rows-", dir=scratch_root()))
        weakref.finalize(self, _remove, self.path, os.getpid())

    def files(self) -> list[Path]:
        return sorted(self.path.iterdir())

    def __reduce__(self) -> tuple[Any, ...]:
        return Folder, (), None, self._pieces()

    def _pieces(self) -> Iterator[tuple[str, bytes]]:
        for path in self.files():
            with path.open("rb") as file:
                while piece := file.read(PIECE_BYTES):
                    yield path.name, piece

    def append(self, piece: tuple[str, bytes]) -> None:
        with (self.path / piece[0]).open("ab") as file:
            file.write(piece[1])


def _remove(path: Path, owner: int) -> None:
    if os.getpid() == owner:  # And not a fork of it.
        shutil.rmtree(path, ignore_errors=True)
