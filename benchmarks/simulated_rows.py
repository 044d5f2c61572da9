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


def with_platform(events: str) -> str:
    return f"SELECT *, if(u(player_id, 8) < 0.6, 'ANDROID', 'IOS') AS platform FROM ({events})"


def firebase_events(rows: int) -> str:
    """The studio's events, nested as BigQuery exports Firebase's.

    Each has four parameters. The two commonest events also name a level, and a rare one is a
    purchase.
    """
    parameters = [
        _parameter("firebase_event_origin", text="'app'"),
        _parameter("ga_session_id", number="epoch(timestamp::DATE)"),
        _parameter("ga_session_number", number="level"),
        _parameter("firebase_screen_class", text="'Screen' || hash(event) % 20"),
    ]
    level = _parameter("level_name", text="level::VARCHAR")
    return f"""
        SELECT strftime(timestamp, '%Y%m%d') AS event_date, epoch_us(timestamp) AS event_timestamp,
            CASE event WHEN 'event_1' THEN 'level_start' WHEN 'event_2' THEN 'level_end'
                WHEN 'event_99' THEN 'in_app_purchase' ELSE event END AS event_name,
            [{", ".join(parameters)}] || if(event_name LIKE 'level%', [{level}], [])
                AS event_params,
            if(event_name = 'in_app_purchase', 4.99, NULL)::DOUBLE AS event_value_in_usd,
            NULL::VARCHAR AS user_id, md5(player_id) AS user_pseudo_id,
            epoch_us(min(timestamp) OVER (PARTITION BY player_id)) AS user_first_touch_timestamp,
            {{category: 'mobile', mobile_model_name: 'model ' || hash(player_id) % 300}} AS device,
            {{country: 'country ' || floor(40 * u(player_id, 9) ** 2)::INT, city: 'city'}} AS geo,
            {{id: 'com.example.game', version: '1.' || month(timestamp)}} AS app_info, platform,
            {{transaction_id: if(event_name = 'in_app_purchase', receipt, NULL)}} AS ecommerce
        FROM (
            SELECT *, md5(player_id || timestamp) AS receipt
            FROM ({with_platform(studio_events(rows))}))
        ORDER BY timestamp
    """


def _parameter(key: str, *, text: str = "NULL", number: str = "NULL") -> str:
    slots = f"string_value: ({text})::VARCHAR, int_value: ({number})::BIGINT"
    slots += ", float_value: NULL::DOUBLE, double_value: NULL::DOUBLE"
    return f"{{key: '{key}', value: {{{slots}}}}}"


def write(query: str, path: Path) -> Path:
    with duckdb.connect(config={"memory_limit": "6GB"}) as db:
        db.execute(
            "CREATE MACRO u(i, stream) AS (hash(hash(i) // 16 + stream) // 4096 + 0.5) / 2 ** 52"
        )
        db.sql("SET enable_progress_bar = false")
        db.execute(f"COPY ({query}) TO ? (FORMAT {_FORMATS[path.suffix]})", [str(path)])
    return path
