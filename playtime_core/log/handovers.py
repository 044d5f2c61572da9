"""Players whose id changes in mid-game with no link in the rows, as when a guest signs in.

An id is a *late starter* if it has no install in a log of installs, or begins past the first level.
So are a running game's old players. But they do not begin just as a like player's id vanishes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import duckdb
import numpy as np
import pandas as pd

from playtime_core.log.periods import DAY_MICROS
from playtime_core.log.sample import LONGEST_PAUSE, SECOND, begins_burst
from playtime_core.reading.sql import text_list
from playtime_core.reading.vendors import INSTALLS

LONGEST_HANDOVER = 120 * SECOND
CONTROL_SHIFT = 600 * SECOND  # An id that vanished so much earlier shows how often chance matches.
TIMES_CHANCE = 20  # So at most about one in so many joined pairs is a coincidence.
FEWEST_IDS, FEWEST_SAMPLED = 20, 5
SETTLING = 7 * DAY_MICROS  # Most old players show themselves in a log's first week.
LEAST_SHARE = 0.02  # Of the ids that first appear after that.
CROWDED = 0.75  # The share of the late starters who begin at one level.
LEAST_CLOSE_SHARE = 0.2  # Of rows soon after the last. Dates or sparse rows show no handover.
RARE_OPENING = 0.05  # The share of sessions that begin with an event.
LEAST_ODD_SHARE = 0.2  # So many more of the late starters begin with such an event.


class Handovers(NamedTuple):
    """How many ids were `joined` to an earlier one, and the `unmatched` that seem to continue one.

    `level` is where most of those begin, or NaN.
    """

    joined: int = 0
    unmatched: Sequence[str] = ()
    level: float = np.nan

    @property
    def sentences(self) -> list[str]:
        said = []
        if self.joined:
            said.append(
                f"In the log, {self.joined:,} ids begin in mid-game just as a like player's id "
                "vanishes. Each such pair is counted as one player."
            )
        if self.unmatched:
            where = "in mid-game" if np.isnan(self.level) else f"at level {self.level:g}"
            said.append(
                f"Up to {len(self.unmatched):,} ids that begin {where} seem to continue an earlier "
                "id, and cannot be matched to it. Those players seem to stop there, so retention "
                "is too low, and a wall at that point cannot be judged."
            )
        return said

    def could_explain(self, levels: pd.Index, extra_stops: np.ndarray) -> np.ndarray:
        """Mark the levels, given in order, whose extra stops may all be unmatched ids."""
        is_there = np.asarray(pd.to_numeric(levels, errors="coerce") == self.level)
        is_just_before = np.append(is_there[1:], False)
        return (is_there | is_just_before) & (extra_stops <= len(self.unmatched))


def may_have_handovers(sample: pd.DataFrame) -> bool:
    """Whether some of its ids begin as returning players do not: mid-session, or at one level."""
    if sample["time"].diff().between(1, LONGEST_PAUSE).mean() < LEAST_CLOSE_SHARE:
        return False
    rows = sample[sample["player"].isin(sample["player"][sample["is_first"]])]
    ids = rows.assign(installed=rows["event"].isin(INSTALLS)).groupby("player")
    ids = ids.agg(
        first=("time", "first"),
        event=("event", "first"),
        first_level=("progress", "first"),
        installed=("installed", "any"),
    )
    late = _after_settling(ids[_starts_late(ids)], ids)
    if len(late) < FEWEST_SAMPLED:
        return False
    usual = sample["event"][begins_burst(sample) & ~sample["is_first"]].value_counts(normalize=True)
    rare = usual[usual < RARE_OPENING]
    opens_oddly = late["event"].isin(rare.index).mean() > rare.sum() + LEAST_ODD_SHARE
    return bool(opens_oddly or not np.isnan(_crowded_level(late)))


def find_handovers(
    db: duckdb.DuckDBPyConnection, rows: str, attributes: Sequence[str], level: str
) -> tuple[pd.DataFrame, Handovers]:
    """Give each `earlier` name with the `later` one that continues it, and a count.

    `rows` is a query of the rows of play, each with its player's `name`. The rest are SQL.
    """
    traits = f"hash({', '.join(attributes) or 0})"
    ids = db.execute(f"""
        SELECT name, epoch_us(min(time)) AS first, epoch_us(max(time)) AS last,
            arg_min({level}, time) AS first_level, arg_max({level}, time) AS last_level,
            arg_min({traits}, time) AS first_traits, arg_max({traits}, time) AS last_traits,
            bool_or(event IN ({text_list(INSTALLS)})) AS installed
        FROM ({rows}) GROUP BY name ORDER BY name""").df()
    starters = ids[_starts_late(ids)]
    pairs, by_chance = (_matches(starters, ids, shift) for shift in (0, CONTROL_SHIFT))
    found, chance = pairs["later"].nunique(), by_chance["later"].nunique()
    is_shown = found - chance >= max(FEWEST_IDS, 4 * np.sqrt(found + chance))
    is_single = ~pairs["later"].duplicated(keep=False) & ~pairs["earlier"].duplicated(keep=False)
    joined = pairs[is_single & is_shown & (found >= TIMES_CHANCE * chance)]

    late = _after_settling(starters, ids)
    level_at = _crowded_level(starters.loc[pairs["later"].unique()] if is_shown else late)
    # Old players gather at the last levels, and only installs tell them from new ones.
    is_early = ids["installed"].any() and level_at < ids["last_level"].quantile(0.9)
    left = late[~late.index.isin(joined["later"])]
    unmatched = left if np.isnan(level_at) else left[left["first_level"] == level_at]
    least = max(FEWEST_IDS, LEAST_SHARE * len(_after_settling(ids, ids)))
    is_doubt = (is_shown or is_early) and len(unmatched) >= least
    names = pd.DataFrame({side: ids["name"].to_numpy()[joined[side]] for side in joined})
    return names, Handovers(len(joined), list(unmatched["name"]) if is_doubt else [], level_at)


def _starts_late(ids: pd.DataFrame) -> pd.Series:
    lacks_install = ~ids["installed"] & ids["installed"].any()
    return lacks_install | (ids["first_level"] > _first_level(ids))


def _first_level(ids: pd.DataFrame) -> float:
    """The level at which most begin, or 0."""
    levels = ids["first_level"][ids["installed"] | ~ids["installed"].any()].mode()
    return levels.iloc[0] if len(levels) else 0


def _after_settling(some: pd.DataFrame, ids: pd.DataFrame) -> pd.DataFrame:
    wait = min(SETTLING, (ids["first"].max() - ids["first"].min()) / 2)
    return some[some["first"] > ids["first"].min() + wait]


def _crowded_level(ids: pd.DataFrame) -> float:
    """The level at which nearly all of these ids begin, or NaN."""
    counts = ids["first_level"].value_counts()
    return float(counts.index[0]) if len(counts) and counts.iloc[0] > CROWDED * len(ids) else np.nan


def _matches(starters: pd.DataFrame, ids: pd.DataFrame, shift: int) -> pd.DataFrame:
    """Rows of `ids`: each `later` one, with the `earlier` ones that vanished just before it began.

    They have the same attributes, and the same level or the one before. Two of them are enough to
    show that a match is ambiguous.
    """
    start = _first_level(ids)
    first_levels = starters["first_level"].fillna(start)
    vanished = ids[ids["first"] < ids["last"]]
    last_levels = vanished["last_level"].fillna(start)
    levels = np.union1d(first_levels, last_levels)
    ends = pd.DataFrame(
        {
            "earlier": vanished.index,
            "time": vanished["last"] + shift,
            "traits": vanished["last_traits"],
            "place": levels.searchsorted(last_levels),
        }
    )
    ends = pd.concat([ends, ends.assign(place=ends["place"] + 1)]).sort_values("time")
    before = ends.groupby(["traits", "place"])[["earlier", "time"]].shift()
    ends = ends.assign(rival=before["earlier"].to_numpy(), rival_time=before["time"].to_numpy())
    begins = pd.DataFrame(
        {
            "later": starters.index,
            "time": starters["first"],
            "traits": starters["first_traits"],
            "place": levels.searchsorted(first_levels),
        }
    ).sort_values("time")
    found = pd.merge_asof(
        begins, ends, on="time", by=["traits", "place"], tolerance=LONGEST_HANDOVER
    ).dropna(subset="earlier")
    rivals = found[found["time"] - found["rival_time"] <= LONGEST_HANDOVER]
    pairs = pd.concat([found, rivals.assign(earlier=rivals["rival"])], ignore_index=True)
    return pairs[["earlier", "later"]].astype(int)
