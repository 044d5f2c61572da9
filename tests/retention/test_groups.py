"""Differences between groups, against published figures, SciPy and trials with no effect."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, fisher_exact, permutation_test, ttest_ind

from benchmarks.verdicts.randomised import TABLES, equal_arms
from playtime_core import InputError, compare_groups
from playtime_core.data.launches import COOKIE_CATS_FILE, load_cookie_cats
from playtime_core.errors import InputWarning
from playtime_core.retention import group_sizes
from playtime_core.retention.groups import _shuffled


def arms(sizes, **outcomes):
    return pd.DataFrame({"group": np.repeat(list("abcd")[: len(sizes)], sizes), **outcomes})


def test_cookie_cats(real_file):
    real_file(COOKIE_CATS_FILE)
    cats = load_cookie_cats().table
    table = compare_groups(cats, group="version", outcomes=["retention_7"])
    assert list(table["players"]) == [44_700, 45_489]
    assert list(table["players"] * table["mean"]) == pytest.approx([8502, 8279])
    assert list((100 * table.loc[1, ["difference", "low", "high"]]).astype(float).round(2)) == [
        -0.82, -1.33, -0.31
    ]  # fmt: skip
    sizes = group_sizes(cats["version"], control="gate_30", planned_shares=[])
    assert round(sizes["p_value"][0], 3) == 0.009


@pytest.mark.slow
@pytest.mark.parametrize("name", TABLES)
def test_with_no_effect_findings_and_intervals_keep_their_rates(name):
    runs = 20 if TABLES[name][1] > 1 else 100
    tables, most = [equal_arms(name, seed) for seed in range(runs)], binom.ppf(0.99, runs, 0.05)
    assert sum(table["differs"].any() for table in tables) <= most
    rows = pd.concat(tables).dropna(subset="low")
    assert ((rows["low"] > 0) | (rows["high"] < 0)).mean() <= most / runs


def test_twelve_twos_differ_from_twelve_sixes():
    row = compare_groups(arms((12, 12), rounds=np.repeat([2, 6], 12))).loc[1]
    assert row["differs"] and row["difference"] == 4 and row["low"] > 0


def test_groups_that_nobody_randomised_have_no_plan():
    labels = arms((100, 900), x=1)["group"]
    sizes = group_sizes(labels, control=None, planned_shares=[], randomised=False)
    assert sizes[["planned_share", "p_value"]].isna().all(axis=None)


def test_a_real_gain_in_spend_is_found():
    rng = np.random.default_rng(0)
    spend = (rng.random(10_000) < np.repeat([0.03, 0.06], 5000)) * rng.lognormal(1, 1, 10_000)
    assert compare_groups(arms((5000, 5000), spend=spend))["differs"][1]


def test_an_arm_with_no_payer_has_room_for_some_and_is_not_called():
    row = compare_groups(arms((2000, 100), spend=np.repeat([4.99, 0], [20, 2080]))).loc[1]
    assert row["high"] == pytest.approx(0.095, abs=0.005)
    assert row["too_few"] and not row["differs"]


def test_a_share_differs_only_if_fishers_test_agrees():
    row = compare_groups(arms((300, 300), paid=np.repeat([1, 0, 1, 0], [10, 290, 22, 278]))).loc[1]
    assert row["p_value"] == pytest.approx(fisher_exact([[10, 290], [22, 278]]).pvalue)


@pytest.mark.parametrize("sizes", [(4990, 5010), (5010, 4990), (500, 9500)])
@pytest.mark.parametrize(
    "names",
    [
        ("control", "treatment"), ("Control", "A"), ("baseline", "alpha"), ("old", "new"),
        ("gate_30", "gate_40"), ("A", "B"), ("1.9", "1.10"), (False, True), ("off", "on"),
    ],
)  # fmt: skip
def test_the_baseline_follows_the_names_and_not_the_sizes(names, sizes):
    back = [np.arange(n) % 20 < twentieths for n, twentieths in zip(sizes, (4, 5), strict=True)]
    players = pd.DataFrame({"group": np.repeat(names, sizes), "back": np.concatenate(back)})
    table = compare_groups(players[::-1])
    assert tuple(table["group"]) == names
    assert table["difference"][1] == pytest.approx(0.05, abs=0.001)


def test_a_stray_label_is_no_baseline():
    players = pd.DataFrame({"group": np.repeat(["0.9", "1.0", "1.1"], [3, 900, 800]), "x": 1.5})
    assert compare_groups(players)["group"][0] == "1.0"


def test_unequal_planned_shares_need_the_control_named():
    labels = arms((100, 900), x=1)["group"]
    with pytest.raises(InputError, match="Set control"):
        group_sizes(labels, control=None, planned_shares=[90, 10])
    assert group_sizes(labels, control="b", planned_shares=[90, 10])["p_value"][0] == 1


def test_ids_and_dates_are_no_outcomes_and_money_and_shares_are():
    rng, n = np.random.default_rng(0), 200
    players = arms(
        (100, 100),
        userid=np.arange(n),
        member_no=rng.permutation(n) * 7 + 1000,
        unnamed=10**9 * 7 + rng.integers(10**8, size=n),
        installed=45_300 + np.arange(n) // 10,
        rounds=rng.poisson(30, n),
        exact=[Decimal("4.99"), Decimal(0)] * 100,
        price=["$4.99", "$0.00"] * 100,
        done=["37%", "0%"] * 100,
        back=[True, False] * 99 + [None, None],
    )
    with pytest.warns(InputWarning, match="'userid', 'member_no', 'unnamed', 'installed'"):
        means = compare_groups(players).groupby("outcome")["mean"].first()
    expected = {"exact": 2.495, "price": 2.495, "done": 0.185, "back": 0.5}
    assert means.drop("rounds").to_dict() == pytest.approx(expected)


def test_shuffles_give_the_p_value_of_scipys_permutation_test():
    hours = np.random.default_rng(1).weibull(0.5, 400) * np.repeat([1, 1.5], [300, 100])

    def welch(a, b, axis):
        return ttest_ind(a, b, axis=axis, equal_var=False).statistic

    expected = permutation_test((hours[300:], hours[:300]), welch, rng=0).pvalue
    found = _shuffled(hours[300:], hours[:300], 4000, np.random.default_rng(0))
    assert 0.01 < expected < 0.5 and found == pytest.approx(expected, abs=0.025)


def test_large_samples_get_welchs_interval():
    x = np.random.default_rng(0).normal(np.repeat([0, 1], 2000), np.repeat([1, 3], 2000))
    found = compare_groups(arms((2000, 2000), x=x)).loc[1]
    expected = ttest_ind(x[2000:], x[:2000], equal_var=False).confidence_interval()
    assert (found["low"], found["high"]) == pytest.approx(tuple(expected), abs=0.01)
    assert found["differs"]


def test_holms_allowance_equals_its_definition():
    tosses = np.random.default_rng(0).random((900, 4)) < np.repeat([0.5, 0.5, 0.62], 300)[:, None]
    table = compare_groups(arms((300, 300, 300), **dict(zip("wxyz", tosses.T, strict=True))))
    p = table["p_value"].dropna()
    expected = [min(max(q * (p >= q).sum() for q in p[p <= one]), 1) for one in p]
    assert list(table["p_adjusted"].dropna()) == pytest.approx(expected) and len(p) == 8


def test_blanks_and_tiny_groups():
    players = arms((3, 2, 1), x=[1, 2, np.nan, 4, 6, 9]).assign(same=7)
    players.loc[6] = None, 1, 7
    with pytest.warns(InputWarning, match="1 players have no group"):
        table = compare_groups(players).set_index(["outcome", "group"])
    assert list(table.loc["x", "difference"]) == [0, 3.5, 7.5]
    assert np.isnan(table.at[("x", "c"), "low"]) and not table["differs"].any()


@pytest.mark.parametrize(
    ("sizes", "options", "message"),
    [
        ((4,), {}, "holds only 'a'. A comparison needs two"),
        ((2, 2), {"control": "A"}, "control is 'A', but the groups are 'a', 'b'"),
        ((2, 2), {"group": "arm"}, "no column 'arm'"),
        ((2, 2), {"outcomes": "words"}, "'words' holds 'one'"),
        ((2, 2), {"outcomes": []}, "no outcome"),
    ],
)
@pytest.mark.filterwarnings("ignore:Ids, dates and text")
def test_bad_input_is_named(sizes, options, message):
    with pytest.raises(InputError, match=message):
        compare_groups(arms(sizes, x=range(4), words="one"), **options)


def test_too_many_comparisons_are_refused():
    with pytest.raises(InputError, match="the limit is 200"):
        compare_groups(pd.DataFrame({"group": range(1000), "x": 1.5}))
