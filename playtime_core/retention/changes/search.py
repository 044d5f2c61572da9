"""The search for changes, and the tables of what it finds."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from playtime_core.log import EventLog, Log, as_day, as_days, as_log, may_be_unlogged, whole_days
from playtime_core.reading.source import words_of
from playtime_core.retention.changes.events import event_measures
from playtime_core.retention.changes.fading import find_fading
from playtime_core.retention.changes.groups import EVERYONE, Groups, find_groups, version_arriving
from playtime_core.retention.changes.incidents import (
    LEAST_SIZES,
    Change,
    Incident,
    IncidentFinder,
)
from playtime_core.retention.changes.levels import level_measures
from playtime_core.retention.changes.measures import (
    AUDIENCE,
    BEHAVIOUR,
    DAY_1,
    EVENT,
    LEVEL,
    NEW_PLAYERS,
    RETURNING,
    Measure,
    Totals,
    find_visits,
    main_measures,
)
from playtime_core.retention.changes.shifts import NEAR_DAYS, Series, Shift
from playtime_core.stats import FEWEST_PLAYERS, Z
from playtime_core.stats.luck import WEEK_DAYS
from playtime_core.stats.steps import Term

RECENT_DAYS = 28
LARGEST_FALL = 0.9  # If only a larger one could be seen, it is as if none could.
COLUMNS = ["figure", "since", "where", "before", "after", "low", "high", "kind", "players"]
COLUMNS += ["until", "version"]
_FLAGS = ["is_loss", "rest_is_steady", "may_be_unlogged", "has_faded"]
DETAILS = ["incident", *_FLAGS, "earlier", "undoes", "version_arrived", "renewed_ids"]
_FAULT_WORDS = {"crash", "crashed", "crashes", "error", "exception", "anr", "freeze", "timeout"}
_TYPES = {
    **dict.fromkeys(["since", "until", "undoes", "version_arrived"], "datetime64[ns]"),
    **dict.fromkeys(["before", "after", "low", "high", "earlier"], float),
    **dict.fromkeys(["players", "incident", "renewed_ids"], int),
    **dict.fromkeys(_FLAGS, bool),
}


class Search(NamedTuple):
    """What `search_changes` found from `first_day` to `last_day`.

    changes: the table of `find_changes`, with these columns too. The rows of an `incident` share a
        date and a cause. `is_loss` marks a fall in a main figure, or a rise in crashes or errors.
        `rest_is_steady` if the other players show no such change, `may_be_unlogged` if lost or late
        rows could explain it, and `has_faded` if new players have all but stopped coming.
        `earlier` is the figure as it was just before. If the change only `undoes` another, that is
        the other's first day. `version_arrived` is a day too, and `renewed_ids` counts the group's
        ids that began in mid-game since then, with an install.
    history: for each `change`, by its row, the figure on each `day` in its `group` and the `rest`.
    smallest_falls: by `figure`, everyone's `level` in the last weeks, and the smallest `fall`, as a
        share of it, that would be found four times in five after a week. It is blank if none would.
    """

    changes: pd.DataFrame
    history: pd.DataFrame
    smallest_falls: pd.DataFrame
    first_day: pd.Timestamp
    last_day: pd.Timestamp


def find_changes(log: Log, *, recent_days: int = RECENT_DAYS) -> pd.DataFrame:
    """What changed in the log's last `recent_days`: the gravest first, and no rows if nothing did.

    figure: new_players, a day; day_1, by the day of install; returning, the share of regulars who
        play on a day; revenue, for each active player and day; event:<name>, the share of a day's
        active players with that event; or level:<name>, the share who win it at their first try.
    since: the change's first day.
    where: such as "platform=ios", or "" for everyone.
    before, after: what the earlier days lead one to expect since then, and what the figure was.
    low, high: the 95 % interval of after less before.
    kind: "behaviour" if like players act otherwise, "audience" if more, fewer or others arrive.
    players: about how many it has cost or gained. For an event or a level, how many it has touched.
    until: its last day, if it is known to be over.
    version: one that arrived in that group at that date, or "".
    """
    return search_changes(log, recent_days=recent_days).changes[COLUMNS]


def search_changes(log: Log, *, recent_days: int = RECENT_DAYS) -> Search:
    """What `find_changes` finds, with each change's days, and the falls that it could have seen."""
    log = as_log(log)
    last = log.covered.last
    first = last - whole_days("recent_days", recent_days) + 1
    with threadpool_limits(1, "blas"):  # The matrices are too small to share out.
        groups, visits = find_groups(log), find_visits(log)
        main = main_measures(log, groups, visits)
        events, event_series = event_measures(log, groups, visits, first)
        del visits  # It is large, and the measures have what they need of it.
        levels, level_series = level_measures(log, groups, first)
        finder = IncidentFinder(
            main + events + levels,
            groups,
            first=first,
            last=last,
            other_series=event_series + level_series,
        )
        incidents = [_rows(log, groups, finder, incident) for incident in finder.find()]
        falls = {
            measure.name: _smallest_fall(finder, measure)
            for measure in main
            if measure.is_count or measure.kind == BEHAVIOUR
        }
    incidents = _with_fading(log, groups, main, [rows for rows in incidents if rows])
    incidents.sort(key=lambda rows: _gravity(rows[0]))
    rows: list[dict[str, Any]] = [
        row | {"incident": number} for number, own in enumerate(incidents) for row in own
    ]
    histories = [row["history"].assign(change=number) for number, row in enumerate(rows)]
    history = pd.concat(histories) if rows else pd.DataFrame()
    smallest = pd.DataFrame.from_dict(falls, "index", float, ["level", "fall"])
    return Search(
        changes=pd.DataFrame(rows, columns=COLUMNS + DETAILS).astype(_TYPES),
        history=history.reindex(columns=["change", "day", "group", "rest"]).reset_index(drop=True),
        smallest_falls=smallest.rename_axis("figure"),
        first_day=as_day(max(first, log.covered.first)),
        last_day=as_day(last),
    )


