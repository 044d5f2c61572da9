"""Whether the newest players' retention is said to differ from that of those before them."""

from collections.abc import Iterator

from benchmarks.verdicts import Rate, read_game
from playtime_core.data.running_game import RunningGame
from playtime_core.retention import newest_retention

METHOD = "Newest cohort's retention"
LIKE_COHORTS = {"loyal_cohorts": 0, "campaign": 0, "bad_release": 0}
PLANTED = {
    "A poor campaign brings half of the last ten days' players": {"campaign_day": 60},
    "A release crashes on Android for the last ten days": {"release_day": 60},
}


def judge(seeds: range) -> Iterator[Rate]:
    alike = [differs(RunningGame(seed=seed, **LIKE_COHORTS)) for seed in seeds]
    yield Rate(METHOD, "Nothing: like cohorts, with each day's luck", falsely_found=alike)
    for planted, settings in PLANTED.items():
        yield Rate(METHOD, planted, [differs(RunningGame(seed=seed, **settings)) for seed in seeds])


def differs(game: RunningGame) -> bool:
    return bool(newest_retention(read_game(game, attributes=[]))["differs"].any())
