"""Which events of the first days are confirmed as signs of staying."""

from collections.abc import Iterator

from benchmarks.verdicts import Rate, read_game
from playtime_core import early_signs
from playtime_core.data.running_game import RunningGame
from playtime_core.data.running_game.settings import EARLY_SIGN

METHOD = "Early signs"
# About 7,000 new players reach their second week. The old ones would only take time.
GAME = {"days": 42, "campaign_day": 12, "release_day": 21, "old_players": False}


def judge(seeds: range) -> Iterator[Rate]:
    found = [confirmed(RunningGame(seed=seed, **GAME)) for seed in seeds]
    planted = "Nothing: a gift on day 2, and keen players do more of everything"
    yield Rate(METHOD, planted, falsely_found=[bool(events) for events in found])

    games = (
        RunningGame(seed=seed, early_sign=0.7, late_session_end=True, **GAME) for seed in seeds
    )
    found = [confirmed(game) for game in games]
    yield Rate(
        METHOD,
        "A friend halves the odds of quitting, and `session_end` is sent at the next launch",
        [EARLY_SIGN in events for events in found],
        [bool(events - {EARLY_SIGN}) for events in found],
    )


def confirmed(game: RunningGame) -> set[str]:
    return set(early_signs(read_game(game)).query("confirmed")["event"])
