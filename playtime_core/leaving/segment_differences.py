"""Retention and progress by the players' attributes, like with like."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from playtime_core.errors import InputError
from playtime_core.leaving.levels import ways
from playtime_core.leaving.segments import SEGMENT, UNSET
from playtime_core.log import EventLog, Log, as_log, checked_days, day_numbers
from playtime_core.stats import ALPHA, FEWEST_PLAYERS, holm
from playtime_core.stats.crowds import LEAST_OVERLAP, Crowd, arrival_days, crossed, leaving_overlap
from playtime_core.stats.pairs import THERE, Pair, explained

LEVEL_DAYS = 7
DAYS_BEFORE = 28  # A segment with dates of its own is set against the players of so many days.
MOST_DATED, MOST_EXPLAINED = 12, 3
LEAST_LASTING = 1 / 3  # Of a difference, when days are counted from each player's first event.
UNLISTED = ""  # The value of a player who has no row for an attribute.
COLUMNS = [
    *SEGMENT,
    "outcome",
    "players",
    "share",
    "others",
    "difference",
    "low",
    "high",
    "differs",
    "side_by_side",
    "held_fixed",
    "mirror",
    *THERE,
]
Segment = tuple[str, int, str]


def compare_segments(
    log: Log,
    segments: pd.DataFrame,
    *,
    days: Iterable[int] = (1, 7, 30),
    levels: Iterable[str | float] = (),
    level_order: Sequence[str | float] | None = None,
) -> pd.DataFrame:
    """Set each value in `segments`, a table like that of `segments_of`, against like players.

    Those have another value, came at the same time, and share the attributes in `held_fixed`.
    A value that hardly ran `side_by_side` with another, such as a version, is set against the
    players of the four weeks before it. Its difference may then come from the dates.

    An `outcome` is to play so many `days` after `on_day` or, for the segments of day 0, to reach
    one of `levels` by day 7. Of the value's `players` a `share` did. Its `difference` from like
    players is Mantel and Haenszel's, from `low` to `high`, and `others` is the share less that. A
    value `differs` if that is clear after an allowance for all the rows. Those come first, by the
    players at stake. A difference in play on a day must also show when days are counted from each
    player's own first event, since midnight falls in the evening of some countries. And no
    difference is clear that players who went on under another id could explain.

    For dated segments and the first three, `mirror` names a value of another attribute
    that would explain the difference as well. `where` names one, such as "platform=ios", among
    whose players the difference shows most, and the columns after it are of those players. If it is
    `mainly_there`, they clearly differ, and by more than the rest.
    """
    log, days = as_log(log), checked_days(days)
    progress = _progress(log, log.timeline.chosen(segments["player"]), list(levels), level_order)
    crowds, helds, tables = {}, {}, []
    dated: dict[Segment, Pair] = {}
    for on_day, attributes in segments.groupby("on_day")["attribute"].unique().items():
        outcomes = {f"play on day {day}": log.timeline.retained(day) for day in on_day + days}
        if on_day == 0:
            outcomes = progress | outcomes
        crowd = crowds[on_day] = _crowd(log, segments, on_day, outcomes)
        held = helds[on_day] = crowd.worth_holding(crowd.blocks)
        for attribute in attributes:
            table = _side_by_side(crowd, attribute, held)
            for value, pair in _dated(crowd, attribute).items() if on_day == 0 else ():
                dated[attribute, on_day, value] = pair
                rows = pair.compare().dropna(subset="p_value").reset_index()
                rows = rows.assign(value=value, side_by_side=False, held_fixed=", ".join(pair.held))
                table = pd.concat([table[table["value"] != value], rows], ignore_index=True)
            table = _with_plain_shares(_worth_telling(table, crowd, attribute), crowd, attribute)
            tables.append(table.assign(on_day=on_day))
    tables = [table for table in tables if len(table)]
    if not tables:
        flags = dict.fromkeys(["differs", "side_by_side", "mainly_there"], bool)
        return pd.DataFrame(columns=COLUMNS).astype(flags)

    # Each attribute has an equal part of the allowance, however many values it has. The search
    # for places where a dated segment differs has one too.
    level = ALPHA / (len(tables) + bool(dated))
    table = pd.concat([rows.assign(differs=holm(rows["p_value"]) <= level) for rows in tables])
    table = table.reset_index(drop=True).assign(is_artefact=False)
    for on_day, clear in table[table["differs"]].groupby("on_day") if log.has_times else ():
        crowd = _by_own_clocks(log, crowds[on_day], on_day, days)
        for _, rows in clear.groupby("attribute"):
            table.loc[rows.index, "is_artefact"] = _fades(rows, crowd, helds[on_day], level)
    table["is_artefact"] |= table["differs"] & _may_be_changed_ids(log, segments, table)
    table["differs"] &= ~table["is_artefact"]
    table, pairs = _ranked(table, table["differs"]), dict(dated)
    leading = table[table["differs"]].drop_duplicates(SEGMENT).head(MOST_EXPLAINED)
    for attribute, on_day, value in leading[leading["side_by_side"]][SEGMENT].to_numpy():
        pairs[attribute, on_day, value] = _pair(crowds[on_day], attribute, value, helds[on_day])
    table = explained(table, pairs, SEGMENT, level=level)
    table.loc[table["is_artefact"], ["where", "mirror", "mainly_there"]] = "", "", False
    table = _ranked(table, table["differs"] | table["mainly_there"])
    return table.rename(columns={"own": "share"})[COLUMNS]


def _crowd(
    log: EventLog, segments: pd.DataFrame, on_day: int, outcomes: dict[str, np.ndarray]
) -> Crowd:
    """The players of this day. Those of a later one are also known by their start."""
    rows = segments[segments["on_day"].isin([0, on_day])]
    rows = rows.assign(position=log.player_ids.get_indexer(rows["player"]))
    if (rows["position"] < 0).any():
        raise InputError("segments has players who are not in the log. Make it with segments_of.")
    who = np.unique(rows["position"][rows["on_day"] == on_day])
    attributes = {}
    for (name, _), own in rows.groupby(["attribute", "on_day"]):  # The later day replaces day 0.
        codes, labels = pd.factorize(own["value"], sort=True, use_na_sentinel=False)
        of_player = np.full(len(log.player_ids), len(labels))
        of_player[own["position"]] = codes
        attributes[name] = pd.Categorical.from_codes(of_player[who], [*labels, UNLISTED])
    if on_day > 0:
        attributes["days played so far"] = pd.Categorical(log.timeline.played(0, on_day)[who])
    arrived = arrival_days(log.timeline.day_0, log.players["first_seen"])[who]
    return Crowd(pd.DataFrame(outcomes).iloc[who], pd.DataFrame(attributes, who), arrived)


def _side_by_side(crowd: Crowd, attribute: str, held: dict[str, np.ndarray]) -> pd.DataFrame:
    """Hold the other attributes fixed, or only the stronger ones if the weaker mirror a value."""
    column = crowd.attributes[attribute]
    blocks = crossed(crowd.blocks, (column == UNLISTED).to_numpy())

    def holding(names: list[str]) -> pd.DataFrame:
        strata = crossed(blocks, *(held[name] for name in names))
        table = crowd.against_rest(crowd.codes(attribute), strata)
        return table.assign(side_by_side=True, held_fixed=", ".join(names))

    others = [name for name in held if name != attribute]
    stronger = others[: list(held).index(attribute)] if attribute in held else others
    table = holding(others)
    if stronger != others:
        loose = holding(stronger)
        is_left = table["weight"].reindex(loose.index) >= LEAST_OVERLAP * loose["weight"]
        table = pd.concat([table.loc[loose.index[is_left]], loose[~is_left]])
    table = table.reset_index()
    return table.assign(value=column.cat.categories[table["value"]])


def _by_own_clocks(log: EventLog, crowd: Crowd, on_day: int, days: np.ndarray) -> Crowd:
    """The same players, with outcomes that no time zone can move."""
    outcomes = {f"play on day {on_day + day}": log.played_around(day, on_day) for day in days}
    return replace(crowd, outcomes=pd.DataFrame(outcomes).loc[crowd.outcomes.index])


def _fades(
    rows: pd.DataFrame, crowd: Crowd, held: dict[str, np.ndarray], level: float
) -> np.ndarray:
    """Mark an attribute's rows whose difference does not show in this crowd's outcomes.

    Only one direction is in question, so the test is one-sided. If any difference all but vanishes,
    the clock bears on the attribute, and its other rows must be clear at `level` here as well.
    """
    again = _side_by_side(crowd, rows["attribute"].iloc[0], held).query("error > 0")
    again = rows[["value", "outcome"]].merge(again, how="left").set_axis(rows.index)
    again = again.where(rows["side_by_side"].astype(bool), axis="index")
    vanishes = again["difference"] / rows["difference"] < LEAST_LASTING
    bar = level / len(rows) if vanishes.any() else 2 * ALPHA
    return (vanishes | (again["p_value"] > bar)).to_numpy()


def _may_be_changed_ids(log: EventLog, segments: pd.DataFrame, table: pd.DataFrame) -> np.ndarray:
    """Mark the rows whose interval could reach 0, were the unmatched ids joined to earlier ones.

    Each such id stands for a player of its segment who only seems to have stopped.
    """
    marked, is_unmatched = np.zeros(len(table), bool), log.player_ids.isin(log.handovers.unmatched)
    if not is_unmatched.any():
        return marked
    theirs = log.attributes_on(0)[is_unmatched].fillna(UNSET)
    first = segments[(segments["on_day"] == 0) & segments["attribute"].isin(theirs.columns)]
    for attribute, own in first.groupby("attribute"):
        sizes = own["value"].value_counts()
        lost = theirs[attribute].value_counts().reindex(sizes.index, fill_value=0)
        hidden = lost / sizes - (lost.sum() - lost) / (sizes.sum() - sizes)
        shift = table["value"].map(hidden).where(table["attribute"] == attribute)
        could_close = np.where(
            table["difference"] < 0, table["high"] + shift, -table["low"] - shift
        )
        marked |= could_close >= 0
    return marked


def _dated(crowd: Crowd, attribute: str) -> dict[str, Pair]:
    """The latest values that have dates of their own, each with the players who came before."""
    codes, column = crowd.codes(attribute), crowd.attributes[attribute]
    cell = crossed(crowd.blocks, codes)
    alone = np.bincount(cell)[cell] / np.bincount(crowd.blocks)[crowd.blocks]
    sizes = np.bincount(codes)
    is_apart = (np.bincount(codes, 1 - alone) < LEAST_OVERLAP * sizes) & (sizes >= FEWEST_PLAYERS)
    is_listed = (column != UNLISTED).to_numpy()
    chosen = is_apart[codes] & is_listed
    days = pd.Series(crowd.days[chosen]).groupby(codes[chosen])
    spans = pd.DataFrame({"first": days.quantile(0.05), "last": days.quantile(0.95)})
    pairs = {}
    for code, first, last in spans.nlargest(MOST_DATED, "first").itertuples():
        is_near = (crowd.days >= first - DAYS_BEFORE) & (crowd.days <= last) & is_listed
        who = is_near | (codes == code)
        pair = Pair.matched(crowd[who].without(attribute), codes[who] == code)
        if not pair.side_by_side:
            pairs[column.cat.categories[code]] = pair
    return pairs


def _pair(crowd: Crowd, attribute: str, value: str, held: dict[str, np.ndarray]) -> Pair:
    """One value against the others, side by side."""
    is_listed = (crowd.attributes[attribute] != UNLISTED).to_numpy()
    crowd = crowd[is_listed]
    is_own = (crowd.attributes[attribute] == value).to_numpy()
    others = {name: codes[is_listed] for name, codes in held.items() if name != attribute}
    others = leaving_overlap(others, is_own, crowd.blocks)
    return Pair(crowd.without(attribute), is_own, others, side_by_side=True)


def _worth_telling(table: pd.DataFrame, crowd: Crowd, attribute: str) -> pd.DataFrame:
    """Leave out what rests on few players or never varies, and one of two rows that agree."""
    sizes = crowd.attributes[attribute].value_counts().drop(UNLISTED)
    if len(sizes) == 2:
        table = table.assign(size=sizes[table["value"]].to_numpy())
        table = table.sort_values(["side_by_side", "size"]).drop_duplicates("outcome")
    is_enough = (table["players"] >= FEWEST_PLAYERS) & (table["weight"] >= FEWEST_PLAYERS / 2)
    return table[is_enough & (table["error"] > 0)].assign(attribute=attribute)


def _with_plain_shares(table: pd.DataFrame, crowd: Crowd, attribute: str) -> pd.DataFrame:
    """A segment's share is that of all its players, as on every other page, and not weighted."""
    shares = crowd.outcomes.groupby(crowd.attributes[attribute], observed=True).mean().stack()
    own = shares.reindex(pd.MultiIndex.from_frame(table[["value", "outcome"]])).to_numpy(float)
    return table.assign(own=own, others=(own - table["difference"]).clip(0, 1))


