"""PlayFab's events, and its older PlayStream records."""

from playtime_core.reading.vendors.preset import Amounts, Preset, Vendor

_AMOUNTS = Amounts({"player_realmoney_purchase": "purchase"}, in_cents=True)
_UNVERIFIED = [
    "PlayFab's docs give OrderTotal as a whole number, which we take for cents.",
    "Levels are not read, since they are mixed with all other statistics. Name yours in progress.",
]
_EVENTS = Preset(
    "EntityLineage_master_player_account Timestamp FullName_Name",
    {
        "player": "EntityLineage_master_player_account",
        "time": "Timestamp",
        "event": "FullName_Name",
        "entity": "EntityId",
        "entity_type": "EntityType",
        "older_event": "EventName",
        "revenue": "EventData.OrderTotal",
        "transaction": "EventData.OrderId",
    },
    amounts=_AMOUNTS,
    unverified=_UNVERIFIED,
    times_in_utc=True,
    has_playerless_rows=True,
)
_OLDER_RECORDS = Preset(
    "EntityId Timestamp EventName",
    {
        "player": "EntityId",
        "time": "Timestamp",
        "event": "EventName",
        "entity": "EntityId",
        "entity_type": "EntityType",
        "revenue": "OrderTotal",
        "transaction": "OrderId",
    },
    unless="player_id|player|user_id|user|account_id|device_id",
    amounts=_AMOUNTS,
    unverified=_UNVERIFIED,
    times_in_utc=True,
    has_playerless_rows=True,
)
VENDOR = Vendor(
    {"PlayFab": _EVENTS, "PlayFab's older records": _OLDER_RECORDS},
    installs=["player_added_title", "player_created"],  # The second comes once for a publisher.
    not_play=[
        "player_action_executed",
        "player_ranked_on_leaderboard_version",
        "player_virtual_currency_balance_changed",
        "sent_email",
        "sent_push_notification",
    ],
)
