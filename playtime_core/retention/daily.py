"""A game's standing figures, day by day."""

import numpy as np
import pandas as pd

from playtime_core.log import EventLog, as_days, day_numbers
from playtime_core.stats import FEWEST_PLAYERS

AWAY_DAYS = 7


def daily_figures(log: EventLog) -> pd.DataFrame:
    """A row for each `day` up to the last whole one. A day that is not whole has blanks.

    The `active_players` are `new_players` on their first day of play, `returning_players` who are
    back after AWAY_DAYS or more without play, and `staying_players`. `day_1` is the retention of
    the day's installs, if there are enough to give it. It and `new_players` need a log that shows
    who is new. `minutes` of play for each active player, `revenue` and `uninstalls` are there if
    the log has them.
    """
    timeline, covered = log.timeline, log.covered
    days = np.arange(covered.first, covered.last + 1)

    def by_day(day: np.ndarray, weights: np.ndarray | None = None) -> pd.Series:
        amounts = pd.Series(1 if weights is None else weights, day, float)
        return amounts.groupby(level=0).sum().reindex(days, fill_value=0)

    order = np.lexsort((timeline.visit_day, timeline.visit_player))
    player, day = timeline.visit_player[order], timeline.visit_day[order]
    is_first = np.diff(player, prepend=-1) != 0
    whole_so_far = covered.whole.cumsum()[day - covered.start]
    is_back = ~is_first & (np.diff(whole_so_far, prepend=0) > AWAY_DAYS)
    is_new = is_first & timeline.new[player]
    table = pd.DataFrame({"active_players": by_day(day)})
    if timeline.evidence:
        table["new_players"] = by_day(day[is_new]).where(days >= timeline.since)
    table["staying_players"] = by_day(day[~is_new & ~is_back])
    table["returning_players"] = by_day(day[is_back])
    if timeline.evidence:
        retained = timeline.retained(1)
        is_due = timeline.new & ~np.isnan(retained)
        due = by_day(timeline.day_0[is_due])
        back = by_day(timeline.day_0[is_due], retained[is_due])
        table["day_1"] = back / due.where(due >= FEWEST_PLAYERS)
    played = log.days
    if "hours" in played and played["hours"].any():
        hours = by_day(day_numbers(played["day"]), played["hours"].to_numpy())
        table["minutes"] = 60 * hours / table["active_players"]
    if log.currency is not None:
        paid = log.money.payments
        table["revenue"] = by_day(paid["day"].to_numpy(), paid["revenue"].to_numpy())
    if "uninstalled" in log.players:
        table["uninstalls"] = by_day(day_numbers(log.players["uninstalled"].dropna()))
    table.loc[~covered.whole[days - covered.start]] = np.nan
    return table.set_axis(pd.Index(as_days(days), name="day")).reset_index()