def _ranked(table: pd.DataFrame, is_clear: pd.Series) -> pd.DataFrame:
    """What may come from the dates follows what cannot."""
    at_stake = table["difference"].abs() * table["weight"]
    table = table.assign(
        is_clear=is_clear, is_sure=is_clear & table["side_by_side"], at_stake=at_stake
    )
    return table.sort_values(
        ["is_clear", "is_sure", "at_stake"], ascending=False, ignore_index=True
    )


def _progress(
    log: EventLog, who: np.ndarray, wanted: list, order: Sequence[str | float] | None
) -> dict[str, np.ndarray]:
    """For each player, whether they got to each level in time; blank if the log cannot tell."""
    if not wanted:
        return {}
    levels, way = ways(log, who, order)
    if missing := [level for level in wanted if level not in levels]:
        raise InputError(f"levels has {missing[0]!r}, which none of these players has reached.")
    in_time = day_numbers(way["first_seen"]) - log.timeline.day_0[way["player"]] <= LEVEL_DAYS
    furthest = way[in_time].groupby("player")["place"].max().reindex(range(len(who)))
    is_logged = log.timeline.is_logged(0, LEVEL_DAYS)
    return {
        f"reach level {level} by day {LEVEL_DAYS}": np.where(
            is_logged, furthest >= levels.get_loc(level), np.nan
        )
        for level in wanted
    }
