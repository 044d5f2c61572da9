"""What `playtime score` writes and says."""

import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from playtime_core.errors import InputError, InputWarning
from playtime_core.reading.players.risk_list import GROUP, HORIZON, PLANNED_SHARE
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
    if choices.get("hold_out") is not None:
        lines.append(
            f"Keep this list. After {found.dates.until:%Y-%m-%d}, export the log again and run\n"
            f"  playtime report retention --events LATER_LOG --players {out} -p randomised true"
        )
    if out.exists() and _holds_another_test(out, found.table):
        raise InputError(
            f"{out} records who was held out of another test, which cannot be read without it. "
            "Choose another --out, or delete it."
        )
    with replacing(out.parent, out.name, lines.append, is_private=True) as path:
        write_csv(found.table, path)
    yield from lines


def _is_a_list(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(100)
    return not start or _HEADER in start


def _holds_another_test(path: Path, table: pd.DataFrame) -> bool:
    """Whether the list at `path` has a hold-out, and one other than this table's."""
    with path.open("rb") as file:
        if PLANNED_SHARE.encode() not in file.readline():
            return False
    drawn = [HORIZON, GROUP]
    kept = pd.read_csv(path, usecols=lambda name: name in drawn, encoding_errors="replace")
    return kept.to_dict("list") != table.filter(drawn).to_dict("list")
