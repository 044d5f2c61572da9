"""The account of every row: read, kept, or set aside for a reason."""

from collections.abc import Iterable, Sequence
from enum import Enum

import pandas as pd

from playtime_core.errors import InputError

MAX_EXAMPLES = 3
# In a small file even these are a large share, so only max_unreadable = 0 stops at them.
FEW_ROWS = 5


class Reason(Enum):
    # Rows that cannot be read. Many of them stop the run.
    RAGGED = "wrong number of fields"
    BROKEN = "not a JSON object"
    NO_PLAYER = "player is missing"
    ROUNDED_ID = "player id has lost digits as a floating-point number"
    NO_GAME = "game is missing"
    NO_EVENT = "event is missing"
    NO_TIME = "time is missing"
    BAD_TIME = "time is unreadable"
    IMPOSSIBLE_TIME = "time is before 1980 or after 2099"
    NO_PLAYTIME = "playtime is missing"
    BAD_PLAYTIME = "playtime is not a number"
    NEGATIVE_PLAYTIME = "playtime is negative"
    ENDLESS_PLAYTIME = "playtime is infinite or over a million hours"
    BAD_COUNT = "count is not a whole number from 0 to a billion"
    BAD_FLAG = "censored is neither true nor false"
    # Rows that were read, and do not belong in the result.
    EMPTY = "empty row"
    PRIVATE = "private or empty profile"
    NOT_AN_EVENT = "not an event record"
    NOT_A_PLAYER = "not a player's event"
    PARAMETER = "another parameter of the same event"
    ZERO_COUNT = "count is zero"
    BEFORE_START = "before start"
    AFTER_END = "after end"
    STRAY_TIME = "time is over a year from the rest of the log"
    EXCLUDED = "excluded"
    NEVER_PLAYED = "never played"
    DUPLICATE = "same player and game (greatest playtime kept)"
    # Rows that are read again once the question is settled.
    NEEDS_DECIMAL = "decimal mark is not known"
    NEEDS_DATE_ORDER = "date order is not known"

    @property
    def code(self) -> int:
        return REASONS.index(self)


REASONS = list(Reason)
UNREADABLE = REASONS[: Reason.EMPTY.code]
Entry = tuple[Reason, int, Sequence[str]]
# A reason, the condition under which it applies, and the value to show as an example.
Check = tuple[Reason, str, str]


def judged(rows: str, checks: Iterable[Check]) -> str:
    """Add the code of the first reason that applies to each row, and its example."""
    live = [check for check in checks if check[1] != "false"]
    reason = " ".join(f"WHEN {condition} THEN {why.code}" for why, condition, _ in live)
    example = " ".join(f"WHEN {condition} THEN ({value})::VARCHAR" for _, condition, value in live)
    return f"""
        SELECT *, CASE WHEN reason IS NOT NULL THEN left(CASE {example} END, 60) END AS example
        FROM (SELECT *, (CASE {reason} END)::UTINYINT AS reason FROM ({rows}))"""


def build_account(
    name: str, kept: int, entries: Iterable[Entry], *, max_unreadable: float, note: str = ""
) -> pd.DataFrame:
    """Tabulate the outcomes, and stop if nothing was kept or too much was unreadable."""
    rows = dict.fromkeys(REASONS, 0)
    examples: dict[Reason, list[str]] = {reason: [] for reason in REASONS}
    for reason, count, shown in entries:
        rows[reason] += count
        examples[reason] = list(dict.fromkeys([*examples[reason], *shown]))[:MAX_EXAMPLES]
    aside = [(why.value, rows[why], "; ".join(examples[why])) for why in REASONS if rows[why]]
    read = kept + sum(rows.values())
    unreadable = sum(rows[reason] for reason in UNREADABLE)
    detail = "; ".join(
        f"{why}: {count:,}" + (f" (such as {shown})" if shown else "")
        for why, count, shown in aside
    )
    if not read:
        raise InputError(f"{name} holds no rows. Check that the export finished.")
    if not kept:
        raise InputError(f"{name} has no usable row. {detail}. Check the columns and the options.")
    if unreadable > (max(max_unreadable * read, FEW_ROWS) if max_unreadable else 0):
        raise InputError(
            f"{name}: {unreadable:,} of {read:,} rows are unreadable. {detail}. Check that the "
            "right columns are read, or raise max_unreadable to go on without these rows."
        )
    outcomes = [("read", read, ""), ("kept", kept, note), *aside]
    return pd.DataFrame(outcomes, columns=["outcome", "rows", "examples"])


def check_share(max_unreadable: float) -> None:
    if not (isinstance(max_unreadable, int | float) and 0 <= max_unreadable <= 1):
        raise InputError(f"max_unreadable is {max_unreadable!r}. Give a share from 0 to 1.")
