"""Whether the projection to day 180 holds what the log's new players go on to do."""

from collections.abc import Iterator

from benchmarks.verdicts import Rate, read_game
from playtime_core.data.running_game import RunningGame
from playtime_core.retention import count_returns, project_retention

TO_DAY, RESAMPLES = 180, 40
LOGS = {
    "ten weeks": {},
    "a month that begins with fans": {"days": 31, "loyal_cohorts": 1.2},
}


def judge(seeds: range) -> Iterator[Rate]:
    for name, settings in LOGS.items():
        games = (RunningGame(seed=seed, **settings) for seed in seeds)
        is_held, is_near = zip(*map(judge_projection, games), strict=True)
        planted = f"Days of play by day {TO_DAY}, from {name}"
        yield Rate("Projection: the range", planted, is_held, [not held for held in is_held])
        yield Rate("Projection: the best curve, within 20 %", planted, is_near)


def judge_projection(game: RunningGame) -> tuple[bool, bool]:
    """Whether the range holds the true days of play, and whether the best curve is near them."""
    log = read_game(game, attributes=[])
    counts = count_returns(log, log.players.query("new"), seed=game.seed)
    projection = project_retention(counts, to_day=TO_DAY, resamples=RESAMPLES, seed=game.seed)
    days, truth = projection.band("days_of_play"), game.days_of_play(TO_DAY).mean()
    return days.low <= truth <= days.high, abs(days.value / truth - 1) <= 0.2
