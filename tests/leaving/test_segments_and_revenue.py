import numpy as np
import pandas as pd
import pytest

from playtime_core import InputError, revenue_table
from playtime_core.leaving import compare_segments, segments_of
from playtime_core.leaving.revenue import mean_and_limits
from tests.leaving.games import as_log


def daily_game(rng, *, paying_keeps=0.0, players=3000):
    """Players leave at a steady rate, sooner on an old phone. Any may begin to pay on any day."""
    device = rng.choice(["old", "new", "tablet"], players)
    country, came = rng.choice(list("ABCDEFGH"), players), rng.integers(20, size=players)
    here, payer, days = np.ones(players, bool), np.zeros(players, bool), []
    for age in range(40):
        payer |= here & (age > 0) & (rng.random(players) < 0.08)
        rows = pd.DataFrame({"days": came + age + 0.5, "device": device, "country": country})
        days.append(rows.assign(payer=np.where(payer, "yes", "no"))[here])
        leaves = np.where(device == "old", 0.2, 0.1) * (1 - paying_keeps * payer)
        here &= rng.random(players) > leaves
    rows = pd.concat(days).query("days < 40")
    return as_log(rows.index, rows.pop("days").to_numpy(), **rows.to_dict("list"))


@pytest.mark.parametrize("keeps", [0, 0.7])
def test_a_flag_that_turns_true_is_taken_on_a_day_and_counts_from_there(keeps):
    log = daily_game(np.random.default_rng(0), paying_keeps=keeps)
    found = compare_segments(log, segments_of(log, day=3), days=[7])
    (payers,) = found.query("attribute == 'payer'").itertuples()
    assert (payers.on_day, payers.value, payers.outcome) == (3, "yes", "play on day 10")
    assert payers.differs == (payers.low > 0) == bool(keeps)
    assert found["value"][0] == "old" and "country" not in set(found.query("differs")["attribute"])


def test_revenue_by_hand_with_a_refund_and_a_player_who_came_too_late():
    rows = [("a", 0, 5), ("a", 3, 2), ("b", 0, 4), ("b", 2, -4), ("c", 1, 0), ("late", 8, 100)]
    rows += [("keeper", day, 0) for day in range(11)]
    player, days, paid = map(np.array, zip(*rows, strict=True))
    found = revenue_table(as_log(player, days + 0.5, revenue=paid), days=(1, 7, 30))
    assert found[["players", "payers"]].to_numpy().tolist() == [[5, 3], [4, 1], [0, 0]]
    np.testing.assert_allclose(found["per_player"], [109 / 5, 7 / 4, np.nan])


def test_cohorts_add_up_to_everyone():
    rng = np.random.default_rng(0)
    paid = (rng.random(9000) < 0.1) * rng.lognormal(size=9000)
    log = as_log(rng.integers(2000, size=9000), rng.uniform(0, 40, 9000), revenue=paid)
    parts = revenue_table(log, cohort="week").eval("paid = players * per_player").groupby("day")
    whole = revenue_table(log).set_index("day")
    np.testing.assert_allclose(parts["paid"].sum() / parts["players"].sum(), whole["per_player"])


def test_intervals_survive_large_spenders_where_the_usual_ones_do_not():
    rng, truth = np.random.default_rng(0), 0.02 * np.exp(2)
    games = (rng.random((300, 2500)) < 0.02) * rng.lognormal(0, 2, (300, 2500))
    mean, low, high = np.transpose([mean_and_limits(one, one.max()) for one in games])
    usual = np.abs(mean - truth) <= 1.96 * games.std(axis=1) / 50
    assert usual.mean() < 0.85 and ((low <= truth) & (truth <= high)).mean() > 0.93


def test_a_log_without_revenue_is_told_what_to_set():
    with pytest.raises(InputError, match="Set revenue"):
        revenue_table(as_log([1], [0], event="play"))
