"""What new players have paid by day N."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import gamma

from playtime_core.errors import InputError
from playtime_core.log import (
    EventLog,
    Log,
    Players,
    as_log,
    checked_days,
    cohorts_of,
)

CHANCE = 0.05
UNSEEN = 3  # The high limit allows for one more spender, of so many times the largest seen.
COLUMNS = ["day", "players", "payers", "per_player", "low", "high", "from_ads"]
FEW_ACCOUNTS, LARGE_SHARE = 10, 0.1


def revenue_table(
    log: Log,
    *,
    days: Iterable[int] = (1, 7, 30),
    cohort: str | None = None,
    players: Players = None,
) -> pd.DataFrame:
    """A row for each `day` N, and for each `cohort` ("day", "week" or "month") if one is given.

    `players` counts those whose days 0 to N the log covers, and `payers` those of them who made a
    purchase that was not refunded. `per_player` is their revenue less refunds, from `low` to
    `high`, and `from_ads` is the part of it that adverts brought. With no revenue there is no
    `high`. The argument `players` is as in `retention_table`.
    """
    log = _with_revenue(log)
    timeline, rows = log.timeline, []
    who = timeline.chosen(players) & timeline.has_arrived
    part, names = cohorts_of(timeline.day_0[who], cohort)
    for day in checked_days(days):
        paid, counted = log.money.through(timeline, day)[who], timeline.is_logged(0, day)[who]
        largest = paid["revenue"].to_numpy()[counted].max(initial=0)
        for place, name in enumerate(names):
            own = paid[counted & (part == place)]
            limits = mean_and_limits(own["revenue"].to_numpy(), largest)
            rows.append((name, day, len(own), own["payer"].sum(), *limits, own["adverts"].mean()))
    table = pd.DataFrame(rows, columns=["cohort", *COLUMNS])
    return table.sort_values(["cohort", "day"], ignore_index=True) if cohort else table[COLUMNS]


class Spenders(NamedTuple):
    """So many `accounts` hold a `share` of the revenue. Without them it is `per_player`."""

    accounts: int
    share: float
    per_player: float


def largest_spenders(log: Log, *, day: int, players: Players = None) -> Spenders | None:
    """The few accounts that hold a large share of the revenue through this day, if any do.

    They are those above the widest gap among the largest spenders, and hold at least twice as much
    as so many other payers would.
    """
    log = _with_revenue(log)
    counted = log.timeline.chosen(players) & log.timeline.is_logged(0, day)
    paid = log.money.through(log.timeline, day)[counted]
    total, spent = paid["revenue"].sum(), np.sort(paid["revenue"][paid["payer"]])[::-1]
    accounts = np.arange(1, min(FEW_ACCOUNTS, len(spent) - 1) + 1)
    held = spent.cumsum()[accounts - 1]
    others = (spent.sum() - held) / (len(spent) - accounts)
    are_large = (total > 0) & (held >= LARGE_SHARE * total) & (held >= 2 * accounts * others)
    if not are_large.any():
        return None
    few = int(np.argmax(are_large * spent[accounts - 1] / spent[accounts]))
    return Spenders(few + 1, held[few] / total, (total - held[few]) / (len(paid) - few - 1))


def _with_revenue(log: Log) -> EventLog:
    log = as_log(log)
    if log.currency is None:
        raise InputError(
            "The log has no revenue. Set revenue to the column of what was paid; playtime check "
            "shows how each event's amounts are taken."
        )
    return log


def mean_and_limits(spent: np.ndarray, largest: float) -> tuple[float, float, float]:
    """Fay and Feuer's (1997) gamma limits. The `largest` spender may be of any cohort."""
    if not len(spent):
        return np.nan, np.nan, np.nan

    def limit(amounts: np.ndarray, chance: float) -> float:
        total, squares = amounts.sum(), (amounts**2).sum()
        return gamma.ppf(chance, total**2 / squares, scale=squares / total) if total else 0.0

    gains, refunds = spent.clip(0), -spent.clip(max=0)
    low = limit(gains, CHANCE / 2) - limit(refunds, 1 - CHANCE / 2)
    high = limit(np.append(gains, UNSEEN * largest), 1 - CHANCE / 2) - limit(refunds, CHANCE / 2)
    return spent.mean(), low / len(spent), high / len(spent) if largest else np.nan
