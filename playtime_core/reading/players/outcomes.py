"""Which columns are outcomes: numbers as people write them, but no ids and no dates."""

import re

import numpy as np
import pandas as pd

from playtime_core.errors import InputError
from playtime_core.reading import values
from playtime_core.reading.row_checks import is_null_marker
from playtime_core.reading.source import Field, Spelling, words_of

_WHO = "player|user|member|account|customer|client|device|person|profile|steam|install|row|serial"
_ID_OR_DATE = re.compile(
    r"(.* )?(id|uid|uuid|guid|pid|no|nr|code|zip|date|datetime|timestamp|ts|at|dob)( \d+| utc)?"
    rf"|(id|date) .*|index|(.* )?({_WHO}) ?(id|no|nr|num|number|key)( \d+)?|{_WHO}"
    r"|(app|game|session|campaign|country|level|server|guild|clan|test|group|variant)id"
    r"|(install|sign ?up|join|registration|cohort|birth) ?(date|day|week|month|year|time)"
)
_OF_TIME = re.compile(r"date|day|time|month|year|first|last|install|creat|join|seen|cohort")
_OF_AMOUNT = {"per", "since", "until", "total", "sum", "score", "revenue", "spend", "coins", "gold"}
# The years 2000 to 2039 as a spreadsheet's day numbers, as 20240105, and as epoch times.
_CALENDARS = [(36526, 51136), (20000101, 20391231)] + [
    (946_684_800 * unit, 2_208_988_800 * unit) for unit in (1, 1e3, 1e6, 1e9)
]
_ENOUGH = 20


def cell(text: str, bare: str, spelling: Spelling) -> str:
    """SQL for a cell's `number` and its `mark`: the number's unit, or the text if it is none."""
    number = values.as_number(Field("", bare), spelling)
    number = f"coalesce({number}, {values.as_truth(text)}::INT)"
    unit = f"CASE WHEN {text} != {bare} THEN {values.unit_of(text)} END"
    return f"""list_transform([{number}], lambda n: {{
        number: if(isfinite(n), n, NULL),
        mark: CASE WHEN isfinite(n) THEN {unit} WHEN NOT {is_null_marker(text)} THEN {text} END
    }})[1]"""


def outcome(numbers: pd.Series, marks: pd.Series, where: str, *, asked: bool) -> pd.Series | None:
    """A column from its cells, with 37% as 0.37. None if it is mostly text, and not `asked` for."""
    odd, units = marks[numbers.isna()].dropna(), sorted(marks[numbers.notna()].dropna().unique())
    if not asked and numbers.count() <= len(odd):
        return None
    if len(odd):
        raise InputError(
            f"{where} holds {odd.iloc[0][:60]!r}, which is no number and neither true nor false "
            f"({len(odd):,} such cells). Empty them, or leave it out of outcomes."
        )
    if units == ["%"] and numbers[marks.isna()].fillna(0).any():
        units.append("plain numbers")
    if units[1:]:
        raise InputError(
            f"{where} mixes {units[0]} and {units[1]}. Write it in one unit, or leave it out of "
            "outcomes."
        )
    return numbers / 100 if units == ["%"] else numbers


def is_id_or_date(name: object, numbers: pd.Series) -> bool:
    """Whether a column's name or its values show that it measures nothing."""
    words, x = words_of(name), numbers.dropna().to_numpy()
    if np.isin(x, [0, 1]).all() or _OF_AMOUNT.intersection(words) or words[-2:] == ["to", "date"]:
        return False
    if _ID_OR_DATE.fullmatch(text := " ".join(words)):
        return True
    times = x[x > 0] if _OF_TIME.search(text) else x  # A zero may stand for never.
    if len(times) and any(low <= times.min() and times.max() < high for low, high in _CALENDARS):
        return True
    # Measurements that lie side by side also coincide, and large ones vary in their digits.
    gaps = np.diff(np.sort(x))
    is_long = x.min() >= 1e6 and x.max() < 10 ** (np.floor(np.log10(x.min())) + 1)
    apart = len(gaps) if is_long else (gaps == 1).sum()
    return bool((x % 1 == 0).all() and apart >= _ENOUGH * (1 + (gaps == 0).sum()))
