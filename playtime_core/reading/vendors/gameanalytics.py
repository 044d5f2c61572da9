"""GameAnalytics' raw export."""

from dataclasses import replace

from playtime_core.reading.source import Field, Source
from playtime_core.reading.values import as_text
from playtime_core.reading.vendors.preset import Amounts, Preset, Vendor


def _level_in(source: Source, event_id: Field) -> Field:
    """A progression event's id is Start, Complete or Fail, and then the level in up to 3 parts."""
    category = as_text(source.find("data.category"))
    level = f"nullif(regexp_extract({event_id.sql}, '^[^:]*:(.*)', 1), '')"
    return replace(event_id, sql=f"CASE WHEN {category} = 'progression' THEN {level} END")


_EXPORT = Preset(
    "data.user_id data.category",
    {
        "player": "data.user_id",
        "time": "data.client_ts arrival_ts",
        "event": "data.category data.event_id",
        "progress": "data.event_id",
        "duration": "data.length",
        "installed": "user_meta.install_ts",
        "revenue": "data.amount",  # On a resource event it counts gems.
        "currency": "data.currency",
        "attributes": "data.platform country_code data.build",
    },
    refine={"progress": _level_in},
    amounts=Amounts({"business*": "purchase"}, in_cents=True),
)
VENDOR = Vendor({"GameAnalytics": _EXPORT})
