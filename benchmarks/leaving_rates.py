"""How often the leaving study's intervals cover, and how often it finds what is or is not there."""

import numpy as np

from playtime_core import early_signs, last_events, level_funnel
from playtime_core.leaving.revenue import mean_and_limits
from playtime_core.retention.changes import last_changes
from tests.leaving.games import CURVES, SLOW_WALL, climbing, keen_and_casual, steady_weeks

GAMES, DRAWS = 100, 1000


def funnels(rng: np.random.Generator) -> None:
    for name, chances in (CURVES | {"a slow wall at 6": SLOW_WALL}).items():
        held, walls = [], []
        for _ in range(GAMES):
            log, truth = climbing(rng, chances, slow_at=6 * (chances is SLOW_WALL))
            found = level_funnel(log)
            held += list(((found["low"] <= truth) & (truth <= found["high"]))[1:])
            walls.append(set(found.query("wall")["level"]))
        print(f"{name}: covered {np.mean(held):.1%}; {named(walls, 6)}")


def events(rng: np.random.Generator) -> None:
    for planted in (0, 1):
        last, early = [], []
        for _ in range(GAMES):
            log = keen_and_casual(rng, sign=1.5 * planted, crash=0.06 * planted)
            last.append(set(last_events(log).query("stands_out")["event"]))
            early.append(set(early_signs(log).query("confirmed")["event"]))
        print(f"planted: {bool(planted)}; {named(last, 'crash')}; {named(early, 'friend')}")


def revenue(rng: np.random.Generator) -> None:
    for sigma, payers in [(1, 20), (1.5, 50), (2, 50), (2, 500)]:
        size, truth = 50 * payers, 0.02 * np.exp(sigma**2 / 2)
        draws = ((rng.random(size) < 0.02) * rng.lognormal(0, sigma, size) for _ in range(DRAWS))
        _, low, high = np.transpose([mean_and_limits(one, one.max()) for one in draws])
        held = (low <= truth) & (truth <= high)
        print(f"revenue, sigma {sigma}, {payers} payers: covered {held.mean():.1%}")


def weeks(rng: np.random.Generator) -> None:
    for kind in ("sampling", "noisy", "growing", "wandering"):
        called = [last_changes(steady_weeks(rng, kind))["changed"].any() for _ in range(DRAWS)]
        print(f"weeks, {kind}: a change is called in {np.mean(called):.1%}")


def named(games: list[set], truth: object) -> str:
    right, others = np.mean([(truth in one, bool(one - {truth})) for one in games], axis=0)
    return f"{truth} is named in {right:.0%}, and another in {others:.0%}"


if __name__ == "__main__":
    for part in (funnels, events, revenue, weeks):
        part(np.random.default_rng(1))
