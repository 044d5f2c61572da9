"""The account of every row: read, kept, or set aside for a reason."""

import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import Enum

import pandas as pd

from playtime_core.errors import InputError, InputWarning

MAX_EXAMPLES = 3
MAX_NOTED = 10
EXAMPLE_LENGTH = 60
# In a small file even these are a large share, so only max_unreadable = 0 stops at them.
FEW_ROWS = 5


class UnusableRowsError(InputError):
    """Too many rows were set aside, so a column may be the wrong one."""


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
    ROUNDED_TIME = "time has lost digits in a spreadsheet or a float32 (export it again, as text)"
    BARE_CLOCK = "time of day is a bare number (write it as 04:15:00, or set time to the date)"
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
    PART = "nested part of another event"
    REPEAT = "repeat of an event with the same insert id"
    OVERLAP = "repeat of a row in another file"
    NOT_PLAY = "logged with nobody playing"
    TOTAL = "total or subtotal"
    ZERO_COUNT = "count is zero"
    BEFORE_START = "before start"
    AFTER_END = "after end"
    STRAY_TIME = "time is over a year from the rest of the log"
    EXCLUDED = "excluded"
    EXCLUDED_PLAYER = "player is excluded"
    FILTERED = "does not meet only"
    HIDDEN = "playtime is hidden (zero in all of a profile's games)"
    NEVER_PLAYED = "never played"
    DUPLICATE = "same player and game (greatest playtime kept)"
    SUMMED = "same player and game (playtime added)"
    SAME_PLAYER = "repeat of a player's row"
    TORN_PLAYER = "player has rows that differ, such as in two groups"
    # Rows that are read again once the question is settled.
    NEEDS_DECIMAL = "decimal mark is not known"
    NEEDS_DATE_ORDER = "date order is not known"
    NEEDS_UNIT = "unit is not known"
    NEEDS_FIELD = "a field that the first records lack"

    @property
    def code(self) -> int:
        return REASONS.index(self)


class Note(Enum):
    """What concerns no single row. It stands in the account with no rows, and is warned of."""

    FILE = ("files passed over", "to read one, name it, or give it a data suffix")
    SHEET = ("sheets passed over", "set sheet to choose one")
    COPY = "copies of another file, read once"
    NAMESAKE = ("files that may be copies, all read", "remove any that is one")
    IN_CELL = (
        "lines that could be rows, read as part of a quoted cell",
        "check its quotation marks",
    )
    BORROWED = (
        "files that do not show their date order or decimal mark, read as the other files are",
        "set it to confirm",
    )
    SESSIONS = ("no event column, so each row is a session", "set event to one of these, or to ''")
    UNEVEN = "columns that only some files have"
    NULL_ID = ("ids or names that may mean none, read as they are", "if so, empty those cells")
    ALIKE = ("events that differ only in case, spacing or form, kept apart", "spell alike to join")
    ALIKE_GAMES = ("games that differ only in case or spacing, kept apart", "spell alike to join")
    ALIKE_GROUPS = ("groups that differ only in case or form, kept apart", "spell alike to join")
    NO_OUTCOME = "columns that are not compared, as they hold no plain numbers or true and false"
    OTHER_PLAYTIME = ("other columns of playtime, not added", "sum them into one, or set playtime")
    ASSUMED_UTC = (
        "columns named as a vendor's, so times with no offset are taken as UTC",
        "if they are local, leave timezone unset; if not, set time to confirm",
    )
    UNLIKELY_YEARS = (
        "times before 2000 or after 2035",
        "if that is wrong, write them as 2024-01-05",
    )
    APART = ("repeats not sought between files read apart", "join them into one file")
    CURRENCIES = ("revenue in several currencies, not used", "set revenue to a column in one")
    ODD_AMOUNTS = ("amounts that are no number, left out of the revenue", "write them as -4.99")
    NO_MONEY = ("events whose amounts are not taken for money, and none that are", "set amounts")
    MIXED_AMOUNTS = (
        "amounts too small for prices that are taken as purchases, so payers may be too many",
        "give adverts an event of their own, or set amounts",
    )
    NO_AMOUNTS = "events in the option amounts that have no amount"
    UNMATCHED = "exclusions that match nothing"

    def __init__(self, what: str, remedy: str = "") -> None:
        self.what = what
        self.outcome = f"{what} ({remedy})" if remedy else what


