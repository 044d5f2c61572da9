"""The layout of Table 1 in Xie et al. (2014)."""

from playtime_core.reading.vendors.preset import Preset, Vendor

_TABLE = Preset(
    "s timestamp st1",
    {
        "player": "s",
        "time": "timestamp",
        "event": "st1 st2 st3 n",
        "progress": "i|l",
        "record_type": "type",
    },
)
VENDOR = Vendor({"Xie et al. (2014), Table 1": _TABLE})
