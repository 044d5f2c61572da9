"""Two events that log the same payments, as a game's own and its SDK's may.

Both functions work on the table `paid`, which has a row for each amount.
"""

from collections.abc import Mapping

import duckdb
import pandas as pd

from playtime_core.log.amounts import ADVERT, fits

MOST_SECONDS_APART = 30
LEAST_PAIRED_SHARE, FEWEST_PAIRS = 0.8, 5  # Of the rarer event's rows.
# Each row's `id` and `event`, with every `twin` event that has its player and amount close by.
# Joining on a slot of time keeps a player with very many payments from costing their square.
_PAIRS = f"""
    WITH slotted AS (
        SELECT rowid AS id, *, epoch(time)::BIGINT // {MOST_SECONDS_APART} AS slot
        FROM paid WHERE taken_as <> '{ADVERT}')
    SELECT DISTINCT own.id, own.event, other.event AS twin
    FROM slotted own JOIN (
        SELECT * REPLACE (unnest([slot - 1, slot, slot + 1]) AS slot) FROM slotted
    ) other USING (player, amount, slot)
    WHERE own.event <> other.event AND abs(epoch(own.time - other.time)) <= {MOST_SECONDS_APART}"""


def find_twins(
    db: duckdb.DuckDBPyConnection, kinds: pd.DataFrame, told: Mapping[str, str]
) -> pd.DataFrame:
    """Each `event` that nearly always comes with a `twin`, which has at least as many rows.

    Two events are never twins if the user has `told` the kind of both.
    """
    if (kinds["kind"] != ADVERT).sum() < 2:
        return pd.DataFrame(columns=["event", "twin"])
    found = db.execute(f"""
        WITH sizes AS (SELECT event, count(*) AS n FROM paid GROUP BY 1)
        SELECT event::VARCHAR AS event, twin::VARCHAR AS twin
        FROM (SELECT event, twin, count(*) AS paired FROM ({_PAIRS}) GROUP BY ALL)
            JOIN sizes USING (event)
            JOIN (SELECT event AS twin, n AS twin_n FROM sizes) USING (twin)
        WHERE (n, event) < (twin_n, twin)
            AND paired >= greatest({LEAST_PAIRED_SHARE} * n, {FEWEST_PAIRS})
        ORDER BY ALL""").df()
    named = [event for event in kinds["event"] if any(fits(event, pattern) for pattern in told)]
    return found[~found.isin(named).all(axis="columns")]


def drop_twins(db: duckdb.DuckDBPyConnection, twins: pd.DataFrame) -> pd.DataFrame:
    """Delete the rows that a twin logs too, and give their number by `event` and `twin`."""
    if twins.empty:
        return twins.assign(rows=0)
    db.register("twins", twins)
    db.execute(f"""
        CREATE TABLE repeated AS
        SELECT id, event, min(twin) AS twin FROM ({_PAIRS}) JOIN twins USING (event, twin)
        GROUP BY ALL;
        DELETE FROM paid WHERE rowid IN (SELECT id FROM repeated)""")
    counts = "SELECT event, twin, count(*) AS rows FROM repeated GROUP BY ALL ORDER BY ALL"
    return db.execute(counts).df()
