"""Among thousands of events, the few whose share of the active players may have changed."""

import numpy as np
import pandas as pd
from scipy import sparse

from playtime_core.log import EventLog
from playtime_core.reading.vendors import INSTALLS
from playtime_core.retention.changes.groups import Groups
from playtime_core.retention.changes.measures import (
    AGES,
    EVENT,
    FEWEST_DAYS,
    Measure,
    Totals,
    Visits,
    ages,
    likenesses_of,
    places_in,
    root_of_ratio,
    share_dispersion,
    share_measure,
)
from playtime_core.stats.steps import rough_scores

FEWEST_TIMES = 30  # That a group's players did an event, in all the watched days.
LEAST_SCORE = 4.5
MOST_EVENTS = 20
SERIES_AT_ONCE = 5_000
CELLS_AT_ONCE = 10_000_000


def event_measures(
    log: EventLog, groups: Groups, visits: Visits, first: int
) -> tuple[list[Measure], int]:
    """The events that are worth a test from the day `first` on, and the number of series seen."""
    if len(visits.days) < FEWEST_DAYS or len(log.event_names) < 2:
        return [], 0
    scores = _scores(log, groups, visits, first)
    best = scores.groupby(level=0).max()
    best = best[~log.event_names[best.index].isin(INSTALLS)]  # New players are a main figure.
    chosen = best[best >= LEAST_SCORE].nlargest(MOST_EVENTS).index
    if chosen.empty:
        return [], len(scores)
    values = {event: np.zeros(len(visits.day), bool) for event in chosen}
    for player, day, event in log.event_days(visits.days[0], list(log.event_names[chosen])):
        places = visits.places_of(player, day)
        for code, value in values.items():
            value[places[(event == code) & (places >= 0)]] = True
    rows = visits.days, visits.player, places_in(visits.days, visits.day)
    likenesses = [visits.age, *likenesses_of(groups, visits.player)]
    measures = [
        share_measure(f"{EVENT}{log.event_names[code]}", *rows, value, likenesses)
        for code, value in values.items()
    ]
    return measures, len(scores)


def _scores(log: EventLog, groups: Groups, visits: Visits, first: int) -> pd.Series:
    """A rough score for each event in each group that has enough of it, indexed by the event."""
    days = visits.days
    counts, by_age = _count(log, groups, days)
    cells = visits.player, visits.age * len(days) + days.searchsorted(visits.day)
    shape = len(log.player_ids), AGES * len(days)
    active = groups.members @ sparse.csr_array((np.ones(len(visits.day)), cells), shape)
    active = active.toarray().reshape(-1, AGES, len(days))
    rates = by_age / active[0].sum(axis=1).clip(1)
    dispersions = share_dispersion((rates * by_age).sum(axis=1), by_age.sum(axis=1))

    events, places = np.divmod(counts.col, len(days))
    series, pairs = pd.factorize(counts.row.astype(np.int64) * len(rates) + events)
    observed = sparse.csr_array((counts.data, (series, places)), (len(pairs), len(days)))
    enough = np.flatnonzero(observed.sum(axis=1) >= FEWEST_TIMES)
    scores = np.zeros(len(pairs))
    for start in range(0, len(enough), SERIES_AT_ONCE):
        some = enough[start : start + SERIES_AT_ONCE]
        group, event = np.divmod(pairs[some], len(rates))
        seen, expected = observed[some].toarray(), (rates[event][:, None] @ active[group])[:, 0]
        expected *= seen.sum(axis=1, keepdims=True) / expected.sum(axis=1, keepdims=True)
        scaled = root_of_ratio(Totals(seen, expected), dispersions[event, None])
        scores[some] = rough_scores(days, *scaled, first=first)
    return pd.Series(scores[enough], pairs[enough] % len(rates))


def _count(log: EventLog, groups: Groups, days: np.ndarray) -> tuple[sparse.coo_array, np.ndarray]:
    """The players with each event: by group and (event, day), and by event and age."""
    players, events = len(log.player_ids), len(log.event_names)
    counts = sparse.csr_array((len(groups.names), events * len(days)), dtype=np.int32)
    by_age = np.zeros(events * AGES)
    places = np.full(days[-1] - days[0] + 2, -1, np.int32)
    places[days - days[0]] = np.arange(len(days))
    waiting: list[sparse.csr_array] = []
    for batch in log.event_days(days[0]):
        place = places.take(batch[1] - days[0], mode="clip")
        player, day, event, place = (column[place >= 0] for column in (*batch, place))
        by_age += np.bincount(event * AGES + ages(log.timeline, player, day), minlength=len(by_age))
        starts = player.searchsorted(np.arange(players + 1, dtype=np.int32)).astype(np.int32)
        cells = np.ones(len(day), np.int32), event * len(days) + place, starts
        waiting.append(groups.members @ sparse.csr_array(cells, (players, counts.shape[1])))
        if sum(part.nnz for part in waiting) > CELLS_AT_ONCE:
            counts, waiting = _added([counts, *waiting]), []
    return _added([counts, *waiting]).tocoo(), by_age.reshape(events, AGES)


def _added(parts: list[sparse.csr_array]) -> sparse.csr_array:
    """Their sum, as a product. That passes over each once, however many they are."""
    same = sparse.eye_array(parts[0].shape[0], dtype=np.int32, format="csr")
    return sparse.hstack([same] * len(parts), format="csr") @ sparse.vstack(parts, format="csr")
