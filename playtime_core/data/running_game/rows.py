"""What the simulated running game's SDK logs of the play."""

import numpy as np
import pandas as pd

from playtime_core.data.running_game.dice import Dice, numbered_parts
from playtime_core.data.running_game.play import ADVERT_PRICE, OPENING_SECONDS, Attempts
from playtime_core.data.running_game.settings import (
    DAY_SECONDS,
    EARLY_SIGN,
    GIFT,
    INERT_EVENTS,
    LAST_EVENT,
    RELEASE_EVERY_DAYS,
    START,
    Settings,
)


def event_rows(
    game: Settings, players: pd.DataFrame, sessions: pd.DataFrame, attempts: Attempts
) -> pd.DataFrame:
    """A row an event, in order of time. `players` is indexed by id."""
    kinds = _events(game, players, sessions, attempts)
    session, seconds, level, revenue = (
        np.concatenate(parts) for parts in zip(*kinds.values(), strict=True)
    )
    event = np.repeat(np.arange(len(kinds)), [len(parts[0]) for parts in kinds.values()])
    order = np.argsort(seconds, kind="stable")
    order = order[seconds[order] < game.end_day * DAY_SECONDS]
    session = session[order]
    who = sessions["who"].to_numpy()[session]
    attributes = ["platform", "country", "source"]
    if game.dated_attribute:
        attributes.append("store_page")
    if game.randomised:
        attributes.append("arm")
    return pd.DataFrame(
        {
            "player": pd.Categorical.from_codes(who, players.index),
            "time": START.to_datetime64() + seconds[order].astype("timedelta64[s]"),
            "event": pd.Categorical.from_codes(event[order], list(kinds)),
            "level": level[order],
            "revenue": revenue[order],
            **{name: players[name].array.take(who) for name in attributes},
            "app_version": versions(game, players, sessions).take(session),
        },
        copy=False,
    )


def versions(game: Settings, players: pd.DataFrame, sessions: pd.DataFrame) -> pd.Categorical:
    """That of each session. The last release is 2.9.0, and the one before it 2.8.0."""
    names = [f"2.{minor}.0" for minor in range(10)]
    lag = players["update_lag_days"].to_numpy()[sessions["who"]]
    days_to_last = game.release_day + lag - sessions["start_seconds"].to_numpy() / DAY_SECONDS
    behind = game.versions * np.ceil(days_to_last / RELEASE_EVERY_DAYS).clip(0, len(names) - 1)
    return pd.Categorical.from_codes(len(names) - 1 - behind.astype(int), names)


def _events(
    game: Settings, players: pd.DataFrame, sessions: pd.DataFrame, attempts: Attempts
) -> dict[str, tuple[np.ndarray, ...]]:
    """For each event's name: the session, second, level and revenue of its rows."""
    column = {name: values.to_numpy() for name, values in sessions.items()}
    who, start, end = column["who"], column["start_seconds"], column["end_seconds"]
    dice, count, is_first = Dice(column["key"]), column["attempts"], column["number"] == 1
    pace = column["pace_seconds"][attempts.session]
    begun = start[attempts.session] + OPENING_SECONDS + attempts.number * pace
    first_attempt = count.cumsum() - count

    def in_session(chosen: np.ndarray, seconds: np.ndarray, level: str) -> tuple[np.ndarray, ...]:
        rows = np.flatnonzero(chosen)
        return rows, seconds[rows], column[level][rows], np.zeros(len(rows))

    def in_attempt(
        rows: np.ndarray, part: float | np.ndarray, revenue: float | np.ndarray = 0.0
    ) -> tuple[np.ndarray, ...]:
        """At so large a part of the way through these attempts."""
        seconds = begun[rows] + (part * pace[rows]).astype(int)
        return attempts.session[rows], seconds, attempts.level[rows], np.full(len(rows), revenue)

    def scattered(
        name: str, times: np.ndarray, revenue: float | np.ndarray = 0.0
    ) -> tuple[np.ndarray, ...]:
        """So many times in each session, each at any moment of any attempt."""
        session, number = numbered_parts(times.astype(int))
        moment = count[session] * dice[session].numbered(number).uniform(name)
        amounts = np.broadcast_to(revenue, len(times))[session]
        return in_attempt(first_attempt[session] + moment.astype(int), moment % 1, amounts)

    events = {
        "first_open": in_session(is_first, start, "first_level"),
        "session_start": in_session(np.ones(len(who), bool), start + 1, "first_level"),
    }
    steps = is_first * (1 + dice.choice("tutorial", [0.1, 0.1, 0.8]))
    session, step = numbered_parts(steps)
    events["tutorial_step"] = (
        session,
        start[session] + 15 * (1 + step),
        column["first_level"][session],
        np.zeros(len(session)),
    )
    if game.gift:
        on_day_2 = start // DAY_SECONDS == players["install_day"].to_numpy()[who] + 2
        is_repeat = pd.Series(np.where(on_day_2, who, -1)).duplicated().to_numpy()
        events[GIFT] = in_session(on_day_2 & ~is_repeat, start + 5, "first_level")
    events["level_start"] = in_attempt(np.arange(len(begun)), 0.0)
    events["level_complete"] = in_attempt(np.flatnonzero(attempts.won), 0.8)
    events["level_fail"] = in_attempt(np.flatnonzero(~attempts.won), 0.8)

    eagerness = count * np.exp(0.3 * players["keenness"].to_numpy()[who])
    for rank, name in enumerate(INERT_EVENTS, start=1):
        events[name] = scattered(name, 0.25 / rank * eagerness * dice.exponential(name) + 0.2)
    events[EARLY_SIGN] = scattered(EARLY_SIGN, is_first & players["has_sign"].to_numpy()[who])
    events["ad_impression"] = scattered("advert", column["adverts"], ADVERT_PRICE)
    events["purchase"] = scattered("purchase", column["paid"] > 0, column["paid"])
    rows, seconds, level, _ = in_session(column["refunded"], refund_seconds(sessions), "last_level")
    events["refund"] = rows, seconds, level, -column["paid"][rows]

    events["crash"] = in_session(column["crashed"], end, "last_level")
    events[LAST_EVENT] = in_session(column["cut_off"], end, "last_level")
    closed, sent = ~column["crashed"], end + 1
    if game.late_session_end:
        next_start = sessions.groupby("who")["start_seconds"].shift(-1, fill_value=-1).to_numpy()
        closed, sent = closed & (next_start >= 0), next_start
    events["session_end"] = in_session(closed, sent, "last_level")
    return events


def refund_seconds(sessions: pd.DataFrame) -> np.ndarray:
    """When the store would refund each session's purchase: from one to five days later."""
    days = 1 + 4 * Dice(sessions["key"].to_numpy()).uniform("refund delay")
    return sessions["end_seconds"].to_numpy() + (days * DAY_SECONDS).astype(int)
