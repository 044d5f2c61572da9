"""Which periods a log covers in full, and which of them the study uses."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from playtime_core.errors import InputError
from playtime_core.log import DAY, EventLog


class Plan(NamedTuple):
    """The `starts` of three whole periods in a row, or of two or none, and a `note` if fewer.

    `end` is that of the last whole period which may be used.
    """

    starts: list[pd.Timestamp]
    note: str
    end: pd.Timestamp


def describe_periods(log: EventLog, *, tolerance: float = 0.1) -> pd.DataFrame:
    """Give a row a period: its `end`, the share `covered`, whether it is `whole`, and its players.

    The log's whole days cover it. `retention` is the share of `active_players` who are active in
    the next period, where both are whole. `returned` is the share of the others who are seen at
    any later time.
    """
    activity, days = log.activity, log.coverage
    sums = activity.groupby("period")["events"].agg(active_players="size", events="sum")
    table = log.periods.set_index("period").join(sums, how="inner")
    start, end = table.index.to_series(), table["end"]
    so_far = np.append(0, days["whole"].cumsum())
    opens, closes = (
        np.interp((edge - days["day"][0]) / DAY, np.arange(len(so_far)), so_far)
        for edge in (start, end)
    )
    table["covered"] = (closes - opens) / ((end - start) / DAY)
    table["whole"] = table["covered"] >= 1 - tolerance

    paired = table["whole"] & end.isin(start[table["whole"]])
    return table.join(_retention(activity, end)[paired]).reset_index()


def _retention(activity: pd.DataFrame, end: pd.Series) -> pd.DataFrame:
    visits = activity[["player", "period"]].sort_values("period")
    next_visit = visits.groupby("player", observed=True)["period"].shift(-1)
    retained = next_visit == visits["period"].map(end)
    period = visits["period"]
    returned = next_visit.notna()[~retained].groupby(period[~retained]).mean()
    table = pd.DataFrame({"retention": retained.groupby(period).mean(), "returned": returned})
    table = table.reindex(end.index)
    # Nobody can be seen to return unless the log runs on after the period of absence.
    return table.assign(returned=table["returned"].where(end < end.index.max()))


def choose_periods(
    periods: pd.DataFrame, *, training_period: str | None = None, last_period: str | None = None
) -> Plan:
    """Choose the training pair of periods, and the one after it.

    `periods` comes from `describe_periods`. The options are dates inside the periods meant. By
    default they are the latest.
    """
    whole = periods[periods["whole"]]
    if last_period is not None:
        whole = whole[whole["period"] <= period_holding(periods, last_period, "last_period")]
    starts, end = list(whole["period"]), whole["end"].max()
    paired = whole[whole["end"].isin(whole["period"])]
    following = dict(zip(paired["period"], paired["end"], strict=True))

    if training_period is not None:
        first = period_holding(periods, training_period, "training_period")
        if first not in following:
            choices = ", ".join(f"{start:%Y-%m-%d}" for start in following) or "none"
            raise InputError(
                f"training_period {training_period} does not start a pair of whole periods, up "
                f"to last_period. The periods that do: {choices}."
            )
    elif following:
        first = max([a for a, b in following.items() if b in following] or following)
    else:
        note = (
            f"Labels need two whole periods in a row, and this log has {len(starts)} whole "
            f"{'period' if len(starts) == 1 else 'periods'}"
            f"{', none next to another' if len(starts) > 1 else ''}. Choose a shorter period, "
            "such as week or 3d, or raise period_tolerance."
        )
        return Plan([], note, end)

    second = following[first]
    if second in following:
        return Plan([first, second, following[second]], "", end)
    note = "No whole period follows the training pair, so only cross-validation runs."
    return Plan([first, second], note, end)


def period_holding(periods: pd.DataFrame, date: str, option: str) -> pd.Timestamp:
    """Find the start of the period that holds `date`."""
    moment = pd.to_datetime(date, format="ISO8601", errors="coerce")
    if pd.isna(moment):
        raise InputError(f"{option} {date!r} is not a date. Write it as 2021-04-01.")
    moment = moment.tz_localize(None)
    found = periods[(periods["period"] <= moment) & (moment < periods["end"])]
    if found.empty:
        raise InputError(
            f"{option} {date} lies in no period of the log that has events. Give a date from "
            f"{periods['period'].min():%Y-%m-%d} to before {periods['end'].max():%Y-%m-%d}."
        )
    return found["period"].iloc[0]
