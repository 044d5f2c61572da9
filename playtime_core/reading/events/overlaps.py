"""Exports that overlap in time, and so hold some events twice."""

from collections.abc import Sequence

import duckdb

from playtime_core.reading.account import FEW_ROWS, Reason
from playtime_core.reading.values import plain_id

SAMPLE_ROWS = 1_000_000
NEARLY_ALL = 0.9


def _same(columns: Sequence[str]) -> str:
    """What two rows of one event agree in."""
    others = [one for one in ("n", "length", "revenue") if one in columns]
    return ", ".join([plain_id("player::VARCHAR"), "time", "event", *others])


def files_overlap(db: duckdb.DuckDBPyConnection, columns: Sequence[str]) -> bool:
    """Whether the rows that recur in another file mostly fill days of theirs.

    In the shards of one export, rows that happen to be equal are scattered among those that are
    not. A large log is judged by a sample of its moments and events.
    """
    every = db.execute("SELECT count(*) FROM parsed").fetchall()[0][0] // SAMPLE_ROWS + 1
    filling, recurring = db.execute(f"""
        WITH counted AS (
            SELECT hash({_same(columns)}) AS row, origin, time::DATE AS day, count(*) AS times
            FROM parsed WHERE hash(time, event) % {every} = 0 AND reason IS NULL GROUP BY ALL
        ), compared AS (
            SELECT *, count(*) OVER (PARTITION BY row, times) > 1 AS recurs FROM counted
        )
        SELECT count(DISTINCT row) FILTER (share >= {NEARLY_ALL}), count(DISTINCT row)
        FROM (SELECT *, avg(recurs::INT) OVER (PARTITION BY origin, day) AS share FROM compared)
        WHERE recurs""").fetchall()[0]
    return filling > max(FEW_ROWS, recurring / 2)


def without_overlap(columns: Sequence[str]) -> str:
    """The rows, of which equal ones are kept as often as any one file has them."""
    same, name = f"PARTITION BY reason, {_same(columns)}", "parse_filename(origin)"
    return f"""
        SELECT * EXCLUDE (number, repeats) REPLACE (
            if(repeats, {Reason.OVERLAP.code}, reason)::UTINYINT AS reason,
            if(repeats, {name}, example) AS example
        ) FROM (
            SELECT *, reason IS NULL AND row_number() OVER ({same}, number ORDER BY {name}) > 1
                AS repeats
            FROM (SELECT *, row_number() OVER ({same}, origin) AS number FROM parsed)
        )"""
