"""Whether the last build is told from the one before, when nobody randomised them."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from benchmarks.verdicts import Rate
from benchmarks.verdicts.segments import read_sessions
from playtime_core import compare_groups
from playtime_core.data.running_game import RunningGame
from playtime_core.data.running_game.settings import CRASHING_PLATFORM
from playtime_core.retention import trials

METHOD = "Builds"
OLD, NEW = "2.8.0", "2.9.0"


def judge(seeds: range) -> Iterator[Rate]:
    quiet = [clear_rows(RunningGame(seed=seed, bad_release=0)) for seed in seeds]
    planted = "Nothing, and the build before ran during a poor campaign"
    yield Rate(METHOD, planted, falsely_found=[len(rows) > 0 for rows in quiet])

    gains = [clear_rows(RunningGame(seed=seed, bad_release=0, release_gain=0.3)) for seed in seeds]
    yield Rate(
        METHOD,
        "A build raises day 1 by about 4.5 points",
        [(rows["difference"] > 0).any() for rows in gains],
        [((rows["difference"] < 0) | rows["mainly_there"]).any() for rows in gains],
    )

    crashes = [clear_rows(RunningGame(seed=seed, bad_release=0.5)) for seed in seeds]
    place = f"platform={CRASHING_PLATFORM}"
    yield Rate(
        METHOD,
        "A build crashes in half of Android's sessions, and Android is named",
        [((rows["where"] == place) & (rows["difference_there"] < 0)).any() for rows in crashes],
        [(rows["mainly_there"] & (rows["where"] != place)).any() for rows in crashes],
    )


def differences(game: RunningGame, group: str, *names: str, **options: Any) -> pd.DataFrame:
    """The page's comparison of these groups, the first as the baseline."""
    log = read_sessions(game, group=group, session_gap_minutes=30, **options)
    test = trials.Test("", log.players, group, names[0], game.randomised)
    test = trials.from_log(test, log, None, days=[1, 7, 30])
    return compare_groups(
        test.players[test.players[group].isin(names)],
        group=group,
        outcomes=test.outcomes,
        control=test.control,
        arrived=test.arrived,
        attributes=test.attributes,
    )


def clear_rows(game: RunningGame) -> pd.DataFrame:
    attributes = ["platform", "country", "source", "store_page"]
    table = differences(game, "app_version", OLD, NEW, attributes=attributes)
    return table.query("differs or mainly_there")
