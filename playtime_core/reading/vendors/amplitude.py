"""Amplitude's export."""

from playtime_core.reading.vendors.preset import Preset, Vendor

_EXPORT = Preset(
    "amplitude_id|user_id event_time event_type",
    {
        "player": "amplitude_id|user_id",
        "time": "event_time",
        "event": "event_type",
        "account": "user_id",
        "device": "device_id",
        "attributes": "platform country version_name",
        "revenue": "event_properties.$revenue",
        "price": "event_properties.$price",
        "quantity": "event_properties.$quantity",
        "currency": "event_properties.$currency",
    },
    proof="amplitude_id|client_event_time|client_upload_time|server_upload_time",
    unverified=[
        "Amplitude's docs do not say whether a payment is exported under two events. If it is in "
        "your game, set one of them to none in amounts.",
        "Which events are no play is set for each project, and is not in the export. List them in "
        "exclude_events.",
    ],
    times_in_utc=True,
)
VENDOR = Vendor(
    {"Amplitude": _EXPORT},
    installs=["[Amplitude] Application Installed"],
)
