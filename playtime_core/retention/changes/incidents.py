"""From shifts in many overlapping groups to incidents: each change once, in the simplest group."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from playtime_core.retention.changes.episodes import episode_ended_by
from playtime_core.retention.changes.groups import EVERYONE, Groups
from playtime_core.retention.changes.measures import (
    AUDIENCE,
    BEHAVIOUR,
    DAY_1,
    NEW_PLAYERS,
    RETURNING,
    REVENUE,
    Measure,
    Totals,
)
from playtime_core.retention.changes.shifts import NEAR_DAYS, Series, Shift, saved_by_step
from playtime_core.stats import ALPHA, Z
from playtime_core.stats.luck import WEEK_DAYS
from playtime_core.stats.steps import rough_scores

KINDS_OF_FIGURE = 5  # They share ALPHA equally.
DATES_A_WEEK = 2  # Steps on neighbouring days are much the same test. A week holds about so many.
# A smaller change is not reported, however clear. Each is a share of the larger figure.
LEAST_SIZES = {NEW_PLAYERS: 0.15, DAY_1: 0.05, RETURNING: 0.05, REVENUE: 0.15}
LEAST_OTHER_SIZE = 0.2  # For an event or a level.
CLEAR_SCORE = 3  # The z of a move in another value of an attribute.
MOST_GROUPS = 12  # That are tested, for each figure.
AT_A_KNOWN_DATE = chdtri(1, ALPHA / 3)  # The evidence for a further figure of an incident.


class Change(NamedTuple):
    group: int
    shift: Shift

    @property
    def measure(self) -> Measure:
        return self.shift.series.measure


@dataclass
class Incident:
    """The changes that one group had at about one date. The first is the clearest."""

    group: int
    day: int
    changes: list[Change]


def least_evidence(series_count: int, recent_days: int) -> float:
    """By Bonferroni's allowance for so many series of one kind of figure, and for the dates."""
    dates = max(DATES_A_WEEK * recent_days / WEEK_DAYS, 1)
    return float(chdtri(1, ALPHA / (KINDS_OF_FIGURE * series_count * dates)))


