"""What a row tells of a level."""

from playtime_core.reading.layouts import Layout
from playtime_core.reading.row_checks import is_null_marker
from playtime_core.reading.source import Spelling
from playtime_core.reading.values import as_number, as_text


def columns(layout: Layout, spelling: Spelling) -> dict[str, str]:
    """The clean column `progress`, which is a number, and `level` where it is a name."""
    if not (progress := layout.one("progress")):
        return {}
    number = as_number(progress, spelling)
    found = {"progress": f"if(isfinite({number}), {number}, NULL)"}
    if progress.type == "VARCHAR" or progress.type.startswith("ENUM"):
        text = f"trim({as_text(progress)})"
        found["level"] = f"if({number} IS NULL AND NOT {is_null_marker(text)}, {text}, NULL)"
    return found
