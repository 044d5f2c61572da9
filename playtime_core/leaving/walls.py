"""Levels that lose clearly more players than the game's smooth curve would have them lose."""

import numpy as np
from scipy.special import ndtri, xlogy

CHANCE = 0.05
NEIGHBOURS = 5  # On each side. One Weibull seldom fits a whole game, but it fits so few levels.
MARGIN = 1.25  # A wall's rate is clearly over so many times the curve's.
# The curve may begin some levels before the first, which is seldom as long as the others.
SHAPES, HEAD_STARTS = np.reshape(np.meshgrid(np.geomspace(0.05, 4, 40), [0, 0.5, 4]), (2, -1))


def find_walls(chance: np.ndarray, players: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give each level's expected chance of stopping, and whether it is a wall.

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
    wall, bar = np.zeros(count, bool), ndtri(CHANCE / max(known.sum(), 1)) ** 2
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
        before = np.maximum.accumulate(np.where(wall, 0, place))[(place - 1).clip(0)]
        found = known & (deviance > bar) & (rate > MARGIN * expected) & (rate > rate[before])
        if not (found & ~wall).any():
            has_curve = known & (place > 0) & ((players[near] * usable).sum(axis=1) > 0)
            return np.where(has_curve, -np.expm1(-expected), np.nan), wall
        wall |= found