class IncidentFinder:
    """Tests the `measures` from the day `first` on. Events and levels were picked from among
    so many `other_series`."""

    def __init__(
        self, measures: list[Measure], groups: Groups, *, first: int, last: int, other_series: int
    ) -> None:
        self._measures, self._groups, self._first = measures, groups, first
        self._recent_days, self._other_series = last - first + 1, other_series
        self._totals = {measure: measure.totals_of_groups(groups) for measure in measures}
        self._series: dict[tuple[Measure, int], Series] = {}
        leads = [lead for measure in measures for lead in self._find_leads(measure)]
        self._leads = [lead for lead in leads if self._is_what_it_seems(lead)]
        self._leads.sort(key=lambda lead: -lead.shift.evidence)

    def series(self, measure: Measure, group: int) -> Series:
        if (measure, group) not in self._series:
            totals = Totals(*(sums[group] for sums in self._totals[measure]))
            self._series[measure, group] = Series(measure, self._groups.holds(group), totals)
        return self._series[measure, group]

    def threshold(self, measure: Measure, *, is_everyone: bool) -> float:
        """Half of a figure's allowance goes to everyone, and half to all the other groups."""
        if not measure.is_main:
            return least_evidence(self._other_series, self._recent_days)
        others = len(self._groups.names) - 1
        sharing = 1 if is_everyone else max(others, 1)
        return least_evidence(2 * sharing if others else 1, self._recent_days)

    def find(self) -> list[Incident]:
        """Take the clearest shift first, and each later one only if those before leave it.

        One that is no news is dropped only at last, since it explains like shifts of other groups.
        """
        incidents: list[Incident] = []
        for lead in self._leads:
            told = [change for incident in incidents for change in incident.changes]
            if (players := self._unexplained(lead, told)) is None:
                continue
            known = [old.group for old in incidents if abs(old.day - lead.shift.day) <= NEAR_DAYS]
            change = self._in_group(lead, self._simplest_group(lead, players, known))
            if incident := self._incident_of(change, incidents):
                incident.changes.append(_from_start_of(incident, change))
            else:
                incident = Incident(change.group, change.shift.day, [change])
                incidents.append(incident)
            if self._is_news(change, self._leads):
                self._follow_up(incident, incidents)
        told = [change for incident in incidents for change in incident.changes]
        for incident in incidents:
            incident.changes = [one for one in incident.changes if self._is_news(one, told)]
        return [incident for incident in incidents if incident.changes]

    def episode_ended_by(self, change: Change) -> Shift | None:
        """The earlier shift that this change only undoes."""
        return episode_ended_by(change.shift, self.series(change.measure, EVERYONE))

    def _is_news(self, change: Change, others: list[Change]) -> bool:
        """Not if it is small, or only ends one of the `others`, whose own row tells of that.

        Regulars who stop are soon no regulars, so the end of a fall in that figure is never news.
        """
        if not _matters(change.shift):
            return False
        if not (start := self.episode_ended_by(change)):
            return True
        if change.measure.name == RETURNING and change.shift.step > 0:
            return False
        return not any(_are_alike(other, Change(change.group, start)) for other in others)

    def _find_leads(self, measure: Measure) -> list[Change]:
        """The clear shifts of everyone, and of the groups that a rough score picks."""
        chosen = [EVERYONE]
        if not _is_mix(measure):
            scaled = measure.scaled(self._totals[measure])
            scores = rough_scores(measure.days, *scaled, first=self._first)
            best = np.argsort(-scores)[:MOST_GROUPS]
            least = np.sqrt(self.threshold(measure, is_everyone=False)) - 1
            chosen += [group for group in best[scores[best] >= least] if group != EVERYONE]
        leads = []
        for group in chosen:
            for shift in self.series(measure, group).shifts:
                is_recent = shift.day >= self._first and shift.has_history
                if is_recent and self._is_clear(shift, group):
                    leads.append(Change(int(group), shift))
        return leads

    def _is_clear(self, shift: Shift, group: int) -> bool:
        threshold = self.threshold(shift.series.measure, is_everyone=group == EVERYONE)
        return (
            shift.searched_evidence >= threshold
            and _matters(shift)
            and shift.score_by_players() >= np.sqrt(threshold)
        )

    def _unexplained(self, lead: Change, told: list[Change]) -> np.ndarray | None:
        """The players outside the like changes that are told, if the lead is clear among them."""
        players = self._groups.holds(EVERYONE)
        alike = [change for change in told if _are_alike(change, lead)]
        if not alike:
            return players
        for change in alike:
            players &= ~self._groups.holds(change.group)
        rest = Series(lead.measure, players & lead.shift.series.players)
        shift = rest.shift_at(lead.shift.terms[0])
        if shift and shift.step * lead.shift.step > 0:
            return players if self._is_clear(shift, lead.group) else None
        return None

    def _simplest_group(self, lead: Change, players: np.ndarray, known: list[int]) -> int:
        """The group whose change alone best accounts for the marked players' counts.

        Any but everyone, or one that is `known` to have changed then, pays for being chosen.
        """
        shift, measure = lead.shift, lead.measure
        if _is_mix(measure):
            return EVERYONE
        price = 2 * np.log(len(self._groups.names))

        def merit(group: int) -> float:
            totals = measure.totals(players & self._groups.holds(group))
            saved = saved_by_step(*totals, shift.is_before, shift.is_after, shift.drift)
            saved /= measure.dispersion
            if group == EVERYONE:
                return float(saved)
            return float(saved + price if group in known else saved - price)

        rivals = [other.group for other in self._leads if _are_alike(other, lead)]
        choices = {lead.group, *rivals, *known}
        return max(sorted(choices | {EVERYONE} if players.all() else choices), key=merit)

    def _in_group(self, lead: Change, group: int) -> Change:
        """The same change, as this group has it."""
        for other in self._leads:
            if other.group == group and _are_alike(other, lead):
                return other
        shift = self._same_in(group, lead)
        return Change(group, shift) if shift and (group == EVERYONE or _matters(shift)) else lead

    def _same_in(self, group: int, change: Change) -> Shift | None:
        """This group's shift at the change's date, if it is clear and goes the same way."""
        shift = self.series(change.measure, group).shift_at(change.shift.terms[0])
        if shift and shift.step * change.shift.step > 0 and shift.evidence >= AT_A_KNOWN_DATE:
            return shift
        return None

    def _is_what_it_seems(self, change: Change) -> bool:
        if _is_mix(change.measure):
            return not self._is_behaviour(change)
        return not (change.measure.is_count and self._is_relabelling(change))

    def _is_relabelling(self, change: Change) -> bool:
        """Whether a group's new players only went to, or came from, other values of its attribute.

        They do when a system is updated, or a test begins.
        """
        if change.group == EVERYONE or self._same_in(EVERYONE, change):
            return False
        shift, attributes = change.shift, self._groups.attributes
        observed = self._totals[change.measure].observed
        before, after = observed[:, change.measure.days < shift.day], observed[:, shift.is_after]
        moves = (after.mean(axis=1) - before.mean(axis=1)) * np.sign(shift.step)
        errors = np.sqrt(sum(side.var(axis=1) / side.shape[1] for side in (before, after)))
        opposed = (attributes == attributes[change.group]) & (moves < -CLEAR_SCORE * errors)
        return bool(-moves[opposed].sum() > abs(moves[change.group]) / 2)

    def _is_behaviour(self, change: Change) -> bool:
        """Whether a shift in everyone's day 1 is mostly there among like players too."""
        (alike,) = (m for m in self._measures if m.name == DAY_1 and m.kind == BEHAVIOUR)
        totals, shift = self._totals[alike], change.shift
        observed, expected = totals.observed[EVERYONE], totals.expected[EVERYONE]
        rows = alike.exposure(shift.series.players)

        def moved(sums: np.ndarray) -> float:
            after, before = shift.is_after, shift.is_before
            return float(
                sums[after].sum() / rows[after].sum() - sums[before].sum() / rows[before].sum()
            )

        return moved(expected) * np.sign(shift.step) <= abs(moved(observed)) / 2

    def _incident_of(self, change: Change, incidents: list[Incident]) -> Incident | None:
        for incident in incidents:
            is_same = incident.group == change.group
            if _is_mix(change.measure):
                is_same = any(other.measure.is_count for other in incident.changes)
            has_figure = any(other.measure is change.measure for other in incident.changes)
            if is_same and not has_figure and abs(incident.day - change.shift.day) <= NEAR_DAYS:
                return incident
        return None

    def _follow_up(self, incident: Incident, incidents: list[Incident]) -> None:
        """Test the main figures in the incident's group at its date, which needs less evidence."""
        term, everyone = incident.changes[0].shift.terms[0], self._groups.holds(EVERYONE)
        for measure in self._measures:
            if not measure.is_main:
                continue
            if _is_mix(measure) and not any(told.measure.is_count for told in incident.changes):
                continue
            group = EVERYONE if _is_mix(measure) else incident.group
            if any(lead.measure is measure and _is_at(lead, incident) for lead in self._leads):
                continue  # It is clear by itself, and will join in its turn.
            shift = self.series(measure, group).shift_at(term)
            if not shift or not shift.has_history or shift.evidence < AT_A_KNOWN_DATE:
                continue
            change = Change(group, shift)
            told = [other for old in incidents for other in old.changes]
            if any(_are_alike(change, other) for other in told) or not _matters(shift):
                continue
            if shift.score_by_players() < Z or not self._is_what_it_seems(change):
                continue
            if self._simplest_group(change, everyone, [group]) == group:
                incident.changes.append(change)


