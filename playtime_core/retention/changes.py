"""A game week by week, and whether its last whole week broke from those before."""

import numpy as np
import pandas as pd
from scipy.stats import t

from playtime_core.intervals import FEWEST_PLAYERS
from playtime_core.log import EventLog, as_days, may_be_unlogged

FEWEST_WEEKS, MOST_WEEKS = 4, 12  # Before the last one.
CHANCE = 0.05
MONDAY = 4  # The first one of 1970.


def weekly_figures(log: EventLog) -> pd.DataFrame:
    """week, figure, value, error (by sampling alone): for each whole week from Monday to Sunday.

    The figures are `active_players`; `new_players` and `day_1`, the retention of those whose day 1
    was in that week, if the log shows who is new; and `revenue`, if it has any.
    """
    covered, new = log.covered, log.timeline

    def week_of(days: np.ndarray) -> np.ndarray:
        return (days.astype(np.int64) - MONDAY) // 7

    whole, days = np.unique(
        week_of(covered.start + np.flatnonzero(covered.whole)), return_counts=True
    )
    weeks = pd.Index(whole[days == 7])

    def count(of: np.ndarray, since: int = 0) -> pd.Series:
        counts = pd.Series(of).value_counts().reindex(weeks, fill_value=0)
        return counts[7 * weeks + MONDAY >= since]

    player, day = new.visit_player, new.visit_day
    size = len(log.player_ids)
    active = count(pd.unique(week_of(day) * size + player) // size)
    found = {"active_players": (active, active**0.5)}
    if new.evidence:
        came = count(week_of(new.day_0[new.new]), new.since)
        due = count(week_of(new.day_0[new.new] + 1), new.since).where(lambda n: n >= FEWEST_PLAYERS)
        back = count(week_of(day[new.new[player] & (new.visit_age == 1)])) / due
        found |= {
            "new_players": (came, came**0.5),
            "day_1": (back, (back * (1 - back) / due) ** 0.5),
        }
    if log.currency is not None:
        paid = log.money.payments
        each = paid.groupby([week_of(paid["day"].to_numpy()), "player"])["revenue"].sum()
        total, squares = (
            one.groupby(level=0).sum().reindex(weeks, fill_value=0) for one in (each, each**2)
        )
        found["revenue"] = total, squares**0.5
    tables = {
        name: pd.DataFrame({"value": one, "error": error}) for name, (one, error) in found.items()
    }
    table = pd.concat(tables, names=["figure", "week"]).dropna().reset_index()
    return table.assign(week=as_days(7 * table["week"] + MONDAY))[
        ["week", "figure", "value", "error"]
    ]


def last_changes(weekly: pd.DataFrame) -> pd.DataFrame:
    """By `figure` of `weekly_figures`: the last week's `value`, and whether it `changed`.

    It has if it is outside `usual_low` to `usual_high`. That range spans two forecasts from the
    weeks before, on a log scale: by their straight trend, which gives `expected`, and by their
    steps from week to week. Each has a prediction interval from those weeks' own variation, no
    narrower than sampling error makes it, with Bonferroni's allowance for the number of figures.
    """
    columns = ["value", "expected", "usual_low", "usual_high"]
    last = weekly["week"].max()
    series = {
        name: rows
        for name, rows in weekly.groupby("figure", sort=False)
        if rows["week"].max() == last
    }
    rows = [_forecast(one.tail(MOST_WEEKS + 1), CHANCE / len(series)) for one in series.values()]
    table = pd.DataFrame(rows, pd.Index(series, name="figure"), columns)
    changed = (table["value"] < table["usual_low"]) | (table["value"] > table["usual_high"])
    return table.assign(changed=changed)


def may_be_lost_rows(log: EventLog, changes: pd.DataFrame, week: pd.Timestamp) -> bool:
    """Whether rows that were lost, or are late, could explain a fall in `last_changes`."""
    falls = changes.query("changed and value < expected")
    shares = (falls["value"] / falls["expected"]).clip(0)
    return bool(len(falls)) and may_be_unlogged(log, week, 7, share_left=shares.min())


def _forecast(rows: pd.DataFrame, chance: float) -> tuple[float, float, float, float]:
    value, count = rows["value"].iloc[-1], len(rows) - 1
    offset = rows["error"].mean() / 2  # A week of none has no logarithm.
    if count < FEWEST_WEEKS or not offset:
        return value, np.nan, np.nan, np.nan
    level = rows["value"].clip(0).to_numpy() + offset
    y, noise = np.log(level[:-1]), (rows["error"].to_numpy() / level) ** 2
    x = ((rows["week"] - rows["week"].iloc[-1]).dt.days / 7).to_numpy()[:-1]
    least = noise[:-1].mean()
    own = max(noise[-1] - least, 0)  # Such as that of one large spender.

    slope, trend = np.polyfit(x, y, 1)
    scatter = max(((y - trend - slope * x) ** 2).sum() / (count - 2), least)
    reach = 1 + 1 / count + x.mean() ** 2 / (count * x.var())
    drift = (y[-1] - y[0]) / np.ptp(x)
    steps = max(
        ((np.diff(y) - drift * np.diff(x)) ** 2 / np.diff(x)).sum() / (count - 2), 2 * least
    )
    ahead = -x[-1] * (1 - x[-1] / np.ptp(x))
    centres = np.array([trend, y[-1] - drift * x[-1]])
    half = t.isf(chance / 2, count - 2) * np.sqrt(np.array([scatter * reach, steps * ahead]) + own)
    expected, low, high = np.exp([trend, min(centres - half), max(centres + half)]) - offset
    return value, max(expected, 0), low if low > 0 else min(value, 0), high
