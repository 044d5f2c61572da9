"""Unity Analytics' table of events."""

from dataclasses import replace

from playtime_core.reading.source import Field, Source
from playtime_core.reading.values import as_text
from playtime_core.reading.vendors.preset import Amounts, Preset, Vendor


def _unless_refused(source: Source, amount: Field) -> Field:
    """revenueValidated is 0 where the receipt was not checked, and 1 where it was found good."""
    verdict = as_text(source.find_optional("event_json.revenueValidated"))
    is_good = f"coalesce({verdict}, '0') IN ('0', '1')"
    return replace(amount, sql=f"CASE WHEN {is_good} THEN {amount.sql} END")


_EXPORT = Preset(
    "user_id event_timestamp event_name",
    {
        "player": "user_id",
        "time": "event_timestamp",
        "event": "event_name",
        "depth": "event_level",
        "main_event": "main_event_id",
        "scope": "game_name environment_name",
        "attributes": "platform user_country client_version",
        "progress": "event_json.missionID",
        "revenue": "event_json.convertedProductAmount",
    },
    proof="main_event_id|event_json",
    refine={"revenue": _unless_refused},
    amounts=Amounts(in_cents=True),
    unverified=[
        "Unity's docs do not give the time zone of PLAYER_START_DATE. Where it is the date of a "
        "player's first row in UTC, that row is taken for the install.",
    ],
    times_in_utc=True,
)
VENDOR = Vendor({"Unity Analytics": _EXPORT}, installs=["newPlayer"], not_play=["outOfGameSend"])