def _is_mix(measure: Measure) -> bool:
    """Whether it is everyone's day 1 as it comes, which moves with the mix of players."""
    return measure.name == DAY_1 and measure.kind == AUDIENCE


def _from_start_of(incident: Incident, change: Change) -> Change:
    """A figure that is slow to follow is measured from the incident's first day."""
    shift, first = change.shift, incident.changes[0].shift.terms[0]
    if not shift.series.days[0] < first.day < shift.day or first in shift.others:
        return change
    longer = Shift(shift.series, [first, *shift.terms], shift.others)
    return (
        Change(change.group, longer)
        if longer.step * shift.step > 0 and _matters(longer)
        else change
    )


def _is_at(change: Change, incident: Incident) -> bool:
    return change.group == incident.group and abs(change.shift.day - incident.day) <= NEAR_DAYS


def _matters(shift: Shift) -> bool:
    return shift.relative_size >= LEAST_SIZES.get(shift.series.measure.name, LEAST_OTHER_SIZE)


def _are_alike(first: Change, second: Change) -> bool:
    """Whether they are of one figure, go the same way, and begin at about the same time."""
    return (
        first.measure is second.measure
        and first.shift.step * second.shift.step > 0
        and abs(first.shift.day - second.shift.day) <= WEEK_DAYS + NEAR_DAYS
    )
