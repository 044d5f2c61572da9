"""How the simulated running game is played: all first sessions, then all second ones, and so on."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from playtime_core.data.running_game.arrivals import bustle
from playtime_core.data.running_game.dice import Dice, numbered_parts
from playtime_core.data.running_game.settings import (
    CRASHING_PLATFORM,
    DAY_SECONDS,
    DAYS_BEFORE,
    LAST_LEVEL,
    SAVE_EVERY_LEVELS,
    TESTERS_LEVEL,
    WEAK_COUNTRY,
    Settings,
)

WIN_CHANCE, HARD_WIN_CHANCE = 0.75, 0.25
CRASH_CHANCE, LAST_EVENT_CHANCE = 0.014, 0.04
OPENING_SECONDS = 60  # From a session's start to its first attempt.
PRICES = {0.99: 0.4, 4.99: 0.35, 9.99: 0.17, 19.99: 0.06, 49.99: 0.02}
ADVERT_PRICE = 0.01


class Attempts(NamedTuple):
    """An item for each attempt. `session` is a row of the sessions, and `number` counts from 0."""

    session: np.ndarray
    number: np.ndarray
    level: np.ndarray
    won: np.ndarray


def play(game: Settings, players: pd.DataFrame) -> tuple[pd.DataFrame, Attempts]:
    """The sessions that began from the log's first day on, and their attempts."""
    of_player, keenness = Dice(players["key"].to_numpy()), players["keenness"].to_numpy()
    is_tester, is_bot = players["is_tester"].to_numpy(), players["is_bot"].to_numpy()
    updates = (game.release_day + players["update_lag_days"].to_numpy()) * DAY_SECONDS
    crash_chance = game.bad_release * (players["platform"] == CRASHING_PLATFORM).to_numpy()
    restlessness = _restlessness(game, players)
    appetite = np.where(is_bot, 3, np.exp(0.2 * keenness))
    visits_per_day = np.where(is_bot | is_tester, 5, np.exp(0.35 * keenness))
    clock = bustle(game, np.arange(-DAYS_BEFORE, game.end_day + 2), "play").cumsum()

    who = np.arange(len(players))
    start = players["install_day"].to_numpy() * DAY_SECONDS + _time_of_day(of_player)
    level = np.where(is_tester, TESTERS_LEVEL, 1)
    sessions: list[dict[str, np.ndarray]] = []
    attempts, number, logged = [], 1, 0
    while len(who) or not sessions:
        dice, is_updated = of_player[who].numbered(number), start >= updates[who]
        usual = 6.5 if number == 1 and game.long_first_session else 2.5
        planned = usual * appetite[who] * np.exp(0.4 * dice.normal("length"))
        bad_crash = dice.happens("bad crash", crash_chance[who] * is_updated)
        crashed = bad_crash | dice.happens("crash", CRASH_CHANCE)
        cut_off = ~crashed & dice.happens("last event", LAST_EVENT_CHANCE)
        planned = np.where(crashed | cut_off, planned * dice.uniform("cut"), planned)
        tried, gave_up = _attempt(game, dice, level, np.ceil(planned).astype(int))
        count = np.bincount(tried.session, minlength=len(who))
        last = count.cumsum() - 1
        crashed, cut_off = crashed & ~gave_up, cut_off & ~gave_up
        pace = (100 * np.exp(0.3 * dice.normal("pace"))).astype(int)
        end = start + OPENING_SECONDS + count * pace

        is_logged = start >= 0
        row = logged + is_logged.cumsum() - 1
        kept = is_logged[tried.session]
        attempts.append([part[kept] for part in tried._replace(session=row[tried.session])])
        columns = {
            "who": who,
            "key": dice.keys,
            "number": np.full(len(who), number),
            "start_seconds": start,
            "end_seconds": end,
            "pace_seconds": pace,
            "attempts": count,
            "first_level": level,
            "last_level": tried.level[last],
            "crashed": crashed,
            "cut_off": cut_off,
        }
        sessions.append({name: values[is_logged] for name, values in columns.items()})
        logged += is_logged.sum()

        habit = 0.6 * np.log(min(number, 40))
        odds = restlessness[who] - habit - game.release_gain * is_updated
        quits = (
            gave_up
            | dice.happens("quit", np.where(is_bot[who], 0.04, expit(odds)))
            | (crashed & bad_crash & dice.happens("quit at crash", game.crash_quit))
            | (cut_off & dice.happens("quit at last event", game.last_event))
        ) & ~is_tester[who]
        start = _next_start(dice, end, visits_per_day[who], clock)
        start += quits * (14 + 20 * dice.exponential("away")).astype(int) * DAY_SECONDS
        level = tried.level[last] + (tried.won[last] & (tried.level[last] < LAST_LEVEL))
        goes_on = ~quits | dice.happens("lapse", game.lapses)
        goes_on &= start < game.end_day * DAY_SECONDS
        who, start, level, number = who[goes_on], start[goes_on], level[goes_on], number + 1

    table = pd.DataFrame({name: np.concatenate([s[name] for s in sessions]) for name in columns})
    joined = Attempts(*map(np.concatenate, zip(*attempts, strict=True)))
    return table.assign(**_money(game, players, table)), joined


