"""The share of players who reach each level in the end, and the chance of stopping there."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from playtime_core.leaving.level_play import level_attempts, level_purchases
from playtime_core.leaving.session_losses import session_losses
from playtime_core.leaving.under_way import in_the_end, weights_of
from playtime_core.leaving.walls import find_walls, judge_stuck, judge_walls
from playtime_core.log import QUIET_DAYS, Log, Players, Timeline, as_log, day_numbers
from playtime_core.stats import wilson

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
    "after_session",
    "after_others",
    "stuck",
    "stalled",
    "stalled_around",
    "attempts",
    "win_rate",
    "had_lost",
    "had_won",
    "left_after",
    "hard",
    "buyers",
    "bought",
]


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
            or, if that is not settled, those who were first seen where the game begins.
        level_order: The levels to use, in order. By default numbers ascend, and names come as
            players reach them. Levels that few reach, or reach out of turn, are then set aside.
        quiet_days: A player unseen in so many last days of the log has stopped, as has one who
            uninstalled.

    Returns:
        `reached`: the players who have got so far. Of those who got no further, `stopped` have
        left and `playing` may not have. `share`, from `low` to `high`: those who reach it in the
        end. `chance`, from `chance_low` to `chance_high`: that of stopping there. `expected`: that
        chance by the levels around it. `after_session`: the share of the sessions ending there that
        a break of `quiet_days` follows. `after_others`: that of the sessions of the same number
        that end elsewhere. A `wall` is clearly over both `expected` and `after_others`; where the
        second is blank, the levels around it decide alone. Its `cost` is how many more stop there
        in the end than expected. What the log cannot yet tell is blank.

        `stalled`: the sessions that begin and end there, for each player who reaches it. Players
        are `stuck` at a level that is no wall, but is clearly over `expected` and far over
        `stalled_around`, that of the levels around it. It has a `cost` too.

        If the log has lost attempts: the `attempts` and their `win_rate`, and the shares of those
        who stopped that `had_won` or `had_lost` their last attempt there. At a wall, or where
        players are stuck, `left_after` says whether the extra leavers go after "losing", "winning"
        or "neither", if one of those clearly leads. A wall is `hard` if they go after losing.

        If it has revenue: the `buyers` while they stood there, and what they `bought`, before any
        refunds.
    """
    log = as_log(log)
    path, timeline = log.level_path(level_order), log.timeline
    who = path.from_start if players is None else timeline.chosen(players)
    levels, moves = path.ways(who)
    if moves.empty:
        flags = dict.fromkeys(["wall", "stuck", "hard"], bool)
        return pd.DataFrame(columns=["level", *COLUMNS]).astype(flags)
    # Here place 0 is before any level, and so the levels are the entries from 1 on.
    size, stays = len(levels) + 1, _stays(timeline, who, moves)
    last = stays[stays["place"] == stays["target"]]
    here = np.bincount(last["place"], minlength=size)
    has_stopped = timeline.has_stopped(quiet_days)
    stopped = np.bincount(last["place"][has_stopped[last["player"]]], minlength=size)
    table = pd.DataFrame(
        {"reached": here[::-1].cumsum()[::-1], "stopped": stopped, "playing": here - stopped}
    )[1:].set_axis(levels)

    chance, variance, effective = _chances(timeline, who, stays, size, quiet_days)
    table = table.assign(**in_the_end(1 - chance[:-1], variance[:-1], effective[:-1]))
    chance, effective = np.append(chance[1:-1], np.nan), effective[1:]  # The last level is the end.
    expected, stands_out = find_walls(chance, effective)
    losses = session_losses(log, who, moves, len(levels), quiet_days)
    wall = judge_walls(stands_out, chance, effective, losses)
    stalled_around, holds_up = judge_stuck(stands_out, chance, effective, losses)
    is_judged = ~log.handovers.could_explain(levels, effective * (chance - expected))
    wall, holds_up = wall & is_judged, holds_up & is_judged
    tried = level_attempts(log, levels, moves, has_stopped, marked=wall | holds_up)
    _, low, high = wilson(chance * effective, effective).values()
    return table.assign(
        wall=wall,
        chance=chance,
        chance_low=low,
        chance_high=high,
        expected=expected,
        cost=np.where(wall | holds_up, who.sum() * table["share"] * (chance - expected), 0),
        after_session=losses["own"].to_numpy(),
        after_others=losses["others"].to_numpy(),
        stuck=holds_up & ~wall,
        stalled=losses["stalled"].to_numpy(),
        stalled_around=stalled_around,
        **tried,
        hard=wall & (tried["left_after"] == "losing"),
        **level_purchases(log, levels, moves),
    ).reset_index()


def _stays(timeline: Timeline, who: np.ndarray, moves: pd.DataFrame) -> pd.DataFrame:
    """A row for each `place` where a `player` stood, until a `day` when they left for a `target`.

    Everyone begins at place 0. At a player's last place, the target is that place itself, and the
    day is the last on which they played.
    """
    player, place = moves["player"].to_numpy(), moves["place"].to_numpy() + 1
    goes_on = np.append(player[1:] == player[:-1], False)
    moved = np.minimum(moves["last_seen"], np.roll(moves["first_seen"].to_numpy(), -1))
    day = np.where(goes_on, day_numbers(moved), timeline.last_played[player])
    is_first = ~np.roll(goes_on, 1)
    first_place = np.zeros(len(who), np.int64)
    first_place[player[is_first]] = place[is_first]
    began = np.where(first_place > 0, timeline.first_played, timeline.last_played)
    table = {
        "player": np.append(np.flatnonzero(who), player),
        "place": np.append(np.zeros(who.sum(), np.int64), place),
        "target": np.append(first_place[who], np.where(goes_on, np.roll(place, -1), place)),
        "day": np.append(began[who], day),
    }
    return pd.DataFrame(table, copy=False)


def _chances(
    timeline: Timeline, who: np.ndarray, stays: pd.DataFrame, size: int, quiet_days: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By place: the chance of stopping, the variance of log passing, and the players behind them.

    An uninstall in the last `quiet_days` is left out, as is all else then: it shows sooner than
    other ways of leaving.
    """
    player, place, target, day = (stays[name].to_numpy() for name in stays)
    cutoff, day_0 = timeline.last_settled_day(quiet_days), timeline.day_0
    is_known, is_last = day <= cutoff, place == target
    wait = (day - day_0[player]).clip(0)
    weight_by_wait = weights_of(np.arange(wait.max() + 1), cutoff - day_0[who & (day_0 <= cutoff)])
    weight = is_known * weight_by_wait[wait]

    def stopping(values: np.ndarray) -> np.ndarray:
        return np.bincount(place, values * is_last, size)

    def passing(values: np.ndarray) -> np.ndarray:
        return (np.bincount(place, values, size) - np.bincount(target, values, size)).cumsum()

    any_pass = passing(is_known) > 0  # Elsewhere the sums would be only rounding.
    stops, stops_squared = stopping(weight), stopping(weight**2)
    passes, passes_squared = passing(weight) * any_pass, passing(weight**2) * any_pass
    with np.errstate(invalid="ignore", divide="ignore"):
        chance = stops / (stops + passes)
        variance = (stops_squared * (1 - chance) ** 2 + passes_squared * chance**2) / passes**2
        effective = (stops + passes) ** 2 / (stops_squared + passes_squared)
    if not is_last[place == 0].any():  # Nobody is short of the first level.
        chance[0], variance[0], effective[0] = 0, 0, effective[0] if is_known.any() else who.sum()
    return chance, variance, effective
