"""Walls: levels that lose clearly more players than the levels around them, and than like sessions.

Players leave between sessions, so many stop wherever sessions tend to end: at a save point, or as
far in as a first session goes. Only the second comparison tells a wall from such a place.

A level at which players are stuck fails it too: they quit at the usual rate, but for longer.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtri, xlogy

from playtime_core.stats import ALPHA, holm

NEIGHBOURS = 5  # On each side. One Weibull seldom fits a whole game, but it fits so few levels.
MARGIN = 1.25  # A wall's rate is clearly over so many times the curve's.
# Nobody can stop at some levels, such as a level 0 that is over at once. Such a level has under
# this share of the stops that its neighbours would give it, which are at least so many.
IDLE_SHARE, IDLE_EVIDENCE_STOPS = 0.1, 5
# Players are stuck where each plays so many more sessions without getting further than at the
# levels around, and so many times as many. A save point ends a session, but the next one moves on.
STUCK_SESSIONS, STUCK_RATIO = 0.5, 3
# The curve may begin some levels before the first, which is seldom as long as the others.
SHAPES, HEAD_STARTS = np.reshape(np.meshgrid(np.geomspace(0.05, 4, 40), [0, 0.5, 4]), (2, -1))


def judge_walls(
    stands_out: np.ndarray, chance: np.ndarray, players: np.ndarray, losses: pd.DataFrame
) -> np.ndarray:
    """Of the levels that stand out from their neighbours, mark those that sessions bear out.

    Those need the same MARGIN, in their odds. Every level at which first sessions end stands out,
    and a slight excess among its sessions would otherwise vouch for all the stops there.

    `losses` is the table of `session_losses`. Where it has no comparison, the neighbours decide
    alone, but with long breaks counted as stops. A break looks like a stop if the log ends before
    it does, which would otherwise make walls of the levels that are played late in the log.
    """
    is_compared = losses["p_more"].notna().to_numpy()
    by_sessions = holm(losses["p_more"].where(stands_out)) <= ALPHA
    by_sessions &= losses["p_sides"].fillna(0).to_numpy() <= ALPHA
    own, others = losses["own"].to_numpy(), losses["others"].to_numpy()
    by_sessions &= own * (1 - others) >= MARGIN * others * (1 - own)
    return stands_out & np.where(is_compared, by_sessions, _with_breaks(chance, players, losses))


def judge_stuck(
    stands_out: np.ndarray, chance: np.ndarray, players: np.ndarray, losses: pd.DataFrame
) -> tuple[np.ndarray, np.ndarray]:
    """Give the stalled sessions of the levels around each, and whether it holds players up.

    Such a level stands out from its neighbours, and has far more stalled sessions than they do.
    """
    stalled = losses["stalled"].to_numpy()
    usual = rate_around(stalled * players, players, ~stands_out & ~np.isnan(stalled * players))
    is_slow = (stalled >= usual + STUCK_SESSIONS) & (stalled >= STUCK_RATIO * usual)
    return usual, stands_out & is_slow & _with_breaks(chance, players, losses)


def rate_around(counts: np.ndarray, totals: np.ndarray, is_usable: np.ndarray) -> np.ndarray:
    """For each level, its usable neighbours' `counts` over their `totals`; blank with none."""
    window = np.r_[np.ones(NEIGHBOURS), 0, np.ones(NEIGHBOURS)]
    count, total = (
        np.convolve(np.where(is_usable, values, 0), window)[NEIGHBOURS:-NEIGHBOURS]
        for values in (counts, totals)
    )
    return count / np.where(total > 0, total, np.nan)


def _with_breaks(chance: np.ndarray, players: np.ndarray, losses: pd.DataFrame) -> np.ndarray:
    """The levels that stand out when long breaks are counted as stops."""
    return find_walls(chance + (1 - chance) * losses["break_share"].to_numpy(), players)[1]


def find_walls(chance: np.ndarray, players: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give each level's expected chance of stopping, and whether it stands out from that.

    The curve is a Weibull through the level's neighbours that are no walls. The test is of the
    likelihood ratio, with Bonferroni's allowance for the number of levels. A wall must also lose
    more than the level before it, as any fall may be smooth. So the first level is never one.
    """
    known, count = ~np.isnan(chance), len(chance)
    chance, players = np.nan_to_num(chance), np.nan_to_num(players) * known
    stops = chance * players
    rate = -np.log1p(-np.minimum(chance, players / (players + 0.5)))
    exposure = np.divide(stops, rate, out=players.astype(float), where=rate > 0)
    place = np.arange(count)
    begun = place[:, None] + HEAD_STARTS
    curves = (begun + 1) ** SHAPES - begun**SHAPES
    near = place[:, None] + np.r_[-NEIGHBOURS:0, 1 : NEIGHBOURS + 1]
    is_level, near = (near >= 0) & (near < count), near.clip(0, count - 1)
    is_idle = _is_idle(rate, exposure, near, is_level & known[near])
    is_level &= ~is_idle[near]
    wall, bar = np.zeros(count, bool), ndtri(ALPHA / max(known.sum(), 1)) ** 2
    while True:
        usable = is_level & ~wall[near]
        around = (stops[near] * usable).sum(axis=1, keepdims=True)
        exposed = np.einsum("ln,lns->ls", exposure[near] * usable, curves[near]).clip(1e-300)
        shaped = np.einsum("ln,lns->ls", stops[near] * usable, np.log(curves)[near])
        apart = shaped + xlogy(around, around / exposed)
        best = apart.argmax(axis=1)
        expected = (around * curves / exposed)[place, best]
        own, total = stops[:, None], around + stops[:, None]
        joint = shaped + own * np.log(MARGIN * curves)
        joint += xlogy(total, total / (exposed + MARGIN * exposure[:, None] * curves))
        deviance = 2 * (apart[place, best] + xlogy(stops, rate) - joint.max(axis=1))
        before = np.maximum.accumulate(np.where(wall | is_idle, -1, place))
        before = np.append(-1, before[:-1])
        found = known & (deviance > bar) & (rate > MARGIN * expected)
        found &= (before >= 0) & (rate > rate[before])
        if not (found & ~wall).any():
            has_curve = known & (before >= 0) & ((players[near] * usable).sum(axis=1) > 0)
            return np.where(has_curve, -np.expm1(-expected), np.nan), wall
        wall |= found


def _is_idle(
    rate: np.ndarray, exposure: np.ndarray, near: np.ndarray, is_usable: np.ndarray
) -> np.ndarray:
    """The levels at which next to nobody stops. They say nothing of the curve."""
    usual = np.ma.median(np.ma.array(rate[near], mask=~is_usable), axis=1).filled(0)
    return (usual * exposure >= IDLE_EVIDENCE_STOPS) & (rate < IDLE_SHARE * usual)
