"""The names by which columns are found when nobody names them."""

PLAYER_IDS = (
    "player_id player user_id user pid uid steam_id account_id customer_id distinct_id "
    "user_pseudo_id device_id"
)
_PLAYER = f"{PLAYER_IDS} player_name user_name"
_GAME = "game game_id app_id game_name game_title title app item_id item name"
DURATIONS = [
    name
    for unit in ("hours", "hrs", "minutes", "mins", "seconds", "secs")
    for name in (unit, f"{unit}_played", f"total_{unit}")
] + [
    f"{stem}_{unit}"
    for stem in ("playtime", "total_playtime", "time_played", "duration", "time")
    for unit in ("hours", "hrs", "h", "minutes", "mins", "min", "seconds", "secs", "s", "ms", "")
]
# In order of preference.
USUAL_NAMES = {
    "events": {
        "player": _PLAYER,
        "time": "timestamp event_timestamp event_time datetime time ts session_start start_time "
        "started_at occurred_at created_at timestamp_utc time_utc timestamp_ms event_date date day "
        "event_client_ts client_ts",
        "event": "event event_name event_type action activity name",
        "count": "count event_count n_events",
        "progress": "progress game_week player_level level",
        "installed": "installed installed_at install_time install_timestamp install_ts "
        "install_date user_first_touch_timestamp player_start_date user_creation_time "
        "first_open_time signup_date signup_time signed_up_at registration_date registered_at",
        "revenue": "revenue_usd event_value_in_usd revenue event_properties.$revenue",
        "transaction": "transaction_id order_id purchase_id",
    },
    "playtime": {
        "player": _PLAYER,
        "game": _GAME,
        "name": "game_name game_title title",
        "playtime": " ".join(["playtime_forever", *DURATIONS]),
        "count": "players n_players player_count count",
        "censored": "censored still_playing playtime_2weeks",
    },
    "players": {
        "player": _PLAYER + " id",
        "group": "group arm variant test_group ab_group treatment version",
    },
    "catalogue": {
        "game": _GAME.replace(" game_name", " id game_name"),
        "name": "name game_name game_title app_name title",
        "kind": "kind type",
        "genres": "genres genre",
        "tags": "tags",
        "price": "price",
        "release_year": "release_year year release_date released",
    },
}
# The last names count only where a row is a session.
_IN_UNITS = ["", "_seconds", "_secs", "_s", "_minutes", "_mins", "_min", "_hours", "_ms"]
LENGTH_NAMES = {
    "session_end": (["session_end", "session_end_time"], ["end_time", "ended_at", "end"]),
    "duration": (
        [f"session{stem}{unit}" for stem in ("_duration", "_length") for unit in _IN_UNITS],
        [f"duration{unit}" for unit in _IN_UNITS] + ["hours", "minutes", "seconds"],
    ),
}
CURRENCY_NAMES = ["currency", "currency_code"]
# A table with no revenue may have both of these.
PRICE_NAMES = {"price": "price_usd unit_price price", "quantity": "quantity qty"}
# Of each kind, the first that a table has is an attribute.
ATTRIBUTE_NAMES = [
    "platform os os_name operating_system device_platform device_os",
    "country country_code user_country geo_country",
    "app_version game_version client_version build_version version_name version build",
    "install_source media_source acquisition_source acquisition_channel utm_source "
    "traffic_source source",
]
