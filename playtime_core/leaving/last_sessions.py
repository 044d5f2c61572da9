"""The last thing that leavers did, beside how like sessions ended when the player came back."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from playtime_core.errors import InputError
from playtime_core.leaving.circumstances import bands, find_milestones, how_far, who_they_are
from playtime_core.log import QUIET_DAYS, EventLog, Log, Players, as_log, day_numbers
from playtime_core.stats import ALPHA, Z, compare_shares, crossed, holm, like_strata

COLUMNS = ["event", "leavers", "share", "share_of_returners", "ratio", "low", "high", "stands_out"]
SAMPLED_PLAYERS = 20_000  # Enough to tell the milestones.
EXACT_AGES = 32  # Later ones are taken in bands.
BIAS_SPREAD = 0.2  # How far unseen keenness may move a log ratio, before the log has shown it.


def last_events(log: Log, *, players: Players = None, quiet_days: int = QUIET_DAYS) -> pd.DataFrame:
    """A row for each `event` that ended a leaver's last session, the most telling first.

    A leaver has uninstalled, or is unseen in the log's last `quiet_days`. An event that only closes
    sessions, such as session_end, never stands out, and the event before it counts too. `players`
    limits it to some rows of `log.players`, or their ids. The log must have times of day.

    `leavers` counts those whose last session it ended, and `share` is of all leavers.
    `share_of_returners` is that of like sessions after which the player came back. Those are about
    as long and as far into a player's play, and as likely to be a last one by their date and level
    and by the player's age and attributes. The `ratio` of the two lies from `low` to `high`, and is
    blank if there are no like sessions. An event `stands_out` if the ratio is clearly above 1,
    and above the same ratio for the session before the last, which tells only of the kind of
    player. The chance is at most 5 % that any does so falsely.
    """
    log = as_log(log)
    if not log.has_times:
        raise InputError(
            "The log has dates and no times, so it does not show which event of a day came last. "
            "Set time to a column that has the time of day."
        )
    sessions, ends = log.session_ends
    player, is_last = sessions["player"].to_numpy(), sessions["is_last"].to_numpy()
    is_known = ~is_last | log.timeline.has_stopped(quiet_days)[player]
    if players is not None:
        is_known &= log.timeline.chosen(players)[player]
    if is_last[is_known].all() or not is_last[is_known].any():
        return pd.DataFrame(columns=COLUMNS).astype({"stands_out": bool})

    strata = np.zeros(len(sessions), np.int64)
    strata[is_known] = _strata(log, sessions[is_known], quiet_days)
    cells = _cells(ends, strata, is_last, among=is_known)
    # An event that only marks a kind of player goes with leaving after the next session too.
    has_known_next = is_known & ~is_last & np.roll(is_known, -1)
    control = _cells(ends, strata, np.roll(is_last, -1), among=has_known_next)
    leavers, sums = cells["hits"].groupby("event").sum(), _ratio_terms(cells)
    table = _ratios(sums).assign(leavers=leavers, share=leavers / is_last[is_known].sum())
    p_values = np.maximum(
        compare_shares(cells)["p_more"].reindex(table.index),
        _p_beyond_control(sums, _ratio_terms(control).reindex(table.index, fill_value=0)),
    ).mask(log.session_marks.closes[table.index])
    ratio, low = table["ratio"], table["low"]
    table = table.assign(
        event=log.event_names[table.index],
        share_of_returners=(table["share"] / ratio.where(ratio > 0)).clip(upper=1),
        stands_out=(holm(p_values) <= ALPHA) & (low > 1),
        telling=np.where(low > 1, leavers * (1 - 1 / low), low - 1),  # The leavers beyond doubt.
    )
    table = table[table["leavers"] > 0]
    return table.sort_values(["stands_out", "telling"], ascending=False, ignore_index=True)[COLUMNS]


def _strata(log: EventLog, sessions: pd.DataFrame, quiet_days: int) -> np.ndarray:
    """Number the strata of like sessions."""
    timeline, number = log.timeline, sessions["number"].to_numpy()
    player, end = sessions["player"].to_numpy(), sessions["end"].to_numpy()
    is_new = timeline.new[player]
    # On these days only uninstalls tell of leaving.
    is_recent = day_numbers(sessions["end"]) > timeline.last_settled_day(quiet_days)
    sampled = np.flatnonzero(timeline.chosen())[:SAMPLED_PLAYERS]
    counts = log.counts_within(len(log.covered.whole), players=sampled)
    milestones = find_milestones(counts[sampled])
    # Each circumstance may weigh otherwise in a first session than in a later one.
    is_first = is_new & (number == 1)
    factors = [crossed(is_first, column) for column in _circumstances(log, sessions)]
    return like_strata(
        sessions["is_last"].to_numpy(),
        exact=[is_new, is_recent, bands(number - 1, 1), bands(sessions["rows"], 1)],
        factors=factors + how_far(log, milestones, player, end),
    )


def _circumstances(log: EventLog, sessions: pd.DataFrame) -> list[np.ndarray]:
    """Whose each session was, when it came, and how long it was."""
    timeline, number = log.timeline, sessions["number"].to_numpy()
    player, end = sessions["player"].to_numpy(), sessions["end"].to_numpy()
    day = day_numbers(sessions["end"])
    age = day - timeline.day_0[player]
    pause_days = np.where(number > 1, np.diff(day, prepend=0), 0)
    return [
        *who_they_are(log, player, end),
        day,
        timeline.day_0[player] // 7,
        np.where(age < EXACT_AGES, age, EXACT_AGES + bands(age, 2)),
        bands(pause_days, 2),
        bands(number, 4),
        bands(sessions["rows"], 4),
    ]


def _cells(
    ends: pd.DataFrame, strata: np.ndarray, outcome: np.ndarray, *, among: np.ndarray
) -> pd.DataFrame:
    """By event, its counts in each stratum in which it ended a session, for `compare_shares`."""
    ends = ends[among[ends["session"]]]
    session, size = ends["session"].to_numpy(), strata.max() + 1
    cell, keys = pd.factorize(ends["event"].to_numpy(np.int64) * size + strata[session])
    event, stratum = np.divmod(keys, size)
    counts = {
        "hits": np.bincount(cell[outcome[session]], minlength=len(keys)),
        "all_hits": np.bincount(cell),
        "players": np.bincount(strata[among & outcome], minlength=size)[stratum],
        "all_players": np.bincount(strata[among], minlength=size)[stratum],
    }
    return pd.DataFrame(counts, pd.Index(event, name="event"))


def _ratio_terms(cells: pd.DataFrame) -> pd.DataFrame:
    """By event: Mantel and Haenszel's ratio of shares is `own` over `others`.

    If it is truly r, then own - r others has the variance r `spread` (Greenland and Robins 1985).
    """
    part, other_hits = cells["players"] / cells["all_players"], cells["all_hits"] - cells["hits"]
    terms = {
        "own": (1 - part) * cells["hits"],
        "others": part * other_hits,
        "spread": part * (1 - part) * cells["all_hits"]
        - cells["hits"] * other_hits / cells["all_players"],
    }
    return pd.DataFrame(terms).groupby("event").sum().clip(lower=0)


def _ratios(sums: pd.DataFrame) -> pd.DataFrame:
    """The limits solve (own - r others)² = Z² r spread, which holds where one side has no hits."""
    product, noise = sums["own"] * sums["others"], Z**2 * sums["spread"]
    reach = product + noise / 2 + np.sqrt(noise * (product + noise / 4))
    return pd.DataFrame(
        {
            "ratio": sums["own"] / sums["others"],
            "low": sums["own"] ** 2 / reach,
            "high": reach / sums["others"] ** 2,
        }
    )


def _p_beyond_control(sums: pd.DataFrame, control: pd.DataFrame) -> pd.Series:
    """Test that each ratio is above that of a negative control, where the event is no cause.

    Like sessions still differ in their players' keenness, and a large log makes that bias clear.
    The control measures it. A normal prior shrinks its log ratio, so a rare event loses little.
    """
    information = (control["own"] * control["others"] / control["spread"]).fillna(0)
    variance = 1 / (information + 1 / BIAS_SPREAD**2)
    log_ratio = np.log((control["own"] / control["others"]).where(information > 0, 1))
    bias = np.exp(variance * information * log_ratio)
    expected = bias * sums["others"]
    error = np.sqrt(bias * sums["spread"] + variance * expected**2)
    return ndtr((expected - sums["own"]) / error)
