"""From files to clean rows and an account of them. It knows formats and vendors, and no study."""

from typing import TYPE_CHECKING

from playtime_core.lazy import names_from

if TYPE_CHECKING:
    from playtime_core.reading.formats.files import Paths as Paths
    from playtime_core.reading.formats.files import input_files as input_files
    from playtime_core.reading.playtimes.reader import PlaytimeData as PlaytimeData
    from playtime_core.reading.playtimes.reader import read_playtime as read_playtime

_HOMES = {
    "Paths": "formats.files",
    "PlaytimeData": "playtimes.reader",
    "input_files": "formats.files",
    "read_playtime": "playtimes.reader",
}
__all__ = list(_HOMES)
__getattr__ = names_from(__name__, _HOMES)
