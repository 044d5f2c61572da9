"""From files to clean rows and an account of them. It knows formats and vendors, and no study."""

from playtime_core.lazy import names_from

_HOMES = {
    "Paths": "formats.files",
    "PlaytimeData": "playtimes.reader",
    "input_files": "formats.files",
    "read_playtime": "playtimes.reader",
}
__all__ = list(_HOMES)
__getattr__ = names_from(__name__, _HOMES)
