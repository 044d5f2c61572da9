"""Whether a segment that leaves is found, and attributes that do nothing are left alone."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from benchmarks.verdicts import ATTRIBUTES, Rate
from playtime_core import read_events
from playtime_core.data.running_game import RunningGame
from playtime_core.data.running_game.settings import CRASHING_PLATFORM, WEAK_COUNTRY
from playtime_core.leaving import compare_segments, segments_of
from playtime_core.log import EventLog

METHOD = "Segments"
SESSION_EVENTS = ["first_open", "session_start", "session_end", "crash", "purchase", "refund"]


def judge(seeds: range) -> Iterator[Rate]:
    quiet = [clear_rows(RunningGame(seed=seed, bad_release=0)) for seed in seeds]
    yield Rate(
        METHOD,
        "Only the poor campaign's source differs",
        [has(rows, "source") for rows in quiet],
        [has_other_than(rows, "source") for rows in quiet],
    )
    yield Rate(
        METHOD,
        "The same games: a harmless version is named, with the dates as the other reason",
        falsely_found=[not rows["side_by_side"].all() for rows in quiet],
    )
    weak = [clear_rows(RunningGame(seed=seed, bad_release=0, segment_gap=0.3)) for seed in seeds]
    yield Rate(
        METHOD,
        "One country's day 1 is about 4.5 points lower",
        [((rows["value"] == WEAK_COUNTRY) & (rows["difference"] < 0)).any() for rows in weak],
        [has_other_than(rows, "source", "country") for rows in weak],
    )
    crashes = [clear_rows(RunningGame(seed=seed, bad_release=0.5)) for seed in seeds]
    yield Rate(
        METHOD,
        "The last version crashes in half of Android's sessions, and both are named",
        [names_version_and_platform(rows) for rows in crashes],
        [has_other_than(rows, "source", "platform", "app_version") for rows in crashes],
    )


def read_sessions(game: RunningGame, **options: Any) -> EventLog:
    """The game's log without the play inside its sessions, which is most of the time to read."""
    rows = game.events
    rows = rows[rows["event"].isin(SESSION_EVENTS) | rows["revenue"].gt(0)].drop(columns="level")
    attributes = [name for name in ATTRIBUTES if name in rows]
    return read_events(rows, **{"attributes": attributes} | options)


def clear_rows(game: RunningGame) -> pd.DataFrame:
    log = read_sessions(game)
    return compare_segments(log, segments_of(log)).query("differs or mainly_there")


def has(rows: pd.DataFrame, attribute: str) -> bool:
    return bool((rows["attribute"] == attribute).any())


def has_other_than(rows: pd.DataFrame, *attributes: str) -> bool:
    """Whether another is told as a difference between like players."""
    return bool((rows["side_by_side"] & ~rows["attribute"].isin(attributes)).any())


def names_version_and_platform(rows: pd.DataFrame) -> bool:
    of_platform = (rows["attribute"] == "platform") & (rows["where"] == "app_version=2.9.0")
    of_version = (rows["value"] == "2.9.0") & (rows["where"] == f"platform={CRASHING_PLATFORM}")
    return bool((rows["mainly_there"] & (of_platform | of_version)).any())
