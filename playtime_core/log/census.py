"""One pass over the clean rows: which of them are kept, who is who, and who played on which day."""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self, TypeVar

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from playtime_core import cache
from playtime_core.log.amounts import fits, from_the_store
from playtime_core.log.coverage import FAR_DAYS, main_span
from playtime_core.log.handovers import Handovers, find_handovers, may_have_handovers
from playtime_core.log.identities import all_ids_of, join_names, named_players
from playtime_core.log.periods import DAY_MICROS
from playtime_core.log.sample import of_a_stretch, of_some_players
from playtime_core.log.server_events import (
    FEWEST_DAYS,
    ServerEvents,
    find_server_events,
    may_have_server_events,
)
from playtime_core.reading.account import Check, Entry, Note, Reason
from playtime_core.reading.events.clean_rows import CleanRows
from playtime_core.reading.events.event_rows import POSSIBLE, column_of
from playtime_core.reading.layouts import fields_of
from playtime_core.reading.progress_bars import watching
from playtime_core.reading.scanning import tallied
from playtime_core.reading.sql import literal, text_list
from playtime_core.reading.vendors import NOT_PLAY

CACHED_BYTES_PER_ROW = 50  # A log's tables must not push each other out of the cache.
DAY = f"(epoch_us(time) // {DAY_MICROS})::INT"
_TOTALS = "SELECT sum(n_rows), min(first), max(last) FROM tally"
MOST_BLOCKS_AS_COLUMNS = 3
Result = TypeVar("Result")


class Census(NamedTuple):
    """Which rows are kept, and whose they are.

    visits: a row for each `player` (a position in `players`) and `day` (from 1970), in no order.
    span: the times of the first kept row and the last.
    codes: that position for each id as it is written.
    condition: SQL that keeps the rows of play.
    with_idle_rows: SQL that also keeps those that are logged with nobody playing.
    seen_before: the positions of the players who have rows before their first kept day.
    server_events, handovers: what the times of the rows show of events and of ids.
    """

    visits: pd.DataFrame
    span: tuple[pd.Timestamp, pd.Timestamp]
    players: pd.Index
    events: pd.Index
    codes: pa.Table
    condition: str
    with_idle_rows: str
    kept: int
    seen_before: np.ndarray
    entries: list[Entry]
    server_events: ServerEvents
    handovers: Handovers


class Selection(NamedTuple):
    """The options that choose among the clean rows: those from `start` to before `end`.

    `amounts` has the kinds of money that the user gave, by patterns of events.
    """

    start: pd.Timestamp | None
    end: pd.Timestamp | None
    excluded_players: Sequence[str]
    amounts: Mapping[str, str]
    play_events: Sequence[str]


