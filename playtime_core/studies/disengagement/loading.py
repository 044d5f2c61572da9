"""The event logs that the parameters ask for, and the study of each."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from playtime_core.data.download import fetch
from playtime_core.data.reading import EventLog, input_files, read_events
from playtime_core.data.simulated_events import GAMES, SimulatedGame, simulate_events
from playtime_core.data.telemetry import (
    GRAN_TURISMO,
    OUTRIDERS,
    TELEMETRY_FILES,
    load_gran_turismo,
    load_outriders,
)
from playtime_core.engagement import prepare_study
from playtime_core.engagement.periods import period_holding
from playtime_core.engagement.study import Study
from playtime_core.errors import InputError
from playtime_core.risk.dates import Dates, choose_dates, length_of, parse_day
from playtime_core.risk.known import known_cohorts, obstacle
from playtime_core.risk.model import READING
from playtime_core.studies.disengagement import STUDY
from playtime_core.studies.disengagement.parameters import DisengagementParameters
from playtime_core.studies.own_data import OWN, read_with
from playtime_core.studies.remembering import remembered

Made = TypeVar("Made")
_PUBLIC: dict[str, Callable[..., EventLog]] = {
    OUTRIDERS: load_outriders,
    GRAN_TURISMO: load_gran_turismo,
}
# The reading options that also make sense for the built-in logs, whose columns are known.
_CALENDAR = {"period", "start", "end", "timezone"}
_ANY_LOG = {*_CALENDAR, "exclude_events", "memory_limit"}


def load_logs(parameters: DisengagementParameters) -> dict[str, EventLog]:
    """Read the user's file if one is named, and otherwise the two public or simulated games."""
    return {name: load_log(name, parameters) for name in _names(parameters)}


def load_log(name: str, parameters: DisengagementParameters, **calendar: Any) -> EventLog:
    """Read one of `load_logs`, with the reading options in `calendar` over the parameters."""
    if parameters.events_file:
        path, options = parameters.events_file, parameters.event_options() | calendar
        return read_with(read_events, path, options, player_tables=parameters.player_tables)
    options = parameters.changed_of(_ANY_LOG) | calendar
    if parameters.source == "public":
        return _PUBLIC[name](**options)
    return simulated_log(simulated_games(parameters)[name], seed=parameters.seed, **options)


@remembered
def simulated_log(game: SimulatedGame, *, seed: int, **options: Any) -> EventLog:
    """A simulated game's events, read with these options."""
    return read_events(simulate_events(game, seed=seed), **options)


def simulated_games(parameters: DisengagementParameters) -> dict[str, SimulatedGame]:
    """Give the recipes behind the logs, by name: none, unless the logs are simulated."""
    simulated = STUDY.origin(parameters) == "simulated"
    return {game.name: game for game in GAMES[parameters.size] if simulated}


def load_studies(
    logs: Mapping[str, EventLog], parameters: DisengagementParameters
) -> dict[str, Study]:
    """Choose each log's periods and build its cohorts.

    Two games need not overlap in time, so `training_period` and `last_period` apply to those that
    can follow them. It is an error if none can.
    """
    asked = parameters.changed_of(["training_period", "last_period"])

    def study(name: str, asked: Mapping[str, str]) -> Study:
        usual = {"tolerance": parameters.period_tolerance, **_usual_periods(name, parameters)}
        return prepare_study(logs[name], **{**usual, **asked})

    return _where_possible(study, logs, asked)


def load_dates(logs: Mapping[str, EventLog], p: DisengagementParameters) -> dict[str, Dates]:
    """Give each log's `as_of`, window and horizon. The public logs are short, and go by weeks."""
    window = "week" if STUDY.origin(p) == "public" and not p.changed_of(["period"]) else p.period

    def dates(name: str, asked: Mapping[str, str]) -> Dates:
        as_of = asked.get("as_of") if asked else _usual_periods(name, p).get("last_period")
        latest = _end_of(asked.get("last_period"), logs[name])
        return choose_dates(
            logs[name], window=window, horizon=p.horizon, as_of=as_of, latest=latest
        )

    return _where_possible(dates, logs, p.changed_of(["as_of", "last_period"]))


