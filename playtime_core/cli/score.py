"""What `playtime score` writes and says."""

import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from playtime_core.errors import InputError, InputWarning
from playtime_core.report.keeping import replacing
from playtime_core.report.tables import write_csv
from playtime_core.risk.scoring import score_players
from playtime_core.studies import Parameters

_HEADER = b"rank,player,probability,"


def write_list(log: str, values: Mapping[str, str], *, out: Path, **choices: Any) -> Iterator[str]:
    """Score the log with `score_players`, whose reading options are `values`, as typed."""
    if out.suffix.lower() != ".csv" or out.is_dir():
        raise InputError(f"--out must name a CSV file, such as list.csv, and not {out}.")
    if out.exists() and not _is_a_list(out):
        raise InputError(f"{out} exists, and is no list of players. Choose another --out.")
    options = Parameters.checked(values).given()
    if misplaced := options.keys() & choices.keys():
        raise InputError(f"Give {min(misplaced)} as --{min(misplaced).replace('_', '-')}.")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", InputWarning)
        found = score_players(log, **choices, **options)
    yield from (f"Warning: {one.message}" for one in caught)
    lines = [str(found)]
    with replacing(out.parent, out.name, lines.append, is_private=True) as path:
        write_csv(found.table, path)
    yield from lines


def _is_a_list(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(100)
    return not start or _HEADER in start
