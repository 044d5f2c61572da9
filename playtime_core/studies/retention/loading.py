"""The log and the table of players that the parameters ask for."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from playtime_core.data.download import fetch
from playtime_core.data.launches import COOKIE_CATS, COOKIE_CATS_FILE, load_cookie_cats
from playtime_core.log import EventLog, caveats, missing_days, unexplained_fall, wall_time
from playtime_core.reading import input_files
from playtime_core.reading.players.player_table import PlayerTable, read_player_table
from playtime_core.report.chapters import OWN
from playtime_core.retention import trials
from playtime_core.retention.arrivals import who_is_new
from playtime_core.retention.sessions import NO_HOURS, describe_sessions
from playtime_core.studies import logs
from playtime_core.studies.own_data import read_with
from playtime_core.studies.retention import LAUNCH, SIMULATED, STUDY, SURVEYED
from playtime_core.studies.retention.parameters import RetentionParameters

if TYPE_CHECKING:
    from playtime_core.report.page.pages import Page

_OPENING = ["player", "decimal", "delimiter", "encoding", "sheet", "column_names", "max_unreadable"]
_ONLY_GAME = {"own": OWN, "simulated": SIMULATED[0]}
_COOKIE_CATS_DAYS = (1, 7)


def load_log(page: "Page", **options: Any) -> EventLog:
    """The log of the page's game, read with any further `options` of `read_events`."""
    game = _ONLY_GAME.get(page.origin, "")
    return logs.open_log(page, game=game, **_options(page.parameters) | options)


def load_test(p: RetentionParameters, *, log: EventLog | None = None) -> trials.Test | None:
    """The players whose groups are compared, with their outcomes; None if no group is named.

    Only the players of `log` count. By default it is the whole log that the parameters name. If it
    holds the groups of a randomised test, it should have the rows before `start` too, which show
    who had a group and did not come back. A table alone and the public test use no log.
    """
    if STUDY.origin(p) == "public":
        cats = load_cookie_cats(outcomes=p.outcomes)
        control, wording = p.control or "gate_30", trials.outcome_wording(_COOKIE_CATS_DAYS)
        return trials.Test(
            COOKIE_CATS, cats.table, cats.group, control, True, cats.account, wording=wording
        )
    listed = _player_table(p) if p.players_file else None
    if listed and not p.events_file:
        test = trials.Test(OWN, listed.table, listed.group, p.control, p.randomised, listed.account)
        return trials.with_plan(test, listed)
    if p.events_file and not (listed or p.group):
        return None
    name = _ONLY_GAME[STUDY.origin(p)]
    start = wall_time("start", p.start, p.timezone) if p.randomised and not listed else None
    if log is None:
        log = _with_sessions(name, p, start=None) if start else _with_sessions(name, p)
    test = trials.Test(
        name, log.players, str(p.group), p.control, p.randomised, doubts=caveats(log)
    )
    if not p.events_file:
        test = replace(test, group="arm", control=p.control or "control", randomised=True)
    return trials.from_log(test, log, listed, days=p.retention_days, start=start)


def _options(p: RetentionParameters) -> dict[str, Any]:
    return {"period": "week", "new_from": p.new_from}  # Unlike a month, a week suits any start.


def _with_sessions(game: str, p: RetentionParameters, **options: Any) -> EventLog:
    options |= {"session_gap_minutes": p.session_gap_minutes}
    return logs.read_log(game, p, **_options(p), **options)


def _player_table(p: RetentionParameters) -> PlayerTable:
    """Beside a log, the options that describe a file are the log's, except `player`."""
    options = {name: getattr(p, name) for name in (["player"] if p.events_file else _OPENING)}
    options |= {"outcomes": p.outcomes or ([] if p.events_file else None), "group": p.group}

    def read(path: str, cache: object, **options: Any) -> PlayerTable:
        return read_player_table(path, memory_limit=p.memory_limit, **options)

    return read_with(read, str(p.players_file), options)


def prepare(p: RetentionParameters) -> list[Path]:
    """Download or aggregate the inputs into their caches, and list the files."""
    wall_time("new_from", p.new_from, "UTC")  # A mistyped one stops the run before any page.
    if STUDY.origin(p) == "public":
        return [*logs.public_files([*SURVEYED, *LAUNCH]), fetch(COOKIE_CATS_FILE)]
    if p.players_file or (p.events_file and p.group):
        trials.check_plan(p.control, p.planned_shares)
    if p.players_file:
        _player_table(p)
    if p.events_file:
        _with_sessions(OWN, p)
    return [file for path in (p.events_file, p.players_file) if path for file in input_files(path)]


def preview(p: RetentionParameters) -> tuple[pd.DataFrame, list[str]]:
    """The account of the user's rows, and what the study would make of them."""
    if p.events_file:
        log = _with_sessions(OWN, p)
        sessions, arrivals = describe_sessions(log), who_is_new(log)
        lines = [sessions.doubt if sessions else NO_HOURS, arrivals.caveat, arrivals.sentence]
        lines += [unexplained_fall(log), missing_days(log), *log.inferences]
        lines.append("\n".join(["", *log.describe_money()]))
        account = log.account
    else:
        listed = _player_table(p)
        groups, outcomes = listed.table[listed.group].nunique(), listed.table.columns[1:]
        lines = [f"Groups: {groups:,}. Outcomes: {', '.join(outcomes) or 'none'}."]
        account = listed.account
    if (test := load_test(p)) and (reason := test.obstacle(p.planned_shares)):
        lines.append(f"Warning: the groups cannot be compared. {reason}")
    return account, list(filter(None, lines))
