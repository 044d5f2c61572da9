"""Which players are alike, and how two kinds of them are compared."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from playtime_core.stats.crowds import Crowd
from playtime_core.stats.luck import across_dates
from playtime_core.stats.pairs import Pair


def crowd_of(back, arrived, **attributes):
    known = pd.DataFrame(attributes, range(len(back))).astype("category")
    return Crowd(pd.DataFrame({"back": back}, dtype=float), known, np.asarray(arrived, float))


def test_quiet_days_share_a_block_and_a_busy_day_is_split():
    arrived = np.concatenate([np.repeat([0, 1, 2], 10), 3 + np.arange(1000) / 1000])
    blocks = crowd_of(np.zeros(len(arrived)), arrived).blocks
    assert list(np.bincount(blocks)) == [30, 500, 500]


def test_of_two_attributes_that_mirror_each_other_only_the_cause_is_held():
    rng = np.random.default_rng(0)
    cause, noise = rng.random((2, 6000)) < 0.5
    mirror = cause ^ (rng.random(6000) < 0.1)
    back = rng.random(6000) < 0.3 + 0.15 * cause
    crowd = crowd_of(back, rng.uniform(0, 20, 6000), noise=noise, mirror=mirror, cause=cause)
    assert list(crowd.worth_holding(crowd.blocks)) == ["cause"]


@pytest.mark.parametrize(("rollout_days", "side_by_side"), [(20, True), (0.01, False)])
def test_two_kinds_are_compared_side_by_side_if_they_came_together(rollout_days, side_by_side):
    rng = np.random.default_rng(0)
    arrived = rng.uniform(0, 40, 8000)
    is_new = rng.random(8000) < (arrived - 15) / rollout_days
    pair = Pair.matched(crowd_of(rng.random(8000) < 0.3 + 0.1 * is_new, arrived), is_new)
    row = pair.compare().loc["back"]
    assert pair.side_by_side == side_by_side and 0 < row["low"] < 0.1 < row["high"]


def test_two_days_cannot_show_how_much_days_differ():
    days = np.repeat([0, 1], 1000)
    crowd = crowd_of(np.arange(2000) % 10 < 3 + days, days)
    row = across_dates(crowd, days == 1, np.zeros(2000, int)).loc["back"]
    assert row["difference"] == pytest.approx(0.1) and row[["low", "p_value"]].isna().all()


@pytest.mark.slow
def test_the_luck_of_days_is_not_taken_for_a_difference():
    rng, days, runs = np.random.default_rng(0), np.repeat(np.arange(42), 400), 60
    is_later, no_strata, found, naive = days >= 21, np.zeros(len(days), int), 0, 0
    for _ in range(runs):
        crowd = crowd_of(rng.random(len(days)) < rng.normal(0.4, 0.05, 42)[days], days)
        found += across_dates(crowd, is_later, no_strata)["p_value"].item() <= 0.05
        naive += crowd.against_rest(is_later.astype(int), no_strata)["p_value"].min() <= 0.05
    assert found <= binom.ppf(0.99, runs, 0.05) < naive
