"""The input files of one run: read once before any page, so that bad input stops it at once."""

import sys
import warnings
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from playtime_core.cache import sha256_of, state_of
from playtime_core.data.download import PUBLIC_FILES, REVIEWERS_FILE
from playtime_core.errors import InputError, InputWarning
from playtime_core.hidden_ids import PlayerIds
from playtime_core.report.chapters import Chapter
from playtime_core.report.declaration import RunParameters
from playtime_core.report.outline import Outline, Study
from playtime_core.report.run.masking import gathering_ids, ids_to_hide


class Read(NamedTuple):
    """What a study read: the checksum of each file, and what the readers warned of."""

    files: dict[str, str]
    warnings: list[str]


class Inputs:
    """`listed` holds the manifest's entries for all that has been read."""

    def __init__(self, outline: Outline) -> None:
        self.listed: list[dict[str, str]] = []
        self.size_bytes = 0
        self.outline = outline
        self._read: dict[str, Read] = {}
        self._checksums: dict[str, str] = {}
        self._told: set[str] = set()
        self._ids: list[PlayerIds] = []
        self._states: dict[str, dict[Path, object]] = {}

    def of(self, chapter: Chapter, parameters: RunParameters) -> Read:
        """What the chapter's study reads. A part that the user added may read all their files."""
        if not chapter.study or (parameters.source == "simulated" and not parameters.files()):
            return Read({}, [])
        if chapter.sample:
            parameters = parameters.model_copy(update={"sample": chapter.sample})
        if chapter.study in self.outline.studies:
            return self._of_study(self.outline.studies[chapter.study], parameters)
        studies = [s for s in self.outline.studies.values() if s.origin(parameters) == "own"]
        reads = [self._of_study(study, parameters) for study in studies]
        return Read({path: sha for read in reads for path, sha in read.files.items()}, [])

    def _of_study(self, study: Study, parameters: RunParameters) -> Read:
        if (key := repr((study.name, parameters.changed()))) not in self._read:
            from playtime_core.report.cluster import use_workers  # Only now: it is slow to load.

            use_workers(parameters.workers, parameters.scheduler)
            for path in parameters.all_paths():
                if path not in self._states:
                    self._states[path] = _states_of(path)
            with warnings.catch_warnings(record=True) as caught, gathering_ids() as found:
                paths = study.prepare(parameters)
            if excluded := parameters.excluded():
                from playtime_core.reading.excluded_players import excluded_ids

                found.append(PlayerIds(excluded_ids(excluded)))
            for ids in found:
                if ids not in self._ids:  # Several studies read one log.
                    self._ids.append(ids)
            self.tell(f"{one.category.__name__}: {one.message}" for one in caught)
            ours = sorted({str(one.message) for one in caught if one.category is InputWarning})
            self._read[key] = Read({str(path): self.checksum(path) for path in paths}, ours)
            self._list(paths, parameters)
        return self._read[key]

    def ids(self, parameters: RunParameters) -> PlayerIds:
        """The players' ids in all that has been read of the user's."""
        return ids_to_hide(self._ids, parameters)

    def check_unchanged(self) -> None:
        """Each page reads the files for itself, so they must stay as they were first read."""
        for path, then in list(self._states.items()):
            if _states_of(path) != then:
                raise InputError(
                    f"{path} changed while the report was being built, so its pages could have "
                    "been of different data. Run it again when nothing writes there, or on a copy."
                )

    def checksum(self, path: Path) -> str:
        """A file's SHA-256. In one run it is computed again only if the file has been touched."""
        key = repr((path.absolute(), state_of(path)))
        if key not in self._checksums:
            self._checksums[key] = sha256_of(path)
        return self._checksums[key]

    def tell(self, lines: Iterable[str], source: str = "") -> None:
        """Print each warning once."""
        for line in lines:
            if line not in self._told:
                self._told.add(line)
                print(f"{source}{line}", file=sys.stderr)

    def _list(self, paths: list[Path], parameters: RunParameters) -> None:
        """A file in a folder gets no name: it may be its player's, as with Steam's replies."""
        names = {name: name for name in [*PUBLIC_FILES, REVIEWERS_FILE]}
        names |= {Path(p).name: parameters.for_readers()[n] for n, p in parameters.files().items()}
        files = [
            {"name": names.get(path.name, ""), "sha256": self.checksum(path)} for path in paths
        ]
        files.sort(key=lambda file: "" if file["name"] else file["sha256"])
        before = {tuple(file.values()) for file in self.listed}
        self.listed += [file for file in files if tuple(file.values()) not in before]
        self.size_bytes = max(self.size_bytes, sum(path.stat().st_size for path in paths))


def ids_in_files(outline: Outline, parameters: RunParameters) -> PlayerIds:
    """The ids in the user's files, before any report is begun. None, if they cannot be read."""
    with gathering_ids() as found, warnings.catch_warnings(action="ignore"):
        for study in outline.studies.values():
            if study.origin(parameters) == "own" and not found:
                with suppress(InputError):
                    study.prepare(parameters)
    return ids_to_hide(found, parameters)


def _states_of(path: str) -> dict[Path, object]:
    """Of each file that a path names. A file that is added or removed makes a difference too."""
    from playtime_core.reading.formats.files import input_files  # Only now: it is slow to load.

    try:
        return {file: state_of(file) for file in input_files(path)}
    except InputError:  # Whatever reads it says so.
        return {}
