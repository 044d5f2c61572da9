"""The share of players who reach each level or step in the end, though some are still under way.

A log shows quick outcomes sooner than slow ones, and that biases Kaplan-Meier over levels. So each
known outcome is weighted by one over the share of players who were followed long enough for it to
be seen (Robins and Rotnitzky 1992). Where the weights are equal, this is Kaplan-Meier.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from playtime_core.errors import InputError
from playtime_core.intervals import wilson
from playtime_core.leaving.levels import ways
from playtime_core.leaving.walls import find_walls
from playtime_core.log import QUIET_DAYS, Log, Players, as_log, day_numbers

COLUMNS = [
    "reached",
    "stopped",
    "playing",
    "share",
    "low",
    "high",
    "wall",
    "chance",
    "chance_low",
    "chance_high",
    "expected",
    "cost",
]
MOST_WEIGHT = 20  # Or the very first players would speak for all.


def level_funnel(
    log: Log,
    *,
    players: Players = None,
    level_order: Sequence[str | float] | None = None,
    quiet_days: int = QUIET_DAYS,
) -> pd.DataFrame:
    """A row for each `level`. Whoever skips a level has passed it, and a replay changes nothing.

    Args:
        log: The result of `read_events`, or what it takes.
        players: Those to count: some rows of `log.players`, or their ids. By default the new ones
            or, if that is not settled, those who were first seen where most players begin.
        level_order: The levels to use, in order. By default numbers ascend, and names come as
            players reach them.
        quiet_days: A player unseen in so many last days of the log has stopped.

    Returns:
        `reached`: the players who have got so far. Of those who got no further, `stopped` have
        left and `playing` may not have. `share`, from `low` to `high`: those who reach it in the
        end. `chance`, from `chance_low` to `chance_high`: that of stopping there. `expected`: that
        chance by the levels around it. A `wall` loses clearly more than expected, and its `cost`
        is the players lost by that. What the log cannot yet tell is blank.
    """
    log = as_log(log)
    who = log.timeline.chosen(players)
    levels, way = ways(log, who, level_order)
    if way.empty:
        return pd.DataFrame(columns=["level", *COLUMNS]).astype({"wall": bool})
    if players is None and not log.timeline.evidence:
        first = way.groupby("player")["place"].first()
        who = np.isin(np.arange(len(who)), first.index[first <= first.mode()[0]])
        way = way[who[way["player"]]]
    # Everyone begins at place 0, before any level, and is at their last place until last seen.
    start = log.players[["first_seen"]].assign(player=np.arange(len(who)), place=-1)[who]
    way = pd.concat([start.assign(last_seen=start["first_seen"]), way], ignore_index=True)
    way = way.sort_values("player", kind="stable")
    player, place = way["player"].to_numpy(), way["place"].to_numpy() + 1
    goes_on = way["player"].duplicated(keep="last").to_numpy()
    moved = np.minimum(way["last_seen"], way["first_seen"].shift(-1))
    day = day_numbers(moved.where(goes_on, log.players["last_seen"].to_numpy()[player]))

    cutoff, day_0 = log.timeline.last_settled_day(quiet_days), log.timeline.day_0
    is_known, size = day <= cutoff, len(levels) + 1
    weight = is_known * _weights(day - day_0[player], cutoff - day_0[who & (day_0 <= cutoff)])
    target = np.where(goes_on, np.roll(place, -1), place)

    def stopping(values: np.ndarray) -> np.ndarray:
        return np.bincount(place, values * ~goes_on, size)

    def passing(values: np.ndarray) -> np.ndarray:
        return (np.bincount(place, values, size) - np.bincount(target, values, size)).cumsum()

    stops, stops_2 = stopping(weight), stopping(weight**2)
    passes, passes_2 = (passing(one) * (passing(is_known) > 0) for one in (weight, weight**2))
    with np.errstate(invalid="ignore", divide="ignore"):
        chance = stops / (stops + passes)
        variance = (stops_2 * (1 - chance) ** 2 + passes_2 * chance**2) / passes**2
        effective = (stops + passes) ** 2 / (stops_2 + passes_2)
    if not stopping(np.ones(len(way)))[0]:  # Nobody is short of the first level.
        chance[0], variance[0], effective[0] = 0, 0, effective[0] if is_known.any() else who.sum()
    here, stopped = (stopping(one).astype(int) for one in (np.ones(len(way)), is_known))
    table = pd.DataFrame(
        {"reached": here[::-1].cumsum()[::-1], "stopped": stopped, "playing": here - stopped}
    )[1:].set_axis(levels)
    table = table.assign(**_in_the_end(1 - chance[:-1], variance[:-1], effective[:-1]))
    chance[-1] = np.nan  # The last level is the end.
    expected, wall = find_walls(chance[1:], effective[1:])
    cost = np.where(wall, who.sum() * table["share"] * (chance[1:] - expected), 0)
    _, low, high = wilson(chance[1:] * effective[1:], effective[1:]).values()
    table = table.assign(wall=wall, chance=chance[1:], chance_low=low, chance_high=high)
    return table.assign(expected=expected, cost=cost).reset_index()


def step_funnel(log: Log, *, steps: Sequence[str], players: Players = None) -> pd.DataFrame:
    """A row for each `step`, an event that counts at or after the time of the step before.

    `reached` counts the players who have done so. `share`, from `low` to `high`, is that of the
    first step's players who do so in the end, within as long a wait as the log can show. `players`
    limits it to some rows of `log.players`, or their ids.
    """
    log = as_log(log)
    if isinstance(steps, str) or not len(steps):
        raise InputError(f"steps is {steps!r}. Give a list of events, in order.")
    log.check_events("steps", steps)
    times = log.step_times(steps)
    if players is not None:
        times = times[log.timeline.chosen(players)[times.index]]
    reached, end = times.count().to_numpy(), log.span[1]
    rates = [(1.0, 0.0, reached[0])]
    for number in range(1, len(steps)):
        since = times[number - 1].dropna()
        waits = (times[number].dropna() - since).dropna()
        weight, count = _weights(waits.to_numpy(), (end - since).to_numpy()), max(len(since), 1)
        rate = min(weight.sum() / count, 1)
        spread = max((weight**2).sum() / count - rate**2, 0) / count
        rates.append((rate, spread / rate**2 if rate else 0.0, len(since)))
    shares = _in_the_end(*np.array(rates).T)
    return pd.DataFrame({"step": list(steps), "reached": reached, **shares})


def _weights(waits: np.ndarray, followed_for: np.ndarray) -> np.ndarray:
    """One over the share who were followed for at least each of these waits."""
    enough = len(followed_for) - np.sort(followed_for).searchsorted(waits)
    return np.minimum(len(followed_for) / enough.clip(1), MOST_WEIGHT)


def _in_the_end(
    passing: np.ndarray, variance: np.ndarray, players: np.ndarray
) -> dict[str, np.ndarray]:
    """Multiply the chances of passing, whose logarithms have this `variance`.

    The interval is Wilson's, for as many players as would give Greenwood's variance. A stage at
    which nobody stopped adds no variance, so it cannot rest on more `players` than that stage's.
    """
    share = passing.cumprod()
    with np.errstate(invalid="ignore", divide="ignore"):
        behind = np.fmin.accumulate(players / np.append(1, share[:-1]))
        count = np.where(
            share > 0, np.fmin((1 - share) / share / variance.cumsum(), behind), behind
        )
        count = np.where(share < 1, count, behind)
        found = wilson(share * count, count)
    return found | {"share": np.where(count > 0, share, np.nan)}
