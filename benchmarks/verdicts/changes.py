"""Whether the first row of `find_changes` names a trouble's group and date, and how small a fall
in day 1 it finds."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.verdicts import Rate, read_game
from playtime_core import find_changes, read_events
from playtime_core.data.running_game import RunningGame
from playtime_core.data.running_game.settings import START

METHOD = "Changes"
# The settings of each trouble in a log of ten weeks, its group and its first day.
TROUBLES = {
    "A release crashes on Android, three weeks before the end": ({}, "platform=android", 49),
    "The same, in the last week": ({"release_day": 63}, "platform=android", 63),
    "A poor campaign doubles the last ten days' installs": (
        {"bad_release": 0, "campaign_day": 60},
        "source=video",
        60,
    ),
}
# By installs a day: the falls in day 1 to plant, and one in how many seeds is played.
FALLS = {50: ([0.3, 0.4, 0.5], 2), 200: ([0.15, 0.2, 0.3], 2), 2000: ([0.1, 0.15], 4)}
FALL_DAY = 62  # The last seven days of installs that have had their day 1.


def judge(seeds: range) -> Iterator[Rate]:
    quiet = [find_changes(read_game(RunningGame(seed=seed, bad_release=0))) for seed in seeds]
    any_row = [not changes.empty for changes in quiet]
    yield Rate(METHOD, "Nothing in the last four weeks", falsely_found=any_row)
    for planted, (settings, where, day) in TROUBLES.items():
        found = [find_changes(read_game(RunningGame(seed=seed, **settings))) for seed in seeds]
        yield Rate(METHOD, planted, [is_first(changes, where, day) for changes in found])
    for installs, (falls, every) in FALLS.items():
        games = (RunningGame(seed=s, installs_per_day=installs, bad_release=0) for s in seeds)
        told = [falls_found(game, falls) for game in games if game.seed % every == 0]
        for fall, outcomes in zip(falls, zip(*told, strict=True), strict=False):
            planted = f"Day 1 falls by {fall:.0%} for a week, at {installs:,} installs a day"
            yield Rate(METHOD, planted, outcomes)


def is_first(changes: pd.DataFrame, where: str, day: int) -> bool:
    if changes.empty:
        return False
    first = changes.iloc[0]
    return first["where"] == where and abs((first["since"] - START).days - day) <= 3


def falls_found(game: RunningGame, falls: list[float]) -> list[bool]:
    """So large a share of the last week's installs never come back. The log has only sessions."""
    attributes = ["platform", "country", "source"]
    rows = game.sessions.join(game.players[attributes], on="player").query("day < @game.days")
    rows = rows.assign(time=rows["start"], event=np.where(rows["number"] == 1, "install", "play"))
    draw = np.random.default_rng(game.seed).random(len(game.players))
    draw = draw[game.players.index.get_indexer(rows["player"])]
    is_exposed = (rows["day"] - rows["age"] >= FALL_DAY) & (rows["age"] > 0)
    found = []
    for fall in falls:
        kept = rows.loc[~(is_exposed & (draw < fall)), ["player", "time", "event", *attributes]]
        changes = find_changes(read_events(kept, attributes=attributes))
        found.append(is_first(changes.query("figure == 'day_1'"), "", FALL_DAY))
    return found
