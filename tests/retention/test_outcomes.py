"""The players of a test in a log: from when they are followed, and data that one arm lacks."""

import numpy as np
import pandas as pd
import pytest

from playtime_core import read_events
from playtime_core.data.simulated_launch import simulate_launch
from playtime_core.reading.players.player_table import read_player_table
from playtime_core.retention import trials


@pytest.fixture(scope="module")
def launch():
    return simulate_launch(seed=0, players=1500)


def players_of(rows, listed=None):
    log = read_events(rows, group=None if listed else "arm")
    test = trials.Test("G", log.players, "arm", None, True)
    return trials.from_log(test, log, listed, days=[1, 7])


def test_a_test_that_begins_late_is_followed_from_its_beginning(launch):
    during = launch["session_start"] >= "2024-02-15"
    late = players_of(launch.assign(arm=launch["arm"].where(during))).players.dropna(subset="arm")
    pd.testing.assert_frame_equal(late, players_of(launch[during]).players)


@pytest.mark.parametrize("alike", [False, True])
def test_hours_are_not_compared_if_one_arm_lacks_more_lengths(launch, alike):
    lost = np.random.default_rng(0).random(len(launch)) < 0.4
    lost &= (launch["arm"] == "control") | alike
    test = players_of(launch.assign(session_end=launch["session_end"].mask(lost)))
    assert (trials.HOURS in test.outcomes) == alike
    assert (test.untimed.get("control", 0) > 0.3) != alike


def test_a_tables_players_all_count_and_those_lost_from_one_arm_are_named(launch, tmp_path):
    arms = launch[["player", "arm"]].drop_duplicates()
    crashed = pd.DataFrame({"player": [f"x{i}" for i in range(200)], "arm": "control"})
    pd.concat([arms, crashed]).assign(spent=1).to_csv(tmp_path / "players.csv", index=False)
    test = players_of(launch, read_player_table(tmp_path / "players.csv"))
    sizes = trials.group_sizes(test.players["arm"], control=None, planned_shares=[])
    assert sizes["players"].sum() == test.players["spent"].sum() == len(arms) + 200
    assert sizes["p_value"][0] < trials.UNEVEN
    assert test.unlogged["control"] == 200 / (200 + (arms["arm"] == "control").sum())
