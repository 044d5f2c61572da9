"""Large simulated inputs, written by DuckDB. Random numbers are hashes of the row's number."""

from pathlib import Path

import duckdb

GAMES = 3_007
ROWS_PER_PLAYER = 100 / 6
EVENT_TYPES = 6_408
EVENTS_PER_PLAYER = 500
_FORMATS = {".parquet": "parquet", ".csv": "csv", ".jsonl": "json"}


def playtimes(rows: int) -> str:
    """Whole minutes from a Weibull for each game, with a long tail of games and a fifth unplayed.

    There are 6 players for each 100 rows, in no order. A few own a game twice.
    """
    return f"""
        SELECT 76561197960265728 + i % {round(rows / ROWS_PER_PLAYER)} AS steamid, appid,
            if(u(i, 2) < 0.2, 0, ceil(60 * exp(4 * u(appid, 3) - 0.5)
                * (-ln(u(i, 4))) ** (1 / (0.45 + 0.8 * u(appid, 5)))))::INT AS playtime_forever
        FROM (SELECT i, 10 * ceil({GAMES} * u(i, 1) ** 2)::INT AS appid FROM range({rows}) t(i))
    """


def events(rows: int) -> str:
    """Three months of events in order of time, from players of very unequal activity.

    Each player is about for a month or more. Event types follow Zipf's law, and a level rises
    with the time since the player came.
    """
    players = max(rows // EVENTS_PER_PLAYER, 100)
    return f"""
        SELECT 'player-' || hex(hash(who)) AS player_id,
            TIMESTAMP '2021-04-01' + to_seconds(floor(now * 91 * 86400)) AS timestamp,
            'event_' || floor({EVENT_TYPES + 1} ** (u(i, 3) ** 2))::INT AS event,
            (1 + 4 * (3 * now - turn / 2 + 1) * u(who, 4))::INT AS level
        FROM (
            SELECT i, i / {rows} AS now, floor(6 * now + 3 * u(i, 1))::INT AS turn,
                (turn * {players // 12} + floor({players // 3} * u(i, 2) ** 2))::BIGINT AS who
            FROM range({rows}) t(i)
        )
    """


def scattered_events(rows: int) -> str:
    """Three months of events in no order: 500 a player, of 500 types by Zipf's law."""
    players = max(rows // EVENTS_PER_PLAYER, 100)
    return f"""
        SELECT 'player-' || floor({players} * u(i, 1))::INT AS player_id,
            TIMESTAMP '2021-04-01' + to_seconds(floor(u(i, 2) * 91 * 86400)) AS timestamp,
            'event_' || floor(501 ** u(i, 3))::INT AS event, (50 * u(i, 4))::INT AS level
        FROM range({rows}) t(i)
    """


def studio_events(rows: int) -> str:
    """Ninety days of a running game in order of time: 12 players for each 1,000 events, 500 types.

    Players arrive throughout, and stay for a Weibull time. Keener ones stay longer, and have more
    sessions, which are of eight events.
    """
    return f"""
        SELECT 'player-' || hex(hash(who)) AS player_id,
            TIMESTAMP '2021-04-01' + to_seconds(
                86400 * floor(first + least(stay, 90 - first) * u(visit, 2) ** 1.5)
                + floor(84000 * u(visit, 3) + 1500 * u(i, 4))) AS timestamp,
            'event_' || floor(501 ** u(i, 5))::INT AS event,
            (1 + least(stay, 90 - first) * u(visit, 2) ** 1.5)::INT AS level
        FROM (
            SELECT *, greatest(0, 110 * u(who, 6) - 20) AS first,
                8 * (-ln((who + 0.5) / {rows * 0.012}) - ln(u(who, 7))) ** 1.3 AS stay
            FROM (
                SELECT i, i // 8 AS visit, floor({rows * 0.012} * u(i // 8, 1) ** 2)::BIGINT AS who
                FROM range({rows}) t(i))
        )
        ORDER BY timestamp
    """


def write(query: str, path: Path) -> Path:
    with duckdb.connect(config={"memory_limit": "6GB"}) as db:
        db.execute(
            "CREATE MACRO u(i, stream) AS (hash(hash(i) // 16 + stream) // 4096 + 0.5) / 2 ** 52"
        )
        db.sql("SET enable_progress_bar = false")
        db.execute(f"COPY ({query}) TO ? (FORMAT {_FORMATS[path.suffix]})", [str(path)])
    return path
