"""The layouts of known exports, and what their events mean."""

from collections.abc import Mapping
from dataclasses import dataclass, field

INSTALLS = [
    "first_open", "first_visit", "newPlayer", "$ae_first_open", "player_created",
    "Application Installed", "[Amplitude] Application Installed", "install", "app_install",
    "app_installed",
]  # fmt: skip
UNINSTALLS = ["app_remove", "Application Uninstalled"]
# What an SDK or a server logs with nobody playing.
NOT_PLAY = [
    *UNINSTALLS, "app_clear_data", "os_update", "notification_receive", "notification_dismiss",
    "notification_send", "app_store_refund", "app_store_subscription_cancel",
    "app_store_subscription_convert", "app_store_subscription_renew", "Push Notification Received",
    "Push Notification Bounced", "$campaign_delivery", "sent_push_notification", "sent_email",
]  # fmt: skip


@dataclass(frozen=True)
class Preset:
    """An export, recognised by having every column of `marks`.

    `roles` gives each role's columns; "a|b" means b in a file that has no a. Players with one
    `account` are one player; rows with one `insert_id` repeat an event, and those with a `depth`
    above 0 are parts of their `main_event`. A `device` stands for a player whose id is a
    placeholder, and an `entity` for one whose id is missing. A column in `scope` must have one
    value. Where anyone might choose the names in `marks`, only one of the columns in `proof` shows
    that the file is the vendor's, and any in `unless` that it is not.
    """

    marks: str
    roles: Mapping[str, str] = field(default_factory=dict)
    proof: str = ""
    unless: str = ""
    times_in_utc: bool = False
    has_playerless_rows: bool = False
    pays_in_cents: bool = False
    hides_playtime: bool = False


PRESETS = {
    "events": {
        "Xie et al. (2014), Table 1": Preset(
            "s timestamp st1",
            {
                "player": "s",
                "time": "timestamp",
                "event": "st1 st2 st3 n",
                "progress": "i|l",
                "record_type": "type",
            },
        ),
        "Firebase and Google Analytics 4": Preset(
            "user_pseudo_id event_timestamp event_name",
            {
                "player": "user_pseudo_id",
                "time": "event_timestamp",
                "event": "event_name",
                "parameter": "event_params.key|param_key|key",
                "attributes": "platform geo.country app_info.version",
            },
            times_in_utc=True,
        ),
        "GameAnalytics": Preset(
            "data.user_id data.category",
            {
                "player": "data.user_id",
                "time": "data.client_ts arrival_ts",
                "event": "data.category data.event_id",
                "duration": "data.length",
                "installed": "user_meta.install_ts",
                "revenue": "data.amount",
                "currency": "data.currency",
                "attributes": "data.platform country_code data.build",
            },
            pays_in_cents=True,
        ),
        "Amplitude": Preset(
            "amplitude_id|user_id event_time event_type",
            {
                "player": "amplitude_id|user_id",
                "time": "event_time",
                "event": "event_type",
                "account": "user_id",
                "device": "device_id",
                "attributes": "platform country version_name",
            },
            proof="amplitude_id|client_event_time|client_upload_time|server_upload_time",
            times_in_utc=True,
        ),
        "Mixpanel": Preset(
            "event properties.distinct_id properties.time",
            {
                "player": "properties.distinct_id",
                "time": "properties.time",
                "event": "event",
                "insert_id": "properties.$insert_id",
                "attributes": "properties.$os properties.mp_country_code "
                "properties.$app_version_string",
            },
        ),
        "Mixpanel in a warehouse": Preset(
            "distinct_id time insert_id|mp_insert_id",
            {
                "player": "distinct_id",
                "time": "time",
                "event": "event|event_name|mp_event_name|name",
                "insert_id": "insert_id|mp_insert_id",
            },
            times_in_utc=True,
        ),
        "PostHog": Preset(
            "person_id distinct_id timestamp event",
            {"player": "person_id", "time": "timestamp", "event": "event"},
            times_in_utc=True,
        ),
        "Unity Analytics": Preset(
            "user_id event_timestamp event_name",
            {
                "player": "user_id",
                "time": "event_timestamp",
                "event": "event_name",
                "depth": "event_level",
                "main_event": "main_event_id",
                "scope": "game_name environment_name",
                "attributes": "platform user_country client_version",
            },
            proof="main_event_id|event_json",
            times_in_utc=True,
        ),
        "PlayFab": Preset(
            "EntityLineage_master_player_account Timestamp FullName_Name",
            {
                "player": "EntityLineage_master_player_account",
                "time": "Timestamp",
                "event": "FullName_Name",
                "entity": "EntityId",
                "entity_type": "EntityType",
                "older_event": "EventName",
            },
            times_in_utc=True,
            has_playerless_rows=True,
        ),
        "PlayFab's older records": Preset(
            "EntityId Timestamp EventName",
            {
                "player": "EntityId",
                "time": "Timestamp",
                "event": "EventName",
                "entity": "EntityId",
                "entity_type": "EntityType",
            },
            unless="player_id|player|user_id|user|account_id|device_id",
            times_in_utc=True,
            has_playerless_rows=True,
        ),
    },
    "playtime": {
        "steam-200k": Preset(
            "behavior|behavior_name value",
            {"playtime": "value", "behavior": "behavior|behavior_name"},
        ),
        "Steam Web API": Preset(
            "appid playtime_forever",
            {"game": "appid", "name": "name", "playtime": "playtime_forever"},
            hides_playtime=True,
        ),
    },
    "players": {},
    "catalogue": {},
}