def _end_of(last_period: str | None, log: EventLog) -> pd.Timestamp | None:
    """The last day of the period that holds this date."""
    if last_period is None:
        return None
    periods = log.periods
    end = periods.set_index("period")["end"][period_holding(periods, last_period, "last_period")]
    return end.floor("D") - pd.Timedelta(days=1)


def recruitment_dates(logs: Mapping[str, EventLog], p: DisengagementParameters) -> dict[str, Dates]:
    """Where the public logs show what recruiting players does to a forecast."""
    if STUDY.origin(p) != "public" or p.changed_of(["start", "end"]):
        return {}
    return {
        OUTRIDERS: choose_dates(logs[OUTRIDERS], window="month", as_of="2021-05-31"),
        GRAN_TURISMO: choose_dates(logs[GRAN_TURISMO], window="14d", as_of="2021-08-03"),
    }


def reading_options(p: DisengagementParameters) -> dict[str, Any]:
    """The options with which a kept model reads a newer log."""
    options = p.event_options() if p.events_file else p.changed_of(sorted(_ANY_LOG))
    options["only"] = options.get("only") or None
    return {name: one for name, one in options.items() if one is not None and name in READING}


def _names(parameters: DisengagementParameters) -> list[str]:
    return [OWN] if parameters.events_file else [*(simulated_games(parameters) or _PUBLIC)]


def _where_possible(
    make: Callable[[str, Mapping[str, str]], Made], names: Collection[str], asked: Mapping[str, str]
) -> dict[str, Made]:
    made, refusals = {}, []
    for name in names:
        try:
            made[name] = make(name, asked)
        except InputError as error:
            refusals.append(f"{name}: {error}")
            if len(refusals) == len(names):
                raise InputError("\n".join(refusals)) from None
            made[name] = make(name, {})
    return made


def _usual_periods(name: str, parameters: DisengagementParameters) -> dict:
    """Give a public game's own default periods, unless the calendar has been changed under them."""
    changed = parameters.changed_of
    if name == OUTRIDERS and not changed(["start", "end"]):
        return {"last_period": "2021-06-30"}
    if name == GRAN_TURISMO and not changed([*_CALENDAR, "last_period", "period_tolerance"]):
        return {"training_period": "2021-07-07"}
    return {}


def prepare(parameters: DisengagementParameters) -> list[Path]:
    """Download or aggregate the inputs into their caches, and list the files."""
    if parameters.as_of:  # A mistyped one stops the run before any page.
        parse_day(parameters.as_of)
    length_of(parameters.horizon or "month", "horizon")
    if parameters.events_file:
        load_logs(parameters)
        return input_files(parameters.events_file)
    return [fetch(name) for name in TELEMETRY_FILES] if parameters.source == "public" else []


def preview(parameters: DisengagementParameters) -> tuple[pd.DataFrame, list[str]]:
    """The account of the user's rows, the log's span, and the periods that the study would use."""
    logs = load_logs(parameters)
    log, game = logs[OWN], load_studies(logs, parameters)[OWN]
    first, last = log.activity["first_seen"].min(), log.activity["last_seen"].max()
    latest = game.periods[["period", "active_players", "whole"]].tail(12)
    latest = latest.assign(whole=latest["whole"].map({True: "yes", False: "no"}))
    dates = load_dates(logs, parameters)[OWN]
    pairs = {"Training": game.plan.training, "Later": game.plan.later}
    return log.account, [
        f"Players: {len(log.player_ids):,}. Event types: "
        f"{len(log.event_names):,}. From {first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M}.",
        f"Periods: {len(game.periods):,}, of which {game.periods['whole'].sum():,} whole.",
        latest.to_string(index=False),
        *(f"{name} pair: {p[0]:%Y-%m-%d} and {p[1]:%Y-%m-%d}." for name, p in pairs.items() if p),
        *filter(None, dict.fromkeys([game.plan.note, game.label_obstacle()])),
        obstacle(known_cohorts(log, dates, tolerance=parameters.period_tolerance), dates)
        or f"The list is as of {dates.as_of:%Y-%m-%d}, with a horizon to {dates.until:%Y-%m-%d}.",
    ]
