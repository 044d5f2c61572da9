"""What new players have paid by day N."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.stats import gamma

from playtime_core.errors import InputError
from playtime_core.log import (
    Log,
    Players,
    as_log,
    checked_days,
    cohorts_of,
    day_numbers,
)

CHANCE = 0.05
UNSEEN = 3  # The high limit allows for one more spender, of so many times the largest seen.
COLUMNS = ["day", "players", "payers", "per_player", "low", "high"]


def revenue_table(
    log: Log,
    *,
    days: Iterable[int] = (1, 7, 30),
    cohort: str | None = None,
    players: Players = None,
) -> pd.DataFrame:
    """A row for each `day` N, and for each `cohort` ("day", "week" or "month") if one is given.

    `players` counts those whose days 0 to N the log covers, and `payers` those of them who paid
    more than they got back. `per_player` is their revenue less refunds, from `low` to `high`. With
    no payer there is no `high`. The argument `players` is as in `retention_table`.
    """
    log = as_log(log)
    if log.currency is None:
        raise InputError("The log has no revenue. Set revenue to the column of what was paid.")
    who, day_0 = log.timeline.chosen(players), log.timeline.day_0
    who = who & (day_0 <= log.covered.last)
    paid = log.days[log.days["revenue"] != 0]
    player = paid["player"].cat.codes.to_numpy()
    age, rows = day_numbers(paid["day"]) - day_0[player], []
    part, names = cohorts_of(day_0[who], cohort)
    for day in checked_days(days):
        spent = np.bincount(player, paid["revenue"] * (age <= day), len(who)).round(6)[who]
        counted = log.timeline.is_logged(0, day)[who]
        largest = spent[counted].max(initial=0)
        for place, name in enumerate(names):
            own = spent[counted & (part == place)]
            rows.append((name, day, len(own), (own > 0).sum(), *mean_and_limits(own, largest)))
    table = pd.DataFrame(rows, columns=["cohort", *COLUMNS])
    return table.sort_values(["cohort", "day"], ignore_index=True) if cohort else table[COLUMNS]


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
