"""The logs and the table of players that the parameters ask for."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd

from playtime_core.data import simulated_launch
from playtime_core.data.download import fetch
from playtime_core.data.launches import (
    COOKIE_CATS,
    COOKIE_CATS_FILE,
    LAUNCH,
    LAUNCH_FILE,
    load_cookie_cats,
    load_launch,
)
from playtime_core.data.reading import EventLog, input_files, read_events
from playtime_core.data.reading.periods import wall_time
from playtime_core.data.reading.player_table import PlayerTable, read_player_table
from playtime_core.data.telemetry import (
    FORZA,
    FORZA_FILE,
    GRAN_TURISMO,
    OUTRIDERS,
    TELEMETRY_FILES,
    load_forza,
    load_gran_turismo,
    load_outriders,
)
from playtime_core.studies.own_data import OWN, read_with
from playtime_core.studies.remembering import remembered
from playtime_core.studies.retention import STUDY, sentences
from playtime_core.studies.retention.parameters import RetentionParameters
from playtime_core.studies.retention.steps import arrivals, groups

_PUBLIC: dict[str, Callable[..., EventLog]] = {
    LAUNCH: load_launch,
    OUTRIDERS: load_outriders,
    GRAN_TURISMO: load_gran_turismo,
    FORZA: load_forza,
}
RECRUITED = (OUTRIDERS, GRAN_TURISMO, FORZA)  # Their players answered a survey.
COHORTS, LAUNCHES = (LAUNCH, GRAN_TURISMO), (LAUNCH,)
_ANY_LOG = ["start", "end", "timezone", "new_from", "memory_limit"]
_OPENING = ["player", "decimal", "delimiter", "encoding", "sheet", "column_names", "max_unreadable"]


def load_logs(p: RetentionParameters, *, public: Sequence[str]) -> dict[str, EventLog]:
    """The user's log, the simulated one, or these `public` ones."""
    if p.events_file:
        options = p.event_options(period="week", new_from=p.new_from)
        options["session_gap_minutes"] = p.session_gap_minutes
        return {OWN: read_with(read_events, p.events_file, options, player_tables=p.player_tables)}
    if p.players_file:
        return {}
    options = p.changed_of(_ANY_LOG) | {"period": "week"}
    if p.source == "simulated":
        options.setdefault("new_from", simulated_launch.FIRST_DAY)
        return {simulated_launch.NAME: _simulated_log(seed=p.seed, **options)}
    return {name: _PUBLIC[name](**options) for name in public if name != LAUNCH or has_rdata()}


@remembered
def _simulated_log(*, seed: int, **options: Any) -> EventLog:
    return read_events(simulated_launch.simulate_launch(seed=seed), group="arm", **options)


def has_rdata() -> bool:
    return find_spec("rdata") is not None


def load_test(p: RetentionParameters) -> groups.Test | None:
    """The players whose groups are compared, with their outcomes; None if no group is named."""
    if STUDY.origin(p) == "public":
        cats = load_cookie_cats(outcomes=p.outcomes)
        control = p.control or "gate_30"
        return groups.Test(COOKIE_CATS, cats.table, cats.group, control, True, cats.account)
    listed = _player_table(p) if p.players_file else None
    if listed and not p.events_file:
        return groups.Test(OWN, listed.table, listed.group, p.control, p.randomised, listed.account)
    if p.events_file and not (listed or p.group):
        return None
    ((name, log),) = load_logs(p, public=()).items()
    test = groups.Test(name, log.players, str(p.group), p.control, p.randomised)
    if not p.events_file:
        test = replace(test, group="arm", control=p.control or "control", randomised=True)
    followed = arrivals.follow(log)
    return groups.from_log(test, log, followed, listed, days=p.retention_days)


def _player_table(p: RetentionParameters) -> PlayerTable:
    """Beside a log, the options that describe a file are the log's, except `player`."""
    options = {name: getattr(p, name) for name in (["player"] if p.events_file else _OPENING)}
    options |= {"outcomes": p.outcomes or ([] if p.events_file else None), "group": p.group}

    def read(path: str, cache: object, **options: Any) -> PlayerTable:
        return read_player_table(path, memory_limit=p.memory_limit, **options)

    return read_with(read, str(p.players_file), options, player_tables=p.player_tables)


def prepare(p: RetentionParameters) -> list[Path]:
    """Download or aggregate the inputs into their caches, and list the files."""
    wall_time("new_from", p.new_from, "UTC")  # A mistyped one stops the run before any page.
    if STUDY.origin(p) == "public":
        names = [*TELEMETRY_FILES, FORZA_FILE, COOKIE_CATS_FILE, *[LAUNCH_FILE] * has_rdata()]
        return [fetch(name) for name in names]
    if p.players_file or (p.events_file and p.group):
        groups.check_plan(p.control, p.planned_shares)
    if p.players_file:
        _player_table(p)
    if p.events_file:
        load_logs(p, public=())
    return [file for path in (p.events_file, p.players_file) if path for file in input_files(path)]


def preview(p: RetentionParameters) -> tuple[pd.DataFrame, list[str]]:
    """The account of the user's rows, and what the study would make of them."""
    if not p.events_file:
        listed = _player_table(p)
        sizes = listed.table[listed.group].value_counts()
        outcomes = ", ".join(listed.table.columns[1:]) or "none"
        return listed.account, [f"Groups: {len(sizes):,}. Outcomes: {outcomes}.", *_obstacles(p)]
    log = load_logs(p, public=())[OWN]
    followed = {OWN: arrivals.follow(log)}
    return log.account, [
        *sentences.on_sessions({OWN: log}, gap_minutes=p.session_gap_minutes),
        *sentences.on_new_players(followed),
        *sentences.doubts(followed),
        *_obstacles(p),
    ]


def _obstacles(p: RetentionParameters) -> list[str]:
    test = load_test(p)
    reason = test and groups.obstacle(test, planned_shares=p.planned_shares)
    return [f"Warning: the groups cannot be compared. {reason}"] * bool(reason)
