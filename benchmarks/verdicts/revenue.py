"""Whether revenue's interval holds the truth, and whether the newest players are said to differ."""

from collections.abc import Iterator

from benchmarks.verdicts import Rate, read_game
from playtime_core import revenue_table
from playtime_core.data.running_game import RunningGame
from playtime_core.leaving import newest_revenue

DAY, NEWEST = 30, "Newest cohort's revenue"
TRUTH_INSTALLS_PER_DAY = 4000
LIKE_COHORTS = {"loyal_cohorts": 0, "campaign": 0, "bad_release": 0}


def judge(seeds: range) -> Iterator[Rate]:
    truth = true_revenue()
    is_held = [holds(RunningGame(seed=seed), truth) for seed in seeds]
    planted = f"Revenue by day {DAY}, as in a far larger game"
    yield Rate("Revenue: the interval", planted, is_held, [not held for held in is_held])

    alike = [differs(RunningGame(seed=seed, **LIKE_COHORTS)) for seed in seeds]
    yield Rate(NEWEST, "Nothing: like cohorts, with each day's luck", falsely_found=alike)
    fans = [differs(RunningGame(seed=seed, days=38, loyal_cohorts=1.2)) for seed in seeds]
    yield Rate(NEWEST, "Fans in the first ten days of 38", fans)
    poor = [differs(RunningGame(seed=seed, campaign_day=60)) for seed in seeds]
    yield Rate(NEWEST, "A poor campaign brings half of the last ten days' players", poor)


def true_revenue() -> float:
    """That of the install dates which reach DAY within the log, with no testers and no luck."""
    game = RunningGame(seed=2**31, installs_per_day=TRUTH_INSTALLS_PER_DAY, testers=0, daily_luck=0)
    return float(game.but(days=game.days - DAY).revenue_by(DAY).mean())


def holds(game: RunningGame, truth: float) -> bool:
    """The testers are left out, as the report tells a studio to do."""
    players = game.players.query("install_day >= 0 and not is_tester")
    row = revenue_table(read_game(game, attributes=[]), days=[DAY], players=players).iloc[0]
    return row["low"] <= truth <= row["high"]


def differs(game: RunningGame) -> bool:
    return bool(newest_revenue(read_game(game, attributes=[]))["differs"].any())
