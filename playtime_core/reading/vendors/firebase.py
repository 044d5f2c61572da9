"""Firebase and Google Analytics 4, as BigQuery exports them."""

from dataclasses import replace

from playtime_core.reading.source import Field, Source
from playtime_core.reading.values import as_text
from playtime_core.reading.vendors.preset import Amounts, Preset, Vendor


def _on_events_of_levels(source: Source, level: Field) -> Field:
    """The docs put it on level_start and level_end. Searching every row's parameters is slow."""
    event = as_text(source.find("event_name"))
    return replace(level, sql=f"CASE WHEN contains(lower({event}), 'level') THEN {level.sql} END")


_EXPORT = Preset(
    "user_pseudo_id event_timestamp event_name",
    {
        "player": "user_pseudo_id",
        "time": "event_timestamp",
        "event": "event_name",
        "parameter": "event_params.key|param_key|key",
        "attributes": "platform geo.country app_info.version",
        "progress": "event_params.level_name",
        "revenue": "event_value_in_usd",  # The `value` of any event.
        "transaction": "ecommerce.transaction_id",
    },
    refine={"progress": _on_events_of_levels},
    amounts=Amounts(
        {
            "in_app_purchase": "purchase",
            "purchase": "purchase",
            "app_store_subscription_convert": "purchase",
            "app_store_subscription_renew": "purchase",
            "refund": "refund",
            "app_store_refund": "refund",
            "ad_impression": "advert",
        }
    ),
    unverified=[
        "Google's docs do not say whether purchase repeats in_app_purchase. If it does in your "
        "game, set amounts to purchase=none.",
        "The parameter success of level_end is not read, so that event is neither won nor lost.",
    ],
    times_in_utc=True,
)
VENDOR = Vendor(
    {"Firebase and Google Analytics 4": _EXPORT},
    installs=["first_open", "first_visit"],
    uninstalls=["app_remove"],
    not_play=[
        "app_clear_data",
        "app_store_refund",
        "app_store_subscription_cancel",
        "app_store_subscription_convert",
        "app_store_subscription_renew",
        "notification_dismiss",
        "notification_receive",
        "notification_send",
        "os_update",
    ],
)