def _restlessness(game: Settings, players: pd.DataFrame) -> np.ndarray:
    """The log odds that each player quits after a first session. Habit lowers them later."""
    return (
        -0.5
        - 0.7 * players["keenness"]
        - game.early_sign * players["has_sign"]
        + game.segment_gap * (players["country"] == WEAK_COUNTRY)
        - game.arm_staying * (players["arm"] == "treatment")
    ).to_numpy()


def _attempt(
    game: Settings, of_session: Dice, first_level: np.ndarray, planned: np.ndarray
) -> tuple[Attempts, np.ndarray]:
    """Play a session for each player. Give its attempts, and whether a level made them quit."""
    session, number = numbered_parts(planned)
    dice, opening = of_session[session].numbered(number), np.arange(len(number)) - number
    first = first_level[session]

    def so_far(happened: np.ndarray) -> np.ndarray:
        """How often it happened earlier in the same session."""
        before = happened.cumsum() - happened
        return before - before[opening]

    skill = dice.uniform("win")
    won = skill < WIN_CHANCE
    met_hard = (first <= game.hard_level) & (first + so_far(won) >= game.hard_level)
    beats_hard = met_hard & (skill < HARD_WIN_CHANCE)
    at_hard = met_hard & (so_far(beats_hard) == 0)
    won = np.where(at_hard, beats_hard, won)
    level = np.minimum(first + so_far(won), np.maximum(first, LAST_LEVEL))

    mood = dice.uniform("mood")
    gives_up = at_hard & ~won & (mood < game.hard_quit)
    gives_up |= won & (level == game.dull_level) & (mood < game.dull_quit)
    saves = won & (level % SAVE_EVERY_LEVELS == 0) & (1 - mood < game.save_points)
    played = so_far(gives_up | saves) == 0
    gave_up = np.bincount(session[gives_up & played], minlength=len(planned)) > 0
    return Attempts(session[played], number[played], level[played], won[played]), gave_up


def _time_of_day(dice: Dice) -> np.ndarray:
    """Seconds from midnight: from 6:00 to 23:00, and more often late."""
    return (3600 * (6 + 17 * dice.uniform("hour") ** 0.7)).astype(int)


def _next_start(
    dice: Dice, end: np.ndarray, visits_per_day: np.ndarray, clock: np.ndarray
) -> np.ndarray:
    """Some hours later, or on a later day. The `clock` of days runs faster on the busy ones."""
    today = np.minimum(end // DAY_SECONDS + DAYS_BEFORE, len(clock) - 1)
    wait = dice.exponential("wait")
    day = np.searchsorted(clock, clock[today] + wait / visits_per_day) - DAYS_BEFORE
    soon = end + (3600 * (1 + wait)).astype(int)
    later = np.maximum(day * DAY_SECONDS + _time_of_day(dice), soon)
    return np.where(dice.happens("again", 0.15 * np.minimum(visits_per_day, 2)), soon, later)


def _money(game: Settings, players: pd.DataFrame, sessions: pd.DataFrame) -> dict[str, np.ndarray]:
    """What each session's purchase cost, whether it is refunded, and how many adverts it showed."""
    dice, who = Dice(sessions["key"].to_numpy()), sessions["who"].to_numpy()
    wealth = Dice(players["key"].to_numpy()).normal("wealth")
    chance = 0.008 * np.exp(0.4 * players["keenness"] + 1.2 * wealth)
    chance *= 1 + game.arm_paying * (players["arm"] == "treatment")
    chance = chance.mask(players["is_tester"], 0.3).mask(players["is_bot"], 0)
    buys = dice.happens("buy", game.purchases * chance.to_numpy()[who])
    price = np.array(list(PRICES))[dice.choice("price", list(PRICES.values()))]
    adverts = (0.3 * sessions["attempts"].to_numpy() + dice.uniform("adverts")).astype(int)
    return {
        "paid": buys * price,
        "refunded": buys & dice.happens("refund", game.refunds),
        "adverts": game.adverts * adverts,
    }