REASONS = list(Reason)
UNREADABLE = REASONS[: Reason.EMPTY.code]
Entry = tuple[Reason | Note, int, Sequence[str]]
# A reason, the condition under which it applies, and the value to show as an example.
Check = tuple[Reason, str, str]


def judged(rows: str, checks: Iterable[Check]) -> str:
    """Add the code of the first reason that applies to each row, and its example."""
    live = [check for check in checks if check[1] != "false"]
    reason = " ".join(f"WHEN {condition} THEN {why.code}" for why, condition, _ in live)
    # An excluded name stays whole, to tell afterwards which exclusions matched.
    example = " ".join(
        f"WHEN {why.code} THEN "
        + (value if why is Reason.EXCLUDED else f"left(({value})::VARCHAR, {EXAMPLE_LENGTH})")
        for why, _, value in live
    )
    return f"""
        SELECT *, CASE WHEN reason IS NOT NULL THEN CASE reason {example} END END AS example
        FROM (SELECT *, (CASE {reason} END)::UTINYINT AS reason FROM ({rows}))"""


def build_account(
    name: str, kept: int, entries: Iterable[Entry], *, max_unreadable: float, note: str = ""
) -> pd.DataFrame:
    """Tabulate the outcomes, and stop if nothing was kept or too much was unreadable."""
    rows = dict.fromkeys(REASONS, 0)
    examples: dict[Reason, list[str]] = {reason: [] for reason in REASONS}
    entries = list(entries)
    for why, count, shown in entries:
        if isinstance(why, Reason):
            rows[why] += count
            examples[why] = list(dict.fromkeys([*examples[why], *shown]))[:MAX_EXAMPLES]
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
        raise UnusableRowsError(
            f"{name} has no usable row. {detail}. Check the columns and the options."
        )
    if unreadable > (max(max_unreadable * read, FEW_ROWS) if max_unreadable else 0):
        raise UnusableRowsError(
            f"{name}: {unreadable:,} of {read:,} rows are unreadable. {detail}. Check that the "
            "right columns are read, or raise max_unreadable to go on without these rows."
        )
    outcomes = [("read", read, ""), ("kept", kept, note), *aside, *_notes(entries)]
    return pd.DataFrame(outcomes, columns=["outcome", "rows", "examples"])


def announced(account: pd.DataFrame, passed_over: Sequence[str]) -> pd.DataFrame:
    """Add the files that a folder's listing passed over, and warn of every note."""
    if more := _notes([(Note.FILE, 0, passed_over)]):
        account = pd.DataFrame([*account.to_numpy().tolist(), *more], columns=account.columns)
    for text in notes_in(account):
        warnings.warn(text, InputWarning, stacklevel=3)
    return account


def alike(note: Note, names: Iterable[str]) -> Entry:
    """Note names that are probably one, such as win and "Win ", or 101 and 101.0."""
    groups = defaultdict(list)
    for name in sorted(names):
        plain = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
        groups[plain.removesuffix(".0")].append(name)
    return note, 0, [" and ".join(map(repr, one[:2])) for one in groups.values() if one[1:]]


def notes_in(account: pd.DataFrame) -> list[str]:
    """The account's notes, as sentences."""
    return [
        f"{outcome[0].upper()}{outcome[1:]}{f': {examples}' if examples else ''}."
        for outcome, rows, examples in account.itertuples(index=False)
        if not rows
    ]


def _notes(entries: Sequence[Entry]) -> list[tuple[str, int, str]]:
    notes = []
    for note in Note:
        if items := sorted({item for why, _, shown in entries if why is note for item in shown}):
            more = [f"and {len(items) - MAX_NOTED:,} more"] * (len(items) > MAX_NOTED)
            notes.append((note.outcome, 0, "; ".join(items[:MAX_NOTED] + more)))
    return notes
