"""Tables of playtimes from Steam."""

from playtime_core.reading.vendors.preset import Preset

PRESETS = {
    "steam-200k": Preset(
        "behavior|behavior_name value",
        {"playtime": "value", "behavior": "behavior|behavior_name"},
    ),
    "Steam Web API": Preset(
        "appid playtime_forever",
        {"game": "appid", "name": "name", "playtime": "playtime_forever"},
        hides_playtime=True,
    ),
}
