"""The event logs that the parameters ask for, and the study of each."""

from collections.abc import Mapping

import pandas as pd

from playtime_core.c45 import C45Classifier
from playtime_core.data.reading import EventLog, read_events
from playtime_core.data.simulated_events import GAMES, SimulatedGame, simulate_events
from playtime_core.data.telemetry import GRAN_TURISMO, OUTRIDERS, load_gran_turismo, load_outriders
from playtime_core.engagement import PaperProtocol, prepare_study
from playtime_core.engagement.study import Study
from playtime_core.errors import InputError
from playtime_core.report.locations import cache_folder
from playtime_core.report.parameters import Parameters
from playtime_core.report.tables import flat

OWN = "Your Game"
# The reading options that also make sense for the built-in logs, whose columns are known.
_CALENDAR = {"period", "start", "end", "timezone"}
_ANY_LOG = {*_CALENDAR, "exclude_events", "memory_limit"}


def load_logs(parameters: Parameters) -> dict[str, EventLog]:
    """Read the user's file if one is named, and otherwise the two public or simulated games."""
    if parameters.events_file:
        options = parameters.event_options()
        return {OWN: read_events(parameters.events_file, cache=cache_folder(), **options)}
    options = {name: value for name, value in parameters.changed().items() if name in _ANY_LOG}
    if parameters.source == "public":
        return {OUTRIDERS: load_outriders(**options), GRAN_TURISMO: load_gran_turismo(**options)}
    return {
        name: read_events(simulate_events(game, seed=parameters.seed), **options)
        for name, game in simulated_games(parameters).items()
    }


def simulated_games(parameters: Parameters) -> dict[str, SimulatedGame]:
    """Give the recipes behind the logs, by name: none, unless the logs are simulated."""
    simulated = parameters.origin("disengagement") == "simulated"
    return {game.name: game for game in GAMES[parameters.size] if simulated}


def load_studies(logs: Mapping[str, EventLog], parameters: Parameters) -> dict[str, Study]:
    """Choose each log's periods and build its cohorts.

    Two games need not overlap in time, so `training_period` and `last_period` apply to those that
    can follow them. It is an error if none can.
    """
    asked = parameters.model_dump(include={"training_period", "last_period"}, exclude_none=True)
    studies, refusals = {}, []
    for name, log in logs.items():
        usual = {"tolerance": parameters.period_tolerance, **_usual_periods(name, parameters)}
        try:
            studies[name] = prepare_study(log, **usual | asked)
        except InputError as error:
            refusals.append(f"{name}: {error}")
            if len(refusals) == len(logs):
                raise InputError("\n".join(refusals)) from None
            studies[name] = prepare_study(log, **usual)
    return studies


def _usual_periods(name: str, parameters: Parameters) -> dict:
    """Give a public game's own default periods, unless the calendar has been changed under them."""
    changed = parameters.changed().keys()
    if name == OUTRIDERS and not changed & {"start", "end"}:
        return {"last_period": "2021-06-30"}
    if name == GRAN_TURISMO and not changed & {*_CALENDAR, "last_period", "period_tolerance"}:
        return {"training_period": "2021-07-07"}
    return {}


def provenance(parameters: Parameters) -> list[str]:
    """Say where the built-in logs come from, and what counts as an event in each."""
    if parameters.origin("disengagement") == "public":
        return [
            "The paper's logs are not public. Ours are session logs that Vuorre, Johannes, "
            "Magnusson and Przybylski published in 2021 (CC BY 4.0). In Outriders, a shooter, each "
            "session, quest, expedition, emote, death and down is an event, solo or co-op, and "
            "progress is the main quests completed so far. In Gran Turismo Sport, a racing game, "
            "the only events are sessions, in three bands of length."
        ]
    return [
        f"{name} is generated from a seed, with planted causes. Activity falls in the month after "
        f"{' or '.join(map(repr, game.setbacks))}, and rises after "
        f"{' or '.join(map(repr, game.boosts))}."
        for name, game in simulated_games(parameters).items()
    ]


def caveats(studies: Mapping[str, Study]) -> list[str]:
    """Say what a reader must know about how these games' players were chosen."""
    if OUTRIDERS not in studies:
        return []
    return [
        "The Outriders players were recruited for a survey in July 2021, so all who were absent "
        "for a month before then came back. Absence there is a break, not churn. Recruitment also "
        "distorts retention from June to July and after, so by default nothing after June is used."
    ]


def paper_protocol(parameters: Parameters) -> PaperProtocol:
    """Give the paper's protocol with the parameters' samples, folds and tree."""
    return PaperProtocol(
        per_class=parameters.players_per_class,
        later_per_class=parameters.later_players_per_class,
        folds=parameters.folds,
        tree=C45Classifier(
            confidence=parameters.tree_confidence, min_leaf=parameters.tree_min_leaf
        ),
        seed=parameters.seed,
    )


def by_game(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Stack one table a game, with `game` as the first column."""
    stacked = [flat(table).assign(game=name) for name, table in tables.items()]
    return pd.concat(stacked).set_index("game").reset_index() if stacked else pd.DataFrame()
