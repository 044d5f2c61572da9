"""Who is new: by their install, by the user's word, or as far as the log's own gaps show."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from playtime_core.log.census import Census
from playtime_core.log.coverage import Coverage
from playtime_core.log.periods import day_number, day_numbers

BY_INSTALL, BY_DATE, BY_GAPS = "install", "new_from", "gaps"
NEVER = np.iinfo(np.int32).max
LEAST_DAYS = 14  # A shorter log cannot show how many play once a week.
MOST_OLD = 0.05  # Half of the one in ten that we allow, since the estimate may be out.
LONGEST_TAIL = 30


class Newcomers(NamedTuple):
    """Each player's `day_0` from 1970, and whether they are `new`, by their position.

    `evidence` is what shows it, or "" if nothing does. No new player came before the day `since`.
    """

    day_0: np.ndarray
    new: np.ndarray
    evidence: str
    since: int


def first_days(visits: pd.DataFrame, *, since: int) -> np.ndarray:
    """Each player's first day from that day on, or NEVER."""
    player, day = visits["player"].to_numpy(), visits["day"].to_numpy()
    first = np.full(player.max() + 1, NEVER, np.int32)
    np.minimum.at(first, player, np.where(day >= since, day, NEVER).astype(np.int32))
    return first


def find_newcomers(
    census: Census, coverage: Coverage, installs: pd.DataFrame, new_from: pd.Timestamp | None
) -> Newcomers:
    """Use the best evidence that there is."""
    found = _by_installs_and_date(census.visits, coverage, installs, new_from)
    if not found.evidence:
        found = _by_gaps(census.visits, coverage, found.day_0)
    found.new[census.seen_before] = False
    return found


def _by_installs_and_date(
    visits: pd.DataFrame, coverage: Coverage, installs: pd.DataFrame, new_from: pd.Timestamp | None
) -> Newcomers:
    """What the installs and `new_from` show. With neither, day 0 is the first day seen."""
    seen = first_days(visits, since=coverage.first)
    asked = day_number(new_from) if new_from else coverage.start
    since = max(asked, coverage.first)
    stated, logged = (
        np.where(installs[one].isna(), NEVER, day_numbers(installs[one].fillna(pd.Timestamp(0))))
        for one in ("stated", "logged")
    )
    # A game may have an event of that name for something else, which does not come first.
    is_install = 2 * (logged <= seen)[logged < NEVER].sum() > (logged < NEVER).sum()
    install = np.where((stated == NEVER) & is_install, logged, stated)
    if (install == NEVER).all():
        new = (seen >= since) & (seen < NEVER) & bool(new_from)
        return Newcomers(seen, new, BY_DATE if new_from else "", since)
    day_0, ever = np.minimum(install, seen), first_days(visits, since=coverage.start)
    at = (day_0 - coverage.start).clip(0, len(coverage.whole) - 1)
    # Of those who installed while the log was down, it shows only the ones who came back.
    is_fair = (day_0 == ever) | (day_0 == seen) | coverage.whole[at]
    # An install may be dated in another zone. One that is later still is a reinstall.
    new = (install < NEVER) & (install - 1 <= seen) & (day_0 >= asked) & is_fair
    new &= day_0 >= coverage.start
    return Newcomers(np.where(new, day_0, seen), new, BY_INSTALL, since)


def _by_gaps(visits: pd.DataFrame, coverage: Coverage, seen: np.ndarray) -> Newcomers:
    """Mark those first seen after the old players have nearly all shown themselves.

    An old player who is first seen on day t of the log was away for over t days. The log shows how
    often a visit is followed by so long a gap. Times the players of its first days, that is how
    many old players turn up on day t.
    """
    first, days = coverage.first, coverage.last - coverage.first + 1
    nobody = Newcomers(seen, np.zeros(len(seen), bool), "", first)
    whole = coverage.whole[first - coverage.start :][:days]
    if whole.sum() < LEAST_DAYS:
        return nobody
    within = visits[visits["day"].between(first, coverage.last)]
    player, day = within["player"].to_numpy(np.int64), within["day"].to_numpy() - first
    players = np.bincount(day, minlength=days)
    gaps = np.diff(np.sort(player * 2 * days + day))
    # The share of visits whose next is so many days later, of those that the log could follow.
    rates = np.bincount(gaps[gaps < days], minlength=days) / players.cumsum()[::-1]
    longer = rates.sum() - rates.cumsum() + _beyond_the_log(rates)
    old = players[whole][:3].max() * longer[(whole.cumsum() - 1).clip(0)]
    arrivals = np.bincount(seen[seen <= coverage.last] - first, minlength=days)
    by_week = pd.Series(arrivals).where(whole).rolling(7, center=True, min_periods=1).median()
    onward = old[::-1].cumsum()[::-1] <= MOST_OLD * arrivals[::-1].cumsum()[::-1]
    shown = np.flatnonzero((old <= MOST_OLD * by_week) & onward & (whole.cumsum() > 1))
    if not len(shown) or shown[0] > days // 2:
        return nobody
    since = first + int(shown[0])
    return Newcomers(seen, (seen >= since) & (seen <= coverage.last), BY_GAPS, since)


def _beyond_the_log(rates: np.ndarray) -> float:
    """The gaps too long for the log, if each doubling thins them out as its last one did."""
    half = len(rates) // 2
    before, last = rates[half // 2 : half].sum(), rates[half:].sum()
    return float(last * last / max(before - last, last / LONGEST_TAIL)) if last else 0.0
