"""The log that the parameters ask for, and its periods and dates."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from playtime_core.data.simulated_events import LAUNCH, SimulatedGame
from playtime_core.data.telemetry import GRAN_TURISMO, OUTRIDERS
from playtime_core.engagement.cohorts import Cohort
from playtime_core.engagement.labels import label_engagement
from playtime_core.engagement.periods import Plan, choose_periods, describe_periods, period_holding
from playtime_core.errors import InputError
from playtime_core.log import EventLog
from playtime_core.reading import input_files
from playtime_core.report.chapters import OWN
from playtime_core.report.page.remembering import remember
from playtime_core.risk.dates import Dates, choose_dates, length_of, parse_day
from playtime_core.risk.earlier_cohorts import known_cohorts, obstacle
from playtime_core.studies import logs
from playtime_core.studies.disengagement import PUBLIC, SIMULATED
from playtime_core.studies.disengagement.parameters import DisengagementParameters

if TYPE_CHECKING:
    from playtime_core.report.page.pages import Page

Picked = TypeVar("Picked")
Asked = dict[str, str]
_OUTRIDERS_END = "2021-06-30"
_RECRUITED = (
    "The Outriders players were recruited for a survey in July 2021, so all who were absent for a "
    "month before then came back. Absence there is a break, not churn. By default nothing after "
    "June is used, but June is touched too, as lapsed players had to return."
)


def load_log(page: "Page", **options: Any) -> EventLog:
    """The log of the page's game. With `options` of `read_events`, the same log cut otherwise."""
    if options:
        return logs.read_log(page.game, page.parameters, **options)
    log = logs.open_log(page)
    if page.game == OUTRIDERS:
        page.warn(_RECRUITED)
    return log


def load_launch(*, seed: int) -> EventLog:
    """A simulated game that has just been launched, so that its players' progress tells much."""
    return remember(logs.simulated_log)(LAUNCH, seed)


def recipe(page: "Page") -> SimulatedGame | None:
    """What was planted in the page's game, if it is simulated: its `setbacks` and `boosts`."""
    return logs.recipes(page.parameters).get(page.game)


def pick_periods(page: "Page", log: EventLog) -> Plan:
    """The whole periods to use. They follow training_period, last_period and period_tolerance."""
    p = page.parameters

    def pick(game: str, log: EventLog, asked: Asked) -> Plan:
        usual = {}
        if game == OUTRIDERS and not p.changed_of(["start", "end"]):
            usual = {"last_period": _OUTRIDERS_END}
        elif game == GRAN_TURISMO:
            moved = p.changed_of([*logs.CALENDAR, "last_period", "period_tolerance"])
            usual = {} if moved else {"training_period": "2021-07-07"}
        return choose_periods(describe_periods(log, tolerance=p.period_tolerance), **usual | asked)

    return _if_it_can_follow(pick, page, log, p.changed_of(["training_period", "last_period"]))


def pick_dates(page: "Page", log: EventLog) -> Dates:
    """The list's day, window and horizon. They follow as_of, last_period, period and horizon."""
    p = page.parameters
    asked = p.changed_of(["as_of", "last_period"])
    return _if_it_can_follow(lambda *which: _dates(p, *which), page, log, asked)


def _dates(p: DisengagementParameters, game: str, log: EventLog, asked: Asked) -> Dates:
    """The public logs are short, and go by weeks."""
    window = "week" if game in PUBLIC and not p.changed_of(["period"]) else p.period
    as_of, latest = asked.get("as_of"), None
    if game == OUTRIDERS and not (asked or p.changed_of(["start", "end"])):
        as_of = _OUTRIDERS_END
    if "last_period" in asked:
        start = period_holding(log.periods, asked["last_period"], "last_period")
        latest = log.periods.set_index("period")["end"][start].floor("D") - pd.Timedelta(days=1)
    return choose_dates(log, window=window, horizon=p.horizon, as_of=as_of, latest=latest)


def _if_it_can_follow(
    pick: Callable[[str, EventLog, Asked], Picked], page: "Page", log: EventLog, asked: Asked
) -> Picked:
    """The built-in games do not overlap in time, so a date may be meant for the other one."""
    try:
        return pick(page.game, log, asked)
    except InputError as error:
        games = {"simulated": SIMULATED, "public": PUBLIC, "own": ()}[page.origin]
        if not (asked and games):
            raise
        (other,) = set(games) - {page.game}
        try:
            pick(other, logs.read_log(other, page.parameters), asked)
        except InputError as refusal:
            raise InputError(f"{page.game}: {error}\n{other}: {refusal}") from None
        page.warn(f"{error} That suits only {other}, so this page keeps its usual dates.")
        return pick(page.game, log, {})


def prepare(p: DisengagementParameters) -> list[Path]:
    """Download or aggregate the inputs into their caches, and list the files."""
    if p.as_of:  # A mistyped one stops the run before any page.
        parse_day(p.as_of)
    length_of(p.horizon or "month", "horizon")
    if p.events_file:
        logs.read_log(OWN, p)
        return input_files(p.events_file)
    return logs.public_files(list(PUBLIC)) if p.source == "public" else []


def preview(p: DisengagementParameters) -> tuple[pd.DataFrame, list[str]]:
    """The account of the user's rows, the log's span, and the periods that the study would use."""
    log = logs.read_log(OWN, p)
    periods = describe_periods(log, tolerance=p.period_tolerance)
    starts, note, _ = choose_periods(periods, **p.changed_of(["training_period", "last_period"]))
    first, last = log.activity["first_seen"].min(), log.activity["last_seen"].max()
    latest = periods[["period", "active_players", "whole"]].tail(12)
    latest = latest.assign(whole=latest["whole"].map({True: "yes", False: "no"}))
    dates = _dates(p, OWN, log, p.changed_of(["as_of", "last_period"]))
    pairs = zip(["Training", "Later"], starts, starts[1:], strict=False)
    return log.account, [
        f"Players: {len(log.player_ids):,}. Event types: "
        f"{len(log.event_names):,}. From {first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M}.",
        f"Periods: {len(periods):,}, of which {periods['whole'].sum():,} whole.",
        latest.to_string(index=False),
        *(f"{name} pair: {start:%Y-%m-%d} and {then:%Y-%m-%d}." for name, start, then in pairs),
        *filter(None, [note, _too_few_labels(log, starts, p) if starts else ""]),
        obstacle(known_cohorts(log, dates, tolerance=p.period_tolerance), dates)
        or f"The list is as of {dates.as_of:%Y-%m-%d}, with a horizon to {dates.until:%Y-%m-%d}.",
    ]


def _too_few_labels(log: EventLog, starts: list[pd.Timestamp], p: DisengagementParameters) -> str:
    totals = log.activity.set_index(["period", "player"])[["events"]]
    before, after = (totals.loc[start] for start in starts[:2])
    rule: dict[str, Any] = {"groups": p.activity_groups, "move": p.least_move}
    labels = label_engagement(before["events"], after["events"], **rule)
    return Cohort.of(before, labels, activity=before["events"]).obstacle()
