"""A report for each value of some parameters, and the page that compares them."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

import yaml

from playtime_core.errors import InputError, NotebookError
from playtime_core.hidden_ids import PlayerIds
from playtime_core.private_paths import without_user
from playtime_core.report.declaration import EXCLUDED
from playtime_core.report.html.comparing import PAGE
from playtime_core.report.html.finished import Finished
from playtime_core.report.outline import Outline
from playtime_core.report.run.comparing import check_room, write_comparison
from playtime_core.report.run.inputs import ids_in_files

MOST_REPORTS = 100


def sweep(
    outline: Outline,
    values: Mapping[str, Any],
    sweeps: Sequence[tuple[str, str]],
    *,
    build: Callable[..., object],
    out: Path,
    announce: Callable[[str], None],
) -> None:
    """Build every combination in a folder under `out`. Raise at the end if any has failed."""
    combinations = _combinations(outline, sweeps)
    outline.parameters.checked({n: v for n, v in values.items() if n not in dict(sweeps)})
    check_room(out, announce)
    runs = _named(outline, combinations, _ids_read(outline, values, combinations))
    reports, failures = [], {}
    for name, swept in runs.items():
        announce(f"Report {name}")
        try:
            build(outline.parameters.checked({**values, **swept}), out=out / name)
            reports.append(Finished.read(outline, out / name))
        except (InputError, NotebookError) as error:
            announce(f"{name} failed.")
            failures[name] = str(error)
    if reports:  # The reasons stay off the page: they may name a player or a path.
        announce(write_comparison(reports, out=out, failures=list(failures), announce=announce))
    if failures:
        others = f"The others are compared in {out / PAGE}" if reports else "No report was built."
        raise InputError("\n".join([*(f"{name}: {why}" for name, why in failures.items()), others]))


def _combinations(outline: Outline, sweeps: Sequence[tuple[str, str]]) -> list[dict[str, Any]]:
    """What each run sets."""
    lists = {name: _values(name, text) for name, text in sweeps}
    if len(lists) < len(sweeps):
        raise InputError("A parameter is swept twice. Give all its values to one --sweep.")
    outline.parameters.checked(dict.fromkeys(lists.keys() - outline.parameters.model_fields.keys()))
    if (count := math.prod(map(len, lists.values()))) > MOST_REPORTS:
        raise InputError(f"That would be {count:,} reports. Sweep at most {MOST_REPORTS}.")
    return [dict(zip(lists, chosen, strict=True)) for chosen in product(*lists.values())]


def _ids_read(
    outline: Outline, values: Mapping[str, Any], combinations: list[dict[str, Any]]
) -> PlayerIds:
    """Those of the first run whose files can be read. A swept value may hold one."""
    for swept in combinations:
        with suppress(InputError):
            parameters = outline.parameters.checked({**values, **swept}).for_running()
            if not parameters.files().keys() & {"events_file", "players_file"}:
                break
            if (found := ids_in_files(outline, parameters)).ids:
                return found
    return PlayerIds()


def _named(
    outline: Outline, combinations: list[dict[str, Any]], ids: PlayerIds
) -> dict[str, dict[str, Any]]:
    """Each under the name of its folder, which the page shows."""
    runs: dict[str, dict[str, Any]] = {}
    paths = outline.parameters.path_names()
    for number, swept in enumerate(combinations, 1):
        shown = swept | {EXCLUDED: number} if EXCLUDED in swept else swept
        name = "_".join(
            f"{option}-{_as_name(value, ids, is_path=option in paths)}"
            for option, value in shown.items()
        )
        taken = name.lower() in map(str.lower, runs)
        runs[f"{name}_{len(runs) + 1}" if taken else name] = swept
    return runs


def _values(name: str, text: str) -> list[Any]:
    """`3,4,5` or `[3,4,5]`; for a parameter that is itself a list, `[1,2],[3,4]`."""
    values: list[Any] = [part.strip() for part in text.split(",") if part.strip()]
    if text.lstrip().startswith(("[", '"', "'")):
        try:
            values = yaml.load(f"[{text}]", yaml.BaseLoader)
        except yaml.YAMLError:
            raise InputError(f"--sweep {name}: put quotes around each value of {text}") from None
        values = values[0] if len(values) == 1 and isinstance(values[0], list) else values
    values = [value for i, value in enumerate(values) if value not in values[:i]]
    if len(values) < 2:
        raise InputError(f"--sweep {name} needs two values or more, as in 3,4,5. For one, use -p.")
    return values


def _as_name(value: Any, ids: PlayerIds, *, is_path: bool) -> str:
    if isinstance(value, list):
        plain = "+".join(map(str, value))
    else:
        plain = Path(without_user(str(value)) if is_path else str(value)).name
    return re.sub(r"[^\w.+-]+", "_", ids.mask(plain))[:40].rstrip(".") or "none"
