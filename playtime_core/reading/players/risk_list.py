"""What a list of players at risk records of its test: the days, the bands and the planned shares.

A spreadsheet rewrites dates in its own way, and 03/04 can then be read in two. So the list gives
its horizon as one text, such as 2025-03-31/2025-04-06, which a spreadsheet leaves alone.
"""

from dataclasses import dataclass

import pandas as pd

from playtime_core.errors import InputError

BAND, HORIZON, GROUP, PLANNED_SHARE = "risk_band", "horizon", "group", "planned_share"
BANDS = ("high", "middle", "low")
CONTROL, OFFER = "control", "offer"
SPREADSHEET_DIGITS = 15  # It keeps no more of a number.
FEWEST_LONG_IDS = 5  # Fewer may all end in zeros by chance.
_REMEDY = "Use the list as `playtime score` wrote it."


@dataclass(frozen=True)
class Plan:
    """The horizon's first and last day, each player's band, and any groups' planned shares."""

    first_day: pd.Timestamp
    last_day: pd.Timestamp
    bands: pd.Series
    shares: dict[str, float]


def horizon_text(first_day: pd.Timestamp, last_day: pd.Timestamp) -> str:
    return f"{first_day:%Y-%m-%d}/{last_day:%Y-%m-%d}"


def horizon_days(texts: pd.Series, where: str) -> tuple[pd.Timestamp, pd.Timestamp]:
    """The first and last day of a list's column of horizons."""
    horizons = texts.dropna().unique()
    if len(horizons) > 1:
        raise InputError(f"{where} has {len(horizons):,} different horizons. Give one list.")
    days = pd.to_datetime("".join(horizons).split("/"), format="%Y-%m-%d", errors="coerce")
    if len(days) != 2 or not days[0] <= days[1]:
        raise InputError(f"{where} has no {HORIZON} such as 2025-03-31/2025-04-06. {_REMEDY}")
    return days[0], days[1]


def check_not_rounded(ids: pd.Series, where: str) -> None:
    """An id that a spreadsheet has rounded would count as a player who stayed away."""
    long = ids[ids.str.fullmatch(rf"\d{{{SPREADSHEET_DIGITS + 1},}}")]
    if len(long) >= FEWEST_LONG_IDS and long.str[SPREADSHEET_DIGITS:].str.fullmatch("0+").all():
        raise InputError(
            f"A spreadsheet has rounded the long ids in {where}, so they match no player. {_REMEDY}"
        )


def as_in_log(ids: pd.Index, logged: pd.Index) -> pd.Index:
    """Undo what a file or a spreadsheet did to a list's ids, where only one player can be meant.

    Our files put an apostrophe before an id such as -a1, and a spreadsheet turns 007 into 7.
    """
    ids = ids.where(ids.isin(logged), ids.str.removeprefix("'"))
    padded = logged[logged.str.fullmatch(r"0\d+")].difference(ids)
    by_number = pd.Series(padded, padded.str.lstrip("0").str.zfill(1))
    by_number = by_number[~by_number.index.duplicated(keep=False) & ~by_number.index.isin(logged)]
    return pd.Index([by_number.get(name, name) for name in ids] if len(by_number) else ids)