def _gravity(row: dict[str, Any]) -> tuple[bool, bool, int]:
    """Losses come first, then other changes of behaviour, and each by its players."""
    return not row["is_loss"], not row["is_loss"] and row["kind"] == AUDIENCE, -row["players"]


def _rows(
    log: EventLog, groups: Groups, finder: IncidentFinder, incident: Incident
) -> list[dict[str, Any]]:
    players = groups.holds(incident.group)
    is_since = log.timeline.first_played >= incident.day - NEAR_DAYS
    shared: dict[str, Any] = {
        "version": "",
        "renewed_ids": (players & is_since & log.is_renewed).sum(),
    }
    if arriving := version_arriving(log, players, incident.day):
        shared |= {"version": arriving[0], "version_arrived": as_day(arriving[1])}
    rows = [
        _row(log, groups, change, finder.episode_ended_by(change)) | shared
        for change in incident.changes
    ]
    rows = [row for row in rows if not _is_of_a_few(row)]
    by_figure = {row["figure"]: row for row in rows}
    if NEW_PLAYERS in by_figure and DAY_1 in by_figure:
        day_1 = by_figure[DAY_1]
        if _is_dilution(by_figure[NEW_PLAYERS], day_1, by_figure.get(RETURNING)):
            day_1.update(kind=AUDIENCE, is_loss=False)
    return sorted(rows, key=_gravity)


def _is_of_a_few(row: dict[str, Any]) -> bool:
    """A change of an event or a level that touches so few is withheld, as any figure of theirs."""
    return row["figure"].startswith((EVENT, LEVEL)) and row["players"] < FEWEST_PLAYERS


def _is_dilution(installs: dict, day_1: dict, returning: dict | None) -> bool:
    """Whether extra players, whom no attribute marks, can account for a change in day 1.

    They can if it moves against their number, by no more than if none of them came back.
    """
    if returning or not installs["before"] or not day_1["before"]:
        return False
    crowd = installs["after"] / installs["before"]
    least, most = (1 + day_1[end] / day_1["before"] for end in ("low", "high"))
    if day_1["after"] < day_1["before"]:
        return crowd > 1 and most * crowd >= 1
    return crowd < 1 and least * crowd <= 1


