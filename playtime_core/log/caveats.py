"""What is wrong with a log, in words for someone who has not seen it."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from playtime_core.log.coverage import FEW, installs_went_on, usual_before
from playtime_core.log.event_log import EventLog
from playtime_core.log.periods import as_days, day_number
from playtime_core.reading.account import UNREADABLE, Note
from playtime_core.words import listing

MOST_DAYS = 5
SLIGHT_SHARE = 0.05  # A flaw in less of the log moves no figure by enough to matter.


def caveats(log: EventLog) -> list[str]:
    """Those that bear on every figure: whom it is of, days not whole, rows not counted."""
    rows = log.account.set_index("outcome")["rows"]
    found = [log.whose, unexplained_fall(log), missing_days(log), *log.inferences]
    if log.conditions:
        found.insert(0, f"Only the rows with {listing(log.conditions)} are counted.")
    found.append(_unread_rows(log)[0])
    if notes := [note.what for note in Note if note.outcome in rows]:
        found.append(f"The log has {'; and '.join(notes)}. The command playtime check tells more.")
    return list(filter(None, found))


def slight_caveats(log: EventLog) -> list[str]:
    """Those of `caveats` that concern a small share of the log's days or rows."""
    missing_share = _skipped_days(log)["is_empty"].sum() / len(log.covered.whole)
    flaws = [(missing_days(log), missing_share), _unread_rows(log)]
    return [text for text, share in flaws if text and share < SLIGHT_SHARE]


def missing_days(log: EventLog) -> str:
    """On the days that have next to no rows. A partial last day is usual, and needs no word."""
    days = _skipped_days(log).query("is_empty")
    if days.empty:
        return ""
    return (
        f"The log is missing all or part of {_spelt(days['day'])}. Retention skips such days, and "
        "other figures lack what happened on them."
    )


def unexplained_fall(log: EventLog) -> str:
    """On the days that lack a good part of their players, for a reason that the log cannot tell."""
    days = _skipped_days(log).query("not is_empty")
    if days.empty:
        return ""
    return (
        f"On {_spelt(days['day'])}, the whole log's players fell from about "
        f"{days['usual'].mean():,.0f} a day to {days['players'].mean():,.0f}. Either they stopped "
        "playing, or their play was not logged, and the log cannot tell which. Retention skips "
        "such days."
    )


def may_be_unlogged(log: EventLog, first: pd.Timestamp, days: int, *, share_left: float) -> bool:
    """Whether lost or late rows could explain a fall to this share, over so many days.

    They could not, if install events were logged as usual.
    """
    covered = log.covered
    within = day_number(first) - covered.start + np.arange(days)
    return not installs_went_on(covered.installs, covered.whole, within, share_left)


def _unread_rows(log: EventLog) -> tuple[str, float]:
    """A sentence on them if there are any, and their share."""
    rows = log.account.set_index("outcome")["rows"]
    unread = rows.filter([reason.value for reason in UNREADABLE]).sum()
    text = f"Of the log's {rows['read']:,} rows, {unread:,} could not be read."
    return text if unread else "", unread / rows["read"]


def _skipped_days(log: EventLog) -> pd.DataFrame:
    """day, players, usual, is_empty: the holes, and the days after the last whole one."""
    covered = log.covered
    players = np.bincount(log.whole.timeline.visit_day - covered.start)
    later = np.flatnonzero(players)
    later = later[later > covered.last - covered.start]
    days = np.setdiff1d(np.append(covered.holes - covered.start, later), covered.cut_short)
    usual = [usual_before(players, covered.whole, day) for day in days]
    table = {"day": as_days(covered.start + days), "players": players[days], "usual": usual}
    return pd.DataFrame(table).assign(is_empty=~(players[days] > FEW * np.array(usual)))


def _spelt(days: Iterable[pd.Timestamp]) -> str:
    """Over three days in a row are given as a span."""
    dates = pd.Series(list(days))
    parts: list[str] = []
    for _, run in dates.groupby((dates.diff().dt.days != 1).cumsum()):
        texts = list(run.dt.strftime("%Y-%m-%d"))
        parts += [f"{texts[0]} to {texts[-1]}"] if len(texts) > 3 else texts
    if len(parts) > MOST_DAYS:
        parts = [*parts[:MOST_DAYS], "later days"]
    return listing(parts)
