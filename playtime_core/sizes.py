"""Amounts of memory, as users write them."""

import re
from functools import cache

from playtime_core.errors import InputError

AUTO = "auto"


def in_bytes(memory_limit: str) -> float:
    """About how much that is. "auto" is half of what this machine, or its container, has."""
    if memory_limit == AUTO:
        return _of_machine() / 2
    if not (size := re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT])I?B", str(memory_limit).upper())):
        raise InputError(f"memory_limit is {memory_limit!r}. Give a size such as 500MB or 8GB.")
    return float(size[1]) * 1000 ** (1 + "KMGT".index(size[2]))


@cache
def _of_machine() -> float:
    import duckdb  # It knows a container's limit, and by default takes 80 % of the memory.

    with duckdb.connect() as db:
        ((size,),) = db.sql("SELECT current_setting('memory_limit')").fetchall()
    return in_bytes(size) / 0.8
