"""What `read_events` gives: an account, and tables that are made when first asked for."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from playtime_core.errors import InputError
from playtime_core.hidden_ids import PlayerIds
from playtime_core.log import attributes, clock_times, event_tables, newcomers
from playtime_core.log import levels as level_tables
from playtime_core.log import sessions as session_tables
from playtime_core.log.attempts import AttemptEnds, find_attempt_ends
from playtime_core.log.census import KeptRows, keep_rows
from playtime_core.log.coverage import Coverage, find_coverage
from playtime_core.log.event_tables import as_players
from playtime_core.log.handovers import Handovers
from playtime_core.log.levels import LevelPath
from playtime_core.log.money import Money, amounts_by_event, described, find_money
from playtime_core.log.periods import DAY, Calendar, as_days, calendar_of, wall_time
from playtime_core.log.renewed_ids import find_renewed, renewed_sentences
from playtime_core.log.session_ends import SessionEnds, SessionMarks, find_ends, find_marks
from playtime_core.log.timeline import Players, Timeline
from playtime_core.log.written_ids import events_with_ids, written_ids
from playtime_core.reading.events.session_columns import Kind
from playtime_core.reading.options import EventOptions
from playtime_core.sizes import in_bytes
from playtime_core.words import listing, nearest

USUAL_GAP_MINUTES = 30
MOST_DENSE_CELLS = 25_000_000
HELD_SHARE = 0.1  # Of memory_limit: the largest working table that a log keeps in memory.


@dataclass(frozen=True, eq=False, repr=False)
class EventLog:
    """An event log. Times are on the wall clock of the zone that it was read in.

    account: outcome, rows, examples. The rows read are the sum of all other outcomes. An
        outcome with no rows is a note, such as of files passed over, and is also warned of.
    currency: that of the revenue; "" if the log does not say, and None if it has no revenue.
    """

    _rows: KeptRows
    account: pd.DataFrame
    currency: str | None
    _options: EventOptions
    _whole: "EventLog | None" = None  # The log that these players were chosen from.
    _earlier: dict[pd.Timestamp, Any] = field(default_factory=dict, init=False)
    _attributes_by_day: dict[int, pd.DataFrame] = field(default_factory=dict, init=False)
    _level_paths: dict[tuple, LevelPath] = field(default_factory=dict, init=False)
    _held: dict[str, pd.DataFrame] = field(default_factory=dict, init=False)

    def __repr__(self) -> str:
        players, events = len(self.player_ids), len(self.event_names)
        return f"<EventLog of {players:,} players and {events:,} event types>"

    @property
    def days(self) -> pd.DataFrame:
        """player, day, events; and hours, progress (the greatest) and revenue where it has them.

        A session's hours belong to the day of its first row. A day with money and no play, as that
        of a refund, has 0 events.
        """
        return self._held_if_small("days", self._find_days)

    def _find_days(self) -> pd.DataFrame:
        days, ids = self._days, self.player_ids
        table = days[["player", "day", "events"]]
        if self.has_sessions:
            hours = self.session_totals.by_day.set_index(["player", "day"])["hours"]
            table = table.join(hours, on=["player", "day"])
        if self.has_progress:
            table = table.join(days["progress"])
        if self.currency is not None:
            revenue, ids = self.money.payments[["player", "day", "revenue"]], self.money.ids
            table = table.merge(revenue, how="outer", on=["player", "day"])
        table = table.fillna({"events": 0, "hours": 0.0, "revenue": 0.0}).astype(
            {"events": "int64"}
        )
        players = pd.Categorical.from_codes(table["player"], ids, validate=False)
        return table.assign(player=players, day=as_days(table["day"]))

    @cached_property
    def sessions(self) -> pd.DataFrame:
        """player, start, minutes. With no lengths in the log, a pause ends a session."""
        return self._rows.query(session_tables.sessions, self._gap, self.is_measured)

    @cached_property
    def coverage(self) -> pd.DataFrame:
        """A row for each calendar day: day, players, events, and whether it is `whole`."""
        start, whole, days = self.covered.start, self.covered.whole, self._days
        day = days["day"]
        table = {
            "day": as_days(start + np.arange(len(whole))),
            "players": np.bincount(day - start, minlength=len(whole)),
            "events": np.bincount(day - start, days["events"], len(whole)).astype(np.int64),
        }
        return pd.DataFrame(table).assign(whole=whole)

    @cached_property
    def players(self) -> pd.DataFrame:
        """A row for each player: first_seen, last_seen, active_days, and whether they are `new`.

        Where the log has them, also sessions and hours, when they `installed` and `uninstalled`,
        each attribute's first value, and their first `group`, `in_group_since` when, and
        `in_several_groups`.
        """
        options = self._options.new_from, self._options.session_gap_minutes
        return self._rows.keep(("players", options), self._find_players)

    def _find_players(self) -> pd.DataFrame:
        timeline = self.timeline
        table = self._days.groupby("player").agg(
            first_seen=("first_seen", "min"), last_seen=("last_seen", "max")
        )
        table = table.assign(active_days=np.bincount(timeline.visit_player), new=timeline.new)
        if self.has_sessions:
            sums = self.session_totals.by_day.groupby("player")[["sessions", "hours"]].sum()
            table = table.join(sums.reindex(table.index, fill_value=0).astype({"sessions": int}))
        if timeline.evidence == newcomers.BY_INSTALL:
            table["installed"] = self._installs["stated"].fillna(self._installs["logged"])
        if len(uninstalls := self._rows.query(event_tables.uninstalls)):
            table["uninstalled"] = uninstalls
        table = table.set_axis(self.player_ids.rename("player"))
        for groups in list(self._rows.query(attributes.histories, "group").values())[:1]:
            own = groups.groupby("player", observed=False)
            table["group"] = pd.Series(attributes.first_values(groups), table.index, object)
            table["in_group_since"] = own["first_seen"].first().to_numpy()
            table["in_several_groups"] = own.size().to_numpy() > 1
        firsts = {
            f"{name}_attribute" if name in table else name: attributes.first_values(history)
            for name, history in self._attributes.items()
        }
        return table.join(pd.DataFrame(firsts, table.index, dtype=object))

    @cached_property
    def attributes(self) -> pd.DataFrame:
        """player, attribute, value, first_seen, last_seen: each value that a player has had."""
        tables = [history.assign(attribute=name) for name, history in self._attributes.items()]
        columns = ["player", "attribute", "value", "first_seen", "last_seen"]
        return pd.concat(tables or [pd.DataFrame(columns=columns)], ignore_index=True)[columns]

    @cached_property
    def levels(self) -> pd.DataFrame:
        """player, level, first_seen, last_seen. The levels are text if any of them is a name."""
        table = self._levels_seen[["player", "level", "first_seen", "last_seen"]]
        return table.assign(player=as_players(self._rows, table["player"]))

    def lacks_levels(self, order: Sequence[str | float] | None = None) -> str:
        """Why its progress gives no funnel, with these levels or all; "" if it gives one."""
        return level_tables.why_no_path(self._levels_seen, order)

    def level_path(self, order: Sequence[str | float] | None = None) -> LevelPath:
        """The game's path, or that of these levels, and where each player stands on it."""
        key = tuple(order or ())
        if key not in self._level_paths:
            if lacking := self.lacks_levels(key):
                raise InputError(lacking)
            first_seen = self._days.groupby("player")["first_seen"].min().to_numpy()
            path = level_tables.find_path(self._levels_seen, self.timeline, first_seen, key)
            self._level_paths[key] = path
        return self._level_paths[key]

    def counts(self, period: str | date) -> pd.DataFrame:
        """The players of the period that holds this date, by all of the log's events.

        Beyond MOST_DENSE_CELLS the columns are sparse.
        """
        moment, periods = wall_time("period", str(period), "UTC"), self.periods
        found = periods[(periods["period"] <= moment) & (moment < periods["end"])]
        if found.empty:
            raise InputError(
                f"period {period} lies outside the log. Give a date from "
                f"{periods['period'].min():%Y-%m-%d} to before {periods['end'].max():%Y-%m-%d}."
            )
        counts = self.counts_between(*found.iloc[0]).astype(np.int64)
        active = np.flatnonzero(counts.getnnz(axis=1))
        names = self.player_ids[active].rename("player"), self.event_names.rename("event")
        if len(active) * len(self.event_names) > MOST_DENSE_CELLS:
            return pd.DataFrame.sparse.from_spmatrix(counts[active], *names)
        return pd.DataFrame(counts[active].toarray(), *names)

    @cached_property
    def table(self) -> pd.DataFrame:
        """player, period (its start), event, count."""
        return self._rows.query(event_tables.counts_by_period, self._calendar)

    @cached_property
    def activity(self) -> pd.DataFrame:
        """player, period, first_seen, last_seen, active_days, events, trend (the mean position of
        the player's events, from -1 at the period's start to +1 at its end), progress (the
        greatest), and hours if the log has sessions' ends or durations."""
        return self.with_hours(
            self._rows.query(event_tables.activity, self._calendar), self._calendar
        )

    @cached_property
    def periods(self) -> pd.DataFrame:
        """period, end, for every period from the first to the last."""
        edges = self._calendar.edges(*self._rows.census.span)
        return pd.DataFrame({"period": edges[:-1], "end": edges[1:]})

    def of_players(self, players: Players) -> Self:
        """The log of only these players: some rows of `players`, or their ids.

        Which days are whole, and who is new, stay as the whole log shows them.
        """
        is_kept = self.timeline.chosen(self.player_ids if players is None else players)
        if not is_kept.any():
            raise InputError("None of the log's players was chosen. Check the condition on them.")
        if is_kept.all():
            return self
        return replace(self, _rows=self._rows.of_players(is_kept), _whole=self.whole)

    @property
    def whose(self) -> str:
        """A sentence on whom `of_players` chose, or "" if the log is everyone's."""
        if not self._whole:
            return ""
        mine, everyone = self._values_of_all(), self._whole._values_of_all()
        traits = [f"{name} {value}" for name, value in mine.items() if name not in everyone]
        count = f"{len(self.player_ids):,} of the {len(self._whole.player_ids):,} players"
        if traits:
            return f"This is of only {count}, all with {listing(traits)}."
        return f"This is of only {count}."

    # What follows serves the studies, and is not in the manual.

    @property
    def whole(self) -> "EventLog":
        """The log that its players were chosen from, or else itself."""
        return self._whole or self

    @property
    def conditions(self) -> list[str]:
        """Those of the option `only`."""
        return list(self._options.only)

    @property
    def inferences(self) -> list[str]:
        """Sentences on the events that seem a server's, and the ids that seem one player's."""
        census = self._rows.census
        renewed = renewed_sentences(self._installs["logged"][self.is_renewed])
        return [*census.server_events.sentences, *census.handovers.sentences, *renewed]

    @cached_property
    def is_renewed(self) -> np.ndarray:
        """Whether each id seems to have been given to an old player, with an install."""
        if self._whole:
            return self._whole.is_renewed[self._whole.player_ids.get_indexer(self.player_ids)]
        return find_renewed(self._installs)

    @property
    def handovers(self) -> Handovers:
        """The ids that seem to continue an earlier one."""
        return self._rows.census.handovers

    @property
    def player_ids(self) -> pd.Index:
        return self._rows.census.players

    @property
    def written_ids(self) -> PlayerIds:
        """Every id in the log, to keep out of what is shared. Rows set aside count too."""
        return written_ids(self._rows)

    @cached_property
    def events_with_ids(self) -> frozenset[str]:
        return events_with_ids(self._rows)

    @property
    def event_names(self) -> pd.Index:
        return self._rows.census.events

    @property
    def span(self) -> tuple[pd.Timestamp, pd.Timestamp]:
        """The times of the first and the last row."""
        return self._rows.census.span

    @cached_property
    def covered(self) -> Coverage:
        if self._whole:
            return self._whole.covered
        return self._rows.keep("coverage", self._find_coverage)

    def _find_coverage(self) -> Coverage:
        rows = self._rows
        cuts = [moment for moment in (rows.start, rows.end) if moment]
        clocks, installs = partial(rows.query, event_tables.clocks), self._installs
        return find_coverage(rows.census.visits, cuts, clocks, newcomers.install_days(installs))

    @cached_property
    def timeline(self) -> Timeline:
        census, options = self._rows.census, self._options
        new_from = wall_time("new_from", options.new_from, options.timezone)
        if self._whole:
            everyone, places = (
                self._whole.timeline,
                self._whole.player_ids.get_indexer(census.players),
            )
            found = newcomers.Newcomers(
                day_0=everyone.day_0[places],
                new=everyone.new[places],
                evidence=everyone.evidence,
                since=everyone.since,
            )
        else:
            found = newcomers.find_newcomers(
                census, self.covered, self._installs, self.is_renewed, new_from
            )
        return Timeline(
            ids=census.players,
            day_0=found.day_0.astype(np.int64),
            new=found.new,
            evidence=found.evidence,
            since=found.since,
            visit_player=census.visits["player"].to_numpy(),
            visit_day=census.visits["day"].to_numpy(),
            coverage=self.covered,
            last_day=self.covered.last,
            _find_uninstalled=partial(self._rows.query, event_tables.has_uninstalled),
        )

    @cached_property
    def money(self) -> Money:
        """For a log whose `currency` is not None."""
        return self._rows.query(find_money, self._rows.selection.amounts)

    def describe_money(self) -> list[str]:
        """Lines that give each event's total, and how it is taken."""
        if not self._rows.clean.has("revenue"):
            return []
        amounts = self._rows.query(amounts_by_event, self._rows.selection.amounts)
        return described(amounts, None if self.currency is None else self.money)

    def attempt_ends(self) -> AttemptEnds:
        """The events that are won and lost. It raises if the options name any that are not here."""
        return find_attempt_ends(list(self.event_names), self._options.won, self._options.lost)

    @cached_property
    def attempts(self) -> pd.DataFrame:
        return self._rows.query(level_tables.attempts_seen, self.attempt_ends())

    def describe_levels(self, order: Sequence[str | float] | None = None) -> list[str]:
        """Lines that give the path, what is set aside, and the events that end an attempt."""
        if self._levels_seen.empty:
            return []
        if lacking := self.lacks_levels(order):
            return [lacking]
        return level_tables.described(self.level_path(order), self.attempt_ends())

    def played_around(self, days: int, on_day: int) -> np.ndarray:
        """As `timeline.retained`, but within 12 hours of so many days after a player's first event
        from their day `on_day` on."""
        found = clock_times.played_around(self._days, self.timeline.day_0 + on_day, days)
        return np.where(self.timeline.is_logged(on_day + days, on_day + days + 1), found, np.nan)

    @property
    def attribute_histories(self) -> dict[str, pd.DataFrame]:
        """The rows of `attributes`, for each attribute apart."""
        return self._attributes

    def attributes_on(self, day: int) -> pd.DataFrame:
        """A row for each player, with each attribute as it was at the end of their day N.

        For one who had yet to play by then, it is as at the end of their first day of play.
        """
        if day not in self._attributes_by_day:
            last_days = np.maximum(self.timeline.day_0 + day, self.timeline.first_played)
            self._attributes_by_day[day] = attributes.latest(
                self._rows, self._attributes, last_days
            )
        return self._attributes_by_day[day].copy()

    @cached_property
    def session_kinds(self) -> dict[Kind, int]:
        return self._rows.query(session_tables.kinds)

    @property
    def is_measured(self) -> bool:
        """Whether any row gives a session's length."""
        return bool(self.session_kinds.keys() & {Kind.TIMED, Kind.DATED})

    @property
    def has_sessions(self) -> bool:
        return self.is_measured or self._options.session_gap_minutes is not None

    @cached_property
    def has_times(self) -> bool:
        """False if the log has dates alone, and so no order within a day."""
        return self._rows.query(clock_times.plainly_has_times) or clock_times.has_times(self._days)

    @cached_property
    def has_progress(self) -> bool:
        days = self._days
        return "progress" in days and bool(days["progress"].notna().any())

    @cached_property
    def session_totals(self) -> session_tables.Totals:
        return self._rows.query(session_tables.totals, self._gap, self.is_measured)

    def counts_between(self, start: pd.Timestamp, end: pd.Timestamp) -> sparse.csr_matrix:
        """The counts of all `player_ids` by all `event_names`, up to before `end`."""
        return self._rows.query(event_tables.counts_between, start, end)

    def counts_within(self, days: int, *, players: np.ndarray) -> sparse.csr_array:
        """The same, in the first so many days of the players at these positions. Others have 0."""
        ends = np.full(len(self.player_ids), np.iinfo(np.int32).min)
        ends[players] = self.timeline.day_0[players] + days
        return event_tables.counts_until(self._rows, ends)

    def event_days(
        self, first: int, events: Sequence[str] | None = None
    ) -> Iterator[tuple[np.ndarray, ...]]:
        """Batches of player, day and event, as numbers: who did what on each day from `first`.

        They are in order of player.
        """
        return event_tables.event_days(self._rows, first, events)

    def first_times(self, events: Sequence[str]) -> pd.DataFrame:
        """player, event (a position), first_seen: when each first did each of these, in order."""
        return self._rows.query(event_tables.first_times, list(events))

    def check_events(self, option: str, names: Sequence[str]) -> None:
        if wrong := [name for name in names if name not in self.event_names]:
            like = nearest(wrong[0], self.event_names)
            raise InputError(
                f"{option} has {wrong[0]!r}, which the log lacks. Did you mean {like!r}?"
            )

    def step_times(self, steps: Sequence[str]) -> pd.DataFrame:
        return self._rows.query(event_tables.step_times, list(steps))

    @cached_property
    def session_marks(self) -> SessionMarks:
        return self._rows.query(find_marks, self._gap)

    @cached_property
    def session_ends(self) -> SessionEnds:
        return self._rows.query(find_ends, self._gap, self.is_measured)

    def with_hours(self, table: pd.DataFrame, calendar: Calendar) -> pd.DataFrame:
        """Add the recorded hours, if the log has any, to a table by player and period."""
        if not self.is_measured:
            return table
        hours = self._rows.query(session_tables.hours_within, calendar)
        return table.merge(hours, how="left", on=["player", "period"]).fillna({"hours": 0.0})

    @cached_property
    def daily(self) -> pd.DataFrame:
        """A part of what `activity` would be by days. No day owes anything to a later one."""
        table = self._days
        table = table.assign(
            player=as_players(self._rows, table["player"]), period=as_days(table["day"])
        )
        table = table.reindex(columns=["player", "period", "last_seen", "events", "progress"])
        return self.with_hours(table, Calendar(1, pd.Timestamp(0)))

    def until(self, day: pd.Timestamp) -> Self:
        """The log as it would be if it ended with this day, but for its account."""
        if self._rows.census.span[1] < day + DAY:
            return self
        if self._whole and day not in self._earlier:
            self._earlier[day] = self._whole.until(day).of_players(self.player_ids)
        if day not in self._earlier:
            rows = keep_rows(self._rows.clean, self._rows.selection._replace(end=day + DAY))
            self._earlier[day] = replace(self, _rows=rows)
        return self._earlier[day]

    def _values_of_all(self) -> dict[str, object]:
        """The attributes in which all its players began with the same value."""
        firsts = {
            name: pd.Series(attributes.first_values(own)) for name, own in self._attributes.items()
        }
        return {name: own.iloc[0] for name, own in firsts.items() if own.nunique(dropna=False) == 1}

    @cached_property
    def _calendar(self) -> Calendar:
        return calendar_of(self._options.period, self._rows.start, lambda: self.covered.first)

    @property
    def _gap(self) -> int:
        """The pause that ends a session, in microseconds."""
        return max(round(60e6 * (self._options.session_gap_minutes or USUAL_GAP_MINUTES)), 1)

    def _held_if_small(self, name: str, find: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        """A large table is not held in memory, if it can be had again from the cache."""
        if name in self._held:
            return self._held[name]
        table, clean = find(), self._rows.clean
        room = HELD_SHARE * in_bytes(clean.memory_limit)
        if clean.store.folder is None or table.memory_usage().sum() <= room:
            self._held[name] = table
        return table

    @property
    def _days(self) -> pd.DataFrame:
        return self._held_if_small("days seen", lambda: self._rows.query(event_tables.days))

    @cached_property
    def _attributes(self) -> dict[str, pd.DataFrame]:
        histories = self._rows.query(attributes.histories, "attributes")
        return {name: history for name, history in histories.items() if len(history)}

    @property
    def _levels_seen(self) -> pd.DataFrame:
        return self._held_if_small(
            "levels seen", lambda: self._rows.query(level_tables.levels_seen, self.attempt_ends())
        )

    @cached_property
    def _installs(self) -> pd.DataFrame:
        return self._rows.query(newcomers.installs)
