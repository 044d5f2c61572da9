"""Whether a hard level and a dull one are found as walls, and whether any other level is."""

from collections.abc import Iterator

from benchmarks.verdicts import Rate
from playtime_core import level_funnel
from playtime_core.data.running_game import RunningGame

METHOD = "Walls"
GAME = RunningGame(seed=0, installs_per_day=80, days=60)
COLUMNS = ["player", "time", "event", "level"]


def judge(seeds: range) -> Iterator[Rate]:
    plain = [walls(GAME.but(seed=seed, hard_level=0, dull_level=0)) for seed in seeds]
    planted = "Nothing: like levels, with save points and a long first session"
    yield Rate(METHOD, planted, falsely_found=[bool(found) for found in plain])

    both = [walls(GAME.but(seed=seed)) for seed in seeds]
    is_false = [bool(found - {GAME.hard_level, GAME.dull_level}) for found in both]
    for level, planted in [
        (GAME.hard_level, f"A hard level, where {GAME.hard_quit:.0%} quit at each loss"),
        (GAME.dull_level, f"A dull level, where {GAME.dull_quit:.0%} quit on winning"),
    ]:
        yield Rate(METHOD, planted, [level in found for found in both], is_false)


def walls(game: RunningGame) -> set[int]:
    return set(level_funnel(game.events[COLUMNS]).query("wall")["level"])
