"""Differences between groups, against published figures, SciPy and trials with no effect."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, permutation_test, ttest_ind

from playtime_core import InputError, compare_groups
from playtime_core.data.launches import COOKIE_CATS_FILE, load_cookie_cats
from playtime_core.errors import InputWarning
from playtime_core.studies.retention.steps import groups

TRIALS = 400
DRAWS = {
    "shares": lambda rng, n: rng.random(n) < 0.2,
    "Weibull hours": lambda rng, n: 5 * rng.weibull(0.4, n),
    "lognormal hours, half of them none": lambda rng, n: (
        rng.lognormal(0, 2, n) * (rng.random(n) < 0.5)
    ),
}


def arms(sizes, **outcomes):
    return pd.DataFrame({"group": np.repeat(list("abcd")[: len(sizes)], sizes), **outcomes})


def test_cookie_cats(real_file):
    real_file(COOKIE_CATS_FILE)
    cats = load_cookie_cats().table
    table = compare_groups(cats, group="version", outcomes=["retention_7"], control="gate_30")
    assert list(table["players"]) == [44_700, 45_489]
    assert list(table["players"] * table["mean"]) == pytest.approx([8502, 8279])
    assert list((100 * table.loc[1, ["difference", "low", "high"]]).astype(float).round(2)) == [
        -0.82, -1.33, -0.31
    ]  # fmt: skip
    sizes = groups.sizes(groups.Test("", cats, "version", "gate_30", True), planned_shares=[])
    assert round(sizes["p_value"][0], 3) == 0.009


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "sizes"),
    [
        ("shares", (500, 500)),
        ("Weibull hours", (300, 300)),
        ("lognormal hours, half of them none", (900, 60)),
        ("Weibull hours", (200, 100, 50)),
    ],
)
def test_with_no_effect_one_trial_in_twenty_declares_a_difference(kind, sizes):
    rng = np.random.default_rng(0)
    declared = sum(
        compare_groups(arms(sizes, x=DRAWS[kind](rng, sum(sizes))), random_state=i)["differs"].any()
        for i in range(TRIALS)
    )
    low, high = binom.interval(0.99, TRIALS, 0.05)
    assert low <= declared <= high


def test_p_values_are_those_of_scipys_permutation_test():
    hours = np.random.default_rng(1).weibull(0.5, 400) * np.repeat([1, 1.5], [300, 100])

    def welch(a, b, axis):
        return ttest_ind(a, b, axis=axis, equal_var=False).statistic

    expected = permutation_test((hours[300:], hours[:300]), welch, rng=0).pvalue
    found = compare_groups(arms((300, 100), hours=hours))["p_value"][1]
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
def test_bad_input_is_named(sizes, options, message):
    with pytest.raises(InputError, match=message):
        compare_groups(arms(sizes, x=range(4), words="one"), **options)


def test_too_many_comparisons_are_refused():
    with pytest.raises(InputError, match="the limit is 200"):
        compare_groups(pd.DataFrame({"group": range(1000), "x": 1.5}))
