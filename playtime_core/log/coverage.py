"""Which days a log covers whole. A day is whole unless the log shows that it is not.

Days are counted from 1970. `visits` has a row for each player and day, as in `Census`.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtr, pdtr, pdtrc
from scipy.stats import hypergeom

from playtime_core.log.periods import day_number

CHANCE = 1e-4  # What chance would do more often than this is no evidence.
FEW = 0.1  # Of a usual day's players. So few may have wrong clocks,
STRAY_PLAYERS = 2  # and so may this many, even in a small game.
FAR_DAYS, FAR_SHARE = 366, 0.01
SILENT_DAYS = 90
THIN, STILL_THIN, FEWER = 0.75, 0.8, 0.85
LONGEST_EMPTY = 60  # Of a run that holds late rows. One with nobody may be longer.
LONGEST_THIN = 14  # A fall that lasts longer is the game's new level.
ENOUGH_PLAYERS = 300  # To judge a day's hours by.


class Coverage(NamedTuple):
    """The days outside `first` to `last` hold only wrong clocks, or are a partial end.

    whole: an entry for each day from `start`. The day `last` is whole.
    installs: likewise, the install events that were logged.
    cut_short: the places in those of the days that the export, `start` or `end` splits.
    """

    start: int
    whole: np.ndarray
    first: int
    last: int
    installs: np.ndarray
    cut_short: list[int]

    @property
    def holes(self) -> np.ndarray:
        """The days after the first and before the last that are not whole."""
        days = self.start + np.flatnonzero(~self.whole)
        return days[(days > self.first) & (days < self.last)]


def main_span(days: np.ndarray, rows: np.ndarray) -> tuple[int, int]:
    """The first and last of these sorted days, without those that no calendar should reach for.

    Those are stretches at either end with under 1 % of the rows, over a year from the next.
    """
    stretch = np.cumsum(np.diff(days, prepend=days[0]) > FAR_DAYS)
    shares = np.bincount(stretch, weights=rows) / rows.sum()
    solid = np.flatnonzero(shares >= min(FAR_SHARE, shares.max()))
    within = days[(stretch >= solid[0]) & (stretch <= solid[-1])]
    return int(within[0]), int(within[-1])


def find_coverage(
    visits: pd.DataFrame,
    cuts: list[pd.Timestamp],
    clocks: Callable[[int, int, int], pd.DataFrame],
    install_days: np.ndarray,
) -> Coverage:
    """`cuts` holds the user's start and end. A day that one of them splits is not whole.

    `clocks` gives the times of the visits near a first and a last day, of every so many players.
    `install_days` has the day of each install event.
    """
    start = int(visits["day"].min())
    day, player = visits["day"].to_numpy() - start, visits["player"].to_numpy()
    players = np.bincount(day)
    n = len(players)
    installs = np.bincount(install_days - start, minlength=n)
    last = _last_day(players, day, player)
    first = min(n - 1 - _last_day(players[::-1], n - 1 - day, player), last)
    whole = np.zeros(n, bool)
    whole[first : last + 1] = ~_are_empty(players[first : last + 1])
    _restore_logged_days(whole, players, installs, first)
    last = int(np.flatnonzero(whole).max(initial=last))

    every = int(players[[first, last]].min()) // ENOUGH_PLAYERS + 1
    times = clocks(start + first, start + last, every)
    cut_short = [day_number(cut) - start for cut in cuts if cut != cut.normalize()]
    cut_short = [place for place in cut_short if 0 <= place < n]
    if _is_partial(times["day"] - start - first, -times["begin"]):
        cut_short.append(first)
    if _is_partial(start + last - times["day"], times["end"]):
        cut_short.append(last)
    whole[cut_short] = False
    _mark_thin_days(whole, players, day, player, first)
    _restore_logged_days(whole, players, installs, first, unless=cut_short)
    last = int(np.flatnonzero(whole).max(initial=first))
    if last == n - 2:  # An export's last day is seldom complete.
        cut_short.append(n - 1)
    return Coverage(start, whole, start + first, start + last, installs, cut_short)


def usual_before(counts: np.ndarray, whole: np.ndarray, day: int) -> float:
    """The median of the last seven whole days before this one, or NaN if there are none."""
    earlier = np.flatnonzero(whole[:day])[-7:]
    return float(np.median(counts[earlier])) if len(earlier) else np.nan


def installs_went_on(
    installs: np.ndarray, whole: np.ndarray, days: np.ndarray, share_left: float
) -> bool:
    """Whether these days have their usual install events, and clearly not just that share of them.

    Logging that fails loses installs as it loses other rows. Players who leave do not.
    """
    seen, expected = installs[days].sum(), len(days) * usual_before(installs, whole, days[0])
    is_nearer_usual = seen >= expected * max(np.sqrt(share_left), THIN)
    return bool(
        expected > 0 and is_nearer_usual and pdtrc(seen - 1, expected * share_left) < CHANCE
    )


def _restore_logged_days(
    whole: np.ndarray,
    players: np.ndarray,
    installs: np.ndarray,
    first: int,
    unless: Sequence[int] = (),
) -> None:
    """Call a run of days whole again, if its installs show that logging worked."""
    doubted = np.setdiff1d(first + np.flatnonzero(~whole[first:]), unless)
    for run in np.split(doubted, np.flatnonzero(np.diff(doubted) > 1) + 1):
        if len(run) and (usual_installs := usual_before(installs, whole, run[0])) > 0:
            days = run[(players[run] > 0) & (pdtr(installs[run], THIN * usual_installs) >= CHANCE)]
            if len(days):
                share_left = players[days].mean() / usual_before(players, whole, run[0])
                whole[days] = installs_went_on(installs, whole, days, share_left)


def _last_day(players: np.ndarray, day: np.ndarray, player: np.ndarray) -> int:
    """The first day after which only wrong clocks are seen: too few for the game as it then was."""
    latest = np.full(player.max() + 1, -1, day.dtype)
    np.maximum.at(latest, player, day)
    beyond = len(latest) - np.bincount(latest, minlength=len(players)).cumsum()
    usual = pd.Series(np.append([0] * 6, players)).rolling(7).median().to_numpy()[6:]
    left = np.arange(len(players))[::-1]
    are_few = beyond <= STRAY_PLAYERS
    next_week = np.convolve(players, np.ones(7))[7:]
    expected = usual * left.clip(max=7)
    missed = (usual > STRAY_PLAYERS) & (pdtr(np.append(next_week, 0), expected) < CHANCE)
    seen = np.flatnonzero(players)
    silence = np.zeros(len(players))
    silence[seen[:-1]] = np.diff(seen)
    is_far = (silence > SILENT_DAYS) & (players.cumsum() > 2 * (players.sum() - players.cumsum()))
    ends = ((are_few | (beyond <= FEW * usual)) & missed) | (are_few & is_far) | (left == 0)
    return int(np.argmax(ends & (players > 0)))


def _are_empty(players: np.ndarray) -> np.ndarray:
    """Runs of days with next to nobody, where the days on both sides and that weekday have many."""
    counts = pd.Series(players)
    weeks = [side.rolling(7, min_periods=4).median() for side in (counts, counts[::-1])]
    nearby = np.fmin(
        *(one.rolling(LONGEST_EMPTY, min_periods=1).max().sort_index() for one in weeks)
    )
    some = (counts > STRAY_PLAYERS) & ~(counts <= FEW * nearby)
    before, after = (one.where(some).ffill().sort_index() for one in weeks)
    weekdays = counts.groupby(counts.index % 7)
    weekday = weekdays.transform("quantile", 0.75, interpolation="higher")
    usual = pd.concat([before, after], axis=1).min(axis=1)
    usual = usual.clip(upper=weekday.where(weekdays.transform("size") > 1))
    low = (counts <= FEW * usual) & (usual > STRAY_PLAYERS)
    run = (~low).cumsum()[low]
    seen, expected = (one[low].groupby(run).transform("sum") for one in (counts, usual))
    return (pdtr(seen, expected) < CHANCE).reindex(counts.index, fill_value=False).to_numpy(bool)


def _is_partial(days_in: pd.Series, clock: pd.Series) -> bool:
    """Whether the visits of day 0 stop short of the times that those of days 1 to 7 reach."""
    own, others = np.sort(clock[days_in == 0])[::-1], np.sort(clock[days_in.between(1, 7)])
    if not len(own) or days_in[days_in.between(1, 7)].nunique() < 3:
        return False
    strays = np.unique(np.geomspace(1, FEW * len(own) + 1, 12).astype(int) - 1)
    further = len(others) - np.searchsorted(others, own[strays], side="right")
    share = further / len(others)
    chance = hypergeom.cdf(strays, len(own) + len(others), strays + further, len(own))
    return bool(
        ((share >= FEW) & (strays <= FEW * share * len(own)) & (chance < 10 * CHANCE)).any()
    )


def _mark_thin_days(
    whole: np.ndarray, players: np.ndarray, day: np.ndarray, player: np.ndarray, first: int
) -> None:
    """Find the days on which a good part of the players went unlogged.

    Campaigns and launches move the number of players, but hardly the share of regulars who come
    back. So a day is thin if it has fewer players than before, and far fewer of the last whole
    day's regulars than the same weekdays of other weeks have.
    """
    arrival = np.full(player.max() + 1, len(players), day.dtype)
    np.minimum.at(arrival, player, day)
    on = np.split(player[np.argsort(day.astype(np.uint16), kind="stable")], players.cumsum()[:-1])
    present = np.zeros(len(arrival), bool)

    @cache
    def came_back(then: int, now: int) -> tuple[int, int]:
        regulars = on[then][arrival[on[then]] <= max(then - 7, min(first, then - 1))]
        present[on[now]] = True
        back = present[regulars].sum()
        present[on[now]] = False
        return back, len(regulars)

    def usual_share(then: int, now: int, weeks: list[int]) -> float:
        pairs = [(then + 7 * one, now + 7 * one) for one in weeks]
        counts = [
            came_back(a, b) for a, b in pairs if a >= 0 and b < len(whole) and whole[a] and whole[b]
        ]
        shares = [back / (regulars + 1) for back, regulars in counts if regulars]
        return float(np.median(shares)) if shares else np.nan

    def is_thin(now: int, recent: list[int], *, goes_on: bool) -> bool:
        level = np.median(players[recent[-7:]])
        a_week_ago = [players[one] for one in recent[-7:] if (now - one) % 7 == 0]
        if players[now] >= FEWER * max([level, *a_week_ago]):
            return False
        earlier, later = (usual_share(recent[-1], now, [s, 2 * s, 3 * s]) for s in (-1, 1))
        # The players of a launch's first days leave sooner than later ones, so there it must pass.
        following = players[now + 1 : now + 8]
        if np.isnan(earlier) and not (
            len(following) and players[now] < FEWER * np.median(following)
        ):
            return False
        usual = np.fmin(earlier, later)
        back, regulars = came_back(recent[-1], now)
        if goes_on:
            return bool(back < STILL_THIN * usual * regulars)
        return bool(back < THIN * usual * regulars and bdtr(back, regulars, usual) < CHANCE)

    recent: list[int] = []
    thin: list[int] = []
    for now in np.flatnonzero(whole).tolist():
        if (
            recent
            and now - recent[-1] <= 2 * LONGEST_THIN
            and is_thin(now, recent, goes_on=bool(thin))
        ):
            thin.append(now)
            whole[now] = False
            if len(thin) > LONGEST_THIN:
                whole[thin] = True
                recent, thin = thin, []
        else:
            recent, thin = [*recent[-6:], now], []
