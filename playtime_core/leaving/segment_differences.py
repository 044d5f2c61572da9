"""Retention and progress by the players' attributes."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from playtime_core.errors import InputError
from playtime_core.intervals import FEWEST_PLAYERS, wilson
from playtime_core.leaving.levels import ways
from playtime_core.leaving.segments import SEGMENT
from playtime_core.log import (
    EventLog,
    Log,
    as_log,
    checked_days,
    day_numbers,
)

CHANCE = 0.05
LEVEL_DAYS = 7
COLUMNS = [
    *SEGMENT,
    "outcome",
    "players",
    "share",
    "others",
    "difference",
    "low",
    "high",
    "differs",
]


def compare_segments(
    log: Log,
    segments: pd.DataFrame,
    *,
    days: Iterable[int] = (1, 7, 30),
    levels: Iterable[str | float] = (),
    level_order: Sequence[str | float] | None = None,
) -> pd.DataFrame:
    """Set each value in `segments`, a table like that of `segments_of`, against all the others.

    An `outcome` is to play so many `days` after `on_day` or, for the segments of day 0, to reach
    one of `levels` by day 7. Of the value's `players` a `share` did, against that of the `others`.
    The `difference` has Newcombe's interval from `low` to `high`. A value `differs` if Fisher's
    test says so after Holm's allowance for all the rows. Those come first, by the players at stake.
    """
    log, tables = as_log(log), []
    everyone = log.timeline.chosen(segments["player"])
    progress = _progress(log, everyone, list(levels), level_order)
    for on_day, rows in segments.groupby("on_day"):
        outcomes = dict(progress) if on_day == 0 else {}
        for day in on_day + checked_days(days):
            outcomes[f"play on day {day}"] = log.timeline.retained(day)
        own = pd.DataFrame(outcomes).iloc[log.player_ids.get_indexer(rows["player"])]
        counts = own.groupby([rows[one].to_numpy() for one in SEGMENT]).agg(["sum", "count"])
        tables.append(counts.stack(0).rename_axis([*SEGMENT, "outcome"]))
    if not tables:
        return pd.DataFrame(columns=COLUMNS).astype({"differs": bool})
    counts = pd.concat(tables).query("count > 0").sort_values("count", kind="stable")
    alike = counts.groupby(["attribute", "on_day", "outcome"])
    rest = alike.transform("sum") - counts
    mirrors = (alike["count"].transform("size") == 2) & (alike.cumcount() == 1)
    kept = (np.minimum(counts["count"], rest["count"]) >= FEWEST_PLAYERS) & ~mirrors
    return _compared(counts[kept], rest[kept])


def _progress(
    log: EventLog, who: np.ndarray, wanted: list, order: Sequence[str | float] | None
) -> dict[str, np.ndarray]:
    """For each player, whether they got to each level in time; blank if the log cannot tell."""
    if not wanted:
        return {}
    levels, way = ways(log, who, order)
    if missing := [one for one in wanted if one not in levels]:
        raise InputError(f"levels has {missing[0]!r}, which none of these players has reached.")
    in_time = day_numbers(way["first_seen"]) - log.timeline.day_0[way["player"]] <= LEVEL_DAYS
    furthest = way[in_time].groupby("player")["place"].max().reindex(range(len(who)))
    is_logged = log.timeline.is_logged(0, LEVEL_DAYS)
    return {
        f"reach level {one} by day {LEVEL_DAYS}": np.where(
            is_logged, furthest >= levels.get_loc(one), np.nan
        )
        for one in wanted
    }


def _compared(counts: pd.DataFrame, rest: pd.DataFrame) -> pd.DataFrame:
    ours, theirs = (wilson(one["sum"], one["count"]) for one in (counts, rest))
    difference = ours["share"] - theirs["share"]
    down = np.hypot(ours["share"] - ours["low"], theirs["high"] - theirs["share"])
    up = np.hypot(ours["high"] - ours["share"], theirs["share"] - theirs["low"])
    both = counts + rest
    law = hypergeom(*(one.astype(int) for one in (both["count"], both["sum"], counts["count"])))
    table = counts.assign(
        players=counts["count"].astype(int),
        share=ours["share"],
        others=theirs["share"],
        difference=difference,
        low=difference - down,
        high=difference + up,
        p=2 * np.minimum(law.cdf(counts["sum"]), law.sf(counts["sum"] - 1)),
        at_stake=np.abs(difference) * counts["count"] * rest["count"] / both["count"],
    ).sort_values("p", kind="stable")
    table["differs"] = (table["p"] * np.arange(len(table), 0, -1)).cummax() <= CHANCE
    return table.sort_values(["differs", "at_stake"], ascending=False).reset_index()[COLUMNS]
