"""Where the bundled notebooks, the published figures and the cache are."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries these folders inside the package; a checkout has them beside it.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
NOTEBOOKS = _ROOT / "notebooks"
PUBLISHED = _ROOT / "data" / "published"


def cache_folder() -> Path:
    """The folder of aggregated inputs. It is safe to delete."""
    default = Path(platformdirs.user_cache_dir("playtime-core")) / "aggregates"
    return Path(os.environ.get("PLAYTIME_CACHE") or default)


def export_folder() -> Path | None:
    """The folder that a running notebook exports to: PLAYTIME_OUT, or none."""
    folder = os.environ.get("PLAYTIME_OUT")
    return Path(folder) if folder else None
