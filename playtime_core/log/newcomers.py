"""Who is new: by their install, by the user's word, or as far as the log's own gaps show."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from playtime_core.log.census import Census, KeptRows
from playtime_core.log.coverage import Coverage
from playtime_core.log.event_tables import TIME
from playtime_core.log.periods import day_number, day_numbers
from playtime_core.reading.sql import text_list
from playtime_core.reading.vendors import INSTALLS

BY_INSTALL, BY_DATE, BY_GAPS = "install", "new_from", "gaps"
NEVER = np.iinfo(np.int32).max
LEAST_DAYS = 14  # A shorter log cannot show how many play once a week.
MOST_OLD = 0.05  # Half of the one in ten that we allow, since the estimate may be out.
LONGEST_TAIL = 30
STARTING_UP = pd.Timedelta(minutes=1)  # An SDK may log a few rows before the install.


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


def installs(rows: KeptRows) -> pd.DataFrame:
    """By player's position, the earliest time that is `stated` in a column of installs, that of
    an install event that was `logged`, and that of their `first_row`; and their `least_level`.

    A vendor's date of install is of UTC. Where it is that of the first row, it stands for that row.
    """
    events, layout = rows.census.events.intersection(INSTALLS), rows.clean.parsed.layouts[0]
    if not layout.seeks_installs or not (len(events) or rows.clean.has("installed")):
        columns = ["stated", "logged", "first_row"]
        blank = pd.DataFrame(index=range(len(rows.census.players)), columns=columns, dtype=TIME)
        return blank.assign(least_level=np.nan)
    stated = "min(installed)" if rows.clean.has("installed") else "NULL"
    if rows.clean.has("installed") and rows.clean.has("ahead") and layout.preset.times_in_utc:
        in_utc = "min(time - to_seconds(ahead))::DATE::TIMESTAMP"
        stated = f"if({stated} = {in_utc}, min(time), {stated})"
    logged = f"min(time) FILTER (event IN ({text_list(events)}))" if len(events) else "NULL"
    least_level = "min(progress)" if len(events) and rows.clean.has("progress") else "NULL"
    with rows.connect() as db:
        return db.execute(f"""
            SELECT ({stated})::TIMESTAMP_NS AS stated, ({logged})::TIMESTAMP_NS AS logged,
                min(time)::TIMESTAMP_NS AS first_row, ({least_level})::DOUBLE AS least_level
            FROM rows GROUP BY player_code ORDER BY player_code""").df()


def install_days(installs: pd.DataFrame) -> np.ndarray:
    """The days of the install events that begin a player's rows."""
    return day_numbers(installs["logged"][_comes_first(installs)])


def find_newcomers(
    census: Census,
    coverage: Coverage,
    installs: pd.DataFrame,
    is_renewed: np.ndarray,
    new_from: pd.Timestamp | None,
) -> Newcomers:
    """Use the best evidence that there is. With none, day 0 is the first day seen."""
    seen = first_days(census.visits, since=coverage.first)
    asked = day_number(new_from) if new_from else coverage.start
    since = max(asked, coverage.first)
    stated, logged = _days_or_never(installs["stated"]), _days_or_never(installs["logged"])
    is_first = _comes_first(installs) | (logged <= seen) & (logged < NEVER)
    if not _are_installs(logged, is_first, seen, coverage):
        logged = np.full(len(seen), NEVER)

    if (np.minimum(stated, logged) < NEVER).any():
        # Whoever was seen before their install event is not new: an update sent it again.
        install = np.where((stated == NEVER) & is_first, logged, stated)
        day_0, new = _by_installs(install, seen, census.visits, coverage)
        new &= (day_0 >= asked) & ~is_renewed
        is_resent = (stated == NEVER) & (logged < NEVER) & ~is_first
        if is_resent.sum() > MOST_OLD * (logged < NEVER).sum() and not new_from:
            new &= ~_may_be_old(
                int(np.quantile(logged[is_resent], MOST_OLD)), census, coverage, seen
            )
        found = Newcomers(np.where(new, day_0, seen), new, BY_INSTALL, since)
    elif new_from:
        found = Newcomers(seen, (seen >= since) & (seen < NEVER), BY_DATE, since)
    else:
        found = _by_gaps(census.visits, coverage, seen)
    found.new[census.seen_before] = False
    return found


def _days_or_never(times: pd.Series) -> np.ndarray:
    return np.where(times.isna(), NEVER, day_numbers(times.fillna(pd.Timestamp(0))))


def _comes_first(installs: pd.DataFrame) -> np.ndarray:
    """Whether the install event is on the player's first day, or just past its midnight."""
    logged, first_row = installs["logged"], installs["first_row"]
    same_day = logged.dt.normalize() == first_row.dt.normalize()
    return (same_day | (logged - first_row <= STARTING_UP)).to_numpy()


def _are_installs(
    logged: np.ndarray, is_first: np.ndarray, seen: np.ndarray, coverage: Coverage
) -> bool:
    """A game may have an event of that name for something else, which does not come first.

    An install does for most who have it, or else for most who first appear late in the log.
    """
    is_late = (2 * seen.astype(np.int64) > coverage.first + coverage.last) & (seen < NEVER)
    return any(2 * is_first[among].sum() > among.sum() for among in (logged < NEVER, is_late))


def _by_installs(
    install: np.ndarray, seen: np.ndarray, visits: pd.DataFrame, coverage: Coverage
) -> tuple[np.ndarray, np.ndarray]:
    """Each player's day 0, and whether they installed within the log."""
    day_0, ever = np.minimum(install, seen), first_days(visits, since=coverage.start)
    place = (day_0 - coverage.start).clip(0, len(coverage.whole) - 1)
    # Of those who installed while the log was down, it shows only the ones who came back.
    is_fair = (day_0 == ever) | (day_0 == seen) | coverage.whole[place]
    # An install may be dated in another zone. One that is later still is a reinstall.
    return day_0, (install < NEVER) & (install - 1 <= seen) & is_fair & (day_0 >= coverage.start)


def _may_be_old(
    resent_from: int, census: Census, coverage: Coverage, seen: np.ndarray
) -> np.ndarray:
    """Once old players get install events too, only the gaps tell when they have all been seen."""
    gaps = _by_gaps(census.visits, coverage, seen)
    return (seen >= resent_from) & (seen < gaps.since)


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
