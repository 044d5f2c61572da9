"""One pass over the clean rows: which of them are kept, who is who, and who played on which day."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from playtime_core.log.coverage import FAR_DAYS, main_span
from playtime_core.log.periods import DAY_MICROS
from playtime_core.reading.account import Check, Entry, Reason
from playtime_core.reading.events.clean_rows import CleanRows
from playtime_core.reading.events.event_rows import POSSIBLE
from playtime_core.reading.progress_bars import watching
from playtime_core.reading.row_checks import is_placeholder
from playtime_core.reading.scanning import tallied
from playtime_core.reading.sql import literal, text_list
from playtime_core.reading.values import plain_id
from playtime_core.reading.vendors.presets import NOT_PLAY

DAY = f"(epoch_us(time) // {DAY_MICROS})::INT"
_TOTALS = "SELECT sum(n_rows), min(first), max(last) FROM tally WHERE reason IS NULL"
Result = TypeVar("Result")
MOST_IDS = 20  # An account with more is a word for "nobody".


class Census(NamedTuple):
    """`visits` has a row for each `player` (a position in `players`) and `day` (from 1970),
    in no order. `span` is from the first kept row to the last.

    `codes` gives that position for each id as it is written. `condition` keeps the rows.
    `seen_before` has the positions of the players who also have rows before `start`.
    """

    visits: pd.DataFrame
    span: tuple[pd.Timestamp, pd.Timestamp]
    players: pd.Index
    events: pd.Index
    codes: pa.Table
    condition: str
    kept: int
    seen_before: np.ndarray
    entries: list[Entry]


@dataclass(frozen=True)
class KeptRows:
    """The clean rows from `start` to before `end`."""

    clean: CleanRows
    start: pd.Timestamp | None
    end: pd.Timestamp | None
    census: Census

    def query(self, make: Callable[..., Result], *options: object) -> Result:
        """What `make` gives for these rows and options, from the cache if there is one."""
        what = make.__module__, make.__name__, self.start, self.end, options
        return self.clean.store.keep(what, lambda: make(self, *options))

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


def keep_rows(clean: CleanRows, start: pd.Timestamp | None, end: pd.Timestamp | None) -> KeptRows:
    def count() -> Census:
        with clean.connect() as db, watching(db, f"Counting {clean.parsed.name}"):
            return _take_census(db, clean, start, end)

    return KeptRows(clean, start, end, clean.store.keep(("census", start, end), count))


def _take_census(
    db: duckdb.DuckDBPyConnection,
    clean: CleanRows,
    start: pd.Timestamp | None,
    end: pd.Timestamp | None,
) -> Census:
    events = _texts(db, "SELECT DISTINCT event FROM parsed WHERE event NOT NULL")
    checks: list[Check] = []
    if start:
        checks.append((Reason.BEFORE_START, f"time < '{start}' AND time {POSSIBLE}", "time::DATE"))
    if end:
        checks.append((Reason.AFTER_END, f"time >= '{end}' AND time {POSSIBLE}", "time::DATE"))
    if len(idle := events.intersection(NOT_PLAY)):
        checks.append(
            (Reason.NOT_PLAY, f"reason IS NULL AND event IN ({text_list(idle)})", "event")
        )
    condition = _tally(db, checks)
    n_kept, first, last = db.execute(_TOTALS).fetchall()[0]
    if n_kept and (last - first).days > FAR_DAYS and (stray := _stray_check(db, condition)):
        condition = _tally(db, [*checks, stray])
        n_kept, first, last = db.execute(_TOTALS).fetchall()[0]
    some_aside = db.execute("FROM tally WHERE reason NOT NULL LIMIT 1").fetchall()
    entries = tallied(db, "judged") if some_aside else []
    condition = condition if entries else "true"  # Which spares every later query the checks.
    kept = f"FROM parsed WHERE {condition}"
    players = _number_players(db, kept if clean.has("account") else None)
    before = db.execute(f"""
        SELECT DISTINCT player_code FROM tally JOIN player_codes USING (player)
        WHERE reason = {Reason.BEFORE_START.code}""").fetchnumpy()["player_code"]
    return Census(
        _visits(db),
        (pd.Timestamp(first), pd.Timestamp(last)),
        players,
        _events(db, clean, kept) if entries or _counters(clean) else events,
        db.sql("SELECT player, player_code FROM player_codes").to_arrow_table(),
        condition,
        n_kept or 0,
        before,
        entries,
    )


def _tally(db: duckdb.DuckDBPyConnection, checks: Sequence[Check]) -> str:
    """Fill `tally`, and give the condition that a row is kept.

    A group holds 64 days of a player as bits, which takes a third of the time of a group a day.
    """
    reason, example = "reason", "example"
    for why, condition, shown in checks[::-1]:
        reason = f"if({condition}, {why.code}, {reason})"
        example = f"if({condition}, {shown}::VARCHAR, {example})"
    db.execute(f"""
        CREATE OR REPLACE VIEW judged AS
        SELECT {reason} AS reason, {example} AS example, 1 AS n_rows, player, time FROM parsed;
        CREATE OR REPLACE TABLE tally AS
        SELECT reason, player, {DAY} >> 6 AS block,
            bit_or(1::UBIGINT << ({DAY} & 63)::UBIGINT) AS days, count(*) AS n_rows,
            min(time) AS first, max(time) AS last
        FROM judged GROUP BY 1, 2, 3""")
    return " AND ".join(["reason IS NULL", *(f"NOT ({one})" for _, one, _ in checks)])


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


def _number_players(db: duckdb.DuckDBPyConnection, with_accounts: str | None) -> pd.Index:
    """Fill `player_codes`. The ids that one account has used count as the first of them."""
    ids = f"""
        SELECT player, {plain_id("player::VARCHAR")} AS name
        FROM (SELECT DISTINCT player FROM tally WHERE reason IS NULL)"""
    if with_accounts:
        ids = f"""
            SELECT player, if(account IS NULL OR count(*) OVER one > {MOST_IDS}, name,
                min(name) OVER one) AS name
            FROM ({ids}) LEFT JOIN (
                SELECT player, min(account) AS account
                FROM (SELECT DISTINCT player, account {with_accounts})
                WHERE NOT {is_placeholder("account")} GROUP BY player
            ) USING (player) WINDOW one AS (PARTITION BY account)"""
    db.execute(f"""
        CREATE TABLE player_codes AS
        SELECT *, (dense_rank() OVER (ORDER BY name) - 1)::INT AS player_code FROM ({ids})""")
    return _texts(db, "SELECT DISTINCT name FROM player_codes")


def _visits(db: duckdb.DuckDBPyConnection) -> pd.DataFrame:
    player, block, days = (
        db.execute("""
        SELECT player_code, block, bit_or(days) FROM tally JOIN player_codes USING (player)
        WHERE reason IS NULL GROUP BY ALL""")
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
