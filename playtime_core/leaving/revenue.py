"""What new players have paid by day N."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import gamma

from playtime_core.errors import InputError
from playtime_core.leaving.segments import first_values
from playtime_core.log import (
    EventLog,
    Log,
    Players,
    Timeline,
    as_days,
    as_log,
    checked_days,
    cohorts_of,
)
from playtime_core.stats import ALPHA, FEWEST_PLAYERS, LIMITS, compare_means
from playtime_core.stats.newest import COHORT_DAYS, compare_newest

UNSEEN = 3  # The high limit allows for one more spender, of so many times the largest seen.
COLUMNS = ["day", "players", "payers", "per_player", "low", "high", "from_ads"]
DATES = ["first_install", "last_install"]
FEW_ACCOUNTS, LARGE_SHARE = 10, 0.1


def revenue_table(
    log: Log,
    *,
    days: Iterable[int] = (1, 7, 30),
    cohort: str | None = None,
    by: str | None = None,
    players: Players = None,
) -> pd.DataFrame:
    """A row for each `day` N, and for each `cohort` ("day", "week" or "month") if one is given.

    `players` counts those who have reached day N, and `payers` those of them who made a purchase
    that was not refunded. `per_player` is their revenue less refunds, from `low` to `high`, and
    `from_ads` is the part of it that adverts brought. With no revenue there is no `high`. The
    argument `players` is as in `retention_table`.

    `by` names an attribute. Each value that it had at the end of day 0 then has rows of its own, in
    a column of that name, and their players came from `first_install` to `last_install`.

    A player counts if their day 0 and most of their days up to N were logged. Any other day is
    taken to bring as much as it did for the rest of the cohort.
    """
    log = _with_revenue(log)
    timeline, tables = log.timeline, []
    who = timeline.chosen(players) & timeline.has_arrived
    part, names = cohorts_of(timeline.day_0[who], cohort)
    groups = pd.DataFrame({"cohort": names})
    if by is not None:
        if by in ["cohort", *COLUMNS, *DATES]:
            raise InputError(
                f"by is {by!r}, which is a column of the result. Rename it in the log."
            )
        value, values = pd.factorize(first_values(log, by)[who], sort=True)
        used, part = np.unique(part * len(values) + value, return_inverse=True)
        cohort_place, value_place = np.divmod(used, max(len(values), 1))
        groups = groups.take(cohort_place).reset_index(drop=True)
        groups[by] = values[value_place]
    for day in checked_days(days):
        counted = who & _is_followed(timeline, day)
        own_part = part[counted[who]]
        paid = _paid_through(log, day, counted, own_part)
        paid = paid.assign(came=as_days(timeline.day_0[counted]))
        tables.append(groups.assign(day=day).join(_by_part(paid, own_part, len(groups))))
    keys = ["cohort"] if cohort else []
    columns = [*keys, *COLUMNS] if by is None else [*keys, by, *COLUMNS, *DATES]
    table = pd.concat(tables, ignore_index=True)[columns]
    if cohort or by is not None:
        return table.sort_values(columns[: columns.index("day") + 1], ignore_index=True)
    return table


def _by_part(paid: pd.DataFrame, part: np.ndarray, parts: int) -> pd.DataFrame:
    """The figures of `revenue_table` for each of so many parts of the players."""
    grouped, revenue = paid.groupby(part), paid["revenue"].to_numpy()
    largest, members = revenue.max(initial=0), grouped.indices
    limits = [mean_and_limits(revenue[members.get(place, [])], largest) for place in range(parts)]
    table = pd.DataFrame(limits, columns=["per_player", "low", "high"])
    return table.assign(
        players=np.bincount(part, minlength=parts),
        payers=np.bincount(part[paid["payer"].to_numpy()], minlength=parts),
        from_ads=grouped["adverts"].mean().reindex(table.index),
        first_install=grouped["came"].min().reindex(table.index),
        last_install=grouped["came"].max().reindex(table.index),
    )


def segment_revenue(
    log: Log, attributes: Sequence[str], *, day: int, players: Players = None
) -> pd.DataFrame:
    """`revenue_table` through this day, for each `attribute` and `value` that has enough players.

    `day_1` is the same players' day-1 retention, and an attribute's highest is its `best_day_1`.
    Another value `earns_more` if it brings clearly more than that one, among players who came in
    the same weeks, after an allowance for every pair of values that could have been compared.
    """
    log, tables = _with_revenue(log), []
    timeline = log.timeline
    counted = timeline.chosen(players) & timeline.has_arrived & _is_followed(timeline, day)
    paid = _paid_through(log, day, counted, np.zeros(counted.sum(), int)).assign(
        week=cohorts_of(timeline.day_0[counted], "week")[0], day_1=timeline.retained(1)[counted]
    )
    for name in attributes:
        table = revenue_table(log, days=[day], by=name, players=players).set_index(name)
        table, own = table[table["players"] >= FEWEST_PLAYERS], first_values(log, name)[counted]
        table = table.assign(day_1=paid["day_1"].groupby(own).mean().reindex(table.index))
        table = table.assign(best_day_1=False, earns_more=False)
        if table["day_1"].count() > 1:
            best = table["day_1"].idxmax()
            p_more = _p_earning_more(paid.assign(value=own), best).reindex(table.index)
            pairs = len(attributes) * len(table) * (len(table) - 1)
            is_higher = table["per_player"] > table["per_player"][best]
            table["best_day_1"] = table.index == best
            table["earns_more"] = is_higher & (p_more <= ALPHA / pairs)
        table = table.sort_values("per_player", ascending=False).reset_index(names="value")
        table.insert(0, "attribute", name)
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


def _p_earning_more(paid: pd.DataFrame, rival: str) -> pd.Series:
    """For each `value`, the p-value of its bringing more `revenue` than the rival, by `week`."""
    revenue = paid["revenue"]
    powers = pd.DataFrame(
        {"players": 1, "total": revenue, "squares": revenue**2, "cubes": revenue**3}
    )
    cells = powers.groupby([paid["value"], paid["week"]]).sum()
    rivals = cells.loc[rival].reindex(cells.index.get_level_values("week"), fill_value=0)
    cells = cells.join((cells + rivals.to_numpy()).add_prefix("all_")).drop(index=rival)
    return compare_means(cells.droplevel("week"))["p_more"]


def newest_revenue(
    log: Log, *, days: Iterable[int] = (1, 7, 30), players: Players = None
) -> pd.DataFrame:
    """By day N: the install dates that its revenue rests on, and that of their last week.

    The columns are those of `compare_newest`, and the arguments those of `revenue_table`.
    """
    log = _with_revenue(log)
    timeline, chosen = log.timeline, log.timeline.chosen(players)

    def revenue(day: int) -> np.ndarray:
        who, values = chosen & _is_followed(timeline, day), np.full(len(chosen), np.nan)
        day_0 = timeline.day_0[who]
        is_newest = day_0 > day_0.max(initial=0) - COHORT_DAYS
        values[who] = _paid_through(log, day, who, is_newest.astype(int))["revenue"]
        return values

    return compare_newest(timeline.day_0, ((day, revenue(day)) for day in checked_days(days)))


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
    counted = log.timeline.chosen(players) & _is_followed(log.timeline, day)
    paid = _paid_through(log, day, counted, np.zeros(counted.sum(), int))
    total, spent = paid["revenue"].sum(), np.sort(paid["revenue"][paid["payer"]])[::-1]
    accounts = np.arange(1, min(FEW_ACCOUNTS, len(spent) - 1) + 1)
    held = spent.cumsum()[accounts - 1]
    others = (spent.sum() - held) / (len(spent) - accounts)
    are_large = (total > 0) & (held >= LARGE_SHARE * total) & (held >= 2 * accounts * others)
    if not are_large.any():
        return None
    few = int(np.argmax(are_large * spent[accounts - 1] / spent[accounts]))
    return Spenders(few + 1, held[few] / total, (total - held[few]) / (len(paid) - few - 1))


def _is_followed(timeline: Timeline, day: int) -> np.ndarray:
    """Whether each player has reached day N, with day 0 and most days up to it logged."""
    first, last = timeline.day_0, timeline.day_0 + day
    unlogged = timeline.holes.searchsorted(last, "right") - timeline.holes.searchsorted(first)
    return timeline.is_logged(0, 0) & (last <= timeline.last_day) & (2 * unlogged <= day)


def _paid_through(log: EventLog, day: int, who: np.ndarray, part: np.ndarray) -> pd.DataFrame:
    """The `revenue`, `adverts` and `payer` of the marked players, whose cohorts `part` numbers.

    Logged days stand in for unlogged ones, so the sums are right for a cohort and not for a player.
    """
    timeline = log.timeline
    paid = log.money.through(timeline, day).loc[who, ["revenue", "adverts", "payer"]]
    if timeline.is_logged(0, day)[who].all():
        return paid
    weights = _day_weights(timeline.day_0[who], part, timeline.holes, day)
    payments = log.money.payments[log.money.payments["player"].isin(np.flatnonzero(who))]
    age = payments["day"].to_numpy() - timeline.day_0[payments["player"]]
    counts = (age >= 0) & (age <= day) & ~payments["day"].isin(timeline.holes).to_numpy()
    row = (who.cumsum() - 1)[payments["player"][counts]]
    for name in ("revenue", "adverts"):
        amounts = payments[name][counts] * weights[part[row], age[counts]]
        paid[name] = np.bincount(row, amounts, len(paid))
    return paid


def _day_weights(day_0: np.ndarray, part: np.ndarray, holes: np.ndarray, day: int) -> np.ndarray:
    """By cohort and day N: how many of its players' days each logged one stands for.

    A day that was logged for none of a cohort is left to the next that was, or else to the last.
    """
    (cohorts, firsts), sizes = np.unique([part, day_0], axis=1, return_counts=True)
    ages = np.arange(day + 1)
    logged = np.zeros((part.max() + 1, day + 1))
    np.add.at(logged, cohorts, sizes[:, None] * ~np.isin(firsts[:, None] + ages, holes))
    weights = np.zeros_like(logged)
    for cohort in np.unique(cohorts):
        known = np.flatnonzero(logged[cohort])
        stand_in = known[known.searchsorted(ages).clip(max=len(known) - 1)]
        np.add.at(weights[cohort], stand_in, logged[cohort, 0] / logged[cohort, stand_in])
    return weights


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
    lower, upper = LIMITS
    low = limit(gains, lower) - limit(refunds, upper)
    high = limit(np.append(gains, UNSEEN * largest), upper) - limit(refunds, lower)
    return spent.mean(), low / len(spent), high / len(spent) if largest else np.nan
