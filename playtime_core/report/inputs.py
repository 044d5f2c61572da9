"""The files that a run depends on, read once before any notebook starts."""

from collections.abc import Sequence
from pathlib import Path

from playtime_core.data.download import PUBLIC_FILES, fetch
from playtime_core.data.reading import input_files
from playtime_core.data.steam import STEAM_FILES
from playtime_core.report.cluster import use_workers
from playtime_core.report.event_logs import load_logs
from playtime_core.report.parameters import Parameters
from playtime_core.report.playtimes import load_playtimes, read_own


def prepare_inputs(studies: Sequence[str], parameters: Parameters) -> list[Path]:
    """Download or aggregate the inputs into their caches, and list the files.

    Bad input so stops the run at once, and the terminal shows the progress of a long read.
    """
    use_workers(parameters.workers, parameters.scheduler)
    files = []
    for study in studies:
        playtime = study == "playtime"
        if parameters.origin(study) == "public":
            files += [fetch(name) for name in PUBLIC_FILES if (name in STEAM_FILES) == playtime]
        elif parameters.origin(study) == "own":
            (load_playtimes if playtime else load_logs)(parameters)
            files += _named(parameters.playtime_file if playtime else parameters.events_file)
            files += _named(parameters.catalogue if playtime else None)
        if playtime and parameters.my_playtime_file:
            read_own(parameters.my_playtime_file, parameters)
            files += _named(parameters.my_playtime_file)
    return files


def _named(path: str | None) -> list[Path]:
    return input_files(path) if path else []