def _row(log: EventLog, groups: Groups, change: Change, undone: Shift | None) -> dict[str, Any]:
    shift, measure, players = change.shift, change.measure, change.shift.series.players
    size, fell = shift.size, shift.step < 0
    if measure.name.startswith(EVENT):
        is_loss = not fell and bool(_FAULT_WORDS.intersection(words_of(measure.name)))
    else:  # The end of a campaign or a festival is no loss.
        is_loss = fell and not undone and (measure.is_count or measure.kind == BEHAVIOUR)
    rest = Series(measure, ~players).shift_at(shift.terms[0])
    last = int(measure.days[shift.is_after][-1])
    # Those who play less cease to be regulars in about a week, and that figure then comes back by
    # itself. So only an earlier end is known to be one.
    is_over = shift.end and (measure.name != RETURNING or shift.end - shift.day < NEAR_DAYS)
    is_unlogged = False
    if fell and not measure.name.startswith(LEVEL) and (is_loss or measure.name.startswith(EVENT)):
        share_left = max(size.after, 0) / size.before if size.before > 0 else 0
        days = last - shift.day + 1
        is_unlogged = may_be_unlogged(log, as_day(shift.day), days, share_left=share_left)
        is_unlogged |= measure.name not in (DAY_1, RETURNING) and share_left < 0.1
    return size._asdict() | {
        "figure": measure.name,
        "since": as_day(shift.day),
        "where": groups.names[change.group],
        "kind": measure.kind,
        "until": as_day(last) if is_over else pd.NaT,
        "undoes": as_day(undone.day) if undone else pd.NaT,
        "is_loss": is_loss,
        "rest_is_steady": bool(rest and rest.evidence < Z**2),
        "may_be_unlogged": is_unlogged,
        "has_faded": False,
        "history": _history(measure, players, shift.day),
    }


def _history(measure: Measure, players: np.ndarray, since: int) -> pd.DataFrame:
    """Days with few players are pooled, and a share of under FEWEST_PLAYERS is left blank."""
    table = pd.DataFrame({"day": as_days(measure.days)})
    for name, own in {"group": players, "rest": ~players}.items():
        sums, exposure = pd.Series(measure.by_day(measure.value, own)), measure.exposure(own)
        if measure.is_count:
            table[name] = sums if own.any() else np.nan
            continue
        pooled_days = np.ceil(1.5 * FEWEST_PLAYERS / max(np.median(exposure), 1))
        pools = (measure.days - since) // pooled_days
        rows = pd.Series(exposure).groupby(pools).transform("sum")
        table[name] = sums.groupby(pools).transform("sum") / rows.where(rows >= FEWEST_PLAYERS)
    return table


def _with_fading(
    log: EventLog, groups: Groups, main: list[Measure], incidents: list[list[dict[str, Any]]]
) -> list[list[dict[str, Any]]]:
    """Add that the game has faded, unless a step in everyone's new players tells of it."""
    fading = find_fading(log)
    installs = next((measure for measure in main if measure.is_count), None)
    if not fading or not installs:
        return incidents
    day, size = fading
    for row in (row for rows in incidents for row in rows):
        if row["figure"] == NEW_PLAYERS and row["is_loss"] and not row["where"]:
            row["has_faded"] = row["after"] < 1
            return incidents
    row = size._asdict() | dict.fromkeys(_FLAGS, False)
    row |= {"figure": NEW_PLAYERS, "since": as_day(day), "where": "", "kind": AUDIENCE}
    row |= {"renewed_ids": 0, "version": "", "is_loss": True, "has_faded": True}
    return [*incidents, [row | {"history": _history(installs, groups.holds(EVERYONE), day)}]]


def _smallest_fall(finder: IncidentFinder, measure: Measure) -> tuple[float, float]:
    """Everyone's level, and the least fall that is clear when it is planted in their last week."""
    series = finder.series(measure, EVERYONE)
    lately = slice(-3 * WEEK_DAYS, None)
    exposure = measure.exposure(series.players)[lately].sum()
    shift = series.shift_at(Term(int(measure.days[-WEEK_DAYS]), 1))
    if not shift or not exposure:
        return np.nan, np.nan
    level = measure.by_day(measure.value, series.players)[lately].sum() / exposure
    if not shift.has_history:
        return level, np.nan
    totals = Totals(*(np.array(sums[lately].mean()) for sums in series.totals))
    if not totals.observed:
        return level, np.nan
    usual, _ = measure.scaled(totals)
    step = series.model.least_fall(
        shift.terms[0], shift.others, finder.threshold(measure, is_everyone=True)
    )
    fall = 1 - measure.unscaled(usual - step) / measure.unscaled(usual)
    return level, max(fall, LEAST_SIZES[measure.name]) if fall < LARGEST_FALL else np.nan
