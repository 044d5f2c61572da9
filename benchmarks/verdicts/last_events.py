"""Which events are said to end leavers' last sessions."""

from collections.abc import Iterator

from benchmarks.verdicts import Rate, read_game
from playtime_core import last_events
from playtime_core.data.running_game import RunningGame
from playtime_core.data.running_game.settings import LAST_EVENT

METHOD = "Last events"
INSTALLS_PER_DAY = 60
# Without these, no event has to do with leaving. With them, players truly quit at TRUE_EVENTS.
HARMLESS = {"bad_release": 0, "hard_level": 0, "dull_level": 0}
TRUE_EVENTS = {"crash", "level_fail", "level_complete"}


def judge(seeds: range) -> Iterator[Rate]:
    games = [RunningGame(seed=seed, installs_per_day=INSTALLS_PER_DAY) for seed in seeds]
    found = [standing_out(game.but(**HARMLESS)) for game in games]
    yield Rate(METHOD, "Nothing", falsely_found=[bool(events) for events in found])

    found = [standing_out(game.but(last_event=0.2, late_session_end=True)) for game in games]
    yield Rate(
        METHOD,
        "1 in 5 quit at a lost connection, and `session_end` is sent at the next launch",
        [LAST_EVENT in events for events in found],
        [bool(events - TRUE_EVENTS - {LAST_EVENT}) for events in found],
    )
    planted = "In the same games, a week of a release that crashes on Android"
    yield Rate(METHOD, planted, ["crash" in events for events in found])


def standing_out(game: RunningGame) -> set[str]:
    return set(last_events(read_game(game)).query("stands_out")["event"])
