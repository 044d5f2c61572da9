"""The share of players who do each of some events in turn, in the end."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from playtime_core.errors import InputError
from playtime_core.leaving.under_way import in_the_end, weights_of
from playtime_core.log import EventLog, Log, Players, as_log


def step_funnel(log: Log, *, steps: Sequence[str], players: Players = None) -> pd.DataFrame:
    """A row for each `step`, an event that counts at or after the time of the step before.

    `reached` counts the players who have done so. `share`, from `low` to `high`, is that of the
    first step's players who do so in the end, within as long a wait as the log can show. `players`
    limits it to some rows of `log.players`, or their ids. Steps need times of day.
    """
    log = as_log(log)
    if isinstance(steps, str) or not len(steps):
        raise InputError(f"steps is {steps!r}. Give a list of events, in order.")
    log.check_events("steps", steps)
    if lacking := lacks_order(log, steps):
        raise InputError(lacking)
    times = log.step_times(steps)
    if players is not None:
        times = times[log.timeline.chosen(players)[times.index]]
    reached, end = times.count().to_numpy(), log.span[1]
    rates = [(1.0, 0.0, reached[0])]
    for number in range(1, len(steps)):
        since = times[number - 1].dropna()
        waits = (times[number].dropna() - since).dropna()
        weight, count = weights_of(waits.to_numpy(), (end - since).to_numpy()), max(len(since), 1)
        rate = min(weight.sum() / count, 1)
        spread = max((weight**2).sum() / count - rate**2, 0) / count
        rates.append((rate, spread / rate**2 if rate else 0.0, len(since)))
    shares = in_the_end(*np.array(rates).T)
    return pd.DataFrame({"step": list(steps), "reached": reached, **shares})


def lacks_order(log: EventLog, steps: Sequence[str]) -> str:
    """Why the log cannot tell in which order these steps were done; "" if it can."""
    if log.has_times or len(steps) < 2:
        return ""
    return (
        "The log has dates and no times, so it does not show which of a day's steps came first. "
        "To follow steps, set time to a column with times of day."
    )
