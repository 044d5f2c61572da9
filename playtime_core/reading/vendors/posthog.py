"""PostHog's batch exports. That to BigQuery has no `person_id`."""

from playtime_core.reading.vendors.preset import Preset, Vendor

_UNVERIFIED = [
    "PostHog has no fields of its own for money or levels, and we could not verify which of its "
    "events are no play. Name yours in revenue, progress and exclude_events.",
]
_WITH_PERSONS = Preset(
    "person_id distinct_id timestamp event",
    {"player": "person_id", "time": "timestamp", "event": "event"},
    unverified=_UNVERIFIED,
    times_in_utc=True,
)
_IN_BIGQUERY = Preset(
    "distinct_id timestamp event properties uuid|team_id",
    {
        "player": "distinct_id",
        "time": "timestamp",
        "event": "event",
        "alias": "properties.$anon_distinct_id",
    },
    unverified=_UNVERIFIED,
    times_in_utc=True,
)
VENDOR = Vendor(
    {"PostHog": _WITH_PERSONS, "PostHog in BigQuery": _IN_BIGQUERY},
    installs=["Application Installed"],
    uninstalls=["Application Uninstalled"],
    not_play=["Push Notification Bounced", "Push Notification Received"],
)
