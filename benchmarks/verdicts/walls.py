"""Whether a hard level and a dull one are found and told apart, and whether any other is named."""

from collections.abc import Iterator

import pandas as pd

from benchmarks.verdicts import Rate
from playtime_core import level_funnel
from playtime_core.data.running_game import RunningGame

METHOD = "Walls"
GAME = RunningGame(seed=0, installs_per_day=80, days=60)
COLUMNS = ["player", "time", "event", "level"]


def judge(seeds: range) -> Iterator[Rate]:
    plain = [named(GAME.but(seed=seed, hard_level=0, dull_level=0)) for seed in seeds]
    planted = "Nothing: like levels, with save points and a long first session"
    yield Rate(METHOD, planted, falsely_found=[len(found) > 0 for found in plain])

    both = [named(GAME.but(seed=seed)) for seed in seeds]
    hard, dull = GAME.hard_level, GAME.dull_level
    is_false = [bool(set(found.index) - {hard, dull}) for found in both]
    for level, planted in [
        (hard, f"A hard level, where {GAME.hard_quit:.0%} quit at each loss"),
        (dull, f"A dull level, where {GAME.dull_quit:.0%} quit on winning"),
    ]:
        yield Rate(METHOD, planted, [found["wall"].get(level, False) for found in both], is_false)

    yield Rate(
        METHOD,
        "The hard level is called hard; falsely, the dull one is",
        [found["hard"].get(hard, False) for found in both],
        [found["hard"].get(dull, False) for found in both],
    )

    often_lost = [named(GAME.but(seed=seed, hard_level=dull, hard_quit=0)) for seed in seeds]
    yield Rate(
        METHOD,
        "A dull level that is more lost than won is left after winning; falsely, it is called hard",
        [found["left_after"].get(dull) == "winning" for found in often_lost],
        [found["hard"].get(dull, False) for found in often_lost],
    )


def named(game: RunningGame) -> pd.DataFrame:
    """The walls, and the levels at which players are stuck."""
    return level_funnel(game.events[COLUMNS]).query("wall or stuck").set_index("level")
