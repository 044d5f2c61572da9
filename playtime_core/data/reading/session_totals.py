"""Whole sessions from the rows of `sessions.summary`, totalled a few players at a time."""

from collections.abc import Iterator

import duckdb
import numpy as np
import pandas as pd

from playtime_core.data.reading.periods import DAY_MICROS
from playtime_core.data.reading.sessions import HOUR_MICROS, Kind

BATCH_ROWS = 1_000_000
PARTS = 40
DAY_SECONDS = 86_400
CUT, JOINED = "cut at a gap", "joined to one that they overlap"
UNMEASURED = {
    Kind.MISSING: "length is missing or unreadable",
    Kind.NEGATIVE: "length is negative",
    Kind.ENDLESS: "length is over 24 hours",
}
_DAY = {
    "sessions": ("length", "size"),
    "unmeasured": ("unmeasured", "sum"),
    "length": ("length", "sum"),
}
_COUNTS = {"sessions": np.int32, "unmeasured": np.int32}


def session_totals(
    db: duckdb.DuckDBPyConnection, players: pd.Index, first: int, last: int, gap: int | None
) -> dict[str, pd.DataFrame]:
    """Three tables of the sessions in these periods, or none if no session has a length.

    _session_days: player, day (of the start), sessions, those of them that are unmeasured, hours.
    _session_lengths: part, seconds, sessions. A player's sessions are all in one of PARTS, so that
        resampling the parts resamples players.
    _session_account: outcome, sessions. One that is UNMEASURED counts, but adds no hours.
    """
    kept = f"FROM sessions JOIN player_codes USING (player) WHERE period BETWEEN {first} AND {last}"
    if not db.execute(f"FROM sessions WHERE kind <= {Kind.CUT} LIMIT 1").fetchall():
        return {}
    days, lengths = [], np.zeros(PARTS * (DAY_SECONDS + 1), np.int64)
    kinds, joined = np.zeros(len(Kind), np.int64), 0
    query = f"SELECT player_code, starts, kind, length, ahead {kept} ORDER BY 1, 2, 3, 4"
    for rows in _whole_players(db, query):
        found = _joined(rows, gap or 0)
        kinds += np.bincount(found["kind"], minlength=len(Kind))
        joined += (rows["kind"] != Kind.CUT).sum() - (~found["is_cut"]).sum()
        measured = found[found["kind"] <= Kind.CUT]
        seconds = np.minimum((measured["length"] + 500_000) // 1_000_000, DAY_SECONDS)
        np.add.at(lengths, measured["player_code"] % PARTS * (DAY_SECONDS + 1) + seconds, 1)
        found["unmeasured"] = found["kind"] > Kind.CUT
        days.append(found.groupby(["player_code", "day"]).agg(**_DAY).astype(_COUNTS))
    if not days:
        return {}
    by_day, taken = pd.concat(days).reset_index(), np.flatnonzero(lengths)
    outcomes = {"recorded": kinds[: Kind.CUT].sum(), CUT: kinds[Kind.CUT], JOINED: joined}
    outcomes |= {why: kinds[kind] for kind, why in UNMEASURED.items()}
    tables = {
        "_session_days": {
            "player": pd.Categorical.from_codes(by_day["player_code"], players),
            "day": by_day["day"].to_numpy().astype("datetime64[D]").astype("datetime64[ns]"),
            "sessions": by_day["sessions"],
            "unmeasured": by_day["unmeasured"],
            "hours": by_day["length"] / HOUR_MICROS,
        },
        "_session_lengths": {
            "part": taken // (DAY_SECONDS + 1),
            "seconds": taken % (DAY_SECONDS + 1),
            "sessions": lengths[taken],
        },
        "_session_account": {"outcome": list(outcomes), "sessions": list(outcomes.values())},
    }
    return {name: pd.DataFrame(columns, copy=False) for name, columns in tables.items()}


def on_unmeasured(tables: dict[str, pd.DataFrame]) -> list[str]:
    """Words for the account of the rows, in which such sessions are kept."""
    counts = dict(tables["_session_account"].to_numpy()) if tables else {}
    found = [f"{why} ({counts[why]:,})" for why in UNMEASURED.values() if counts.get(why)]
    return [f"some with a session that adds no hours, as its {' or '.join(found)}"] * bool(found)


def _whole_players(db: duckdb.DuckDBPyConnection, query: str) -> Iterator[pd.DataFrame]:
    """A query's rows, which are in order of players, in batches that split none."""
    rest = pd.DataFrame()
    for batch in db.sql(query).to_arrow_reader(BATCH_ROWS):
        rows = batch.to_pandas()
        rows = pd.concat([rest, rows], ignore_index=True) if len(rest) else rows
        cut = rows["player_code"].searchsorted(rows["player_code"].iloc[-1])
        if cut:
            yield rows[:cut]
        rest = rows[cut:]
    if len(rest):
        yield rest


def _joined(rows: pd.DataFrame, gap: int) -> pd.DataFrame:
    """A row for each session. A row joins the session before if it starts within its reach."""
    player, starts, kind, length, ahead = (rows[name].to_numpy() for name in rows.columns)
    ends = starts + length
    reach = np.where(kind == Kind.CUT, ends + gap + 1, np.maximum(ends, starts + 1))
    reached = pd.Series(reach).groupby(player).cummax().to_numpy()
    same_date = (kind[:-1] == Kind.DATED) & (starts[1:] == starts[:-1])
    opens = (player[1:] != player[:-1]) | (starts[1:] >= reached[:-1]) | same_date
    at = np.flatnonzero(np.append(True, opens))
    length, kind = np.maximum.reduceat(ends, at) - starts[at], np.minimum.reduceat(kind, at)
    endless = (kind == Kind.CUT) & (length > DAY_MICROS)
    return pd.DataFrame(
        {
            "player_code": player[at],
            "day": (starts[at] // 1_000_000 + ahead[at]) // DAY_SECONDS,
            "length": np.where(endless, 0, length),
            "kind": np.where(endless, Kind.ENDLESS, kind),
            "is_cut": kind == Kind.CUT,
        },
        copy=False,
    )
