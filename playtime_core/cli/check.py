"""What `playtime check` says of an input: how it is read, and what a report would make of it."""

import shlex
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from playtime_core.errors import InputError, InputWarning
from playtime_core.reading import input_files
from playtime_core.reading.account import notes_in
from playtime_core.reading.headers import layouts_of
from playtime_core.reading.layouts import Layout, NoColumnError
from playtime_core.reading.suggestions import optional_columns
from playtime_core.studies import STUDIES, Parameters
from playtime_core.studies.own_data import with_all_examples
from playtime_core.words import listing

MOST_LAYOUTS = 5


def check_input(path: str, values: Mapping[str, Any]) -> Iterator[str]:
    """Give lines for each kind of input whose columns it has. Raise if no report would run."""
    errors: dict[str, InputError] = {}
    unsuited: dict[str, InputError] = {}
    main = [study.files[0] for study in STUDIES.values()]
    others = [name for study in STUDIES.values() for name in study.files[1:]]
    suits = False
    for parameter in dict.fromkeys(main + others):
        if parameter in others and (suits or errors):  # Any log has a column of players.
            continue
        kind = parameter.removesuffix("_file")
        parameters = Parameters.checked({**values, parameter: path})
        studies = [s for s in STUDIES.values() if parameter in s.files]
        try:
            layouts = layouts_of(
                input_files(path), kind, parameters, memory_limit=parameters.memory_limit
            )
        except NoColumnError as error:
            unsuited[kind] = error
            continue
        names = listing(study.name for study in studies)
        yield f"As {kind}, for the {names} {'studies' if studies[1:] else 'study'}\n"
        yield from _describe_layouts(layouts, rest="others" if kind == "players" else "unused")
        if kind == "events" and layouts:
            yield from _describe_gaps(layouts[0])
        try:
            with (
                warnings.catch_warnings(action="ignore", category=InputWarning),
                with_all_examples(),
            ):
                previews = [study.preview(parameters) for study in studies]
        except InputError as error:
            errors[kind] = error
            continue
        suits = True
        yield from _describe_account(previews[0][0])
        yield from (line for _, found in previews for line in found)
        options = [word for pair in values.items() for word in ("-p", *map(str, pair))]
        yield f"\nNext: {shlex.join(['playtime', 'report', f'--{kind}', path, *options])}\n"
    if not suits:
        lines = [f"As {kind}: {why}" for kind, why in sorted((errors or unsuited).items())]
        which = "Follow the line for your data: a log of events, a table of players, or playtimes."
        raise InputError("\n".join([which, *lines]) if len(lines) > 1 else lines[0])
    yield from (f"As {kind}, it cannot be read: {error}" for kind, error in errors.items())


def _describe_layouts(layouts: list[Layout], *, rest: str) -> Iterator[str]:
    alike: dict[str, list[str]] = {}
    for layout in layouts:
        lines = [f"Layout: {layout.title or 'a table'}"] + [
            f"  {role:<12}{', '.join(repr(one.name) for one in fields)} ({layout.why[role]})"
            for role, fields in layout.roles.items()
            if fields and role in layout.why
        ]
        unused = ", ".join(map(repr, layout.unused[:40])) + ", ..." * (len(layout.unused) > 40)
        lines += [f"  {rest:<12}{unused or 'none'}"]
        alike.setdefault("\n".join(lines), []).append(layout.source)
    for text, names in list(alike.items())[:MOST_LAYOUTS]:
        yield f"{names[0]}{f' and {len(names) - 1:,} more' if names[1:] else ''}\n{text}\n"
    if len(alike) > MOST_LAYOUTS:
        yield f"There are {len(alike) - MOST_LAYOUTS:,} more layouts.\n"


def _describe_gaps(layout: Layout) -> Iterator[str]:
    """What no column gives, and what a vendor's docs leave open."""
    lines = [*optional_columns(layout), *(layout.preset.unverified if layout.title else ())]
    if lines:
        yield "\n".join(lines) + "\n"


def _describe_account(account: pd.DataFrame) -> Iterator[str]:
    yield "Rows"
    for outcome, rows, examples in account[account["rows"] > 0].itertuples(index=False):
        yield f"{rows:>13,}  {outcome}{f' ({examples})' if examples else ''}"
    yield from (f"Warning: {note}" for note in notes_in(account))
    yield ""
