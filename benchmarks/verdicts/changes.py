"""Whether the log's last week is called a change."""

from collections.abc import Iterator

from benchmarks.verdicts import Rate, read_game
from playtime_core.data.running_game import RunningGame
from playtime_core.retention.changes import last_changes, weekly_figures

METHOD = "Weekly changes"
# The settings of each trouble, in a log of ten weeks.
TROUBLES = {
    "A release that crashes on Android, in the last week": {"release_day": 63},
    "The same, three weeks before the end": {"release_day": 49},
    "A poor campaign doubles the last week's installs": {"bad_release": 0, "campaign_day": 63},
}


def judge(seeds: range) -> Iterator[Rate]:
    quiet = [is_called(RunningGame(seed=seed, bad_release=0)) for seed in seeds]
    yield Rate(METHOD, "Nothing in the last four weeks", falsely_found=quiet)
    for planted, settings in TROUBLES.items():
        found = [is_called(RunningGame(seed=seed, **settings)) for seed in seeds]
        yield Rate(METHOD, planted, found)


def is_called(game: RunningGame) -> bool:
    return bool(last_changes(weekly_figures(read_game(game, attributes=[])))["changed"].any())
