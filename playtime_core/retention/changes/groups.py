"""The groups of players that are watched, and the version that arrived in one."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from playtime_core.log import EventLog, day_numbers
from playtime_core.reading.source import words_of
from playtime_core.stats import FEWEST_PLAYERS

EVERYONE = 0
_RELEASE_WORDS = {"version", "ver", "build", "release", "patch", "appversion"}
_DEVICE_WORDS = {"os", "system", "device", "browser", "android", "ios", "platform"}
ARRIVED_SHARE = 0.05  # A version has arrived once it has reached so many of a day's players.
ARRIVAL_DAYS = range(-4, 3)  # From a change's first day. It takes time to reach enough players.


class Groups(NamedTuple):
    """EVERYONE, and then each value that enough players began with, of each attribute.

    names: such as "platform=ios".
    attributes: the attribute of each group.
    of_player: for each attribute, each player's group, or EVERYONE if they are in none of its.
    members: a row for each group, and a column for each player.
    """

    names: list[str]
    attributes: np.ndarray
    of_player: list[np.ndarray]
    members: sparse.csr_array

    def holds(self, group: int) -> np.ndarray:
        """Whether each player is in the group."""
        return self.members[[group]].toarray()[0] > 0


def is_release(attribute: str) -> bool:
    """Whether it is the game's version. That is a date and no group: it has no before and after."""
    words = set(words_of(attribute))
    return bool(words & _RELEASE_WORDS) and not words & _DEVICE_WORDS


def find_groups(log: EventLog) -> Groups:
    count = len(log.player_ids)
    names, attributes, of_player = [""], [""], []
    rows, columns = [np.full(count, EVERYONE)], [np.arange(count)]
    for attribute, history in log.attribute_histories.items():
        if is_release(attribute):
            continue
        first = history.drop_duplicates("player")
        sizes = first["value"].value_counts().sort_index()
        values = sizes.index[(sizes >= FEWEST_PLAYERS) & (sizes < count)]
        places = values.get_indexer(first["value"])
        players = first["player"].cat.codes.to_numpy()[places >= 0]
        group = np.full(count, EVERYONE)
        group[players] = len(names) + places[places >= 0]
        names += [f"{attribute}={value}" for value in values]
        attributes += [attribute] * len(values)
        of_player.append(group)
        rows.append(group[players])
        columns.append(players)
    cells = np.concatenate(rows), np.concatenate(columns)
    members = sparse.csr_array((np.ones(len(cells[0]), np.int32), cells), (len(names), count))
    return Groups(names, np.array(attributes), of_player, members)


def version_arriving(log: EventLog, players: np.ndarray, day: int) -> tuple[str, int] | None:
    """The version that arrived among the marked players at about this day, and its own day."""
    timeline = log.timeline
    active = pd.Series(timeline.visit_day[players[timeline.visit_player]]).value_counts()
    for attribute, history in log.attribute_histories.items():
        if not is_release(attribute):
            continue
        own = history[players[history["player"].cat.codes]]
        updates = own.groupby(["value", day_numbers(own["first_seen"])], observed=True).size()
        updates = updates.rename_axis(["value", "day"]).rename("players").reset_index()
        so_far = updates.groupby("value", observed=True)["players"].cumsum()
        is_common = so_far >= np.maximum(ARRIVED_SHARE * updates["day"].map(active), 3)
        arrivals = updates[is_common].groupby("value", observed=True)["day"].min()
        had_players = (arrivals - 1).isin(active.index) | (arrivals - 2).isin(active.index)
        arrivals = arrivals[had_players & (arrivals - day).isin(ARRIVAL_DAYS)]
        if len(arrivals):
            version = own["value"].value_counts()[arrivals.index].idxmax()
            return str(version), int(arrivals[version])
    return None
