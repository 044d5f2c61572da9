"""What a row tells of a level."""

from playtime_core.reading.layouts import Layout
from playtime_core.reading.row_checks import is_null_marker
from playtime_core.reading.source import Spelling
from playtime_core.reading.values import as_number, as_text

ENDS_IN_ZERO = r"\d+\.\d*[1-9]0+"  # As a number, world 1's level 10 would be its level 1.


def columns(layout: Layout, spelling: Spelling) -> dict[str, str]:
    """The clean column `progress`, which is a number, and `level` where it is a name or 1.10."""
    if not (progress := layout.one("progress")):
        return {}
    number = as_number(progress, spelling)
    found = {"progress": f"if(isfinite({number}), {number}, NULL)"}
    if progress.type == "VARCHAR" or progress.type.startswith("ENUM"):
        text = f"trim({as_text(progress)})"
        is_name = f"{number} IS NULL AND NOT {is_null_marker(text)}"
        loses_a_zero = (
            f"CASE WHEN contains({as_text(progress)}, '.') "
            f"THEN regexp_full_match({text}, '{ENDS_IN_ZERO}') "
            f"AND {number} = TRY_CAST({text} AS DOUBLE) END"
        )
        found["level"] = (
            f"if({progress.sql} NOT NULL AND ({is_name} OR {loses_a_zero}), {text}, NULL)"
        )
    return found
