"""The players of a test in a log: from when they are followed, and data that one arm lacks."""

import numpy as np
import pandas as pd
import pytest

from playtime_core import read_events
from playtime_core.data.reading.player_table import read_player_table
from playtime_core.data.simulated_launch import simulate_launch
from playtime_core.studies.retention import sentences
from playtime_core.studies.retention.steps import arrivals, groups


@pytest.fixture(scope="module")
def launch():
    return simulate_launch(seed=0, players=1500)


def players_of(rows, listed=None):
    log = read_events(rows, group=None if listed else "arm")
    test = groups.Test("G", log.players, "arm", None, True)
    return groups.from_log(test, log, arrivals.follow(log), listed, days=[1, 7])


def test_a_test_that_begins_late_is_followed_from_its_beginning(launch):
    during = launch["session_start"] >= "2024-02-15"
    late = players_of(launch.assign(arm=launch["arm"].where(during))).players.dropna(subset="arm")
    pd.testing.assert_frame_equal(late, players_of(launch[during]).players)


@pytest.mark.parametrize("alike", [False, True])
def test_hours_are_not_compared_if_one_arm_lacks_more_lengths(launch, alike):
    lost = np.random.default_rng(0).random(len(launch)) < 0.4
    lost &= (launch["arm"] == "control") | alike
    test = players_of(launch.assign(session_end=launch["session_end"].mask(lost)))
    assert (groups.HOURS in test.outcomes) == alike
    assert ("in “control”, but 0% in" in "".join(sentences.on_gaps(test))) != alike


def test_a_tables_players_all_count_and_those_lost_from_one_arm_are_named(launch, tmp_path):
    arms = launch[["player", "arm"]].drop_duplicates()
    crashed = pd.DataFrame({"player": [f"x{i}" for i in range(200)], "arm": "control"})
    pd.concat([arms, crashed]).assign(spent=1).to_csv(tmp_path / "players.csv", index=False)
    test = players_of(launch, read_player_table(tmp_path / "players.csv"))
    sizes = groups.sizes(test, planned_shares=[])
    assert sizes["players"].sum() == test.players["spent"].sum() == len(arms) + 200
    assert sizes["p_value"][0] < groups.UNEVEN and not sizes["logged_alike"].any()
    assert test.unlogged["control"] == 200 / (200 + (arms["arm"] == "control").sum())
