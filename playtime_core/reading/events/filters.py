"""The conditions of `only`, and patterns of names."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from playtime_core.errors import InputError
from playtime_core.reading import values
from playtime_core.reading.account import Check, Reason
from playtime_core.reading.source import Field, Spelling, words_of
from playtime_core.reading.sql import folded, literal

OPERATORS = ("=", "!=", "<", "<=", ">", ">=")
_CONDITION = re.compile(r"\s*([^=<>]*?)\s*([!~^≠≤≥]*[=<>≠≤≥][=<>~]*)\s*(.*?)\s*", re.DOTALL)
_VERSION = re.compile(r"[vV]?\d{1,18}(\.\d{1,18})*")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?")
_VERSION_WORDS = {"version", "ver", "build", "release", "level"}


@dataclass(frozen=True)
class Condition:
    column: str
    operator: str
    value: str

    def __str__(self) -> str:
        return f"{self.column}{self.operator}{self.value}"

    def checks(self, field: Field, spelling: Spelling, time: str) -> list[Check]:
        """Set aside the rows that fail it. `time` is the field as a time.

        A blank is unequal to any value, and neither less nor greater.
        """
        text = f"coalesce(trim({values.as_text(field)}), '')"
        if self.operator in ("=", "!="):
            fails = self.equals(text) if self.operator == "!=" else f"NOT {self.equals(text)}"
            return [(Reason.FILTERED, fails, text)]
        checks: list[Check] = []
        if _DATE.fullmatch(self.value):
            checks.append((Reason.NEEDS_DATE_ORDER, values.needs_date_order(field, spelling), text))
            own = time if ":" in self.value else f"{time}::DATE"
            holds = f"{own} {self.operator} TIMESTAMP '{pd.Timestamp(self.value)}'"
        else:
            holds = self._in_order(field, text, spelling)
        return [*checks, (Reason.FILTERED, f"NOT coalesce({holds}, false)", text)]

    def equals(self, text: str) -> str:
        """True is also TRUE, 1 and yes, 12 is also 12.0, and iOS is also IOS."""
        if self.value.lower() in ("true", "false"):
            return f"coalesce({values.as_truth(text)} = {self.value.lower()}, false)"
        whole = self.value.removesuffix(".0")
        if whole.isdecimal():
            truth = {"1": ", 'true'", "0": ", 'false'"}.get(whole, "")
            return f"(lower({text}) IN ({literal(whole)}, {literal(whole + '.0')}{truth}))"
        own = folded(text)
        return f"({own} = {folded(literal(self.value))} OR {matching(own, self.value.lower())})"

    def _in_order(self, field: Field, text: str, spelling: Spelling) -> str:
        """As versions 1.10 follows 1.9. The column's name, or a second point, shows a version."""
        as_versions = f"{_version(text)} {self.operator} {_version(literal(self.value))}"
        if not _NUMBER.fullmatch(self.value):
            return as_versions
        as_numbers = f"{values.as_number(field, spelling)} {self.operator} {float(self.value)}"
        if values.is_float(field) or not _VERSION.fullmatch(self.value):
            return as_numbers
        if _VERSION_WORDS.intersection(words_of(field.name)):
            return as_versions
        return f"coalesce({as_numbers}, {as_versions})"


def parse_conditions(only: Sequence[str]) -> list[Condition]:
    """Those with != come first, so that the rows set aside show whether each matched any."""
    conditions = [_parse(text) for text in only if text]
    equalities = Counter(found.column for found in conditions if found.operator == "=")
    if twice := [column for column, count in equalities.items() if count > 1]:
        raise InputError(
            f"only has {twice[0]}= twice, and a row must meet both. Give each column once, or "
            "leave the other values out with !=."
        )
    return sorted(conditions, key=lambda condition: condition.operator != "!=")


def _parse(text: str) -> Condition:
    parts = _CONDITION.fullmatch(text)
    if not parts or not parts[1] or parts[2] not in OPERATORS:
        raise InputError(
            f"only is {text!r}. Give a column, one of {' '.join(OPERATORS)}, and a value, as in "
            "platform=IOS or build>=1.0.10."
        )
    condition = Condition(*parts.groups())
    value = condition.value
    is_date = _DATE.fullmatch(value) and pd.notna(pd.to_datetime(value, errors="coerce"))
    has_order = is_date or _NUMBER.fullmatch(value) or _VERSION.fullmatch(value)
    if condition.operator not in ("=", "!=") and not has_order:
        raise InputError(
            f"only is {text!r}. After {condition.operator} give a number, a version such as "
            "1.0.10, or a date such as 2024-03-01."
        )
    return condition


def _version(text: str) -> str:
    """The numbers that a version begins with, but for zeros at its end."""
    numbers = rf"nullif(regexp_extract({text}, '^[vV]?(\d+(?:\.\d+)*)', 1), '')"
    return rf"TRY_CAST(string_split(regexp_replace({numbers}, '(\.0+)+$', ''), '.') AS HUGEINT[])"


def matching(name: str, pattern: str) -> str:
    """The condition that a name is the pattern, or fits it. Brackets are text, but for [0-9]."""
    return f"({name} = {literal(pattern)} OR {name} GLOB {literal(as_glob(pattern))})"


def as_glob(pattern: str) -> str:
    return re.sub(r"\[(?!(\w-\w)+\])", "[[]", pattern)