@dataclass(frozen=True)
class KeptRows:
    clean: CleanRows
    selection: Selection
    census: Census
    chosen: str = ""  # A checksum of its players, if they are only some of the selection's.
    _made: dict[Callable, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def start(self) -> pd.Timestamp | None:
        return self.selection.start

    @property
    def end(self) -> pd.Timestamp | None:
        return self.selection.end

    def query(self, make: Callable[..., Result], *options: object) -> Result:
        """What `make` gives for these rows and options, from the cache if there is one."""
        return self.keep((make.__module__, make.__name__, options), lambda: make(self, *options))

    def query_once(self, make: Callable[[Self], Result]) -> Result:
        """The same, but it also stays with these rows."""
        if make not in self._made:
            self._made[make] = self.query(make)
        return self._made[make]

    def keep(self, what: object, compute: Callable[[], Result]) -> Result:
        """What `compute` gives, which depends only on these rows and on `what`."""
        return self.clean.store.keep((what, self.selection, self.chosen), compute)

    def of_players(self, is_kept: np.ndarray) -> Self:
        """The rows of the marked players, who are numbered afresh."""
        census, numbers = self.census, (np.cumsum(is_kept) - 1).astype(np.int32)
        visits = census.visits[is_kept[census.visits["player"]]].reset_index(drop=True)
        codes = census.codes.filter(is_kept[census.codes["player_code"].to_numpy()])
        some = census._replace(
            visits=visits.assign(player=numbers[visits["player"]]),
            players=census.players[is_kept],
            codes=pa.table(
                {"player": codes["player"], "player_code": numbers[codes["player_code"].to_numpy()]}
            ),
            seen_before=numbers[census.seen_before[is_kept[census.seen_before]]],
        )
        checksum = hashlib.sha256(self.chosen.encode() + is_kept.tobytes()).hexdigest()
        return replace(self, census=some, chosen=checksum)

    @contextmanager
    def connect(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """A connection with the kept `rows`, which have a `player_code`, a `day` and a `weight`.

        `counted` has those rows and their counters, each with an `event_code` and a count `n`.
        """
        census = self.census
        with self.clean.connect() as db:
            db.register("player_codes", census.codes)
            numbers = np.arange(len(census.events), dtype=np.int32)
            db.register("event_codes", pa.table({"event": census.events, "event_code": numbers}))
            own = f"SELECT player_code, time, event, {_own_count(self.clean)} AS n FROM rows"
            counters = "".join(
                f" UNION ALL SELECT player_code, time, {literal(name)}, {n} FROM rows WHERE {n} > 0"
                for name, n in _counters(self.clean).items()
            )
            db.execute(f"""
                CREATE TEMP VIEW rows AS SELECT *, {DAY} AS day, {_weight(self.clean)} AS weight
                FROM (FROM parsed WHERE {census.condition}) JOIN player_codes USING (player);
                CREATE TEMP VIEW counted AS
                FROM ({own}{counters}) JOIN event_codes USING (event)""")
            yield db


def keep_rows(clean: CleanRows, selection: Selection) -> KeptRows:
    def count() -> Census:
        with clean.connect() as db, watching(db, f"Counting {clean.parsed.name}"):
            return _take_census(db, clean, selection)

    census = clean.store.keep(("census", selection), count)
    cache.make_room(CACHED_BYTES_PER_ROW * census.kept)
    return KeptRows(clean, selection, census)


def _take_census(db: duckdb.DuckDBPyConnection, clean: CleanRows, selection: Selection) -> Census:
    db.execute("""
        CREATE TABLE by_event AS
        SELECT event, count(*) AS n_rows FROM parsed WHERE event NOT NULL GROUP BY 1""")
    events = _texts(db, "SELECT event FROM by_event")
    checks, notes = _chosen_checks(db, clean, selection)
    checks += _idle_checks(clean, events, selection)
    condition = _tally(db, checks)
    n_kept, first, last = db.execute(_TOTALS).fetchall()[0]
    if n_kept and (last - first).days > FAR_DAYS and (stray := _stray_check(db, condition)):
        checks.append(stray)
        condition = _tally(db, checks)
        n_kept, first, last = db.execute(_TOTALS).fetchall()[0]
    sample, server_events = None, ServerEvents()
    if n_kept and (sample := _sample_if_in_doubt(db, clean, condition)) is not None:
        server_events = find_server_events(sample, selection.play_events)
    if server_events.shown:
        is_servers = f"reason IS NULL AND event IN ({text_list(server_events.shown)})"
        checks.append((Reason.NOT_PLAY, is_servers, "event"))
        condition = _tally(db, checks)
        n_kept, first, last = db.execute(_TOTALS).fetchall()[0]
        sample = of_some_players(db, condition, _progress(clean))
    (n_rows,) = db.execute("SELECT count(*) FROM parsed").fetchall()[0]
    entries = tallied(db, "judged") if n_rows > (n_kept or 0) else []
    condition = condition if entries else "true"  # Which spares every later query the checks.
    kept = f"FROM parsed WHERE {condition}"
    ids = named_players(clean, "SELECT DISTINCT player FROM tally", kept)
    db.execute(f"CREATE TABLE names AS {ids}")
    handovers = Handovers()
    if sample is not None and may_have_handovers(sample):
        handovers = _join_handovers(db, clean, kept)
    db.execute("""
        CREATE TABLE player_codes AS
        SELECT *, (dense_rank() OVER (ORDER BY name) - 1)::INT AS player_code FROM names""")
    return Census(
        visits=_visits(db),
        span=(pd.Timestamp(first), pd.Timestamp(last)),
        players=_texts(db, "SELECT DISTINCT name FROM player_codes"),
        events=_events(db, clean, kept) if entries or _counters(clean) else events,
        codes=db.sql("SELECT player, player_code FROM player_codes").to_arrow_table(),
        condition=condition,
        with_idle_rows=_passing([check for check in checks if check[0] is not Reason.NOT_PLAY]),
        kept=n_kept or 0,
        seen_before=_seen_before(db, entries),
        entries=entries + notes,
        server_events=server_events,
        handovers=handovers,
    )


def _sample_if_in_doubt(
    db: duckdb.DuckDBPyConnection, clean: CleanRows, kept: str
) -> pd.DataFrame | None:
    """Some players' rows, unless a cheaper look rules out a server's events and handovers."""
    rows_by_event = db.table("by_event").df().set_index("event")["n_rows"]
    rows_by_event = rows_by_event.drop(NOT_PLAY, errors="ignore")
    (players,) = db.execute("SELECT count(DISTINCT player) FROM tally").fetchall()[0]
    if len(rows_by_event) < 2 or rows_by_event.sum() < FEWEST_DAYS:
        return None
    stretch = of_a_stretch(db, kept, _progress(clean))
    if (
        stretch is None
        or may_have_server_events(stretch, rows_by_event, players)
        or may_have_handovers(stretch)
    ):
        return of_some_players(db, kept, _progress(clean))
    return None


def _progress(clean: CleanRows) -> str:
    return "progress::DOUBLE" if clean.has("progress") else "NULL::DOUBLE"


def _join_handovers(db: duckdb.DuckDBPyConnection, clean: CleanRows, kept: str) -> Handovers:
    fields = fields_of(clean.parsed.layouts, "attributes")
    pairs, handovers = find_handovers(
        db,
        f"FROM ({kept}) JOIN names USING (player)",
        [column_of("attributes", field) for field in fields],
        _progress(clean),
    )
    if len(pairs):
        join_names(db, pairs)
    return handovers


def _chosen_checks(
    db: duckdb.DuckDBPyConnection, clean: CleanRows, selection: Selection
) -> tuple[list[Check], list[Entry]]:
    """Those that the user asked for, and a note of any excluded players whom the log lacks."""
    checks: list[Check] = []
    notes: list[Entry] = []
    if selection.excluded_players:
        ids, lacking = all_ids_of(db, clean, selection.excluded_players)
        if ids:
            is_theirs = f"coalesce(player::VARCHAR IN ({text_list(ids)}), false)"
            checks.append((Reason.EXCLUDED_PLAYER, is_theirs, "NULL"))
        if lacking:
            notes.append((Note.UNMATCHED, 0, [f"{lacking:,} of the ids in exclude_players"]))
    if start := selection.start:
        checks.append((Reason.BEFORE_START, f"time < '{start}' AND time {POSSIBLE}", "time::DATE"))
    if end := selection.end:
        checks.append((Reason.AFTER_END, f"time >= '{end}' AND time {POSSIBLE}", "time::DATE"))
    return checks, notes


def _idle_checks(clean: CleanRows, events: pd.Index, selection: Selection) -> list[Check]:
    """Find the rows that are logged with nobody playing. A purchase of less than 0 is a refund."""
    conditions = []
    idle = [*events.intersection(NOT_PLAY), *from_the_store(events, selection.amounts)]
    idle = [name for name in idle if not any(fits(name, play) for play in selection.play_events)]
    if idle:
        conditions.append(f"event IN ({text_list(idle)})")
    purchases = [event for event in events if re.search("(?i)purchase|payment", event)]
    if purchases and clean.has("revenue"):
        conditions.append(f"coalesce(revenue < 0, false) AND event IN ({text_list(purchases)})")
    return [(Reason.NOT_PLAY, f"reason IS NULL AND {found}", "event") for found in conditions]


def _seen_before(db: duckdb.DuckDBPyConnection, entries: Sequence[Entry]) -> np.ndarray:
    """The players with a row before `start`, or with an earlier day that `only` left out."""
    if not any(why in (Reason.BEFORE_START, Reason.FILTERED) for why, _, _ in entries):
        return np.empty(0, int)
    return db.execute(f"""
        SELECT DISTINCT player_code FROM judged JOIN player_codes USING (player) JOIN (
            SELECT player_code, min(first)::DATE AS first_day
            FROM tally JOIN player_codes USING (player) GROUP BY 1
        ) USING (player_code)
        WHERE reason IN ({Reason.BEFORE_START.code}, {Reason.FILTERED.code})
            AND (reason = {Reason.BEFORE_START.code} OR time {POSSIBLE} AND time < first_day)
        """).fetchnumpy()["player_code"]


def _passing(checks: Sequence[Check]) -> str:
    return " AND ".join(["reason IS NULL", *(f"NOT ({fails})" for _, fails, _ in checks)])


def _tally(db: duckdb.DuckDBPyConnection, checks: Sequence[Check]) -> str:
    """Fill `tally` from the kept rows, and give the condition that a row is kept.

    A block holds 64 days of a player as bits, which takes a third of the time of a group a day.
    A short log's blocks are columns at first, since DuckDB groups fastest by a single key.
    """
    reason, example = "reason", "example"
    for why, condition, shown in checks[::-1]:
        reason = f"if({condition}, {why.code}, {reason})"
        example = f"if({condition}, {shown}::VARCHAR, {example})"
    db.execute(f"""
        CREATE OR REPLACE VIEW judged AS
        SELECT {reason} AS reason, {example} AS example, 1 AS n_rows, player, time FROM parsed""")
    rows = f"""
        SELECT player, time, {DAY} >> 6 AS block, 1::UBIGINT << ({DAY} & 63)::UBIGINT AS bit
        FROM judged WHERE reason IS NULL"""
    sums = "count(*) AS n_rows, min(time) AS first, max(time) AS last"
    blocks = _blocks(db)
    if 0 < len(blocks) <= MOST_BLOCKS_AS_COLUMNS:
        days = ", ".join(f"bit_or(if(block = {block}, bit, 0::UBIGINT))" for block in blocks)
        lists = f"{list(blocks)} AS blocks, [{days}] AS days, {sums} FROM ({rows}) GROUP BY player"
    else:
        lists = f"[block] AS blocks, [bit_or(bit)] AS days, {sums} FROM ({rows}) GROUP BY 1, block"
    db.execute(f"CREATE OR REPLACE TABLE tally AS SELECT player, {lists}")
    return _passing(checks)


def _blocks(db: duckdb.DuckDBPyConnection) -> range:
    """Those from the first row's to the last's, be they kept or not."""
    span = "SELECT epoch_us(min(time)), epoch_us(max(time)) FROM parsed"
    first, last = db.execute(span).fetchall()[0]
    if first is None or last is None:
        return range(0)
    return range(first // DAY_MICROS >> 6, (last // DAY_MICROS >> 6) + 1)


def _stray_check(db: duckdb.DuckDBPyConnection, kept: str) -> Check | None:
    by_day = f"SELECT {DAY}, count(*) FROM parsed WHERE {kept} GROUP BY 1 ORDER BY 1"
    days, rows = db.execute(by_day).fetchnumpy().values()
    first, last = main_span(days, rows)
    beyond = f"reason IS NULL AND {DAY} NOT BETWEEN {first} AND {last}"
    return (Reason.STRAY_TIME, beyond, "time::DATE") if last - first < np.ptp(days) else None


def _counters(clean: CleanRows) -> dict[str, str]:
    return {one.name: f"n{i}" for i, one in enumerate(clean.parsed.layouts[0].all("counters"))}


def _own_count(clean: CleanRows) -> str:
    return "coalesce(n, 1)" if clean.has("n") else "1"


def _weight(clean: CleanRows) -> str:
    """The number of events that a row stands for."""
    return " + ".join([_own_count(clean), *(f"{n}::BIGINT" for n in _counters(clean).values())])


def _visits(db: duckdb.DuckDBPyConnection) -> pd.DataFrame:
    player, block, days = (
        db.execute("""
        SELECT player_code, block, bit_or(bits) FROM player_codes JOIN (
            SELECT player, unnest(blocks) AS block, unnest(days) AS bits FROM tally
        ) USING (player) WHERE bits > 0 GROUP BY ALL""")
        .fetchnumpy()
        .values()
    )
    bits = np.unpackbits(np.asarray(days, "<u8").view(np.uint8), bitorder="little")
    day, each = (np.flatnonzero(bits.view(bool)) & 63).astype(np.int32), np.bitwise_count(days)
    visits = {"player": player.repeat(each), "day": day + (block << 6).repeat(each)}
    return pd.DataFrame(visits, copy=False)


def _events(db: duckdb.DuckDBPyConnection, clean: CleanRows, kept: str) -> pd.Index:
    counters = "".join(
        f" UNION (SELECT {literal(name)} {kept} AND {n} > 0 LIMIT 1)"
        for name, n in _counters(clean).items()
    )
    return _texts(db, f"SELECT DISTINCT event {kept}{counters}")


def _texts(db: duckdb.DuckDBPyConnection, query: str) -> pd.Index:
    column = db.sql(f"FROM ({query}) ORDER BY 1").to_arrow_table()[0]
    return pd.Index(column.to_pandas(), name=None).rename(None)
