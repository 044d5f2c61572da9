"""Mixpanel's raw export, and its tables in a warehouse."""

from playtime_core.reading.vendors.preset import Preset, Vendor

_UNVERIFIED = [
    "The export does not name the currency of $ae_iap_price. If you sell in several, set revenue "
    "to a column in one.",
]
_RAW = Preset(
    "event properties.distinct_id properties.time",
    {
        "player": "properties.distinct_id",
        "time": "properties.time",
        "event": "event",
        "insert_id": "properties.$insert_id",
        "alias": "properties.$device_id",
        "attributes": "properties.$os properties.mp_country_code properties.$app_version_string",
        "revenue": "properties.$ae_iap_price",
    },
    unverified=_UNVERIFIED,
)
_IN_A_WAREHOUSE = Preset(
    "distinct_id time insert_id|mp_insert_id",
    {
        "player": "distinct_id",
        "time": "time",
        "event": "event|event_name|mp_event_name|name",
        "insert_id": "insert_id|mp_insert_id",
        "alias": "device_id|mp_device_id",
        "revenue": "properties.$ae_iap_price",
    },
    unverified=_UNVERIFIED,
    times_in_utc=True,
)
VENDOR = Vendor(
    {"Mixpanel": _RAW, "Mixpanel in a warehouse": _IN_A_WAREHOUSE},
    installs=["$ae_first_open"],
    not_play=[
        "$campaign_bounced",
        "$campaign_delivery",
        "$campaign_received",
        "$journey_entered",
        "$message_suppressed",
    ],
)
