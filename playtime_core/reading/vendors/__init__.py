"""The layouts of known exports, and what their events mean. A vendor is a file here."""

from playtime_core.reading.vendors import (
    amplitude,
    firebase,
    gameanalytics,
    mixpanel,
    playfab,
    posthog,
    steam,
    unity,
    xie_table,
)

# A file has the first layout that fits it.
_VENDORS = [
    module.VENDOR
    for module in (xie_table, firebase, gameanalytics, amplitude, mixpanel, posthog, unity, playfab)
]
PRESETS = {
    "events": {title: preset for vendor in _VENDORS for title, preset in vendor.presets.items()},
    "playtime": steam.PRESETS,
    "players": {},
    "catalogue": {},
}
INSTALLS = ["install", "app_install", "app_installed"]
INSTALLS += [name for vendor in _VENDORS for name in vendor.installs]
UNINSTALLS = [name for vendor in _VENDORS for name in vendor.uninstalls]
NOT_PLAY = UNINSTALLS + [name for vendor in _VENDORS for name in vendor.not_play]
