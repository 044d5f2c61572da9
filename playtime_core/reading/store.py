"""What is made of an input, kept under its checksums."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self, TypeVar

import joblib
import pandas as pd

from playtime_core import cache
from playtime_core.reading.formats.opening import Input, refusing_damage

Result = TypeVar("Result")


@dataclass(frozen=True)
class Store:
    """The results for some files and options. With no `folder`, nothing is kept."""

    folder: Path | None
    key: str
    states: Mapping[Path, object]

    @classmethod
    def of(cls, folder: str | os.PathLike[str] | None, data: Input, options: object) -> Self:
        paths = [] if isinstance(data, pd.DataFrame) else [path.absolute() for path in data]
        states = {path: cache.state_of(path) for path in paths}
        if folder is None or not paths:
            return cls(None, "", states)
        contents = joblib.Parallel(prefer="threads")(
            map(joblib.delayed(_checksum), paths, states.values())
        )
        return cls(Path(folder).absolute(), cache.digest((paths, contents, options)), states)

    def changed(self) -> list[Path]:
        """The files that have changed or gone since the store was opened."""
        return [path for path, state in self.states.items() if cache.state_of(path) != state]

    def keep(self, what: object, compute: Callable[[], Result]) -> Result:
        """Give what `compute` gives, computing it at most once for each value of `what`."""
        if self.folder is None:
            return compute()
        return cache.keep(
            self.folder, (self.key, what), compute, is_valid=lambda: not self.changed()
        )


@lru_cache(100_000)
def _checksum(path: Path, state: object) -> str:
    """The next page in this process reads the file again only if its `state` has changed."""
    with refusing_damage(path.name):
        return cache.sha256_of(path)
