"""How each session ended, whichever way the game's SDK marks that.

Some SDKs send the event that closes a session only at the next launch. It is then missing from a
leaver's last session, and may be stamped at any time up to that launch. So a closing event never
begins or prolongs a session here, and the event before it counts as a last event too.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from playtime_core.log.census import KeptRows
from playtime_core.log.event_tables import TIME
from playtime_core.log.ordered_rows import in_order
from playtime_core.log.session_names import CLOSING_NAMES, OPENING_NAMES
from playtime_core.log.sessions import sessions

SAMPLED_ROWS = 500_000  # Enough to tell the closing events.
# An event of another name closes sessions if so large a share of its rows come last in one...
SHARE_AT_THE_END = 0.8
# ...and it ends so many of those that players return from, or so many fewer of their last ones.
SHARE_OF_SESSIONS, SHARE_MISSING = 2 / 3, 0.1
COLUMNS = ["player_code", "time", "event_code"]


class SessionMarks(NamedTuple):
    """For each of the log's events, whether it only marks a session's edge.

    opens: by its name, it begins a session.
    closes: by its name or by its place in sessions, it is how an ordinary one ends.
    interrupts: it comes after a session's play, as a crash does, and seldom elsewhere. It is a last
        event like any other. But were it counted in a session's length, like ones would differ.
    """

    opens: np.ndarray
    closes: np.ndarray
    interrupts: np.ndarray


class SessionEnds(NamedTuple):
    """The sessions, in order of player and time, and the events that ended them.

    sessions:
        player: a position in `player_ids`.
        number: 1 for the player's first session in the log, and so on.
        end: the time of its last row. Closing events do not count.
        rows: how many rows it has. Closing and interrupting events do not count.
        is_last: whether the log has no later session of the player.
    last_events:
        session: a position in `sessions`.
        event: a position in `event_names`. It came at the session's end, or closed it.
    """

    sessions: pd.DataFrame
    last_events: pd.DataFrame


def find_marks(rows: KeptRows, gap: int) -> SessionMarks:
    names = rows.census.events.astype(object).str.lower()
    opens, closes = (
        np.asarray(names.str.count(pattern) > 0) for pattern in (OPENING_NAMES, CLOSING_NAMES)
    )
    every = rows.census.kept // SAMPLED_ROWS + 1
    batches = in_order(rows, *COLUMNS)
    sample = pd.concat([batch[batch["player_code"] % every == 0] for batch in batches])
    nothing = np.zeros_like(closes)
    if closes[sample["event_code"]].mean() > SHARE_AT_THE_END:  # Each row is a whole session.
        return SessionMarks(opens, nothing, nothing)
    while True:  # Several may follow one another, so each round looks behind those found so far.
        places = _places(sample[~closes[sample["event_code"]]], gap, len(names))
        if not places["closes"].any():
            is_extra = places["is_final"] & (closes.any() | places["lengthens"])
            return SessionMarks(opens, closes, is_extra)
        closes = closes | places["closes"]


def _places(rows: pd.DataFrame, gap: int, events: int) -> dict[str, np.ndarray]:
    """Three marks for each event, by its place in the sessions of these rows.

    is_final: it nearly always comes last.
    lengthens: the sessions that it ends have more rows than the rest, by half a row or more.
    closes: it is final, and is the usual end, or is missing from players' last sessions.
    """
    if rows.empty:
        return dict.fromkeys(["is_final", "lengthens", "closes"], np.zeros(events, bool))
    player, time, event = (rows[name].to_numpy() for name in rows)
    begins = _begins_session(player, np.diff(time) > gap)
    session, last = begins.cumsum() - 1, np.flatnonzero(np.roll(begins, -1))
    is_last, lengths = np.append(np.diff(player[last]) != 0, True), np.bincount(session)
    is_at_end = time == time[last][session]
    final, ended = event[is_at_end], session[is_at_end]
    count = np.bincount(final, minlength=events)
    is_final = count > SHARE_AT_THE_END * np.bincount(event, minlength=events)
    share, share_of_last = (
        np.bincount(final, side[ended], events) / max(side.sum(), 1) for side in (~is_last, is_last)
    )
    is_usual = (share >= SHARE_OF_SESSIONS) | (share - share_of_last >= SHARE_MISSING)
    is_telling = is_at_end.mean() <= 0.5  # Where most rows come last, to do so is nothing special.
    lengthens = np.bincount(final, lengths[ended], events) > (lengths.mean() + 0.5) * count
    return {
        "is_final": is_final,
        "lengthens": lengthens,
        "closes": is_final & is_usual & is_telling,
    }


def find_ends(rows: KeptRows, gap: int, is_measured: bool) -> SessionEnds:
    """Sessions are the recorded ones if the log `is_measured`, and a pause ends any other."""
    marks = rows.query(find_marks, gap)
    recorded = _recorded_sessions(rows, gap) if is_measured else None
    tables, last_events, so_far = [], [], 0
    for batch in in_order(rows, *COLUMNS):
        table, events = _of_batch(batch, marks, gap, recorded)
        tables.append(table)
        last_events.append(events.assign(session=events["session"] + so_far))
        so_far += len(table)
    return SessionEnds(*(pd.concat(parts, ignore_index=True) for parts in (tables, last_events)))


def _recorded_sessions(rows: KeptRows, gap: int) -> pd.DataFrame:
    found = sessions(rows, gap, is_measured=True)
    start = found["start"].to_numpy().view(np.int64) // 1000
    table = {
        "player_code": found["player"].cat.codes.astype(np.int32),
        "time": start,
        "session": np.arange(len(found)),
        "end": start + 60e6 * found["minutes"].fillna(np.inf),
    }
    return pd.DataFrame(table).sort_values("time")


def _of_batch(
    batch: pd.DataFrame, marks: SessionMarks, gap: int, recorded: pd.DataFrame | None
) -> SessionEnds:
    is_play = ~marks.closes[batch["event_code"]]
    play = batch[is_play]
    player, time = play["player_code"].to_numpy(), play["time"].to_numpy()
    is_apart = np.diff(time) > gap
    if recorded is not None:
        by_time = play.sort_values("time", kind="stable")
        latest = pd.merge_asof(by_time, recorded, on="time", by="player_code")
        latest = latest.set_axis(by_time.index).sort_index()
        is_within = (latest["time"] <= latest["end"]).to_numpy()
        is_apart = (np.diff(latest["session"].fillna(-1)) != 0) | (is_apart & ~is_within[1:])
    begins = _begins_session(player, is_apart)
    first, last = np.flatnonzero(begins), np.flatnonzero(np.roll(begins, -1))
    whose = pd.Series(player[first])
    table = pd.DataFrame(
        {
            "player": whose,
            "number": (whose.groupby(whose).cumcount() + 1).astype(np.int32),
            "end": (1000 * time[last]).view(TIME),
            "rows": np.add.reduceat(~marks.interrupts[play["event_code"]], first, dtype=np.int32),
            "is_last": ~whose.duplicated(keep="last"),
        }
    )

    # Each row is of the session of the latest play, and ends it if it is no earlier than its end.
    starts = np.concatenate([[0], np.flatnonzero(is_play)[first], [len(batch)]])
    sizes = np.diff(starts)  # The first run is of any rows before all play.
    is_own = batch["player_code"].to_numpy() == np.append(-1, player[last]).repeat(sizes)
    is_late = batch["time"].to_numpy() >= np.append(0, time[last]).repeat(sizes)
    final = np.flatnonzero(is_own & is_late)
    events = {
        "session": np.arange(-1, len(first)).repeat(sizes)[final],
        "event": batch["event_code"].to_numpy()[final],
    }
    return SessionEnds(table, pd.DataFrame(events).drop_duplicates())


def _begins_session(player: np.ndarray, is_apart: np.ndarray) -> np.ndarray:
    """For each row, from whether each but the first lies apart from the one before."""
    begins = np.ones(len(player), bool)
    begins[1:] = (player[1:] != player[:-1]) | is_apart
    return begins
